"""Which rows get reviewed, and who gets which."""

import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from perturb.core.errors import InputError
from perturb.store.dataset import Dataset
from perturb.store.reviews import Review, ReviewerKind, ReviewWriter, read_reviews
from perturb.store.sampling import in_turns

HOLD_SECONDS = 300


@dataclass(frozen=True)
class Study:
    """A sample of `rows` from `splits` (all when None), each to be answered by `per_row` reviewers."""

    rows: int = 200
    seed: int = 0
    per_row: int = 1
    splits: Sequence[str] | None = None


class Reviewer(NamedTuple):
    name: str
    kind: ReviewerKind


class ReviewProgress(NamedTuple):
    """`next_id` is None once nothing is left for this reviewer."""

    next_id: str | None
    answered: int
    left: int


def draw_sample(dataset: Dataset, study: Study) -> list[str]:
    """Row ids, spread evenly over splits and origins however early the reviewers stop.

    A question appears once, since its original would give away the answer to its edits.
    """
    table = dataset.table(["id", "split", "origin", "image_id", "source_id"], study.splits)
    if not table.num_rows:
        raise InputError(
            f"{dataset.folder} has no rows to review there. Its splits are {', '.join(dataset.splits)}."
        )
    ids, splits, origins, photos, sources = (column.to_pylist() for column in table.columns)
    groups, questions = list(zip(splits, origins, strict=True)), list(zip(photos, sources, strict=True))
    return list(islice(in_turns(ids, groups, questions, study.seed), study.rows))


class Desk:
    """Shares the sample out. People and models work through it apart, so neither uses up the other's rows."""

    def __init__(self, dataset: Dataset, study: Study) -> None:
        self.sample = draw_sample(dataset, study)
        self._per_row = study.per_row
        self._writer = ReviewWriter(dataset.folder)
        self._done: dict[str, set[Reviewer]] = defaultdict(set)
        self._said: dict[Reviewer, dict[str, Review]] = defaultdict(dict)
        # A correction has a later time, so only the sample's order keeps a row's place over a restart.
        places = {id_: at for at, id_ in enumerate(self.sample)}
        stored = (review for review in read_reviews(dataset) if review.id in places)
        for review in sorted(stored, key=lambda review: places[review.id]):
            self._note(review)
        self._holds: dict[Reviewer, tuple[str, float]] = {}
        self._lock = threading.Lock()

    def next_for(self, reviewer: Reviewer) -> ReviewProgress:
        with self._lock:
            now = time.monotonic()
            takers = defaultdict(set)
            for other, (id_, since) in self._holds.items():
                if other != reviewer and now - since < HOLD_SECONDS:
                    takers[id_].add(other)

            def wanted(reviewers: set[Reviewer]) -> bool:
                peers = sum(other.kind == reviewer.kind for other in reviewers)
                return reviewer not in reviewers and peers < self._per_row

            left = [id_ for id_ in self.sample if wanted(self._done[id_])]
            free = [id_ for id_ in left if wanted(self._done[id_] | takers[id_])]
            held, _ = self._holds.pop(reviewer, (None, now))
            # At the very end a row on someone else's screen is offered too: they may have walked away.
            next_id = held if held in free else next(iter(free or left), None)
            if next_id:
                self._holds[reviewer] = next_id, now
            return ReviewProgress(next_id, sum(reviewer in self._done[id_] for id_ in self.sample), len(left))

    def record(self, review: Review) -> None:
        self._writer.add(review)
        with self._lock:
            self._note(review)

    def reviews_by(self, reviewer: Reviewer) -> list[Review]:
        """Their latest word on each row of the sample. A corrected row keeps its place."""
        with self._lock:
            return list(self._said.get(reviewer, {}).values())

    def _note(self, review: Review) -> None:
        reviewer = Reviewer(review.reviewer, review.reviewer_kind)
        self._done[review.id].add(reviewer)
        self._said[reviewer][review.id] = review
