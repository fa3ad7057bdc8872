import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from perturb.core.records import Polygons
from perturb.imaging.outlines import expand_runs, mask_box, rescaled, runs_to_rle, to_mask, to_rle


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_a_mask_survives_encoding(mask):
    rle = to_rle(mask)
    assert rle.size_wh == mask.shape[::-1]
    assert runs_to_rle(expand_runs(rle.counts), rle.size_wh) == rle
    assert np.array_equal(to_mask(rle, rle.size_wh), mask)


@pytest.mark.parametrize(
    ("rings", "box", "area"),
    [
        ([(1, 1, 4, 1, 4, 3, 1, 3)], (1, 1, 4, 3), 6),
        ([(0, 0, 2, 0, 2, 2, 0, 2), (1, 1, 3, 1, 3, 3, 1, 3)], (0, 0, 3, 3), 7),
        ([(4, 2, 20, 2, 20, 20, 4, 20)], (4, 2, 7, 5), 9),
        ([(1, 1, 4, 3)], (0, 0, 0, 0), 0),
        ([], (0, 0, 0, 0), 0),
    ],
)
def test_polygons(rings, box, area):
    mask = to_mask(Polygons(tuple(rings)), (7, 5))
    assert (mask.shape, mask_box(mask), mask.sum()) == ((5, 7), box, area)


def test_runs_go_down_the_columns_and_can_be_resized():
    rle = runs_to_rle([2, 2, 2], (3, 2))
    assert to_mask(rle, (3, 2)).tolist() == [[False, True, False]] * 2
    assert mask_box(to_mask(rle, (6, 4))) == (2, 0, 4, 4)
    with pytest.raises(ValueError, match="add up"):
        runs_to_rle([2, 2], (3, 2))


def test_polygons_are_rescaled_along_each_side():
    halved = rescaled(Polygons(((4, 3, 12, 3, 12, 9, 4, 9),)), (16, 12), (8, 4))
    assert mask_box(to_mask(halved, (8, 4))) == (2, 1, 6, 3)
