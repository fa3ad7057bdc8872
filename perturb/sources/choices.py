"""The options of a multiple-choice question, from the layouts that tables have them in."""

import re
import string
from collections.abc import Mapping
from dataclasses import dataclass

from perturb.sources.answers import is_blank
from perturb.sources.json_files import as_text
from perturb.sources.questions import text_list

_LABELS = (string.ascii_uppercase, string.ascii_lowercase, [str(number) for number in range(1, 27)])
_LONGEST_SEARCHED = 5000  # Characters.
_SECOND_LABEL = re.compile(r"[Bb2](?:[.:)\]]| [-\u2013] )")
_INTRODUCTION = re.compile(
    r"(?<![^\s?.])(?:(?:answer )?(?:options|choices)|(?:select|choose) from the following \w+)\s*[:.]?\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Choices:
    """`labels` are the letters or numbers that the table gives the options, where it gives any.

    `plain` has the options as plain answers, once the question is known: "2" for "2 dogs".
    """

    texts: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    plain: tuple[str, ...] = ()


def in_columns(cells: Mapping[str, object], where: str) -> Choices:
    """`cells` are by label. An empty one is no option, and the later ones keep their labels."""
    texts = {label.upper(): as_text(cell, where) for label, cell in cells.items()}
    kept = {label: text for label, text in texts.items() if not is_blank(text)}
    bare = _without_labels(tuple(kept.values()))
    return Choices(bare.texts if bare.labels == tuple(kept) else tuple(kept.values()), tuple(kept))


def in_cell(cell: object, where: str) -> Choices:
    """A list, an object by letter, or text such as "A. cat B. dog", "cat|dog" or "cat; dog"."""
    if isinstance(cell, dict):
        if isinstance(texts := cell.get("text"), list):
            labels = cell.get("label") or string.ascii_uppercase
            cell = dict(zip(map(str, labels), texts, strict=False))
        return in_columns(cell, where)
    if isinstance(cell, list) and cell and all(isinstance(one, dict) and "text" in one for one in cell):
        return in_cell({key: [one.get(key) for one in cell] for key in cell[0]}, where)
    if not isinstance(cell, str) or cell.lstrip().startswith("["):
        return _without_labels(text_list(cell, where))
    text = as_text(cell, where)
    if is_blank(text):
        return Choices()
    if (found := _marked(text)) and not found[0].strip():
        return found[1]
    # The first of these that the cell has parts its options, which may hold the later ones.
    mark = next((mark for mark in ("|", "\n", ";", ",", "/") if mark in text), "|")
    parts = re.split(r",(?!\d{3}\b)", text) if mark == "," else text.split(mark)  # "1,000" is one.
    return Choices(tuple(filter(None, map(str.strip, parts))))


def in_question(text: str) -> tuple[str, Choices]:
    """The question without the options that follow it, and those options."""
    if found := _marked(text):
        question = _INTRODUCTION.sub("", found[0])
        # In "Is it (a) red or (b) blue?" they are part of the sentence.
        if question.strip() and re.search(r"[?.:]\s*$|\n\s*$", question):
            return question.strip(), found[1]
    return text, Choices()


def _marker(label: str) -> str:
    return rf"(?:[(\[]{label}[)\]][.:]?|{label}\)|{label}[.:](?!\d)|{label} [-\u2013] )"


def _marked(text: str) -> tuple[str, Choices] | None:
    """What stands before the first of two or more labelled options, and the options."""
    if len(text) > _LONGEST_SEARCHED or not _SECOND_LABEL.search(text):
        return None
    # At the start of a line a label is surer, as an option may end in a letter: "vitamin B."
    for start in (r"(?m)^[ \t*-]*", r"(?<![^\s?,;|])"):
        for labels in _LABELS:
            marks: list[re.Match[str]] = []
            for label in labels:
                pattern = re.compile(start + _marker(label))
                found = list(pattern.finditer(text, marks[-1].end() if marks else 0))
                if len(found) != 1:
                    break
                marks += found
            if found or len(marks) < 2:  # A label that comes twice leaves the options' ends in doubt.
                continue
            ends = [*(mark.start() for mark in marks[1:]), len(text)]
            parts = (text[mark.end() : end] for mark, end in zip(marks, ends, strict=True))
            texts = tuple(" ".join(part.split()).strip(" ,;|").removesuffix(" or") for part in parts)
            if all(texts):
                return text[: marks[0].start()], Choices(texts, tuple(map(str.upper, labels[: len(texts)])))
    return None


def _without_labels(texts: tuple[str, ...]) -> Choices:
    for labels in _LABELS if 1 < len(texts) <= len(_LABELS[0]) else ():
        pairs = zip(labels, texts, strict=False)
        found = [re.fullmatch(rf"(?s){_marker(label)}\s*(\S.*)", text) for label, text in pairs]
        if all(found):
            bare = tuple(match[1] for match in found if match)
            return Choices(bare, tuple(map(str.upper, labels[: len(texts)])))
    return Choices(texts)
