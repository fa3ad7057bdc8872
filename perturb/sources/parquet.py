"""Parquet and Arrow tables whose image column holds bytes, Hugging Face images or paths."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pyarrow as pa

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.sources import files
from perturb.sources.arrow import ArrowReader
from perturb.sources.class_labels import label_features, with_names
from perturb.sources.formats import Format, recognise
from perturb.sources.given_boxes import box_columns
from perturb.sources.headings import Columns, columns_of, heading_key
from perturb.sources.questions import QuestionRecord
from perturb.sources.remarks import Remarks
from perturb.sources.source import InputFiles, QuestionSource
from perturb.sources.table_photos import TableRow, held_picture
from perturb.sources.table_questions import table_questions
from perturb.sources.tables import read_text_cell
from perturb.store.parquet import ParquetReader

_PLAIN = (
    *(pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view, pa.types.is_dictionary),
    *(pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_date),
)
_Reader = ParquetReader | ArrowReader


def read_parquet(given: InputFiles, parts: list[ImageRef]) -> Iterator[QuestionRecord]:
    rows = (row for part in parts for row in _rows(part, given.remarks))
    return table_questions(given, rows, typed=False)


def read_cell(ref: ImageRef) -> bytes | None:
    """The picture in a cell of any table."""
    part, row = ImageRef(ref.path, ref.member), ref.row or 0
    version = files.version_of(ref.path)
    if (sizes := _group_sizes(part, version)) is None:
        return read_text_cell(ref)
    for group, size in enumerate(sizes):
        if row < size:
            return held_picture(_group(part, version, group, ref.column)[row].as_py())
        row -= size
    return None


@lru_cache(maxsize=64)
def _group_sizes(part: ImageRef, _version: tuple[int, ...]) -> list[int] | None:
    if recognise(part) not in SOURCE.formats:
        return None
    with _open(part) as table:
        return table.group_rows


@lru_cache(maxsize=1)
def _group(part: ImageRef, _version: tuple[int, ...], group: int, column: str) -> Any:
    """Neighbouring photos share a row group, which can only be read whole."""
    with _open(part) as table:
        return table.group(group, [column]).column(0)


@contextmanager
def _open(part: ImageRef) -> Iterator[_Reader]:
    is_arrow = recognise(part) is Format.ARROW or files.describe(part).endswith(".arrow")
    with files.open_document(part) as stream:
        try:
            yield ArrowReader(part) if is_arrow else ParquetReader(stream)
        except pa.ArrowException as error:
            raise InputError(
                f"{files.describe(part)} is not a whole {'Arrow' if is_arrow else 'Parquet'} file ({error}). "
                "Download or write it again."
            ) from error


def _rows(part: ImageRef, remarks: Remarks) -> Iterator[TableRow]:
    name = files.describe(part)
    with _open(part) as table:
        columns, features = _columns(table, name), label_features(table.schema.metadata, name)
        drawn = box_columns(tuple(table.schema.names))
        wanted = [
            *columns.roles.values(),
            *(one.name for one in table.schema if any(is_kind(one.type) for is_kind in _PLAIN)),
            *(filter(None, (drawn.name, *drawn.numbers)) if drawn else ()),
        ]
        if "question" not in columns.roles:
            remarks.say(f"{name} has no question column, so it is read as photos alone.", topic="alone")
        elif unread := ", ".join(one for one in table.schema.names if one not in wanted):
            remarks.say(
                f"{name}: these columns hold no plain values, and are not read: {unread}.", topic=unread
            )
        batches = table.batches(64, list(dict.fromkeys(wanted)))
        for index, record in enumerate(record for batch in batches for record in batch.to_pylist()):
            where = f"{name}, row {index + 1}"
            yield TableRow(where, with_names(record, features, where), columns, replace(part, row=index))


def _columns(table: _Reader, name: str) -> Columns:
    names = table.schema.names
    columns = columns_of(tuple(names))
    roles = dict(columns.roles)
    embedded = [field.name for field in table.schema if _holds_bytes(field.type)]
    if len(embedded) == 1 and embedded[0] != "mask":
        roles["image"] = embedded[0]
    if heading_key(roles.get("question", "")) in ("text", "prompt") and not _asks(table, columns):
        del roles["question"]
    if "image" not in roles or ("question" in roles and not columns.answered):
        missing = "answer" if "image" in roles else "image"
        raise InputError(f"{name} has no {missing} column among {', '.join(names)}. Name one {missing}.")
    if "question" in roles:
        return replace(columns, roles=roles)
    if any("answer" in heading_key(roles.get(role, "")) for role in ("answer", "answers")):
        raise InputError(f"{name} has no question column among {', '.join(names)}. Name one question.")
    of_photos = {role: column for role, column in roles.items() if role in ("image", "image_id")}
    return replace(columns, roles=of_photos, options={}, votes=())


def _asks(table: _Reader, columns: Columns) -> bool:
    """`text` holds the questions in POPE, and the captions in many a set of photos."""
    first = next(table.batches(64, [columns.roles["question"]]), None)
    texts = first.column(0).to_pylist() if first else ()
    return columns.answered and any("?" in str(text) for text in texts)


def _holds_bytes(kind: Any) -> bool:
    if pa.types.is_struct(kind):
        return bool(kind.get_field_index("bytes") >= 0)
    return bool(pa.types.is_binary(kind) or pa.types.is_large_binary(kind))


SOURCE = QuestionSource(read_parquet, (Format.PARQUET, Format.ARROW))
