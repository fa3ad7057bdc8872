"""`--reader file:PATH`: records that were made elsewhere, one to a line."""

import unicodedata
from typing import Any

from pydantic import ValidationError

from perturb.core.errors import InputError, first_problem
from perturb.core.records import ImageRef, Reading
from perturb.language.record import Record, Thing, as_reading
from perturb.sources import files
from perturb.sources.json_files import as_text, required
from perturb.sources.rows import json_lines


class RecordFile:
    """A line is found by its question and answer, whatever their case and spacing."""

    def __init__(self, path: str) -> None:
        self._records: dict[tuple[str, str], tuple[Record, str]] = {}
        with files.reading(path):
            for where, line in json_lines(ImageRef(path)):
                self._add(line, where)

    def reading(self, question: str, answer: str) -> Reading | None:
        found = self._records.get(_key(question, answer))
        return found and as_reading(question, answer, found[0])

    def _add(self, line: dict[str, Any], where: str) -> None:
        if "question" not in line:
            raise InputError(f"{where} has no 'question'. Add it. A caption's is \"\".")
        key = _key(as_text(line["question"], where), required(line, "answer", where))
        record = _record({name: line[name] for name in line.keys() - {"question", "answer"}}, where)
        earlier, first = self._records.setdefault(key, (record, where))
        if earlier != record:
            raise InputError(f"{where} reads the same question and answer as {first}, differently. Keep one.")


def _record(fields: dict[str, Any], where: str) -> Record:
    try:
        record = Record.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{where}, {first_problem(error)}. docs/readers.md lists the fields.") from None
    # A misspelt field would silently take its default.
    stated = [
        (fields, Record.model_fields),
        *((one, Thing.model_fields) for one in fields.get("things") or ()),
    ]
    for given, known in stated:
        if unknown := given.keys() - known.keys():
            raise InputError(
                f"{where} has the unknown field {min(unknown)!r}. Choose from: {', '.join(known)}."
            )
    return record


def _key(question: str, answer: str) -> tuple[str, str]:
    def folded(text: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").casefold().split())

    return folded(question), folded(answer)
