import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.imaging import looks, overlay
from perturb.imaging.boxes import box_area, iou, stand_in
from perturb.imaging.shapes import cut_by_frame, inscribed_box, wholeness
from tests.toys import SIZE, blob, picture

sizes = st.tuples(st.integers(20, 600), st.integers(20, 600))
boxes = st.builds(
    lambda x, y, width, height: (x, y, min(SIZE[0], x + width), min(SIZE[1], y + height)),
    st.integers(0, 280),
    st.integers(0, 200),
    st.integers(30, 320),
    st.integers(30, 240),
)


@given(boxes, sizes)
def test_an_object_stands_on_the_base_line_unstretched_and_inside_the_frame(place, object_wh):
    x0, y0, x1, y1 = stand_in(place, object_wh, SIZE)
    assert 0 <= x0 < x1 <= SIZE[0] and 0 <= y0 < y1 <= SIZE[1]
    assert y1 == place[3] or y0 == 0
    assert abs((x1 - x0) * object_wh[1] - (y1 - y0) * object_wh[0]) <= sum(object_wh)
    assert (x1 - x0 - 1) * (y1 - y0 - 1) <= box_area(place)


@given(boxes, boxes)
def test_iou_is_symmetric_and_one_only_for_equal_boxes(a, b):
    assert 0 <= iou(a, b) == iou(b, a) <= 1
    assert (iou(a, b) == 1) == (a == b)


@given(boxes, sizes)
def test_an_inscribed_box_lies_in_the_mask(place, object_wh):
    x0, y0, x1, y1 = inscribed_box(blob(place), object_wh)
    assert blob(place)[y0:y1, x0:x1].all()


def test_the_square_inscribed_in_a_circle():
    x0, y0, x1, y1 = inscribed_box(blob((0, 0, 200, 200)), (1, 1))
    assert x1 - x0 == y1 - y0 == pytest.approx(200 / 2**0.5, abs=2)


def test_a_paste_has_a_soft_edge_and_stays_behind_an_occluder():
    canvas = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    sprite = overlay.feathered(overlay.cut_out(np.full_like(canvas, 255), blob((0, 0, 100, 100))))
    hand = blob((80, 80, 120, 120))
    opacity = overlay.paste(canvas, sprite, (50, 50), hand)
    assert ((canvas > 0) & (canvas < 255)).any() and canvas[70, 100, 0] == 255
    assert not canvas[hand].any() and not canvas[opacity == 0].any()


@given(sizes)
def test_a_scene_is_cropped_and_never_stretched(size_wh):
    scene = blob((190, 190, 210, 210), (400, 400))[..., None].repeat(3, axis=2).astype(np.uint8) * 255
    circle = overlay.cover(scene, size_wh)[..., 0] > 127
    assert circle.shape == size_wh[::-1]
    assert abs(circle.any(axis=0).sum() - circle.any(axis=1).sum()) <= 2 or max(size_wh) > 15 * min(size_wh)


def test_shapes():
    assert wholeness(blob((0, 0, 50, 50)) | blob((100, 0, 150, 50))) == 0.5
    assert cut_by_frame(blob((50, 50, 150, 150))) == 0
    assert cut_by_frame(blob((-50, 50, 50, 150))) == 1


def test_colours_are_named_and_survive_relighting():
    box = (50, 50, 150, 150)
    image = picture([("cat", box)])
    assert looks.clear_colours(image, blob(box)) == ("green",)
    assert looks.clear_colours(looks.relit(image, 200, 20), blob(box)) == ("green",)
    assert looks.is_greyscale(looks.to_greyscale(image)) and not looks.is_greyscale(image)
