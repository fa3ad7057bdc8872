"""What reviews show: the reviewers' own accuracy, the share of valid rows, and each model's gap to people."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from perturb.core.records import Origin
from perturb.core.splits import GRE_SPLITS, Split
from perturb.metrics.graded import Graded
from perturb.metrics.grading import credit_for
from perturb.metrics.intervals import PerQuestion
from perturb.metrics.labels import LABEL_COLUMNS
from perturb.metrics.synonyms import Synonyms
from perturb.store.dataset import Dataset
from perturb.store.lookup import rows_with
from perturb.store.reviews import Review, ReviewerKind, read_reviews

# No name of predictions can hold a colon, so no model passes for people.
REVIEWERS = {kind: f"review:{kind}" for kind in ReviewerKind}
PEOPLE = REVIEWERS[ReviewerKind.HUMAN]

ALL_EDITED = "edited"
"""The `split` of a validity rate over every reviewed row that is not an `original`."""

_COLUMNS = ("id", "image_id", "source_id", "split", *LABEL_COLUMNS)


class Finding(NamedTuple):
    """A metric that still needs its interval: the mean of the means of `parts`."""

    model: str
    split: str
    origin: str
    metric: str
    parts: Sequence[PerQuestion]


class Reviewed:
    """The reviewed rows. Those in `left_out` count towards validity, and towards no accuracy."""

    def __init__(self, dataset: Dataset, left_out: Collection[str] = ()) -> None:
        self.reviews, self._splits = read_reviews(dataset), dataset.splits
        self._left_out, self._synonyms = left_out, Synonyms(dataset.manifest.synonyms)
        self._rows = {row["id"]: row for row in rows_with(dataset, _COLUMNS, {r.id for r in self.reviews})}
        self._human_credit = self._credit(self._by_row(ReviewerKind.HUMAN))

    def findings(self) -> Iterator[Finding]:
        for kind, name in REVIEWERS.items():
            reviews = self._by_row(kind)
            credit = self._credit(reviews)
            valid = {id_: float(not any(one.invalid_reason for one in own)) for id_, own in reviews.items()}
            for origin in Origin:
                for split in self._splits:
                    yield Finding(name, split, origin, "accuracy", self._parts(credit, origin, split))
                    yield Finding(name, split, origin, "validity", self._parts(valid, origin, split))
                yield Finding(name, "gre", origin, "gre", self._parts(credit, origin, *GRE_SPLITS))
                edited = self._by_question(valid, origin, set(self._splits) - {Split.ORIGINAL})
                yield Finding(name, ALL_EDITED, origin, "validity", [edited])

    def gaps(self, model: str, rows: Sequence[Graded]) -> Iterator[Finding]:
        """The model's credit minus people's, on the rows that both answered."""
        if not (theirs := self._human_credit):
            return
        gap = {
            row.id: row.credit - theirs[row.id] for row in rows if row.id in theirs and row.credit is not None
        }
        for origin in Origin:
            for split in self._splits:
                yield Finding(model, split, origin, "minus_human", self._parts(gap, origin, split))
            yield Finding(model, "gre", origin, "minus_human", self._parts(gap, origin, *GRE_SPLITS))

    def _by_row(self, kind: ReviewerKind) -> dict[str, list[Review]]:
        grouped = defaultdict(list)
        for review in self.reviews:
            if review.reviewer_kind == kind:
                grouped[review.id].append(review)
        return grouped

    def _credit(self, reviews: Mapping[str, Sequence[Review]]) -> dict[str, float]:
        credit = {}
        for id_, own in reviews.items():
            earned = [credit_for(one.answer, self._rows[id_], self._synonyms) for one in own if one.answer]
            if id_ not in self._left_out and (scored := [one for one in earned if one is not None]):
                credit[id_] = fmean(scored)
        return credit

    def _parts(self, values: Mapping[str, float], origin: Origin, *splits: str) -> list[PerQuestion]:
        return [self._by_question(values, origin, {split}) for split in splits]

    def _by_question(self, values: Mapping[str, float], origin: Origin, splits: set[str]) -> PerQuestion:
        grouped = defaultdict(list)
        for id_, value in values.items():
            row = self._rows[id_]
            if row["origin"] == origin and row["split"] in splits:
                grouped[row["image_id"], row["source_id"]].append(value)
        return {question: fmean(own) for question, own in grouped.items()}
