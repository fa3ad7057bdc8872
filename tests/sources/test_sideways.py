"""Annotations of photos that their EXIF tag turns."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from perturb.core.errors import BadPhotoError
from perturb.core.recipes import load_recipe
from perturb.core.records import ImageRef, Instance, Photo, Polygons
from perturb.imaging.outlines import mask_box, to_mask, to_rle
from perturb.pipeline.preflight import read_inputs
from perturb.sources.frames import Frame, turn_image
from perturb.sources.objects import read_donor_photos
from perturb.sources.sideways import redrawn
from tests.sources.annotated import block, coco, cvat, exif, export, label_studio, objects, read, voc, yolo

STORED, UPRIGHT = (120, 60), (60, 120)
CAT = [("cat", 10, 12, 34, 40)]
WRITTEN = {"upright": (10, 12, 34, 40), "stretched": (20, 6, 68, 20), "stored": (12, 26, 40, 50)}


def ring(box):
    x0, y0, x1, y1 = box
    return (x0, y0, x1, y0, x1, y1, x0, y1)


@pytest.fixture
def portrait(put):
    noise = np.random.default_rng(0).integers(90, 110, (*UPRIGHT[::-1], 3))
    upright = np.where(block(CAT[0][1:], UPRIGHT)[..., None], (230, 20, 20), noise).astype(np.uint8)
    put("photos/a.png", np.rot90(upright).copy(), exif=exif(6))


def document(box, outlined=True):
    stated = json.loads(coco([("cat", *box)], "a.png", STORED)["coco.json"])
    stated["annotations"][0]["segmentation"] = [ring(box)] if outlined else []
    return stated


@pytest.mark.parametrize("meaning", WRITTEN)
def test_outlines_that_state_the_stored_size_are_placed_by_the_edges(portrait, put, tmp_path, meaning):
    put("photos/coco.json", document(WRITTEN[meaning]))
    assert objects(read(tmp_path, instances="photos").photos[0]) == CAT
    (donor,) = read_donor_photos(f"{tmp_path}/photos")
    assert mask_box(to_mask(donor.objects[0].outline, UPRIGHT)) == CAT[0][1:]


@pytest.mark.parametrize(
    "stated", [document(WRITTEN["stretched"], outlined=False), document((70, 30, 110, 55))]
)
def test_boxes_and_outlines_on_no_edge_are_refused_for_this_cause(portrait, put, tmp_path, stated):
    put("coco.json", stated)
    with pytest.raises(BadPhotoError, match=r"a\.png is turned by its EXIF tag.*drawn_on"):
        objects(read(tmp_path, instances="coco.json").photos[0])


@pytest.mark.parametrize("meaning", WRITTEN)
def test_the_recipe_can_say_what_boxes_were_drawn_on(portrait, put, tmp_path, meaning):
    given = {"images": tmp_path / "photos", "instances": put("coco.json", document(WRITTEN[meaning], False))}
    assert objects(read_inputs(load_recipe("photos", given | {"drawn_on": meaning})).photos[0]) == CAT


def test_fractions_of_the_stored_pixels(portrait, put, tmp_path):
    export(put, yolo([("cat", *WRITTEN["stored"])], "a.png", STORED))
    assert objects(read(tmp_path, "stored", instances="export").photos[0]) == CAT


STUDIO = document(WRITTEN["stretched"], outlined=False) | {"info": {"contributor": "Label Studio"}}


@pytest.mark.parametrize(
    "written",
    [
        {"result.json": json.dumps(STUDIO)},
        label_studio(CAT, "a.png", UPRIGHT),
        label_studio([("cat", *WRITTEN["stretched"])], "a.png", STORED),
        cvat([("cat", *WRITTEN["stored"])], "a.png", STORED),
        cvat(CAT, "a.png", UPRIGHT),
        voc(CAT, "a.png", UPRIGHT),
        yolo(CAT, "a.png", UPRIGHT),
    ],
)
def test_a_known_tool_needs_no_edges(portrait, put, tmp_path, written):
    export(put, written)
    source = read(tmp_path, instances="export")
    assert objects(source.photos[0]) == CAT
    assert any("taken as drawn upright" in notice for notice in source.notices) is ("classes.txt" in written)


@given(st.integers(1, 8), st.integers(0, 100), st.integers(0, 40), st.integers(1, 20), st.integers(1, 20))
def test_what_was_drawn_on_the_stored_pixels_turns_with_them(orientation, x, y, width, height):
    box = (x, y, x + width, y + height)
    mask = block(box, STORED)
    drawn = (Instance("1", "cat", box, Polygons((ring(box),))), Instance("2", "cat", box, to_rle(mask)))
    frame = Frame.of_stored(STORED, orientation)
    expected = np.array(turn_image(Image.fromarray(mask), orientation))
    for one in redrawn(Photo("a", ImageRef("a"), (), drawn, STORED), frame, "stored").instances:
        assert one.box_xyxy == mask_box(expected)
        assert np.array_equal(to_mask(one.outline, frame.size_wh), expected)
