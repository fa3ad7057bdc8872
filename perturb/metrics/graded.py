"""A graded row, and many of them held as columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, overload

import pyarrow as pa
import pyarrow.compute as pc

QuestionKey = tuple[str, str]
"""The photo's id and the question's."""

_ROWS_AT_ONCE = 8192


class Status(StrEnum):
    ANSWERED = "answered"
    ABSTAINED = "abstained"
    UNPARSED = "unparsed"
    ERROR = "error"
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Graded:
    """`credit` (0..1) and `correct` are None without a reply, and on unanswerable rows.

    `gives_source_answer` says whether the reply would have been correct before the edit.
    `rank` is that of the right option, which `tied` options share, where the model ranks them.
    `removed_class` is set where one object alone was removed.
    `control_of` has the ids of the edited rows that a control row belongs to.
    """

    id: str
    source_id: str
    image_id: str
    split: str
    origin: str
    expect: str
    question_type: str | None
    source_answer: str
    status: Status
    raw: str | None = None
    prediction: str | None = None
    voted: bool = False
    credit: float | None = None
    correct: bool | None = None
    gives_source_answer: bool | None = None
    rank: float | None = None
    tied: int | None = None
    structural_type: str | None = None
    semantic_type: str | None = None
    edit_kind: str | None = None
    edited_area: float = 0.0
    against_nature: bool | None = None
    removed_class: str | None = None
    grounding_ap: float | None = None
    control_of: tuple[str, ...] = ()
    user_columns: str | None = None

    @property
    def question(self) -> QuestionKey:
        return self.image_id, self.source_id

    @property
    def replied(self) -> bool:
        return self.status not in (Status.MISSING, Status.ERROR)


_NOT_STRINGS = {
    **dict.fromkeys(("credit", "rank", "edited_area", "grounding_ap"), pa.float64()),
    **dict.fromkeys(("voted", "correct", "gives_source_answer", "against_nature"), pa.bool_()),
    "tied": pa.int32(),
    "control_of": pa.list_(pa.string()),
}
_OWN_VALUES = ("id", "control_of")  # These never repeat.
GRADED_SCHEMA = pa.schema(
    [(field.name, _NOT_STRINGS.get(field.name, pa.string())) for field in fields(Graded)]
)


class GradedRows(Sequence[Graded]):
    """A `Graded` takes several times the room of its cells, so each is made only while it is wanted."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table

    @classmethod
    def of(cls, batches: Iterable[Sequence[Mapping[str, Any]]]) -> "GradedRows":
        """From records that hold every field. A value that repeats is stored once."""
        columns = {field.name: [pa.array([], field.type)] for field in GRADED_SCHEMA}
        for records in batches:
            for name, parts in columns.items():
                parts.append(pa.array([one[name] for one in records], parts[0].type))

        def joined(name: str) -> pa.Array:
            whole = pa.chunked_array(columns.pop(name))
            return whole if name in _OWN_VALUES else whole.dictionary_encode().combine_chunks()

        return cls(pa.table({name: joined(name) for name in GRADED_SCHEMA.names}))

    def table(self) -> pa.Table:
        return self._table.cast(GRADED_SCHEMA)

    def column(self, name: str) -> pa.ChunkedArray:
        return self._table[name].cast(GRADED_SCHEMA.field(name).type)

    def having(self, name: str, value: str) -> "GradedRows":
        return GradedRows(self._table.filter(pc.equal(self.column(name), value)))

    def __len__(self) -> int:
        return int(self._table.num_rows)

    @overload
    def __getitem__(self, at: int) -> Graded: ...
    @overload
    def __getitem__(self, at: slice) -> "GradedRows": ...
    def __getitem__(self, at: int | slice) -> "Graded | GradedRows":
        if isinstance(at, slice):
            return GradedRows(self._table[at])
        return next(iter(GradedRows(self._table.slice(range(len(self))[at], 1))))

    def __iter__(self) -> Iterator[Graded]:
        shared: dict[str, list[Any]] = {}

        def cells(name: str, column: pa.Array) -> Iterable[Any]:
            if name in _OWN_VALUES:
                return map(tuple, column.to_pylist()) if name == "control_of" else column.to_pylist()
            if name not in shared:
                values = column.dictionary.to_pylist()
                shared[name] = [*(map(Status, values) if name == "status" else values), None]
            return map(shared[name].__getitem__, column.indices.fill_null(-1).to_numpy().tolist())

        for batch in self._table.to_batches(_ROWS_AT_ONCE):
            yield from map(Graded, *map(cells, batch.schema.names, batch.columns))


def rows_having(rows: Iterable[Graded], name: str, value: str) -> Iterable[Graded]:
    """Those whose field `name` is `value`. Of rows in columns, the others are never made."""
    if isinstance(rows, GradedRows):
        return rows.having(name, str(value))
    return [row for row in rows if getattr(row, name) == value]
