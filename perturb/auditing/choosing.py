"""The rows that an audit is about."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat, takewhile
from typing import Any

from perturb.core.errors import InputError
from perturb.core.phrases import counted
from perturb.core.splits import Split
from perturb.store.dataset import Dataset, known_splits
from perturb.store.sampling import in_turns, rounds

Row = Mapping[str, Any]

SAMPLE_ROWS = 200
_EDITED_PER_UNEDITED = 4
_COLUMNS = ("id", "split", "origin", "image_id", "source_id", "image_sha256")


def in_splits(dataset: Dataset, splits: Sequence[str] | None) -> list[Row]:
    """With the unedited rows of their questions, on which the judge itself is tested."""
    rows: list[Row] = dataset.table(_COLUMNS).to_pylist()
    wanted = set(known_splits(splits or dataset.splits, dataset.manifest))
    questions = {(row["image_id"], row["source_id"]) for row in rows if row["split"] in wanted}
    if not questions:
        raise InputError(
            f"{dataset.folder} has no rows to audit there. Its splits are: "
            f"{', '.join(dataset.splits) or 'none'}."
        )
    wanted.add(Split.ORIGINAL)
    return [r for r in rows if r["split"] in wanted and (r["image_id"], r["source_id"]) in questions]


def sample(rows: Sequence[Row], count: int, seed: int) -> list[str]:
    """Splits and origins take turns, and a picture comes once. A larger sample adds to a smaller one."""
    unedited = _in_turns([row for row in rows if row["split"] == Split.ORIGINAL], seed)
    edited = _in_turns([row for row in rows if row["split"] != Split.ORIGINAL], seed)
    runs = takewhile(bool, (list(islice(edited, _EDITED_PER_UNEDITED)) for _ in repeat(None)))
    turns = chain.from_iterable(rounds([([id_] for id_ in unedited), runs]))
    # A control can have the very picture of its original.
    pictures = {row["id"]: row["image_sha256"] for row in rows}
    chosen: dict[str, str] = {}
    for id_ in takewhile(lambda _: len(chosen) < count, chain.from_iterable(turns)):
        chosen.setdefault(pictures[id_], id_)
    return list(chosen.values())


def listed(dataset: Dataset, ids: Iterable[str]) -> list[str]:
    chosen = [ids] if isinstance(ids, str) else list(dict.fromkeys(ids))
    if not chosen:
        raise InputError("The list of ids is empty. Give values of the dataset's `id` column.")
    known = set(dataset.table(["id"])["id"].to_pylist())
    if unknown := [id_ for id_ in chosen if id_ not in known]:
        raise InputError(
            f"{dataset.folder} has no row for {counted(len(unknown), 'id')} of the {len(chosen):,}, "
            f"such as {unknown[0]!r:.80}. Give values of its `id` column."
        )
    return chosen


def _in_turns(rows: Sequence[Row], seed: int) -> Iterator[str]:
    groups = [(row["split"], row["origin"]) for row in rows]
    return in_turns([row["id"] for row in rows], groups, [row["image_sha256"] for row in rows], seed)
