"""Tables of image, question and answer: CSV, TSV, JSON Lines and JSON lists."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from perturb.errors import InputError
from perturb.hashing import digest
from perturb.records import ImageRef, Question
from perturb.sources import files
from perturb.sources.folders import Folder
from perturb.sources.formats import Format
from perturb.sources.json_files import JsonFile, as_text, required
from perturb.sources.questions import Entry, make_question, text_list

# The headings that each role goes by, best first.
HEADINGS = {
    "image": ("image", "image_path", "image_file", "image_name", "file_name", "filename", "photo", "path"),
    "question": ("question", "query"),
    "answer": ("answer", "multiple_choice_answer", "label"),
    "answers": ("answers",),
    "id": ("question_id", "id", "qid"),
    "options": ("options", "choices", "multiple_choices"),
    "image_id": ("image_id",),
}
_TITLE_LINES = 50

Row = tuple[str, dict[str, Any]]


def read_table(ref: ImageRef, kind: Format, images: Folder) -> Iterator[Entry]:
    if kind is Format.DELIMITED:
        rows = _delimited_rows(ref)
    else:
        records = _json_lines(ref) if kind is Format.JSON_LINES else JsonFile(ref).records()
        rows = ((where, by_role(record)) for where, record in records)
    for where, row in rows:
        name = images.name_of(required(row, "image", where), where)
        yield table_entry(row, where, name, images.ref(name), name)


def table_entry(row: dict[str, Any], where: str, photo_id: str, image: ImageRef, file_name: str) -> Entry:
    """A row without an id gets one from its photo and text, so that moving it changes nothing."""
    stated_id = as_text(row.get("id"), where)
    return Entry(where, photo_id, image, file_name, _question(row, where, photo_id, stated_id), not stated_id)


def columns_by_role(headings: Iterable[str]) -> dict[str, str]:
    plain = {_plain(heading): heading for heading in headings}
    found = {
        role: [plain[name] for name in map(_plain, names) if name in plain]
        for role, names in HEADINGS.items()
    }
    return {role: columns[0] for role, columns in found.items() if columns}


def by_role(record: Mapping[str, Any]) -> dict[str, Any]:
    return {role: record[column] for role, column in columns_by_role(record).items()}


def _plain(heading: str) -> str:
    return heading.strip().lower().replace(" ", "").replace("_", "").replace("-", "")


def _question(row: dict[str, Any], where: str, photo_id: str, stated_id: str) -> Question:
    text = " ".join(required(row, "question", where).split())
    answer, answers = row.get("answer"), text_list(row.get("answers"), where)
    if isinstance(answer, list):
        answer, answers = None, answers or text_list(answer, where)
    options = text_list(row.get("options"), where)
    question_id = stated_id or digest(photo_id, text, options)[:16]
    return make_question(question_id, text, as_text(answer, where), answers, options)


def _json_lines(ref: ImageRef) -> Iterator[Row]:
    text = files.decode_text(files.read_document(ref))
    decoder, blank = json.JSONDecoder(), re.compile(r"[\s\ufeff\x1a]*")
    start = end = 0
    line = 1
    while (gap := blank.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        where = f"{files.describe(ref)}, line {line}"
        try:
            record, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{where} is not valid JSON ({error.msg}). Repair or remove it.") from error
        if not isinstance(record, dict):
            raise InputError(f"{where} is not an object. Give it an image, a question and an answer.")
        yield where, record


def _delimited_rows(ref: ImageRef) -> Iterator[Row]:
    name = files.describe(ref)
    lines = io.StringIO(files.decode_text(files.read_document(ref)).rstrip("\x1a"), newline=None).readlines()
    start, delimiter, header = _find_header(lines, name)
    positions = _positions(header, f"{name}, line {start + 1}")
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
    consumed = 0
    while True:
        first = start + 1 + consumed
        where = f"{name}, line {first + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(f"{where} cannot be read ({error}). Check its quotation marks.") from error
        consumed = reader.line_num
        if any("\n" in cell for cell in cells) or start + 1 + consumed == len(lines):
            _check_quotes(lines[first : start + 1 + consumed], delimiter, where)
        if not any(cells) or cells == header or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{where} has {len(cells)} cells under {len(header)} headings. "
                f"Put quotation marks around text that holds {delimiter!r}."
            )
        yield where, {role: cells[index] for role, index in positions.items() if index < len(cells)}


def _check_quotes(lines: list[str], delimiter: str, where: str) -> None:
    """A quotation mark that is never closed would swallow the rows after it."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if len(lines) > 1 or lines[0].count('"') % 2:
            raise InputError(f"{where} opens a quotation mark and does not close it. Close it.") from error


def _find_header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    """The first line that names the columns also tells the delimiter. Titles may stand above it."""
    for index, line in enumerate(lines[:_TITLE_LINES]):
        for delimiter in ",\t;|":
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                if {"image", "question"} <= columns_by_role(cells).keys():
                    return index, delimiter, [cell.strip() for cell in cells]
    raise InputError(
        f"{name} has no header line with an image and a question column; it starts {lines[0].strip()!r:.80}. "
        "Name the columns image, question and answer."
    )


def _positions(header: list[str], where: str) -> dict[str, int]:
    columns = columns_by_role(header)
    if not {"answer", "answers"} & columns.keys():
        raise InputError(f"{where} has no answer column among {', '.join(header)}. Name one answer.")
    for column in columns.values():
        if sum(_plain(heading) == _plain(column) for heading in header) > 1:
            raise InputError(f"{where} has two columns named {column!r}. Rename one.")
    return {role: header.index(column) for role, column in columns.items()}
