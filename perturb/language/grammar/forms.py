"""The sentence forms that are understood whole, each with its examples.

A form is a row of `Role` names. `a | b` is either, `?` makes a part optional, and `*` repeats it.
TARGET is the thing that is asked about, and KIND is what an answer must be a kind of. Articles, owners and
qualifiers are part of their thing. DETAILS is any run of phrases such as "on the table" or "standing".
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from perturb.language.claims import Mention
from perturb.language.grammar.sentence import Sentence
from perturb.language.grammar.tokens import Role

_DETAILS = (
    "(this be | verb thing? | (relation | of)+ (portion of)? thing | relation this? setting"
    " | position | whereabouts | attribute | comparison)*"
)


@dataclass(frozen=True, slots=True)
class Match:
    target: Mention | None
    kind: Mention | None


@dataclass(frozen=True)
class Form:
    pattern: str
    examples: tuple[str, ...]

    def match(self, sentence: Sentence) -> Match | None:
        roles = "".join(f"<{role}>" for role in sentence.roles)
        if not (found := self._compiled.fullmatch(roles)):
            return None
        named = {
            name: roles.count("<", 0, found.start(name)) for name, text in found.groupdict().items() if text
        }
        return Match(*(sentence.mention_at(named.get(name, -1)) for name in ("TARGET", "KIND")))

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        def part(word: re.Match[str]) -> str:
            return f"(?P<{word[0]}><{Role.THING}>)" if word[0].isupper() else f"(?:<{Role(word[0])}>)"

        return re.compile(re.sub(r"\w+", part, self.pattern.replace("DETAILS", _DETAILS)), re.VERBOSE)


def _forms(*rows: tuple[str, ...]) -> tuple[Form, ...]:
    return tuple(Form(pattern, tuple(examples)) for pattern, *examples in rows)


def first_match(forms: Iterable[Form], sentence: Sentence) -> Match | None:
    return next(filter(None, (form.match(sentence) for form in forms)), None)


COUNT = _forms(
    ("how_many TARGET (be there?)? DETAILS", "How many dogs?", "How many cups are there on the table?"),
    ("how_many TARGET DETAILS be there?", "How many men on bikes are there?"),
    ("how_many TARGET do thing have DETAILS", "How many kites does the boy have?"),
    ("how_many TARGET be thing verb DETAILS", "How many bags is she carrying?"),
    ("how_many TARGET have thing DETAILS", "How many people have umbrellas?"),
)
EXISTENCE = _forms(("be there TARGET DETAILS", "Is there a dog in the room?", "Do you see any boats?"))
PRESENCE = _forms(("be TARGET (position | whereabouts)?", "Is a dog shown?", "Are any cars in the distance?"))
POINTING = _forms(("be this TARGET", "Is this a boat?", "Is this a picture of a cat?"))
OPTIONS = _forms(
    ("be this thing or thing", "Is this a cat or a dog?"),
    (
        "be thing (verb relation?)? thing or thing",
        "Is he riding a horse or a camel?",
        "Is the pet a cat or a dog?",
    ),
)
ATTRIBUTE = _forms(
    ("what sort_of? attribute_type be relation? TARGET DETAILS", "What color is the bus on the left?"),
    ("what be? attribute_type (of | relation) TARGET DETAILS", "What is the color of the kite?"),
    ("what attribute_type TARGET be thing verb", "What color shirt is the man wearing?"),
    ("what attribute_type TARGET do thing (have relation? | verb)", "What color hat does she have on?"),
    ("what attribute_type TARGET be (this | there)", "What color car is this?"),
    ("what attribute_type TARGET be? DETAILS", "What color bus is in the front?"),
    ("what attribute_type? be TARGET DETAILS attribute_type", "What is the bench made of?"),
    ("TARGET DETAILS be what attribute_type", "The bike next to the tree is what color?"),
)
SORT = _forms(
    ("what sort_of TARGET be this", "What type of sandwich is this?"),
    ("what sort_of TARGET be thing verb", "What kind of hat is he wearing?"),
    ("what sort_of TARGET be? DETAILS", "What kind of pizza is on the plate?"),
    ("what (sort_of be | be sort_of) TARGET", "What breed is the dog?"),
)
IDENTITY = _forms(
    (
        "what sort_of? KIND (be (this | there)?)? DETAILS",
        "What animal is this?",
        "Which fruit is in the bowl?",
    ),
    ("what be sort_of? KIND DETAILS", "What is the vehicle next to the tree?"),
    (
        "(what | who) be (verb thing? | relation+ (portion of)? thing | position | whereabouts) DETAILS",
        "What is next to the sofa?",
        "Who is holding the kite?",
    ),
)
OBJECT_OF = _forms(
    (
        "what sort_of? KIND? be thing DETAILS (verb relation? | relation | attribute) DETAILS",
        "What is the cat sitting on?",
        "What fruit is the boy eating?",
    ),
    ("what sort_of? KIND? do thing have DETAILS", "What does the dog have in its mouth?"),
)
STATE = _forms(
    (
        "be TARGET (relation thing | position)? (attribute (or attribute)? | verb (or verb)?) DETAILS",
        "Is the coffee cup full?",
        "Is the cat on the bed sleeping?",
        "Is the bus red or blue?",
    ),
    ("be TARGET (attribute_type | position) attribute DETAILS", "Is the table made of wood?"),
)
IS_COLOURED = _forms(("be thing (relation thing | position)? attribute", "Is the bus on the left red?"))
LINK = _forms(
    ("be TARGET (verb relation? | relation) thing DETAILS", "Is the woman holding an umbrella?"),
    ("do TARGET (have | verb) thing DETAILS", "Does this cat have stripes?"),
)
ACTIVITY = _forms(("(what | where) be TARGET DETAILS", "What is the man doing?", "Where is the cat?"))
ACTIVITY_ANSWER = _forms(("verb? relation? thing?", "sleeping", "on the bed"))
