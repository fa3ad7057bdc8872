"""Records as a careful language model writes them."""

import json

from perturb.core.records import ImageRef, Photo
from perturb.language.lexicon_files import load_lexicon
from perturb.language.reading import PhotoReader
from perturb.language.record import read_reply

FLAGS = ("any_thing_matters", "needs_others", "needs_surroundings", "needs_looks", "handed", "disputed")
BOLD = {"plain": True, "colour_words": [], **dict.fromkeys(FLAGS, False)}


def thing(words, name=None, presence="present", **more):
    return {"words": words, "name": name or words, "presence": presence, **more}


def record(ask, *things, **more):
    """It licenses all that a record can. The first thing is the target."""
    return {"ask": ask, "target": things[0]["name"] if things else None, "things": things, **BOLD, **more}


def read(question, answer, reply):
    reading = read_reply(question, answer, reply if isinstance(reply, str) else json.dumps(reply))
    photo = Photo("p", ImageRef("p.png"), readings=(reading,))
    return PhotoReader("hf:some/model", load_lexicon()).of(photo).read(question, answer)


def asked_in(prompt):
    """The question and the answer that a prompt ends with."""
    given = json.loads(prompt.removesuffix("\nOutput:").rpartition("\nInput: ")[2])
    return given["question"], given["answer"]
