from dataclasses import asdict

from hypothesis import given
from hypothesis import strategies as st

from perturb.metrics.graded import Graded, GradedRows, Status, rows_having

_WORDS = st.sampled_from(["a", "b", ""])
_ROWS = st.builds(
    Graded,
    **dict.fromkeys(("id", "source_id", "image_id", "split", "origin", "expect", "source_answer"), _WORDS),
    question_type=st.none() | _WORDS,
    credit=st.none() | st.floats(0, 1),
    correct=st.none() | st.booleans(),
    tied=st.none() | st.integers(1, 3),
    control_of=st.lists(_WORDS, max_size=2).map(tuple),
)


@given(st.lists(st.lists(_ROWS, max_size=4), max_size=3))
def test_rows_in_columns_are_the_rows_that_went_in(batches):
    rows = [row for batch in batches for row in batch]
    held = GradedRows.of([asdict(row) for row in batch] for batch in batches)
    assert list(held) == rows == [held[at] for at in range(len(held))] and list(held[1:]) == rows[1:]
    assert all(isinstance(row.status, Status) for row in held)
    assert list(rows_having(held, "split", "a")) == [row for row in rows if row.split == "a"]
    assert held.table()["credit"].to_pylist() == [row.credit for row in rows]
