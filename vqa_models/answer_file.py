"""`file:PATH`: answers that were made elsewhere, as JSON Lines of `{"id", "prediction"}`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from perturb.errors import InputError
from perturb.hashing import digest
from perturb.sources import files
from perturb.sources.json_files import as_text, required
from vqa_models.protocol import Reply, Request

_FORM = 'Write one {"id": ..., "prediction": ...} on each line.'


class AnswerFile:
    batch_size = 10_000

    def __init__(self, path: str) -> None:
        self.path = path
        self.answers: dict[str, str | None] = {}
        for where, record in _records(path):
            if not isinstance(record, dict) or "prediction" not in record:
                raise InputError(f"{where} has no prediction. {_FORM}")
            id_, said = required(record, "id", where), record["prediction"]
            answer = None if said is None else as_text(said, where)
            if self.answers.setdefault(id_, answer) != answer:
                raise InputError(f"{where} gives row {id_} a second, different answer. Keep one.")
        if not self.answers:
            raise InputError(f"{path} holds no answers. {_FORM}")
        self.identity: Mapping[str, Any] = {"answers_sha256": digest(self.answers)}

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        texts = (self.answers[request.id] for request in requests)
        return [Reply(error="the prediction is null") if text is None else Reply(text) for text in texts]


def _records(path: str) -> Iterator[tuple[str, object]]:
    for ref in files.documents(path):
        lines = files.decode_text(files.read_document(ref)).encode().splitlines()
        for number, line in enumerate(lines, 1):
            where = f"{files.describe(ref)}, line {number}"
            try:
                if text := line.decode().strip("\ufeff\x1a \t"):
                    yield where, json.loads(text)
            except json.JSONDecodeError as error:
                raise InputError(f"{where} is not JSON ({error.msg}). {_FORM}") from None
