"""VisDial v0.9 and v1.0, their dense annotations, and the follow-up candidates of VisDial-Q."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from perturb.core.errors import InputError
from perturb.core.records import ImageRef, Question, Turn
from perturb.sources.formats import Format, find_document
from perturb.sources.json_files import JsonFile, as_text, required
from perturb.sources.questions import QuestionRecord
from perturb.sources.source import InputFiles, QuestionSource
from perturb.sources.vqa import photo_namer

FOLLOW_UP = "follow_up"
"""The `structural_type` of VisDial-Q's examples, whose answer is the next question."""

_AGAIN = "Repair the file, or download it again."


@dataclass(frozen=True, slots=True)
class Round:
    """A test dialog's last round has options and no answer, and its other rounds have no options.

    `relevance` is the share of people who accept each option. `question_options` are VisDial-Q's
    candidates for this round's question.
    """

    question: str
    answer: str | None
    options: tuple[str, ...] = ()
    answer_index: int | None = None
    relevance: tuple[float, ...] | None = None
    question_options: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Dialog:
    image_id: str
    caption: str
    rounds: tuple[Round, ...]

    @property
    def stated_id(self) -> int | str:
        """The image id as VisDial's own files write it."""
        return int(self.image_id) if self.image_id.isdecimal() else self.image_id

    def questions(self) -> Iterator[tuple[int, Question]]:
        """Each round's index, and the round with the id `<image id>_<round from 1>`.

        In VisDial-Q the text is the round before, and the answer is this round's question.
        """
        turns = tuple(Turn(one.question, one.answer or "") for one in self.rounds)
        follow_ups = any(one.question_options for one in self.rounds)
        for at, (one, turn) in enumerate(zip(self.rounds, turns, strict=True)):
            asked = partial(Question, f"{self.image_id}_{at + 1}", caption=self.caption, crowd=True)
            if not follow_ups:
                label = turn.answer, (turn.answer,)
                yield at, asked(turn.question, *label, options=one.options, history=turns[:at])
            elif at and one.question_options:
                about = asked(
                    follow_up_query(turns[at - 1]), turn.question, (turn.question,), history=turns[: at - 1]
                )
                yield at, replace(about, options=one.question_options, structural_type=FOLLOW_UP)


def follow_up_query(turn: Turn) -> str:
    return f"{turn.question} {turn.answer}"


def read_dialogs(path: str, dense: str | None = None) -> list[Dialog]:
    """`dense` is the file of relevance judgements that NDCG needs."""
    ref = find_document(path, "--questions", [Format.VISDIAL])[0]
    dialogs = [dialog for _, dialog in _dialogs(JsonFile(ref))]
    if not dialogs:
        raise InputError(f"{path} holds no dialogs. Add at least one.")
    if dense:
        return _with_relevance(dialogs, JsonFile(find_document(dense, "--dense", [Format.JSON_ROWS])[0]))
    return dialogs


def read_visdial(given: InputFiles, refs: list[ImageRef]) -> Iterator[QuestionRecord]:
    if given.inputs.answers or (given.pictures and not given.inputs.images):
        raise InputError(f"{given.inputs.questions} holds VisDial dialogs. Give --images, and no --answers.")
    ref, images = refs[0], given.images if given.inputs.images else None
    """Without `images`, only the text is of use."""
    name_of = photo_namer(images) if images else None
    for where, dialog in _dialogs(JsonFile(ref)):
        name = name_of(dialog.image_id, where) if name_of else dialog.image_id
        image = images.ref(name) if images else ImageRef(name)
        for _, question in dialog.questions():
            yield QuestionRecord(where, dialog.image_id, image, name, question)


