"""Everything that a report shows of the models, read once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from perturb.core.splits import GRE_SPLITS, Split
from perturb.metrics.graded import GradedRows
from perturb.metrics.human import Reviewed
from perturb.metrics.runs import GradedModel, models_of
from perturb.metrics.score import ALL_GRE, Score, compare_rows, score_models
from perturb.metrics.summary import Summary, summarise
from perturb.reporting.failures import Mistake, telling_mistakes
from perturb.reporting.own_groups import own_groups
from perturb.reporting.tables import Table
from perturb.store.asked import Asked, asked_questions
from perturb.store.dataset import Dataset
from perturb.store.lookup import QUESTION_KEY, same_question
from perturb.store.predictions import Run
from perturb.store.reviews import Review, flagged_ids

_COLUMNS = (
    *("id", "image_id", "source_id", "split", "origin", "expect", "question", "answer", "user_columns"),
    *("target_class", "scene_class", "question_type", "structural_type", "semantic_type"),
)


@dataclass(frozen=True)
class Answers:
    """One model's replies, in the order of `Results.rows`. NaN stands for None, and 1 and 0 for booleans."""

    run: Run
    raw: pa.ChunkedArray
    credit: NDArray[np.float64]
    correct: NDArray[np.float64]
    gives_source_answer: NDArray[np.float64]

    @classmethod
    def of(cls, run: Run, rows: GradedRows) -> "Answers":
        columns = ("credit", "correct", "gives_source_answer")
        numbers = (rows.column(name).cast(pa.float64()).to_numpy() for name in columns)
        return cls(run, rows.column("raw"), *numbers)


@dataclass(frozen=True)
class Results:
    """`original_of` holds the position in `rows` of each row's `original`, or -1."""

    dataset: Dataset
    rows: pa.Table
    original_of: NDArray[np.int64]
    answers: dict[str, Answers]
    scores: list[Score]
    comparisons: list[Score]
    reviews: list[Review]
    left_out: frozenset[str]
    summary: Summary
    mistakes: dict[str, list[Mistake]]
    asked: list[Asked]
    own_groups: Table

    @property
    def sighted(self) -> list[str]:
        """The models that saw the pictures, the leader first."""
        return [one.name for one in self.summary.standings]


def gather(dataset: Dataset, *, skip_flagged: bool) -> Results:
    edits, left_out = dataset.manifest.edits, flagged_ids(dataset) if skip_flagged else frozenset()
    answers, sighted = {}, {}

    def kept() -> Iterator[GradedModel]:
        """The rows of a blind run are let go once it is scored."""
        for model in models_of(dataset, None, left_out):
            answers[model.name] = Answers.of(
                model.run or Run(model={}, prompt=""), cast(GradedRows, model.rows)
            )
            if model.sighted:
                sighted[model.name] = model
            yield model

    reviewed = Reviewed(dataset, left_out)
    scores = score_models(dataset, kept(), reviewed)
    summary = summarise(list(sighted.values()), edits)
    order = [one.name for one in summary.standings]
    comparisons = [
        one
        for name in order[1:]
        for one in compare_rows(f"{name} - {order[0]}", sighted[name].rows, sighted[order[0]].rows, edits)
    ]
    rows = dataset.table(_COLUMNS).filter(~pc.field("id").isin(pa.array(list(left_out), pa.string())))
    return Results(
        dataset=dataset,
        rows=rows,
        original_of=_originals(rows),
        answers={name: answers[name] for name in (*order, *answers)},
        scores=scores,
        comparisons=comparisons,
        reviews=reviewed.reviews,
        left_out=left_out,
        summary=summary,
        mistakes={name: telling_mistakes(model.rows) for name, model in sighted.items()},
        asked=asked_questions(dataset),
        own_groups=own_groups(dataset, [sighted[name] for name in order]),
    )


def by_thinnest_split(scores: Sequence[Score]) -> list[Score]:
    """A mean over the GRE splits is no surer than the split with the fewest photos, so it gets that count."""
    photos = {(one.model, one.origin, one.metric, one.split): one.photos for one in scores}

    def thinned(one: Score) -> Score:
        metric = "accuracy" if one.metric == "gre" else one.metric
        fewest = min(photos.get((one.model, one.origin, metric, split), one.photos) for split in GRE_SPLITS)
        return replace(one, photos=fewest) if fewest > 1 else replace(one, photos=1, low=None, high=None)

    return [thinned(one) if one.split == ALL_GRE else one for one in scores]


def _originals(rows: pa.Table) -> NDArray[np.int64]:
    is_original = pc.equal(rows["split"], str(Split.ORIGINAL))
    among_originals = same_question(rows, rows.select(QUESTION_KEY).filter(is_original))
    positions = np.append(np.flatnonzero(is_original.to_numpy()), -1)
    return np.asarray(positions[among_originals.fill_null(-1).to_numpy()])
