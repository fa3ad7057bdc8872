"""Programs for GQA's most regular wordings, for questions that came without one.

Every word must be accounted for, and a sentence that can be read in two ways gets no program.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from perturb.language.programs.facts import LEFT_OF, RIGHT_OF
from perturb.language.programs.vocabulary import Vocabulary
from perturb.sources.programs import Op, Program, Step

_PHOTO = r"(?:the|this) (?:picture|photo|photograph|image|scene)"
_THERE = r"(?:(?:is|are) there|do you see)"
_SIDE = rf"(?:on|in) the (?P<side>left|right)(?: side| part)?(?: of {_PHOTO})?"
_EITHER_SIDE = r"(?:to|on) the (?:left|right)(?: side)? or (?:(?:to|on) the )?(?:left|right)(?: side)?"
_THE, _ANY = r"(?:the|this|that|these|those) ", r"(?:an? |any )?"
_WHO_IS = r"(?:(?:that|who|which) (?:is|are) )?"
_MOST_WORDS = 25  # Every cut of a phrase is tried.


def program_for(question: str, vocabulary: Vocabulary) -> Program | None:
    text = " ".join(question.lower().replace(",", " ").split()).rstrip("?")
    programs = set(_Reader(vocabulary).questions(text)) if len(text.split()) <= _MOST_WORDS else set()
    return programs.pop() if len(programs) == 1 else None


class _Reader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def questions(self, text: str) -> Iterator[Program]:
        if found := re.fullmatch(rf"{_THERE} (?:either |both )?(.+?)(?: there| here| in {_PHOTO})?", text):
            yield from self._existence(found[1])
        if found := re.fullmatch(r"(?:is|are) (.+)", text):
            for subject, rest in _cuts(found[1]):
                for step in self._asked_of_it(rest):
                    for steps in self._phrase(subject, _THE):
                        # In "Is the cup by the plate on the left?", it may be the plate that is on the left.
                        if step.type == "color" or all(one.op is not Op.RELATE for one in steps):
                            yield then(steps, step)
        # "Is the dog to the left or to the right of the car?"
        if found := re.fullmatch(rf"(?:is|are) {_THE}(.+) {_EITHER_SIDE} of (.+)", text):
            step = Step(Op.CHOOSE_REL, name=found[1], values=(LEFT_OF, RIGHT_OF), named_is_subject=True)
            yield from (
                then(steps, step) for steps in self._phrase(found[2], _THE) if self._is_noun(found[1])
            )
        for pattern, step in (
            (
                rf"(?:on )?which side(?: of {_PHOTO})? (?:is|are) (.+?)(?: on)?",
                Step(Op.QUERY, type="hposition"),
            ),
            (r"(?:what|which) (?:color (?:is|are)|is the color of) (.+)", Step(Op.QUERY, type="color")),
        ):
            if found := re.fullmatch(pattern, text):
                yield from (then(steps, step) for steps in self._phrase(found[1], _THE))

    def _existence(self, text: str) -> Iterator[Program]:
        """ "Is there a red cup on the table?", or "Are there both cups and plates?"."""
        exist = Step(Op.EXIST)
        yield from (then(steps, exist) for steps in self._phrase(text, _ANY))
        # Only bare names: in "red cups or plates", the plates may have to be red too.
        if found := re.fullmatch(rf"{_ANY}(.+) (or|and) {_ANY}(.+)", text):
            first, second = (Step(Op.SELECT, name=found[at]) for at in (1, 3))
            if self._is_noun(first.name) and self._is_noun(second.name):
                yield (*then((first,), exist), second, Step(Op.EXIST, (2,)), Step(Op(found[2]), (1, 3)))

    def _asked_of_it(self, text: str) -> Iterator[Step]:
        """What follows "Is the dog": "brown", "on the left", "on the left or on the right", "on a sofa"."""
        if found := re.fullmatch(_SIDE, text):
            yield Step(Op.VERIFY, type="hposition", values=(found["side"],))
        if re.fullmatch(rf"{_EITHER_SIDE}(?: of {_PHOTO})?", text):
            yield Step(Op.CHOOSE, type="hposition", values=("left", "right"))
        if "color" in self._vocabulary.types_of(text):
            yield Step(Op.VERIFY, type="color", values=(text,))
        for relation, rest in _cuts(text):
            name = re.sub(rf"^(?:{_THE}|{_ANY})", "", rest)
            if relation in self._vocabulary.relations and self._is_noun(name):
                yield Step(Op.VERIFY_REL, name=name, values=(relation,))

    def _phrase(self, text: str, article: str) -> Iterator[Program]:
        """ "The red cup", and then "on the left", "on the table" or "that the man is holding"."""
        if not (found := re.fullmatch(rf"{article}(.+)", text)):
            return
        for head, rest in ((found[1], ""), *_cuts(found[1])):
            if not (named := self._named(head)):
                continue
            name, filters = named
            if not rest:
                yield then((Step(Op.SELECT, name=name),), *filters)
            elif side := re.fullmatch(_WHO_IS + _SIDE, rest):
                placed = Step(Op.FILTER, type="hposition", values=(side["side"],))
                yield then((Step(Op.SELECT, name=name),), placed, *filters)
            for relation, other, is_subject in self._links(rest):
                related = Step(Op.RELATE, name=name, values=(relation,), named_is_subject=is_subject)
                yield from (then(steps, related, *filters) for steps in self._phrase(other, _THE))

    def _links(self, text: str) -> Iterator[tuple[str, str, bool]]:
        """A relation, the phrase at its other end, and whether what came before is its subject."""
        relations = self._vocabulary.relations
        for relation, other in _cuts(re.sub(f"^{_WHO_IS}", "", text)):
            if relation in relations:
                yield relation, other, True
        for other, rest in _cuts(text.removeprefix("that ")):
            verb, _, relation = rest.partition(" ")
            if verb in ("is", "are") and relation in relations:
                yield relation, other, False

    def _named(self, text: str) -> tuple[str, list[Step]] | None:
        """A name, with at most one attribute before it. A "hot dog" is no dog."""
        if self._is_noun(text):
            return text, []
        for attribute, name in _cuts(text):
            if len(types := self._vocabulary.types_of(attribute)) == 1 and self._is_noun(name):
                return name, [Step(Op.FILTER, type=min(types), values=(attribute,))]
        return None

    def _is_noun(self, text: str) -> bool:
        is_photo = re.fullmatch(_PHOTO, f"the {text}")
        return self._vocabulary.singular(text) in self._vocabulary.nouns and not is_photo


def _cuts(text: str) -> Iterator[tuple[str, str]]:
    words = text.split()
    return ((" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words)))


def then(program: Program, *steps: Step) -> Program:
    """Each step works on the result of the one before."""
    return (*program, *(replace(step, inputs=(len(program) + at - 1,)) for at, step in enumerate(steps)))