def _dialogs(document: JsonFile) -> Iterator[tuple[str, Dialog]]:
    questions, answers = (_Table(document, key) for key in ("data.questions", "data.answers"))
    seen: dict[str, str] = {}
    for where, record in document.records("data.dialogs"):
        image_id = required(record, "image_id", where)
        if (first := seen.setdefault(image_id, where)) != where:
            raise InputError(f"{where} is a second dialog about image {image_id}, after {first}. Keep one.")
        rounds = record.get("dialog")
        if not isinstance(rounds, list) or not all(isinstance(one, dict) for one in rounds):
            raise InputError(f"{where} has no list of rounds under 'dialog'. {_AGAIN}")
        read = (_round(one, questions, answers, f"{where}, round {at}") for at, one in enumerate(rounds, 1))
        yield where, Dialog(image_id, " ".join(as_text(record.get("caption"), where).split()), tuple(read))


class _Table:
    """One of the file's two lists of sentences, which rounds point into."""

    def __init__(self, document: JsonFile, key: str) -> None:
        texts = document.value(key)
        if not isinstance(texts, list):
            raise InputError(f"{document.name} has no list {key!r}. {_AGAIN}")
        self._key = key
        self._texts = [" ".join(as_text(text, f"{document.name}, {key}").split()) for text in texts]

    def at(self, indices: object, where: str) -> tuple[str, ...]:
        if not isinstance(indices, list):
            raise InputError(f"{where} has {indices!r:.40} where a list of options belongs. {_AGAIN}")
        return _picked(self._texts, indices, f"{where} points into {self._key}")


def _picked(texts: Sequence[str], indices: Iterable[Any], what: str) -> tuple[str, ...]:
    picked = []
    for index in indices:
        if type(index) is not int and (digits := str(index).removesuffix(".0")).isdecimal():
            index = int(digits)
        if type(index) is not int or not 0 <= index < len(texts):
            raise InputError(f"{what} with {index!r:.40}. Give a whole number from 0 to {len(texts) - 1}.")
        picked.append(texts[index])
    return tuple(picked)


def _round(record: Mapping[str, Any], questions: _Table, answers: _Table, where: str) -> Round:
    (question,) = questions.at([record.get("question")], where)
    options = answers.at(record.get("answer_options") or [], where)
    answer = None if record.get("answer") is None else answers.at([record["answer"]], where)[0]
    if (index := record.get("gt_index")) is not None and options:
        (marked,) = _picked(options, [index], f"{where}: gt_index points into the options")
        if answer not in (None, marked):
            raise InputError(
                f"{where}: the answer is {answer!r}, but gt_index {index} marks {marked!r}. "
                "Count the options from 0."
            )
        answer, index = marked, int(float(index))
    elif answer is not None and options:
        index = _position(answer, options, where)
    else:
        index = None
    if candidates := questions.at(record.get("question_options") or [], where):
        _position(question, candidates, where)
    return Round(question, answer, options, index, question_options=candidates)


def _position(text: str, options: tuple[str, ...], where: str) -> int:
    if text not in options:
        raise InputError(f"{where}: {text!r} is not among its own options. Add it to them.")
    return options.index(text)


def _with_relevance(dialogs: list[Dialog], document: JsonFile) -> list[Dialog]:
    """Judgements of dialogs that are not in the file are passed over, so a cut can use the whole set's."""
    rounds = {dialog.image_id: list(dialog.rounds) for dialog in dialogs}
    matched = False
    for where, record in document.records():
        if (own := rounds.get(required(record, "image_id", where))) is None:
            continue
        number = required(record, "round_id", where)
        if not (number.isdecimal() and 1 <= int(number) <= len(own)):
            raise InputError(f"{where} has round_id {number}. Count this dialog's {len(own)} rounds from 1.")
        # The train set's file names the field differently.
        index, shares = int(number) - 1, record.get("gt_relevance", record.get("relevance"))
        count = len(own[index].options)
        if not (isinstance(shares, list) and len(shares) == count and all(map(_is_share, shares))):
            raise InputError(f"{where}: gt_relevance must be {count} numbers from 0 to 1. {_AGAIN}")
        own[index], matched = replace(own[index], relevance=tuple(map(float, shares))), True
    if not matched:
        raise InputError(f"{document.name} judges none of the dialogs. Give the file of the same split.")
    return [replace(dialog, rounds=tuple(rounds[dialog.image_id])) for dialog in dialogs]


def _is_share(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


SOURCE = QuestionSource(read_visdial, (Format.VISDIAL,))
