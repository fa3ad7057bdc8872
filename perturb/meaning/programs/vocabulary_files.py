"""Reading the shipped GQA lexicon."""

from functools import cache
from importlib.resources import files

import yaml

from perturb.meaning.programs.vocabulary import GqaEntries, Vocabulary


@cache
def load_vocabulary() -> Vocabulary:
    merged = {}
    for shipped in files("perturb_data").joinpath("lexicon", "gqa").iterdir():
        merged.update(yaml.load(shipped.read_bytes(), Loader=yaml.CBaseLoader)["gqa"])
    return Vocabulary(GqaEntries(**merged))
