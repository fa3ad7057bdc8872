"""What every question reader ends in, and the grouping of it by photo."""

import ast
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import NamedTuple

from perturb.core.errors import InputError
from perturb.core.on_disk import DiskGroups, DiskList
from perturb.core.records import GivenBox, ImageRef, Photo, Question, are_votes
from perturb.core.rejects import Reason, Refusal, Reject
from perturb.sources.json_files import as_text

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


class QuestionRecord(NamedTuple):
    """One record of a question file. An unanswered question has an empty `answer`.

    `file_name` is the photo's name in the images folder. With `merges`, the id was made from the text,
    so a second record with it is a second opinion. `refusal` says why the question cannot be used.
    """

    where: str
    photo_id: str
    image: ImageRef
    file_name: str
    question: Question | None
    merges: bool = False
    boxes: tuple[GivenBox, ...] = ()
    refusal: Refusal | None = None


def make_question(
    id: str, text: str, answer: str, answers: tuple[str, ...], options: tuple[str, ...]
) -> Question:
    """Either of `answer` and `answers` stands in for the other."""
    answers = tuple(map(sys.intern, answers))  # Ten a question, and mostly the same few words.
    answer = answer or commonest(answers)
    return Question(id, " ".join(text.split()), answer, answers or (answer,), options=options)


def as_votes(question: Question) -> Question:
    """For a source whose answers come from different people."""
    unclear = len(question.answers) > 1 and not are_votes(question.answers)
    return replace(question, voted=True) if unclear else question


def text_list(value: object, where: str) -> tuple[str, ...]:
    """A list of texts or of VQA answer objects; in a cell, a JSON or Python list, or `a|b|c`."""
    if value is None:
        return ()
    if isinstance(value, str):
        value = _parse_list(value.strip(), where)
    if isinstance(value, dict):
        value = value.get("answer", value)
    items = value if isinstance(value, list) else [value]
    texts = (as_text(item.get("answer", item) if isinstance(item, dict) else item, where) for item in items)
    return tuple(text for text in texts if text)


def group_by_photo(
    entries: Iterable[QuestionRecord], limit: int | None
) -> tuple[Sequence[Photo], list[Reject]]:
    """Photos come in the order of their first record. Every record is checked, whatever the limit."""
    by_photo, photo_of = DiskGroups[list[QuestionRecord]](), DiskGroups[str]()

    def check(entry: QuestionRecord, question: Question) -> None:
        stored = chain.from_iterable(by_photo[photo_of[question.id][0]])
        first = next(one for one in stored if one.question and one.question.id == question.id)
        if (first.photo_id, first.question) != (entry.photo_id, question):
            raise InputError(
                f"{entry.where} repeats the id {question.id!r} of {first.where}. "
                "Give each question its own id."
            )

    # A photo's records mostly follow one another, and are stored faster together.
    for photo_id, run in ((key, list(own)) for key, own in groupby(entries, lambda entry: entry.photo_id)):
        by_photo.add(photo_id, run)
        for entry in run:
            if entry.question and not photo_of.add_first(entry.question.id, photo_id) and not entry.merges:
                check(entry, entry.question)
    rejects: list[Reject] = []
    records = (list(chain.from_iterable(by_photo[photo_id])) for photo_id in islice(by_photo, limit))
    return DiskList(_photo(own, rejects) for own in records), rejects


def _photo(records: list[QuestionRecord], rejects: list[Reject]) -> Photo:
    by_id: dict[str, list[QuestionRecord]] = {}
    for entry in records:
        if entry.question:
            by_id.setdefault(entry.question.id, []).append(entry)
    photo_id, asked = records[0].photo_id, []
    for question_id, same_id in by_id.items():
        given = [entry.question for entry in same_id if entry.question]
        # One person's unclear answer would otherwise pass for agreement with the rest.
        refusal = next((entry.refusal for entry in same_id if entry.refusal), None)
        if not refusal and (answered := [question for question in given if question.answer]):
            asked.append(_merge(answered))
        else:
            why = refusal or Refusal(Reason.NO_ANSWER)
            rejects.append(Reject(question_id, photo_id, None, why.reason, why.detail).about(given[0]))
    boxes = dict.fromkeys(box for entry in records for box in entry.boxes)
    return Photo(photo_id, records[0].image, tuple(asked), given_boxes=tuple(boxes))


def _merge(opinions: list[Question]) -> Question:
    if all(opinion == opinions[0] for opinion in opinions[1:]):
        return opinions[0]
    answers = tuple(sorted(answer for opinion in opinions for answer in opinion.answers))
    return as_votes(replace(opinions[0], answer=commonest(answers), answers=answers))


def commonest(answers: tuple[str, ...]) -> str:
    return Counter(answers).most_common(1)[0][0] if answers else ""


def _parse_list(cell: str, where: str) -> object:
    if not cell.startswith("["):
        return cell.split("|")
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    between = _QUOTED.sub("", cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        # NumPy prints lists without commas, and Python would join their items into one.
        if re.fullmatch(r"\[\s+\]", between):
            return [ast.literal_eval(item) for item in _QUOTED.findall(cell)]
        return ast.literal_eval(cell)
    if between == cell and re.fullmatch(r"\[[^\[\]{}\"]*\]", cell):
        return cell[1:-1].split(None if re.fullmatch(r"[\d\s.-]*", cell[1:-1]) else ",")
    raise InputError(f'{where}: {cell!r:.60} is not a list. Write it as ["a", "b"] or as a|b.')
