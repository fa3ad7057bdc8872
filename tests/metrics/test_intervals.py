import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.metrics.intervals import estimate


def one_a_photo(values):
    return {(str(index), "q"): float(value) for index, value in enumerate(values)}


def test_gre_is_the_mean_of_the_splits_whatever_their_sizes():
    parts = [one_a_photo([value] * size) for value, size in [(0.3638, 2), (0.3169, 9), (0.3098, 30)]]
    assert estimate(*parts).value == pytest.approx(0.3302, abs=5e-5)


def test_more_questions_on_the_same_photos_do_not_narrow_the_interval():
    few = one_a_photo([0, 1] * 10)
    many = {(photo, str(copy)): value for (photo, _), value in few.items() for copy in range(50)}
    assert (estimate(many).low, estimate(many).high) == (estimate(few).low, estimate(few).high)
    assert (estimate(many).questions, estimate(many).photos) == (1000, 20)


def test_photos_that_all_agree_leave_room_for_doubt():
    assert estimate(one_a_photo([1] * 5)).low == pytest.approx(0.478, abs=1e-3)  # Clopper-Pearson for 5 of 5.
    unchanged = estimate(one_a_photo([0] * 5), signed=True)
    assert (unchanged.low, unchanged.high) == pytest.approx((-0.522, 0.522), abs=1e-3)


def test_one_photo_has_no_interval_and_none_has_no_estimate():
    assert estimate(one_a_photo([1])).low is None
    assert estimate(one_a_photo([1]), {}) is None


def test_intervals_cover_the_truth_when_questions_on_a_photo_go_together():
    random = np.random.default_rng(1)
    covered = 0
    for _ in range(200):
        chances = random.beta(0.6, 0.4, 20)
        found = estimate(
            {(str(p), str(q)): random.random() < chances[p] for p in range(20) for q in range(5)}
        )
        covered += found.low <= 0.6 <= found.high
    assert 0.91 <= covered / 200 <= 0.99


@given(st.lists(st.floats(0, 1), min_size=2, max_size=12))
def test_the_interval_holds_the_value_within_bounds(values):
    found = estimate(one_a_photo(values))
    assert -1e-9 <= found.low <= found.value <= found.high <= 1 + 1e-9
    assert found.value == pytest.approx(np.mean(values), abs=1e-9)


def test_a_part_with_one_photo_leaves_no_interval():
    many = {(str(photo), "q"): float(photo % 2) for photo in range(20)}
    assert estimate(many, many).low is not None
    assert estimate(many, {("0", "q"): 1.0}).low is None
