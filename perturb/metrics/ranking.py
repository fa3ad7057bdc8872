"""How well options are ranked. A tie earns what breaking it at random would earn on average."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from perturb.metrics.intervals import Estimate, PerQuestion, estimate

RECALL_AT = (1, 5, 10)


@dataclass(frozen=True, slots=True)
class Place:
    """Where the right option stands: behind `better` others, in a tie of `tied` that includes itself."""

    better: int
    tied: int

    @classmethod
    def of(cls, ranks: Sequence[float], index: int) -> "Place":
        own = ranks[index]
        return cls(sum(rank < own for rank in ranks), sum(rank == own for rank in ranks))

    @classmethod
    def around(cls, rank: float, tied: int) -> "Place":
        return cls(round(rank - (tied + 1) / 2), tied)

    @property
    def rank(self) -> float:
        return self.better + (self.tied + 1) / 2

    @property
    def reciprocal_rank(self) -> float:
        return fmean(1 / (self.better + offset) for offset in range(1, self.tied + 1))

    def recall(self, depth: int) -> float:
        return min(max(depth - self.better, 0), self.tied) / self.tied


Places = Mapping[tuple[str, str], Sequence[Place]]
"""The place in each variant of a question, keyed by the photo's id and the question's."""


def ranks_of(scores: Sequence[float]) -> tuple[float, ...]:
    """1 for the highest score. Equal scores share the mean of their ranks, and NaN comes last."""
    values = np.nan_to_num(-np.asarray(scores, dtype=np.float64), nan=np.inf, posinf=np.inf, neginf=-np.inf)
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return tuple((sizes.cumsum() - (sizes - 1) / 2)[group].tolist())


def ndcg(ranks: Sequence[float], relevance: Sequence[float]) -> float | None:
    """VisDial's NDCG, cut at the number of relevant options. None when no option is relevant."""
    gains = np.asarray(relevance, dtype=np.float64)
    if not (depth := int(np.count_nonzero(gains))):
        return None
    _, group, sizes = np.unique(ranks, return_inverse=True, return_counts=True)
    ranked = np.repeat(np.bincount(group, gains) / sizes, sizes)
    discounts = 1 / np.log2(np.arange(depth) + 2)
    return float(ranked[:depth] @ discounts / (np.sort(gains)[::-1][:depth] @ discounts))


def reciprocal_ranks(places: Places) -> PerQuestion:
    return {key: fmean(place.reciprocal_rank for place in own) for key, own in places.items()}


def rank_rates(places: Places) -> Iterator[tuple[str, PerQuestion]]:
    yield "mrr", reciprocal_ranks(places)
    for depth in RECALL_AT:
        yield f"recall_at_{depth}", {key: fmean(p.recall(depth) for p in own) for key, own in places.items()}


def mean_rank(places: Places) -> Estimate | None:
    """In ranks, where the other measures are shares."""
    ranks = {key: fmean(place.rank for place in own) for key, own in places.items()}
    worst = max([2.0, *ranks.values()])
    found = estimate({key: (rank - 1) / (worst - 1) for key, rank in ranks.items()})
    if found is None:
        return None
    low, high = (None if bound is None else 1 + bound * (worst - 1) for bound in (found.low, found.high))
    return replace(found, value=1 + found.value * (worst - 1), low=low, high=high)
