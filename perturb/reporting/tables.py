"""A table as CSV, Markdown and LaTeX, in each of which text stays text."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from perturb.core.plain_text import for_markdown, for_spreadsheet, one_line
from perturb.metrics.score import Score
from perturb.reporting.words import MINUS, interval, number

Cell = str | int | float | Score | None

_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would belong to the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    MINUS: "$-$",
}


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def holds(self, *types: type) -> list[bool]:
        """Whether each column has a cell of these types."""
        return [any(isinstance(row[at], types) for row in self.rows) for at in range(len(self.header))]


def as_csv(table: Table) -> str:
    """A score takes three columns. Text that a spreadsheet would run as a formula gets an apostrophe."""
    scored = table.holds(Score)

    def spread(row: Sequence[Cell]) -> Iterator[Cell]:
        for cell, is_score in zip(row, scored, strict=True):
            if isinstance(cell, Score):
                yield from (cell.value, cell.low, cell.high)
            elif is_score:
                yield from (cell, f"{cell} low", f"{cell} high") if row is table.header else (None,) * 3
            else:
                yield cell

    stream = io.StringIO()
    csv.writer(stream).writerows(
        [for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in spread(row)]
        for row in (table.header, *table.rows)
    )
    return stream.getvalue()


def as_markdown(table: Table) -> str:
    header, *rows = _escaped(table, for_markdown)
    rule = ["--:" if numeric else "---" for numeric in table.holds(int, float, Score)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def as_latex(table: Table) -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in _escaped(table, _for_latex))
    columns = "".join("r" if numeric else "l" for numeric in table.holds(int, float, Score))
    lines = [rf"% {table.title}. Needs \usepackage{{booktabs}}.", rf"\begin{{tabular}}{{{columns}}}"]
    return "\n".join([*lines, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


FORMATS: dict[str, Callable[[Table], str]] = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


def _escaped(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(cell_text(cell)) for cell in row] for row in (table.header, *table.rows)]


def _for_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Score):
        return f"{number(cell.value)} {interval(cell)}".strip()
    if isinstance(cell, float):
        return number(cell)
    return "" if cell is None else one_line(str(cell))
