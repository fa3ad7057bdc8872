"""Our figures beside the paper's: as text, as Parquet and as a page."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from perturb.core.records import Origin
from perturb.metrics.score import Score
from perturb.metrics.tables import WIDTH, aligned, with_interval
from perturb.reporting.pages import render_page
from perturb.store.folder import Folder
from perturb.store.parquet import parquet_bytes

RESULTS, PAGE = "results.parquet", "report.html"
_TEXTS, _NUMBERS = ("table", "data", "row", "column"), ("value", "low", "high", "paper")
_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in _TEXTS),
        *((name, pa.float64()) for name in _NUMBERS),
        *(("questions", pa.int64()), ("photos", pa.int64()), ("synthetic", pa.bool_())),
    ]
)

Columns = Mapping[str, tuple[str, str]]
"""Each column's split and metric, by its heading."""


@dataclass(frozen=True)
class Table:
    """`data` names what was tested on. A `signed` table holds differences. `paper` is by row and column."""

    title: str
    data: str
    columns: Sequence[str]
    rows: Mapping[str, Mapping[str, Score]]
    signed: bool = False
    paper: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        title: str,
        data: str,
        columns: Columns,
        rows: Mapping[str, Iterable[Score]],
        *,
        signed: bool = False,
        origin: str = Origin.ASKED,
    ) -> "Table":
        found = {
            name: {(s.split, s.metric): s for s in own if s.origin == origin} for name, own in rows.items()
        }
        cells = {
            name: {heading: own[key] for heading, key in columns.items() if key in own}
            for name, own in found.items()
        }
        filled = [heading for heading in columns if any(heading in own for own in cells.values())]
        return cls(title, data, filled, {name: own for name, own in cells.items() if own}, signed)

    def lines(self) -> list[list[str]]:
        """The header, each of our rows with the paper's under it, and the fewest questions of each column."""
        lines = [["", *self.columns]]
        for name, own in self.rows.items():
            lines.append([name, *(with_interval(own.get(one), signed=self.signed) for one in self.columns)])
            if stated := self.paper.get(name):
                lines.append(
                    ["  the paper", *(f"{stated[c]:.1f}" if c in stated else "-" for c in self.columns)]
                )
        sizes = (min(own[one].n for own in self.rows.values() if one in own) for one in self.columns)
        return [*lines, ["questions", *(f"{size:,}" for size in sizes)]]


@dataclass(frozen=True)
class Reproduction:
    """`differs` says what cannot be compared with the paper. `reports` are the datasets' own, by title."""

    title: str
    folder: str
    synthetic: bool
    comparable: str
    differs: Sequence[str]
    tables: Sequence[Table]
    reports: Mapping[str, str]

    def __str__(self) -> str:
        parts = [f"{self.title}\n{textwrap.fill(self.comparable, WIDTH)}"]
        parts += (
            "\n".join([f"{one.title}, on {one.data}", "", *aligned(one.lines())]) for one in self.tables
        )
        notes = (
            textwrap.fill(one, WIDTH, initial_indent="- ", subsequent_indent="  ") for one in self.differs
        )
        parts.append("\n".join(["What differs from the paper:", *notes]))
        parts.append(
            f"Open the report: {Path(self.folder, PAGE)}\nEvery figure: {Path(self.folder, RESULTS)}"
        )
        return "\n\n".join(parts)

    def write(self) -> None:
        records = [
            dict(zip(_TEXTS, (table.title, table.data, row, column), strict=True))
            | {"value": one.value, "low": one.low, "high": one.high, "questions": one.n, "photos": one.photos}
            | {"paper": table.paper.get(row, {}).get(column), "synthetic": self.synthetic}
            for table in self.tables
            for row, own in table.rows.items()
            for column, one in own.items()
        ]
        Folder(self.folder).write(RESULTS, parquet_bytes(pa.Table.from_pylist(records, _SCHEMA)))
        Folder(self.folder).write(PAGE, render_page("reproduction", found=self).encode())
