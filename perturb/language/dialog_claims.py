"""What a caption and each round of a dialog claim about the photo."""

import re
from dataclasses import dataclass, replace

from perturb.core.records import Turn
from perturb.core.rejects import Refusal
from perturb.language.claims import ANYTHING, Ask, Claims, Reader

_PRONOUN = re.compile(r"\b(?:it|its|they|them|their|that|those)\b", re.IGNORECASE)
_FRAME = re.compile(r"^(?:(?:this is |there is |there are )?(?:an? (?:photo|picture|image) of )?)")
_SEVERAL = re.compile(r"\b(?:a (?:group|couple|bunch|herd|pair) of|several|a few)\b")
_NEXT_THING = re.compile(r"(?: ?,(?: and)?| and) (?=(?:an?|some|the|\d+|one|two|three|four|five) )")


@dataclass(frozen=True, slots=True)
class Statement:
    """A caption or a round. When it is `vague`, its words may be about any thing mentioned so far."""

    claims: tuple[Claims, ...] = ()
    vague: bool = False

    def as_history(self) -> "Statement":
        """An earlier answer need only stay true, so a newcomer may be a second one, unless it denied any."""
        return replace(
            self, claims=tuple(replace(one, bound=one.bound or not one.denied) for one in self.claims)
        )


def read_caption(text: str, reader: Reader) -> Statement | Refusal:
    """Thing by thing where it only lists them, since each can then be swapped. Otherwise as a whole."""
    if not text.strip():
        return Statement()
    clauses = [reader.read(f"is there {clause}", "yes") for clause in caption_clauses(text)]
    listed = [one for one in clauses if isinstance(one, Claims) and one.ask is Ask.EXISTENCE]
    if len(listed) == len(clauses):
        # In "a dog and a cat sleeping", the last words may be said of every thing.
        shared = len(listed) > 1 and (listed[-1].needs_looks or listed[-1].located)
        return Statement(tuple(map(_widened, listed)), vague=shared)
    whole = reader.read("", text)
    return whole if isinstance(whole, Refusal) else Statement((_widened(whole),))


def read_round(turn: Turn, reader: Reader, *, has_subject: bool) -> Statement | Refusal:
    """Once the dialog `has_subject`, "it" is one of the things mentioned so far, and they are all kept."""
    if isinstance(claims := reader.read(turn.question, turn.answer), Refusal):
        return claims
    points = claims.points_at_target and claims.ask is Ask.OTHER
    if points and has_subject:
        claims = replace(claims, points_at_target=False)
    about_a_thing = claims.ask is not Ask.OTHER and bool(_PRONOUN.search(turn.question))
    return Statement((_widened(claims),), vague=points or about_a_thing)


def caption_clauses(caption: str) -> list[str]:
    """Each thing that the caption lists, with what it says of it: "a dog sitting on a couch"."""
    text = _SEVERAL.sub("some", _FRAME.sub("", " ".join(caption.lower().strip(" .").split())))
    return [re.sub(r" (?:that |which |who )?(?:is|are) ", " ", part) for part in _NEXT_THING.split(text)]


def _widened(claims: Claims) -> Claims:
    """In chat, "any other things?" takes in people and animals."""
    return replace(claims, maybe=claims.maybe | ANYTHING) if "object" in claims.names else claims
