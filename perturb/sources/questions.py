"""What every question reader ends in, and the grouping of it by photo."""

import ast
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from perturb.core.errors import InputError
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


def group_by_photo(entries: Iterable[QuestionRecord], limit: int | None) -> tuple[list[Photo], list[Reject]]:
    """Photos come in the order of their first record. Every record is checked, whatever the limit."""
    firsts: dict[str, QuestionRecord] = {}
    by_id: dict[str, list[QuestionRecord]] = {}
    boxes: dict[str, dict[GivenBox, None]] = {}
    for entry in entries:
        if limit is None or len(firsts) < limit:
            firsts.setdefault(entry.photo_id, entry)
        if entry.boxes:
            boxes.setdefault(entry.photo_id, {}).update(dict.fromkeys(entry.boxes))
        if entry.question is None:
            continue
        same_id = by_id.setdefault(entry.question.id, [])
        first = same_id[0] if same_id else entry
        if not entry.merges and (first.photo_id, first.question) != (entry.photo_id, entry.question):
            raise InputError(
                f"{entry.where} repeats the id {entry.question.id!r} of {first.where}. "
                "Give each question its own id."
            )
        same_id.append(entry)

    asked: dict[str, list[Question]] = {photo_id: [] for photo_id in firsts}
    rejects = []
    for question_id, same_id in by_id.items():
        photo_id = same_id[0].photo_id
        if photo_id not in asked:
            continue
        given = [entry.question for entry in same_id if entry.question]
        # One person's unclear answer would otherwise pass for agreement with the rest.
        refusal = next((entry.refusal for entry in same_id if entry.refusal), None)
        if not refusal and (answered := [question for question in given if question.answer]):
            asked[photo_id].append(_merge(answered))
        else:
            why = refusal or Refusal(Reason.NO_ANSWER)
            rejects.append(Reject(question_id, photo_id, None, why.reason, why.detail).about(given[0]))
    photos = [
        Photo(photo_id, entry.image, tuple(asked[photo_id]), given_boxes=tuple(boxes.get(photo_id, ())))
        for photo_id, entry in firsts.items()
    ]
    return photos, rejects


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
