"""Programs for questions that came without, from a writer that the caller supplies."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from perturb.core.on_disk import DiskList
from perturb.core.records import Photo, Question
from perturb.language.programs.vocabulary import Vocabulary
from perturb.sources.programs import SCENE, Op, Program, to_semantic

_AT_ONCE = 64
# The words that GQA's questions are made of, apart from those that their programs repeat.
_FRAME = re.compile(
    "a|an|the|this|that|these|those|there|here|it|its|they|both|either|any|all|some|and|or|not|t|s|n|"
    "is|isn|are|aren|do|does|doesn|don|be|has|have|can|you|see|think|look|looks|appear|appears|seem|seems|"
    "what|which|who|where|how|of|to|in|on|at|by|with|as|than|made|make|makes|used|called|shown|pictured|"
    "located|placed|visible|picture|photo|photograph|image|side|part|kind|type|sort|piece|pieces|item|items|"
    "name|thing|things|same|different|common|color|colors|material|materials|shape|size|doing|big|"
    "place|length|height"
)
# A question has the word exactly when its program has one of the operations.
_CONNECTIVES = {
    "or": {Op.OR, Op.CHOOSE, Op.CHOOSE_REL, Op.COMPARE},
    "same": {Op.SAME},
    "different": {Op.DIFFERENT},
    "common": {Op.COMMON},
}
_LINKS = frozenset({"of", "the", "to", "with"})


class ProgramWriter(Protocol):
    def write(self, questions: Sequence[str]) -> Sequence[Program]:
        """A well-formed program for each question."""


def with_programs(photos: Sequence[Photo], writer: ProgramWriter, vocabulary: Vocabulary) -> Sequence[Photo]:
    """A question whose written program does not match its words stays without one."""
    texts = list(dict.fromkeys(one.text for photo in photos for one in photo.questions if not one.program))
    written: dict[str, Program] = {}
    for start in range(0, len(texts), _AT_ONCE):
        some = texts[start : start + _AT_ONCE]
        written |= zip(some, writer.write(some), strict=True)

    def completed(question: Question) -> Question:
        if question.program or not matches_words(written[question.text], question.text, vocabulary):
            return question
        return replace(question, program=tuple(to_semantic(written[question.text])))

    return DiskList(replace(photo, questions=tuple(map(completed, photo.questions))) for photo in photos)


def matches_words(program: Program, question: str, vocabulary: Vocabulary) -> bool:
    """Whether each uses the other's words, and they agree on negation and connectives.

    A wrong program gives the known answer by luck half the time on a yes-or-no question, and its edits
    would then have false labels.
    """
    asked = _words(question)
    unspoken = {SCENE, "person", *vocabulary.entries.anything}
    stated = {word for step in program for text in (step.name, *step.values) for word in _words(text)}
    stated -= {word for word in unspoken if word not in asked}
    typed = {word for step in program for word in _words(step.type)}
    measured = set(re.findall(r"\bhow (\w+)", question.lower())) if program[-1].op is Op.QUERY else set()
    telling = {word for word in asked - measured if not _FRAME.fullmatch(word)}
    operations = {step.op for step in program}
    joined = {word for word, meant in _CONNECTIVES.items() if meant & operations} | stated
    return (
        joined & _CONNECTIVES.keys() == asked & _CONNECTIVES.keys()
        and (Op.AND not in operations or "and" in asked)
        and all(_among(word, asked) for word in stated - _LINKS)
        and all(_among(word, stated | typed) for word in telling)
        and any(step.negated for step in program) == bool(asked & {"not", "t"})
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:-\w+)*", text.lower()))


def _among(word: str, others: set[str]) -> bool:
    """Up to its ending: "wears" is "wearing", and "wooden" is "wood"."""
    return any(_stem(word) == _stem(other) for other in others)


def _stem(word: str) -> str:
    return re.sub(r"(.)\1$", r"\1", re.sub(r"(?<=...)(ing|en|ed|es|e|s)$", "", word))
