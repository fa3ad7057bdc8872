"""VQA v1 and v2, open-ended and multiple choice."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from perturb.core.errors import InputError
from perturb.core.on_disk import DiskGroups
from perturb.core.records import ImageRef
from perturb.sources.folders import InputFolder, stem
from perturb.sources.formats import Format, find_document
from perturb.sources.json_files import JsonFile, as_text, required
from perturb.sources.questions import QuestionRecord, as_votes, make_question, text_list
from perturb.sources.source import InputFiles, QuestionSource

_NUMBERED = re.compile(r"(?:.*_)?0*(\d+)")


class _Label(NamedTuple):
    image_id: str = ""
    answer: str = ""
    answers: tuple[str, ...] = ()


def read_vqa(questions: ImageRef, answers: ImageRef | None, images: InputFolder) -> Iterator[QuestionRecord]:
    """Without `answers`, the question file must hold them itself."""
    document = JsonFile(questions)
    answer_file = JsonFile(answers) if answers else document
    labels = _read_labels(answer_file)
    name_of = photo_namer(images)
    count = answered = 0
    for where, record in document.records("questions"):
        question_id, image_id = required(record, "question_id", where), required(record, "image_id", where)
        label = stated[0] if (stated := labels.get(question_id)) else _label(record, where)
        if label.image_id not in ("", image_id):
            raise InputError(
                f"{where}: question {question_id} is about image {image_id}, but {answer_file.name} "
                f"answers it for image {label.image_id}. Give the answers of the same VQA version and split."
            )
        options = text_list(record.get("multiple_choices"), where)
        text = required(record, "question", where)
        question = as_votes(make_question(question_id, text, label.answer, label.answers, options))
        question = replace(question, crowd=len(question.answers) == 1)
        name = name_of(image_id, where)
        count, answered = count + 1, answered + bool(question.answer)
        yield QuestionRecord(where, image_id, images.ref(name), name, question)
    if count and not answered:
        raise InputError(
            f"{answer_file.name} answers none of the {count} questions in {document.name}. "
            "Give --answers the annotations file of the same VQA version and split."
        )


def photo_namer(images: InputFolder) -> Callable[[str, str], str]:
    """From an image id, and the words that locate its record, to the photo's file name."""
    names = _names_by_number(images)

    def name_of(image_id: str, where: str) -> str:
        name = names.get(image_id) or names.get(image_id.lstrip("0"))
        return name or images.name_of(f"{image_id:0>12}.jpg" if image_id.isdigit() else image_id, where)

    return name_of


def _read_labels(document: JsonFile) -> DiskGroups[_Label]:
    labels = DiskGroups[_Label]()
    for where, record in document.records("annotations"):
        question_id, label = required(record, "question_id", where), _label(record, where)
        if not labels.add_first(question_id, label) and labels[question_id] != [label]:
            raise InputError(f"{where} answers question {question_id} again, differently. Keep one record.")
    return labels


def _label(record: dict[str, object], where: str) -> _Label:
    answer = as_text(record.get("multiple_choice_answer", record.get("answer")), where)
    return _Label(as_text(record.get("image_id"), where), answer, text_list(record.get("answers"), where))


def _names_by_number(images: InputFolder) -> dict[str, str]:
    """VQA records hold no file name, and COCO's releases spell one id in different ways.

    An id means the same photo in every release. Of several files, the one with the official name wins.
    """
    names: dict[str, str] = {}
    for name in sorted(images.photos, key=lambda name: not re.search(r"\d{12}\.jpg$", name)):
        numbered = _NUMBERED.fullmatch(stem(name))
        names.setdefault(numbered[1] if numbered else stem(name), name)
    return names


def _read(given: InputFiles, refs: list[ImageRef]) -> Iterator[QuestionRecord]:
    if not given.inputs.images:
        raise InputError(f"{given.inputs.questions} holds VQA questions. Give their photos with --images.")
    answers = None
    if given.inputs.answers:
        answers = find_document(given.inputs.answers, "--answers", [Format.VQA_ANSWERS])[0]
        given.documents["answers"] = [answers]
    return read_vqa(refs[0], answers, given.images)


SOURCE = QuestionSource(_read, (Format.VQA_QUESTIONS,))
