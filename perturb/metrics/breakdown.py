"""Scores in groups, such as a type of question, and the objects whose removal flips an answer."""

import json
import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum

from perturb.core.errors import InputError
from perturb.core.records import Origin
from perturb.core.splits import Split, in_split_order, is_edit
from perturb.metrics.graded import Graded, QuestionKey
from perturb.metrics.runs import models_of
from perturb.metrics.score import Score, rate, score_rows
from perturb.store.dataset import Dataset
from perturb.store.reviews import flagged_ids

DATASET = "dataset"
"""The `model` of a figure that is about the dataset itself."""

_AREA_BOUNDS = (0.02, 0.1, 0.3)
_AREA_NAMES = ("0-2%", "2-10%", "10-30%", "30-100%")


class Grouping(StrEnum):
    STRUCTURAL_TYPE = "structural_type"
    SEMANTIC_TYPE = "semantic_type"
    REMOVED_AREA = "removed_area"
    REMOVED_CLASS = "removed_class"


@dataclass(frozen=True, slots=True)
class GroupScore(Score):
    group: str


@dataclass(frozen=True, slots=True)
class Flip:
    """One unrelated object, without which a right answer turned wrong."""

    model: str
    id: str
    image_id: str
    question: str
    removed_class: str
    before: str
    after: str


def score_by(
    dataset_dir: str | os.PathLike[str],
    by: str,
    names: Sequence[str] | None = None,
    *,
    skip_flagged: bool = False,
) -> list[GroupScore]:
    """Every metric within each group. Classes come in the order of their flip rate's lower bound."""
    dataset = Dataset.open(dataset_dir)
    own = {name.casefold(): name for name in user_columns(dataset)}
    if by not in tuple(Grouping) and by.casefold() not in own:
        known = ", ".join([*own.values(), *Grouping])
        raise InputError(f"Scores cannot be grouped by {by!r}. Choose from: {known}.")
    left_out = flagged_ids(dataset) if skip_flagged else frozenset()
    if by.casefold() in own:
        return [
            GroupScore(**asdict(one), group=group)
            for model in models_of(dataset, names, left_out, required=True)
            for group, rows in by_user_column(model.rows, own[by.casefold()]).items()
            for one in score_rows(replace(model, rows=rows), dataset.manifest.edits)
        ]
    grouping = Grouping(by)
    by_type = grouping in (Grouping.STRUCTURAL_TYPE, Grouping.SEMANTIC_TYPE)
    scores = list(_reject_shares(dataset, grouping)) if by_type else []
    for model in models_of(dataset, names, left_out):
        found = [
            GroupScore(**asdict(one), group=group)
            for group, rows in _groups(model.rows, grouping)
            for one in score_rows(replace(model, rows=rows), dataset.manifest.edits)
            if by_type or one.split in dataset.manifest.edits
        ]
        if grouping is Grouping.REMOVED_CLASS:
            flips = (one for one in found if one.metric == "correct_to_incorrect")
            found = sorted(flips, key=lambda one: (-(one.low or 0.0), -one.value, one.group))
        scores += found
    if not scores:
        raise InputError(
            f"{dataset.folder} has nothing to score by {by}. Types come with GQA questions, and the other "
            "groups need a model's answers to original and removal rows."
        )
    return scores


def user_columns(dataset: Dataset) -> dict[str, set[str]]:
    """The other columns of the user's table, each with its values."""
    values = defaultdict(set)
    for cells in dataset.table(["user_columns"])["user_columns"].unique().drop_null().to_pylist():
        for name, value in json.loads(cells).items():
            values[name].add(value)
    return dict(values)


def by_user_column(rows: Sequence[Graded], column: str) -> dict[str, list[Graded]]:
    """Probes are in no group, since the user did not write them."""
    groups = defaultdict(list)
    for row in rows:
        if row.origin == Origin.ASKED:
            groups[json.loads(row.user_columns or "{}").get(column, "(blank)")].append(row)
    return dict(sorted(groups.items()))


def list_flips(
    dataset_dir: str | os.PathLike[str], names: Sequence[str] | None = None, *, skip_flagged: bool = False
) -> list[Flip]:
    dataset = Dataset.open(dataset_dir)
    left_out = flagged_ids(dataset) if skip_flagged else frozenset()
    table = dataset.table(["id", "question"], [Split.BACKGROUND_REMOVAL])
    texts = dict(zip(table["id"].to_pylist(), table["question"].to_pylist(), strict=True))
    flips = []
    for model in models_of(dataset, names, left_out, required=True):
        right = {row.question: row for row in model.rows if row.split == Split.ORIGINAL and row.correct}
        flips += [
            Flip(model.name, row.id, row.image_id, texts[row.id], name, before.raw or "", row.raw or "")
            for row in model.rows
            if (name := _single_class(row)) and row.correct is False and (before := right.get(row.question))
        ]
    return flips


def _groups(rows: Sequence[Graded], by: Grouping) -> Iterator[tuple[str, list[Graded]]]:
    """A group of edited rows comes with the originals and controls of its questions."""
    groups: dict[str, list[Graded]] = defaultdict(list)
    companions: dict[QuestionKey, list[Graded]] = defaultdict(list)
    for row in rows:
        if group := _group_of(row, by):
            groups[group].append(row)
        elif not is_edit(row.split):
            companions[row.question].append(row)
    for group in sorted(groups, key=_AREA_NAMES.index if by is Grouping.REMOVED_AREA else str):
        questions = dict.fromkeys(row.question for row in groups[group])
        yield group, [*groups[group], *(row for key in questions for row in companions[key])]


def _group_of(row: Graded, by: Grouping) -> str | None:
    if by is Grouping.REMOVED_AREA:
        removes = (row.edit_kind or "").startswith("remove")
        return _AREA_NAMES[bisect_right(_AREA_BOUNDS, row.edited_area)] if removes else None
    if by is Grouping.REMOVED_CLASS:
        return _single_class(row)
    return row.structural_type if by is Grouping.STRUCTURAL_TYPE else row.semantic_type


def _single_class(row: Graded) -> str | None:
    """The class of the one unrelated object that a row has lost."""
    return row.removed_class if row.split == Split.BACKGROUND_REMOVAL else None


def _reject_shares(dataset: Dataset, by: Grouping) -> Iterator[GroupScore]:
    """Of each type's questions, those that a split has no row for."""
    columns = ["image_id", "source_id", "split", by.value]
    rows, rejects = dataset.table(columns).to_pylist(), dataset.rejects().select(columns).to_pylist()
    asked: dict[str, set[QuestionKey]] = defaultdict(set)
    for record in (*rows, *rejects):
        if record[by.value]:
            asked[record[by.value]].add((record["image_id"], record["source_id"]))
    made = {(row["split"], (row["image_id"], row["source_id"])) for row in rows}
    stated = filter(None, (record["split"] for record in (*rows, *rejects)))
    edits = in_split_order(filter(is_edit, stated))
    for group in sorted(asked):
        for split in edits:
            refused = {key: float((split, key) not in made) for key in asked[group]}
            for one in rate(DATASET, split, Origin.ASKED, "rejected", refused):
                yield GroupScore(**asdict(one), group=group)
