"""A few rows out of a large dataset, without reading the pictures of the rest."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perturb.store.dataset import Dataset, open_part

QUESTION_KEY = ("image_id", "source_id")


class RowLocation(NamedTuple):
    """A file, a row group in it, and a row in that."""

    path: str
    group: int
    row: int


def rows_with(
    dataset: Dataset, columns: Sequence[str], values: Collection[str], by: str = "id"
) -> list[dict[str, Any]]:
    """The rows whose `by`, which is one of `columns`, is among `values`."""
    wanted = pa.array(list(values), pa.string())
    batches = dataset.batches(columns) if values else ()
    return [row for batch in batches for row in batch.filter(pc.is_in(batch[by], wanted)).to_pylist()]


def same_question(rows: pa.Table, among: pa.Table) -> pa.ChunkedArray:
    """For each row, the place in `among` of the first with its `QUESTION_KEY`, or null."""
    own, theirs = (
        pc.binary_join_element_wise(*(one[key] for key in QUESTION_KEY), "\0") for one in (rows, among)
    )
    return pc.index_in(own, theirs.combine_chunks())


def locate(dataset: Dataset, ids: Collection[str]) -> dict[str, RowLocation]:
    wanted, places = pa.array(list(ids), pa.string()), {}
    for part in (part for part in dataset.manifest.files if part.split):
        with open_part(dataset, part.path) as file:
            column = file.table(["id"])["id"]
            starts = list(accumulate(file.group_rows, initial=0))
        for at in np.flatnonzero(pc.is_in(column, wanted).to_numpy()).tolist():
            group = int(np.searchsorted(starts, at, side="right")) - 1
            places[column[at].as_py()] = RowLocation(part.path, group, at - starts[group])
    return places


def read_at(
    dataset: Dataset, places: Iterable[RowLocation], columns: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """The rows at these places, in no set order. A column that is newer than the file reads as None."""
    groups = defaultdict(list)
    for place in places:
        groups[place.path, place.group].append(place.row)
    for (path, group), rows in groups.items():
        with open_part(dataset, path) as file:
            table = file.group(group, columns).take(rows)
        yield from (dict.fromkeys(columns) | row for row in table.to_pylist())
