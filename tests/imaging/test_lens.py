"""A fill's texture and a scene's focus and colours, on drawn pictures."""

import cv2
import numpy as np

from perturb.imaging import lens
from perturb.imaging.texture import textured
from tests.toys import SIZE, blob

HOLE = blob((110, 70, 210, 170))
NOWHERE = np.zeros_like(HOLE)


def gravel(spread=25, colour=(120, 120, 120)):
    noise = np.random.default_rng(0).normal(0, spread, (*SIZE[::-1], 1))
    return np.clip(noise + colour, 0, 255).astype(np.uint8)


def test_a_smooth_fill_becomes_as_rough_as_the_ground_and_keeps_its_colour():
    image = gravel()
    image[HOLE] = 120
    result = textured(image, HOLE, NOWHERE)
    assert 18 < result[HOLE].std() < 30 and abs(result[HOLE].mean() - 120) < 2
    assert (result[~HOLE] == image[~HOLE]).all()


def test_no_texture_is_taken_from_a_neighbour():
    image, neighbour = gravel(), ~HOLE
    neighbour[:, :60] = False
    image[~neighbour] = 120
    assert (textured(image, HOLE, neighbour)[HOLE] == 120).all()


def test_a_scene_is_sharp_where_the_subject_stands_and_blurred_behind():
    image = gravel()
    result = lens.defocused(image, 3, foot=200)
    assert (result[200] == image[200]).all() and result[:80].std() < 0.2 * image.std()
    assert lens.defocused(image, 3, foot=None)[200].std() < 0.2 * image.std()


def test_a_garish_scene_goes_part_of_the_way_toward_a_dull_photo():
    scene, photo = gravel(40, (40, 190, 40)), gravel(10)
    before, after = (
        cv2.cvtColor(one, cv2.COLOR_RGB2HSV) for one in (scene, lens.graded(scene, photo, ~HOLE))
    )
    assert 40 < after[..., 1].mean() < 0.8 * before[..., 1].mean()
    assert after[..., 2].std() < before[..., 2].std()


def test_the_glow_stays_on_the_rim():
    opacity = lens.wrapped(HOLE.astype(np.float32), 1.3)
    inside = cv2.erode(HOLE.astype(np.uint8), np.ones((9, 9))) > 0
    assert (opacity[inside] == 1).all() and not opacity[~HOLE].any() and 0.7 < opacity[HOLE].min() < 1
