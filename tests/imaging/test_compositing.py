"""Mattes, light, grain and shadows, on drawn pictures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.imaging import light, overlay
from perturb.imaging.matte import matted, spread
from perturb.imaging.measures import outline_kept
from perturb.imaging.shadows import cast_shadow, reflection_of, shadow_of
from perturb.imaging.shapes import grown, share_covered
from perturb.vision.outlining import refined
from tests.toys import SIZE, blob

BOX, GRASS, RED = (100, 60, 200, 160), (40, 160, 40), (200, 30, 30)
EVERYWHERE = np.ones(SIZE[::-1], bool)


def drawn(*layers, backdrop=GRASS):
    image = np.full((*SIZE[::-1], 3), backdrop, np.uint8)
    for mask, colour in layers:
        image[mask] = colour
    return image


def on_white(matte):
    opacity = (matte[..., 3] / 255).astype(np.float32)
    return overlay.blend(np.ascontiguousarray(matte[..., :3]), drawn(backdrop=(255, 255, 255)), opacity)


def test_a_loose_outline_leaves_no_halo_of_the_old_background():
    image, loose = drawn((blob(BOX), RED)), grown(blob(BOX), 1)
    assert (image[loose] == GRASS).all(axis=1).any()
    moved = on_white(matted(image, loose)).astype(int)
    assert (moved[..., 1] <= moved[..., 0]).all()
    assert (moved[grown(blob(BOX), -3)] == RED).all() and (moved[~grown(loose, 2)] == 255).all()


def test_a_thin_leg_survives_and_the_frame_is_no_edge():
    mask = blob((-40, 60, 60, 160))
    mask[150:220, 20:23] = True
    alpha = matted(drawn((mask, RED)), mask)[..., 3]
    assert (alpha[160:215, 21] > 200).all() and (alpha[90:130, 0] == 255).all()


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 1000))
def test_spread_keeps_what_is_known_and_invents_no_value(rows, columns, seed):
    rng = np.random.default_rng(seed)
    values, known = (
        rng.uniform(10, 20, (rows, columns, 3)).astype(np.float32),
        rng.random((rows, columns)) < 0.1,
    )
    known[rng.integers(rows), rng.integers(columns)] = True
    filled = spread(np.where(known[..., None], values, np.float32(999)), known)
    assert (filled[known] == values[known]).all() and filled.min() > 9.9 and filled.max() < 20.1


class Knowing:
    def __init__(self, colour):
        self.colour = colour

    def segment(self, image, boxes_xyxy):
        return [(image == self.colour).all(axis=2) for _ in boxes_xyxy]


def test_a_refined_outline_drops_grass_and_keeps_a_hat():
    hat = blob((130, 42, 170, 70)) & ~blob(BOX)
    image, loose = drawn((blob(BOX), RED), (hat, (20, 20, 200))), grown(blob(BOX), 5) | hat
    (mask,) = refined(image, [loose], Knowing(RED))
    assert share_covered(hat, mask) > 0.9 and mask[blob(BOX)].all()
    assert not mask[100:][~blob(BOX)[100:]].any()
    assert (refined(image, [loose], Knowing(GRASS))[0] == loose).all()


def test_a_lamp_warms_and_dims_a_donor_and_grass_does_not_turn_it_pink():
    ramp = np.linspace(5, 240, SIZE[0])[None, :, None].repeat(SIZE[1], axis=0)
    day, lamp, lawn = (
        light.light_of((ramp * gains).astype(np.uint8))
        for gains in ((1, 1, 1), (0.7, 0.55, 0.4), (0.8, 1, 0.8))
    )
    grey = drawn(backdrop=(180, 180, 180))
    red, green, blue = light.relit(grey, day, lamp)[0, 0].astype(int)
    assert 180 > red > green + 5 > blue + 10
    assert np.ptp(light.relit(grey, lawn, day)[0, 0]) <= 8
    assert (light.relit(grey, day, day) == grey).all() and day.gap(day) == 0 < day.gap(lamp)


def test_grain_is_added_up_to_the_photos_own():
    flat = drawn(backdrop=(120, 120, 120))
    noisy = (flat + np.random.default_rng(1).normal(0, 3, (*SIZE[::-1], 1))).astype(np.uint8)
    wanted = light.grain_of(noisy)
    assert light.grain_of(light.grained(flat, 0, wanted)) == pytest.approx(wanted, rel=0.25)
    assert light.grained(noisy, wanted, 0.5) is noisy


def test_a_drawn_shadow_lies_under_the_foot():
    image = drawn()
    cast_shadow(image, blob(BOX))
    assert (
        image[161, 150, 1] < 0.65 * GRASS[1] and (image[:100] == GRASS).all() and (image[215:] == GRASS).all()
    )


@pytest.mark.parametrize(
    ("box", "colour", "found"),
    [
        ((140, 145, 270, 175), (20, 80, 20), True),
        ((140, 145, 270, 175), (36, 20, 8), False),  # Another material.
        ((230, 190, 280, 220), (20, 80, 20), False),  # Something else's.
    ],
)
def test_a_shadow_starts_at_the_foot_and_has_the_surfaces_hue(box, colour, found):
    patch = blob(box) & ~grown(blob(BOX), 3)
    shadow = shadow_of(drawn((blob(box), colour), (blob(BOX), RED)), blob(BOX), EVERYWHERE)
    assert (share_covered(patch, shadow) > 0.8) == found and not (shadow & ~grown(blob(box), 4)).any()


def test_a_reflection_is_found_only_where_there_is_one():
    boat, mirrored, water = blob((100, 60, 200, 120)), blob((100, 120, 200, 180)), (60, 90, 160)
    image = drawn((boat, RED), (mirrored, (130, 60, 90)), backdrop=water)
    assert share_covered(mirrored, reflection_of(image, boat, EVERYWHERE)) > 0.95
    assert not reflection_of(drawn((boat, RED), backdrop=water), boat, EVERYWHERE).any()


def test_a_fill_that_only_changed_colour_keeps_its_outline():
    hole = grown(blob(BOX), 3)
    assert outline_kept(drawn((hole, (250, 250, 250))), blob(BOX), hole) == 1
    across_a_horizon = drawn((np.arange(SIZE[1]) < 110, (150, 190, 250)))
    assert outline_kept(across_a_horizon, blob(BOX), hole) < 0.3


def test_a_thin_things_shadow_is_found_along_it_even_where_it_joins_another():
    fork, own, plates = (np.zeros_like(EVERYWHERE) for _ in range(3))
    fork[100:108, 60:200], own[108:130, 60:200], plates[110:200, 200:] = True, True, True
    found = shadow_of(drawn((own | plates, (20, 80, 20)), (fork, RED)), fork, EVERYWHERE)
    assert share_covered(own & ~grown(fork, 2), found) > 0.95 and not found[:, 250:].any()
