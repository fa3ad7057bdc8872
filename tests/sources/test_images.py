import numpy as np
import pytest
from PIL import Image, ImageOps

from perturb.core.errors import BadPhotoError
from perturb.core.records import ImageRef, Instance, Photo, Polygons
from perturb.imaging.outlines import mask_box, to_mask, to_rle
from perturb.sources.images import load_photo, read_bytes

SQUARE = Instance("1", "dog", (4, 2, 14, 8), Polygons(((4, 2, 14, 2, 14, 8, 4, 8),)))


def marked():
    pixels = np.zeros((20, 40), np.uint8)
    pixels[2:8, 4:14] = 255
    return pixels


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


def load(path, *instances, size_wh=None, rotation_ccw=0, max_pixels=10**6):
    ref = ImageRef(path, rotation_ccw=rotation_ccw)
    return load_photo(Photo("p", ref, instances=instances or None, size_wh=size_wh), max_pixels)


def assert_on_the_mark(loaded):
    (instance,) = loaded.instances
    mark = loaded.rgb[..., 0] > 127
    assert instance.outline.size_wh == mark.shape[::-1]
    assert np.array_equal(to_mask(instance.outline, mark.shape[::-1]), mark)
    assert instance.box_xyxy == mask_box(mark)


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("a.png", Image.new("L", (3, 5), 90), (90, 90, 90)),
        ("a.png", Image.fromarray(np.full((5, 3), 90 * 257, np.uint16)), (90, 90, 90)),
        ("a.png", Image.new("RGB", (3, 5), (204, 0, 51)).convert("P"), (204, 0, 51)),
        ("a.png", Image.new("RGBA", (3, 5), (9, 9, 9, 0)), (255, 255, 255)),
        ("a.png", Image.new("RGBA", (3, 5), (1, 2, 3, 255)), (1, 2, 3)),
        ("a.jpg", Image.new("CMYK", (3, 5), (0, 255, 255, 0)), (255, 0, 0)),
    ],
)
def test_modes(put, name, image, expected):
    loaded = load(put(name, image))
    assert (loaded.rgb.shape, loaded.rgb.dtype, loaded.instances) == ((5, 3, 3), np.uint8, None)
    assert tuple(loaded.rgb[0, 0]) == pytest.approx(expected, abs=2)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.png", "a.tiff"])
def test_exif_agrees_with_pillow_and_upright_annotations_stay(put, name, orientation):
    path = put(name, np.dstack([marked()] * 3), exif=exif(orientation))
    with Image.open(put("reference.png", marked(), exif=exif(orientation))) as image:
        upright = np.asarray(ImageOps.exif_transpose(image)) > 0
    instance = Instance("1", "dog", mask_box(upright), to_rle(upright))
    loaded = load(path, instance, size_wh=upright.shape[::-1])
    assert np.array_equal(loaded.rgb[..., 0] > 0, upright)
    assert_on_the_mark(loaded)


@pytest.mark.parametrize("orientation", [1, 6, 7, 8])
@pytest.mark.parametrize("scale", [1, 3])
@pytest.mark.parametrize("instance", [SQUARE, Instance("1", "dog", SQUARE.box_xyxy, to_rle(marked() > 0))])
def test_annotations_on_the_stored_frame_or_a_resized_copy(put, orientation, scale, instance):
    path = put("a.png", marked().repeat(scale, 0).repeat(scale, 1), exif=exif(orientation))
    loaded = load(path, instance, size_wh=(40, 20))
    mark = loaded.rgb[..., 0] > 127
    assert loaded.instances[0].box_xyxy == mask_box(mark)
    assert (to_mask(loaded.instances[0].outline, mark.shape[::-1]) != mark).sum() <= 4


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_stated_rotation(put, degrees):
    rgb = load(put("a.png", marked()), rotation_ccw=degrees).rgb
    assert np.array_equal(rgb[..., 0], np.rot90(marked(), degrees // 90))


def test_boxes_are_clipped(put):
    loaded = load(put("a.png"), Instance("1", "dog", (-5, 3, 90, 9)))
    assert loaded.instances[0] == Instance("1", "dog", (0, 3, 40, 9))


@pytest.mark.parametrize("size_wh", [(20, 40), (40, 30)])
def test_annotations_of_another_shape_are_refused(put, size_wh):
    with pytest.raises(BadPhotoError, match=r"a\.png.*annotated at"):
        load(put("a.png"), SQUARE, size_wh=size_wh)


def test_bad_photos(put, tmp_path):
    whole = put("whole.jpg", np.random.default_rng(0).integers(0, 255, (90, 90, 3), dtype=np.uint8))
    for path, cause in [
        (str(tmp_path / "gone.jpg"), "missing"),
        (str(tmp_path), "cannot be read"),
        (put("cut.jpg", read_bytes(ImageRef(whole))[:2000]), "truncated"),
        (put("page.jpg", "<html>"), "not an image"),
        (put("empty.jpg", b""), "not an image"),
    ]:
        with pytest.raises(BadPhotoError, match=cause):
            load(path)
    with pytest.raises(BadPhotoError, match="too large"):
        load(whole, max_pixels=8099)
