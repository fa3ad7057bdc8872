"""The rows of a table file, whatever they are about: text with a delimiter, a workbook, or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import time
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.sources import files
from perturb.sources.answers import TruthValue
from perturb.sources.json_files import as_text
from perturb.sources.nesting import check_depth, within_stack
from perturb.sources.remarks import Remarks

_TITLE_LINES = 50
_LARGEST_TABLE = 1 << 30
_LONGEST_CELL = 1 << 24  # A model's thinking, or a picture in base64, passes the csv module's own limit.

Record = tuple[str, dict[str, Any]]
"""The words that locate a row, and its cells by heading."""


class NoHeaderError(InputError):
    """No row of the file has the headings that were wanted."""


@dataclass(frozen=True, slots=True)
class TextTable:
    """`where` locates the header. `rows` has each row below it: the words that locate it, and its cells.

    `passed_over` has a sentence on each part of the file that is not read.
    """

    where: str
    header: list[str]
    rows: Iterable[tuple[str, list[str]]]
    passed_over: tuple[str, ...] = ()

    def records(self, columns: Iterable[str], remarks: Remarks | None = None) -> Iterator[Record]:
        """The cells of these columns, without empty rows, comments and repeats of the header.

        `remarks` hears of the comments, and of cells that have no heading.
        """
        places = {column: self.header.index(column) for column in columns}
        for column in places:
            if sum(plain_heading(heading) == plain_heading(column) for heading in self.header) > 1:
                raise InputError(f"{self.where} has two columns named {column!r}. Rename one.")
        remarks = remarks or Remarks()
        for where, cells in self.rows:
            if not any(cells) or cells == self.header:
                continue
            if cells[0].startswith(("#", "```")) and not any(cells[1:]):
                remarks.add("A comment is skipped", where)
                continue
            if any(cell and not heading for cell, heading in zip(cells, self.header, strict=False)):
                remarks.add("A column without a heading is not kept", where)
            yield where, {column: cells[at] for column, at in places.items() if at < len(cells)}


def plain_heading(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading.lower())


def find_table(ref: ImageRef, is_header: Callable[[list[str]], bool], wanted: str) -> TextTable:
    """The table under the first row that `is_header` accepts. Titles may stand above it.

    `wanted` says, for a message, which columns a header needs.
    """
    return (_in_workbook if files.is_workbook(ref) else _in_text)(ref, is_header, wanted)


def json_lines(ref: ImageRef) -> Iterator[Record]:
    text = files.decode_text(files.read_document(ref))
    decoder, blank = json.JSONDecoder(), re.compile(r"[\s\ufeff\x1a]*")
    start = end = 0
    line = 1
    while (gap := blank.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        where = f"{files.describe(ref)}, line {line}"
        try:
            with within_stack(where):
                record, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{where} is not valid JSON ({error.msg}). Repair or remove it.") from error
        check_depth(text[start:end], where)
        if not isinstance(record, dict):
            raise InputError(f"{where} is not an object. Write one object with named fields on each line.")
        yield where, record


def _in_workbook(ref: ImageRef, is_header: Callable[[list[str]], bool], wanted: str) -> TextTable:
    name, tables = files.describe(ref), {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_content(ref)))
        sheets = {sheet: _grid(book.get_sheet_by_name(sheet)) for sheet in book.sheet_names}
    except PasswordError as error:
        raise InputError(f"{name} is locked with a password. Save a copy without one.") from error
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}). Save the sheet as CSV.") from error
    for sheet, grid in sheets.items():
        rows = [(f"{name}, sheet {sheet!r}, row {n}", cells) for n, cells in enumerate(grid, 1)]
        for index, (where, cells) in enumerate(rows[:_TITLE_LINES]):
            if is_header(cells):
                tables[sheet] = TextTable(where, cells, rows[index + 1 :])
                break
    # A hidden sheet or a blank form is not the table that its user sees.
    shown = {one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible}
    filled = [sheet for sheet, table in tables.items() if any(any(cells) for _, cells in table.rows)]
    meant = [sheet for sheet in filled if sheet in shown] or filled or list(tables)[:1]
    if len(meant) > 1:
        raise InputError(
            f"{name} has such a table on several sheets ({', '.join(meant)}). Save one on its own."
        )
    if not meant:
        raise NoHeaderError(f"{name} has no sheet with a header row. {wanted}")
    others = ", ".join(repr(sheet) for sheet, grid in sheets.items() if grid and sheet != meant[0])
    passed_over = (f"{name} is read from the sheet {meant[0]!r}, and not from {others}.",) if others else ()
    return replace(tables[meant[0]], passed_over=passed_over)


def _grid(sheet: CalamineSheet) -> list[list[str]]:
    """A cell that is merged downward, such as a photo's name beside its questions, is in each row."""
    grid = [list(map(_cell_text, cells)) for cells in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for cells in grid[top + 1 : bottom + 1]:
            if left < len(cells):
                cells[left] = grid[top][left]
    return grid


def _cell_text(cell: object) -> str:
    """A spreadsheet turns a typed 1:15 into a time, and a typed "true" into a truth value."""
    if isinstance(cell, time) and not cell.second:
        return f"{cell.hour}:{cell.minute:02}"
    return TruthValue(as_text(cell, "")) if isinstance(cell, bool) else as_text(cell, "")


def _content(ref: ImageRef) -> bytes:
    """A table is read whole. One that is too large is refused by its size, where that is known unread."""
    with files.reading(files.describe(ref)):
        too_large = files.stored_size(ref) > _LARGEST_TABLE
    if too_large or len(content := files.read_document(ref, _LARGEST_TABLE + 1)) > _LARGEST_TABLE:
        raise InputError(
            f"{files.describe(ref)} is over {_LARGEST_TABLE >> 20:,} MB, the most that such a table may be. "
            "Save it as Parquet, or name the photos' files in place of holding the pictures."
        )
    return content


def _in_text(ref: ImageRef, is_header: Callable[[list[str]], bool], wanted: str) -> TextTable:
    """The header also tells the delimiter."""
    name = files.describe(ref)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    text = files.decode_text(_content(ref)).rstrip("\x1a")
    lines = re.findall(r".*\n|.+", text.replace("\r\n", "\n").replace("\r", "\n"))
    for index, line in enumerate(lines[:_TITLE_LINES]):
        for delimiter in ",\t;|":
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                if is_header(header := [cell.strip() for cell in cells]):
                    rows = _delimited_rows(lines, index + 1, delimiter, len(header), name)
                    return TextTable(f"{name}, line {index + 1}", header, rows)
    if any(line.startswith(("{", "[")) for line in lines[1:3]):
        raise InputError(f"{name} has {lines[0].strip()!r:.80} before its JSON. Remove all that is not JSON.")
    raise NoHeaderError(f"{name} has no header line; it starts {''.join(lines[:1]).strip()!r:.80}. {wanted}")


def _delimited_rows(
    lines: list[str], start: int, delimiter: str, width: int, name: str
) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    end = start
    while True:
        first = end
        where = f"{name}, line {first + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            remedy = "Shorten the cell, or close its quotation mark." if "limit" in str(error) else ""
            raise InputError(
                f"{where} cannot be read ({error}). {remedy or 'Check its quotation marks.'}"
            ) from error
        end = start + reader.line_num
        if any("\n" in cell for cell in cells) or end == len(lines):
            _check_quotes(lines[first:end], delimiter, where)
        if any(cells[width:]):
            raise InputError(
                f"{where} has {len(cells)} cells under {width} headings. "
                f"Put quotation marks around text that holds {delimiter!r}."
            )
        yield where, cells


def _check_quotes(lines: list[str], delimiter: str, where: str) -> None:
    """A quotation mark that is never closed would swallow the rows after it."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if len(lines) > 1 or lines[0].count('"') % 2:
            raise InputError(f"{where} opens a quotation mark and does not close it. Close it.") from error
