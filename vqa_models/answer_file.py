"""`file:PATH`: answers that were made elsewhere, as JSON Lines of `{"id", "prediction"}`."""

import gzip
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from perturb.errors import InputError
from perturb.hashing import digest
from vqa_models.protocol import Reply, Request

_FORM = 'Write one {"id": ..., "prediction": ...} on each line.'


class AnswerFile:
    batch_size = 10_000

    def __init__(self, path: Path) -> None:
        self.path = path
        self.answers: dict[str, str | None] = {}
        for place, record in _records(path):
            if not isinstance(record, dict) or not isinstance(record.get("id"), str):
                raise InputError(f"{place} has no id. {_FORM}")
            answer = record.get("prediction", [])
            if isinstance(answer, bool):
                answer = "yes" if answer else "no"
            if not isinstance(answer, str | None):
                raise InputError(f"{place} has no prediction that is text or a number. {_FORM}")
            if self.answers.setdefault(record["id"], answer) != answer:
                raise InputError(f"{place} gives row {record['id']} a second, different answer. Keep one.")
        if not self.answers:
            raise InputError(f"{path} holds no answers. {_FORM}")
        self.identity: Mapping[str, Any] = {"answers_sha256": digest(self.answers)}

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        texts = (self.answers[request.id] for request in requests)
        return [Reply(error="the prediction is null") if text is None else Reply(text) for text in texts]


def _records(path: Path) -> Iterator[tuple[str, object]]:
    try:
        content = path.read_bytes()
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        text = content.decode(json.detect_encoding(content))
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read ({error}). Give a UTF-8 JSON Lines file.") from error
    # Numbers stay as they were written.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    position, line = 0, 1
    while True:
        start = position
        while position < len(text) and text[position].isspace():
            position += 1
        if position == len(text):
            return
        line += text.count("\n", start, position)
        try:
            value, end = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}, is not JSON ({error.msg}). {_FORM}") from None
        if isinstance(value, list):
            yield from ((f"{path}, record {number},", one) for number, one in enumerate(value, 1))
        else:
            yield f"{path}, line {line},", value
        line += text.count("\n", position, end)
        position = end
