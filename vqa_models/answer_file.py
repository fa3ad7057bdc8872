"""`file:PATH`: answers that were made elsewhere, by a script or by a tool that read an export."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from perturb.errors import InputError
from perturb.hashing import digest, sha256
from perturb.records import ImageRef
from perturb.sources import files
from perturb.sources.folders import Folder
from perturb.sources.json_files import JsonFile, as_text, required
from vqa_models.protocol import Reply, Request

_FORM = 'Write one {"id": ..., "prediction": ...} on each line.'
_SUFFIXES = (".jsonl", ".json", ".tsv", ".csv")
_VLMEVALKIT_FAILURE = "Failed to obtain answer via API"


def question_number(row_id: str) -> int:
    """A row's `question_id` in the VQA layout, whose ids are integers. It is exact as a JSON number."""
    return int(sha256(row_id.encode())[:13], 16)


class AnswerFile:
    batch_size = 10_000

    def __init__(self, path: str) -> None:
        self.path = path
        self.answers: dict[str, str | None] = {}
        for ref in _documents(path):
            for where, record in _records(ref):
                id_, answer = _id_and_answer(record, where)
                if self.answers.setdefault(id_, answer) != answer:
                    raise InputError(f"{where} gives row {id_} a second, different answer. Keep one.")
        if not self.answers:
            raise InputError(f"{path} holds no answers. {_FORM}")
        self.identity: Mapping[str, Any] = {"answers_sha256": digest(self.answers)}

    def match_rows(self, row_ids: Iterable[str]) -> None:
        """Put each row's id in the place of the number that a VQA export gave it."""
        for row_id in row_ids:
            if row_id not in self.answers and (number := str(question_number(row_id))) in self.answers:
                self.answers[row_id] = self.answers.pop(number)

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        texts = (self.answers[request.id] for request in requests)
        return [Reply(error="the prediction is null") if text is None else Reply(text) for text in texts]


def _documents(path: str) -> list[ImageRef]:
    """A folder's files count as one. Of lmms-eval's output, only the logged samples hold answers."""
    if not files.is_folder(path):
        return files.documents(path)
    folder = Folder(path)
    names = [name for name in folder.names if name.removesuffix(".gz").endswith(_SUFFIXES)]
    logs = [name for name in names if "_samples_" in name and ".jsonl" in name]
    if len({log.rpartition("_samples_")[0] for log in logs}) > 1:
        raise InputError(f"{path} holds several runs of lmms-eval. Pick one, such as file:{path}/{logs[-1]}")
    return [folder.ref(name) for name in logs or names]


def _records(ref: ImageRef) -> Iterator[tuple[str, object]]:
    text, name = files.decode_text(files.read_document(ref)), files.describe(ref)
    opening = text.lstrip()[:1]
    if opening == "[":
        return JsonFile(ref).records()
    return _lines(text, name) if opening in ("{", "") else _table(text, name)


def _lines(text: str, name: str) -> Iterator[tuple[str, object]]:
    # As bytes, since str.splitlines also breaks at characters that JSON leaves unescaped.
    for number, line in enumerate(text.encode().splitlines(), 1):
        where = f"{name}, line {number}"
        try:
            if stripped := line.decode().strip("\ufeff\x1a \t"):
                yield where, json.loads(stripped)
        except json.JSONDecodeError as error:
            raise InputError(f"{where} is not JSON ({error.msg}). {_FORM}") from None


def _table(text: str, name: str) -> Iterator[tuple[str, object]]:
    text = text.lstrip().rstrip("\x1a")
    delimiter = max("\t,;|", key=text.splitlines()[0].count)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        header = [heading.strip().lower() for heading in next(reader)]
        if not ({"id", "prediction"} <= set(header) or {"question_id", "answer"} <= set(header)):
            raise InputError(f"{name} is neither JSON nor a table headed `id` and `prediction`. {_FORM}")
        for cells in reader:
            where = f"{name}, line {reader.line_num}"
            if any(cells[len(header) :]):
                raise InputError(
                    f"{where} has more cells than the header. Quote a cell that holds {delimiter!r}."
                )
            if any(map(str.strip, cells)):
                yield where, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InputError(
            f"{name}, line {reader.line_num} is malformed ({error}). Check its quotes."
        ) from None


def _id_and_answer(record: object, where: str) -> tuple[str, str | None]:
    fields = record if isinstance(record, dict) else {}
    if "filtered_resps" in fields:
        id_, said = _logged_id(fields, where), fields["filtered_resps"]
        while isinstance(said, list) and len(said) == 1:
            said = said[0]
    elif "prediction" in fields:
        id_, said = required(fields, "id", where), fields["prediction"]
    elif {"question_id", "answer"} <= fields.keys():
        id_, said = required(fields, "question_id", where), fields["answer"]
    else:
        raise InputError(f"{where} has no prediction. {_FORM}")
    answer = None if said is None else as_text(said, where)
    return id_, None if (answer or "").startswith(_VLMEVALKIT_FAILURE) else answer


def _logged_id(sample: dict[str, Any], where: str) -> str:
    with suppress(ValueError, TypeError, KeyError):
        return str(json.loads(sample["target"])["id"])
    raise InputError(
        f"{where} is a sample of another lmms-eval task. Run the one that `perturb export` writes."
    )
