"""Tables of image, question and answer: CSV, TSV, workbooks, JSON Lines and JSON lists."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.sources import files
from perturb.sources.formats import Format, recognise, rows_key
from perturb.sources.given_boxes import box_columns
from perturb.sources.headings import Columns, columns_of
from perturb.sources.json_files import JsonFile
from perturb.sources.questions import QuestionRecord
from perturb.sources.remarks import Remarks
from perturb.sources.rows import NoHeaderError, Record, TextTable, find_table, json_lines, plain_heading
from perturb.sources.source import InputFiles, QuestionSource
from perturb.sources.table_photos import TableRow, held_picture
from perturb.sources.table_questions import table_questions

_WANTED = "Name the columns image, question and answer."


def read_table(given: InputFiles, refs: list[ImageRef]) -> Iterator[QuestionRecord]:
    return table_questions(given, (row for ref in refs for row in _rows(ref, given.remarks)))


def read_text_cell(ref: ImageRef) -> bytes | None:
    """The picture that a cell holds in base64."""
    pictures = _pictures(ImageRef(ref.path, ref.member), files.version_of(ref.path))
    return pictures.get((ref.row, ref.column))


@lru_cache(maxsize=1)
def _pictures(ref: ImageRef, _version: tuple[int, ...]) -> dict[tuple[int | None, str | None], bytes | None]:
    """Text has no index to find a row by, so it is read once and its pictures are kept."""
    cells = ((row, row.columns.roles.get("image", "")) for row in _rows(ref, Remarks()))
    return {(row.place.row, column): held_picture(row.cells.get(column)) for row, column in cells}


def _rows(ref: ImageRef, remarks: Remarks) -> Iterator[TableRow]:
    kind, columns = recognise(ref), None
    if kind is Format.JSON_LINES:
        records = json_lines(ref)
    elif kind is Format.JSON_ROWS:
        records = JsonFile(ref).records(rows_key(ref))
    else:
        columns, records = _under_header(ref, remarks)
    unanswered = None
    for index, (where, cells) in enumerate(records):
        own = columns or columns_of(tuple(cells))
        if "image" not in own.roles:
            raise InputError(f"{where} has no 'image' among {', '.join(cells)}. {_WANTED}")
        if own.answered or "question" not in own.roles:
            unanswered = None
        elif not index:
            unanswered = ", ".join(cells)
        yield TableRow(where, cells, own, replace(ref, row=index))
    if unanswered:
        remarks.say(f"{files.describe(ref)} has no answer field among {unanswered}. Name one answer.")


def _under_header(ref: ImageRef, remarks: Remarks) -> tuple[Columns, Iterator[Record]]:
    table = _find(ref)
    columns = columns_of(tuple(table.header))
    if "question" in columns.roles and not columns.answered:
        raise InputError(
            f"{table.where} has no answer column among {', '.join(table.header)}. Name one answer."
        )
    uses = Counter(map(plain_heading, table.header))
    named_once = [heading for heading in table.header if heading and uses[plain_heading(heading)] == 1]
    twice = [heading for heading in table.header if heading and uses[plain_heading(heading)] > 1]
    for passed_over in table.passed_over:
        remarks.say(passed_over)
    if twice:
        remarks.say(f"{table.where} has the headings {', '.join(twice)}. Columns of one name are not kept.")
    needed = [*columns.roles.values(), *columns.options.values(), *columns.votes]
    return columns, table.records([*needed, *named_once], remarks)


def _find(ref: ImageRef) -> TextTable:
    nearest: list[str] = []

    def is_header(cells: list[str]) -> bool:
        roles = columns_of(tuple(cells)).roles
        if len(roles) > max(1, len(columns_of(tuple(nearest)).roles)):
            nearest[:] = cells
        drawn = box_columns(tuple(cells))
        only_points = bool(drawn and drawn.name) and not columns_of(tuple(cells)).answered
        return "image" in roles and ("question" in roles or only_points)

    try:
        return find_table(ref, is_header, _WANTED)
    except NoHeaderError as error:
        if not nearest:
            raise
        missing = "question" if "image" in columns_of(tuple(nearest)).roles else "image"
        raise InputError(
            f"{files.describe(ref)} has no {missing} column among {', '.join(filter(None, nearest))}. "
            f"Name one {missing}" + (", with each photo's file name." if missing == "image" else ".")
        ) from error


SOURCE = QuestionSource(read_table, (Format.DELIMITED, Format.WORKBOOK, Format.JSON_LINES, Format.JSON_ROWS))
