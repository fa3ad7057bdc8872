"""Accuracy within each class, scene and type of question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perturb.core.splits import Split, in_split_order
from perturb.metrics.score import Score, rate
from perturb.reporting.results import Results
from perturb.reporting.tables import Cell, Table

DIMENSIONS = {
    "target_class": "class",
    "scene_class": "new scene",
    "question_type": "question type",
    "structural_type": "structural type",
    "semantic_type": "semantic type",
}


@dataclass(frozen=True)
class Breakdown:
    """`groups` holds a score for each split, largest group first. `original` is on the group's questions."""

    model: str
    origin: str
    dimension: str
    splits: list[str]
    groups: dict[str, dict[str, Score]]


def breakdowns(results: Results) -> Iterator[Breakdown]:
    is_edit = pc.field("split").isin(list(results.dataset.manifest.edits))
    for model in results.sighted:
        credit = results.answers[model].credit
        before = np.append(credit, np.nan)[results.original_of]
        rows = results.rows.select(["image_id", "source_id", "split", "origin", *DIMENSIONS])
        rows = rows.append_column("credit", pa.array(credit, from_pandas=True))
        rows = rows.append_column("before", pa.array(before, from_pandas=True))
        for column, dimension in DIMENSIONS.items():
            edited = rows.filter(is_edit & pc.field(column).is_valid() & pc.field("credit").is_valid())
            for origin in sorted(pc.unique(edited["origin"]).to_pylist()):
                groups = _groups(model, origin, column, edited.filter(pc.field("origin") == origin))
                splits = in_split_order(split for own in groups.values() for split in own)
                yield Breakdown(model, origin, dimension, splits, groups)


def breakdown_table(found: Sequence[Breakdown]) -> Table:
    rows: list[list[Cell]] = [
        [one.model, one.origin, one.dimension, group, split, score, score.n, score.photos]
        for one in found
        for group, scores in one.groups.items()
        for split, score in scores.items()
    ]
    header = ["model", "origin", "by", "group", "split", "accuracy", "questions", "photos"]
    return Table("breakdowns", "Accuracy by group", header, rows)


def _groups(model: str, origin: str, column: str, rows: pa.Table) -> dict[str, dict[str, Score]]:
    keys = [column, "split", "image_id", "source_id"]
    means = rows.group_by(keys, use_threads=False).aggregate([("credit", "mean"), ("before", "mean")])
    values: dict[str, dict[str, dict[tuple[str, str], float]]] = defaultdict(lambda: defaultdict(dict))
    columns = (means[name].to_pylist() for name in (*keys, "credit_mean", "before_mean"))
    for group, split, photo, question, credit, before in zip(*columns, strict=True):
        if before is not None:
            values[group][str(Split.ORIGINAL)][photo, question] = before
        values[group][split][photo, question] = credit

    groups: dict[str, dict[str, Score]] = defaultdict(dict)
    for group in sorted(values, key=lambda group: (-max(map(len, values[group].values())), group)):
        for split, per_question in values[group].items():
            (groups[group][split],) = rate(model, split, origin, "accuracy", per_question)
    return groups
