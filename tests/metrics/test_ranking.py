import math
from itertools import permutations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb import compare, score
from perturb.metrics.ranking import Place, ndcg, ranks_of
from perturb.metrics.tables import format_comparison, format_scores
from perturb_flows import evaluate
from tests.datasets import make_row, write_dataset
from vqa_models import Reply

SCORED = st.lists(st.tuples(st.integers(0, 2), st.sampled_from([0, 0.2, 1])), min_size=1, max_size=5)


def orders(scores):
    """Every order that the scores allow."""
    every = permutations(range(len(scores)))
    return [order for order in every if [scores[at] for at in order] == sorted(scores, reverse=True)]


@given(SCORED)
def test_a_tie_earns_the_mean_over_its_orders(scored):
    scores, relevance = zip(*scored, strict=True)
    ranks = ranks_of(scores)
    place, positions = Place.of(ranks, 0), [order.index(0) + 1 for order in orders(scores)]
    assert place.rank == ranks[0] == pytest.approx(fmean(positions))
    assert place == Place.around(place.rank, place.tied)
    assert place.reciprocal_rank == pytest.approx(fmean(1 / at for at in positions))
    assert place.recall(2) == pytest.approx(fmean(at <= 2 for at in positions))
    depth = sum(map(bool, relevance))

    def gain(values):
        return sum(value / math.log2(at + 2) for at, value in enumerate(values[:depth]))

    gained = fmean(gain([relevance[at] for at in order]) for order in orders(scores))
    expected = pytest.approx(gained / gain(sorted(relevance, reverse=True))) if depth else None
    assert ndcg(ranks, relevance) == expected


def test_nan_ranks_last():
    assert ranks_of([math.nan, -5.0, math.inf]) == (3, 2, 1)


class Ranker:
    def __init__(self, ranks):
        self.ranks, self.identity = ranks, {"ranks": ranks}

    def answer(self, requests):
        return [Reply(ranks=self.ranks) for _ in requests]


def test_a_dataset_is_scored_by_rank(tmp_path):
    right = {"original": 0, "robustness": 2, "control_scene": 0}
    cells = {"options": ("dog", "cat", "cow")}
    rows = [
        make_row(
            id=f"{split}{n}",
            split=split,
            image_id=str(n),
            answer_index=at,
            answer=cells["options"][at],
            **cells,
        )
        for split, at in right.items()
        for n in range(2)
    ]
    write_dataset(tmp_path, rows)
    evaluate(tmp_path, Ranker((1, 2, 3)), name="ordered")
    evaluate(tmp_path, Ranker((2, 2, 2)), name="flat")
    found = {(one.model, one.split, one.metric): one.value for one in score(tmp_path)}
    assert found["ordered", "robustness", "mrr"] == pytest.approx(100 / 3)
    assert found["ordered", "robustness", "mean_rank"] == 3
    assert found["ordered", "robustness", "mrr_minus_control"] == pytest.approx(-200 / 3)
    assert found["flat", "original", "recall_at_1"] == pytest.approx(100 / 3)
    gaps = compare(tmp_path, "ordered", "flat")
    (gap,) = (one.value for one in gaps if (one.split, one.metric) == ("original", "mrr"))
    assert gap == pytest.approx(100 - 100 * 11 / 18)
    assert "MRR minus control" in format_scores(score(tmp_path)) and "MRR" in format_comparison(gaps)
