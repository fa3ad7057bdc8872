import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from perturb.metrics.score import Score
from perturb.reporting.tables import Table, as_csv, as_latex, as_markdown

AWKWARD = st.text("a1 =+-@,\"'\n\r\t|\\&%$#_{}~^<>[]*`é", max_size=12)


def of(*cells):
    return Table("t", "Title", [f"h{at}" for at in range(len(cells))], [cells])


def csv_rows(table):
    return list(csv.reader(io.StringIO(as_csv(table), newline="")))


@given(AWKWARD)
def test_csv_keeps_text_and_starts_no_formula(text):
    cell, number = csv_rows(of(text, -1.5))[1]
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert number == "-1.5"


@given(AWKWARD)
def test_markdown_reads_back_as_the_same_words(text):
    tokens = MarkdownIt().enable("table").parse(as_markdown(of(text, "end")))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in cells for child in children} <= {"text"}
    assert ["".join(child.content for child in children) for children in cells[2:]] == [
        " ".join(text.split()),
        "end",
    ]


@given(AWKWARD)
def test_latex_has_no_special_character_but_its_own(text):
    row = as_latex(of(text, "end")).splitlines()[5].removesuffix(r" & end \\")
    assert not re.search(r"[\\&%$#_{}~^<>|\[*]", re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[\[\]*]\}", "", row))


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (as_markdown, "| 5% | \N{MINUS SIGN}2.5 \\[\N{MINUS SIGN}4.0, 1.0\\] |"),
        (as_latex, r"5\% & $-$2.5 {[}$-$4.0, 1.0{]} \\"),
    ],
)
def test_a_score_comes_with_its_interval(write, expected):
    table = of("5%", Score("m", "s", "asked", "minus_control", -2.5, -4.0, 1.0, 9, 9))
    assert expected in write(table)
    assert csv_rows(table) == [["h0", "h1", "h1 low", "h1 high"], ["5%", "-2.5", "-4.0", "1.0"]]
