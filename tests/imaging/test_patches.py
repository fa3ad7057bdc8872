import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from perturb.imaging.patches import patches_of

EVERYWHERE = np.ones((80, 120), np.bool_)


@given(st.integers(0, 30), st.integers(0, 50), st.integers(10, 25))
def test_a_seed_takes_its_whole_patch_and_no_other(left, top, side):
    image, own = np.full((80, 120, 3), 120, np.uint8), ~EVERYWHERE
    own[top : top + side, left : left + side] = True
    image[own] = image[10:40, 90:110] = (200, 20, 20)
    seeds = ~EVERYWHERE
    seeds[top : top + 5, left : left + 5] = True
    found = patches_of(image, "red", seeds, EVERYWHERE)
    assert found[own].all() and not found[:, 70:].any() and found.sum() <= (side + 4) ** 2
    assert not patches_of(image, "blue", seeds, EVERYWHERE).any()
    assert not patches_of(image, "red", seeds, ~own)[
        top + 2 : top + side - 2, left + 2 : left + side - 2
    ].any()
