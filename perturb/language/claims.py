"""What a question and its answer claim about a photo."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from perturb.core.rejects import Refusal


class Ask(StrEnum):
    IDENTITY = "identity"
    ATTRIBUTE = "attribute"
    COUNT = "count"
    EXISTENCE = "existence"
    RELATION = "relation"
    OTHER = "other"  # Only the things are known, and not what is asked of them. No answer is changed.


SCENE = "scene"
"""The target of a question that names no thing: "Is it sunny?"."""

ANYTHING = frozenset({"object", "animal", "person"})
"""Among a question's names, these say that any thing could matter: "Is the table empty?"."""


@dataclass(frozen=True, slots=True)
class Mention:
    """A thing that is named or implied. `qualifiers` narrow it: adjectives, numbers, comparisons.

    `at_least` is how many of it the words speak of. A `pronoun` is a "he" or "she" that could be an animal.
    """

    name: str
    plural: bool = False
    qualifiers: tuple[str, ...] = ()
    definite: bool = True
    at_least: int = 1
    pronoun: bool = False


@dataclass(frozen=True, slots=True)
class ColourAsk:
    """A question about nothing but its target's colour.

    `stated` is the colour that the answer gives it, if any. `offered` are those that the question names:
    one in "Is the bus red?", and two in "Is the bus red or blue?".
    `second` is the other colour of "red and white".
    """

    stated: str | None
    offered: tuple[str, ...] = ()
    second: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Claims:
    """What must be in a photo for a question to have its answer.

    `target` is the thing asked about: for an identity question, the answer.
    `others` are the other things that must be in the photo; `maybe` are those that matter if they are.
    `kind`, `colours`, `options` and `places` constrain a new answer.
    A reader that leaves out `needs_looks` or `needs_surroundings` allows no object swap, or no scene swap.
    One that leaves out `needs_others` allows no removal: an unnamed object could be the evidence.
    A `witnessed` answer was given by somebody who saw the photo, and not worked out from its masks.
    A `bound` answer is held, worn, ridden or at work, so that no newcomer could be it.
    An `open_ended` question asks for a thing of any kind, so that a newcomer could be a second answer.
    `disputed` is a word that makes the answer a matter of opinion, or one of several right ones.
    `fallible` is a word for something that can be seen, but that a hurried answer often gets wrong.
    `colour_words` are all those in the question and its answer; without them nothing is recoloured.
    A question is `handed` when a mirror could change its answer, or make it hard to see.
    """

    ask: Ask
    target: Mention
    others: tuple[Mention, ...] = ()
    maybe: frozenset[str] = frozenset()
    kind: str | None = None
    colours: frozenset[str] = frozenset()
    options: frozenset[str] = frozenset()
    places: frozenset[str] = frozenset()
    plural: bool = False
    count: int | None = None
    yes_or_no: bool = False
    denied: bool = False
    points_at_target: bool = False
    located: bool = False
    needs_looks: bool = True
    needs_surroundings: bool = True
    needs_others: bool = True
    witnessed: bool = False
    bound: bool = False
    open_ended: bool = False
    disputed: str | None = None
    fallible: str | None = None
    colour_ask: ColourAsk | None = None
    colour_words: frozenset[str] | None = None
    handed: bool = True

    @property
    def target_is_present(self) -> bool:
        return not (self.count == 0 or (self.ask is Ask.EXISTENCE and self.denied))

    @property
    def rests_on_unnamed(self) -> bool:
        """Whether any object could be the evidence, or be the "it" that is asked about."""
        return self.needs_others or (self.points_at_target and self.ask is Ask.OTHER)

    @property
    def is_open(self) -> bool:
        """Whether an added object of any class could be a right answer too."""
        of_any_kind = self.ask is Ask.IDENTITY and self.kind in (None, "object")
        return (self.open_ended or of_any_kind) and not self.bound

    @property
    def present(self) -> tuple[Mention, ...]:
        return (self.target, *self.others) if self.target_is_present else self.others

    @property
    def names(self) -> frozenset[str]:
        """Everything whose coming or going could change the answer."""
        named = {self.target.name, *(mention.name for mention in self.others), *self.options, *self.maybe}
        return frozenset(named | ({self.kind} if self.kind and self.kind != "object" else set()))


class Reader(Protocol):
    """Says what a question claims. One is made from the `Lexicon`, whose names its mentions must use."""

    def read(self, text: str, answer: str) -> Claims | Refusal:
        """What it does not understand licenses no edit. Without a `text`, the `answer` is a caption."""
