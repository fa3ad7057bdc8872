import numpy as np
import pytest
from PIL import Image

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.records import ImageRef
from perturb.sources.class_names import voc_colour
from perturb.sources.images import read_mask
from tests.sources.annotated import block, coco, export, masks, objects, read

CAT, DOG = block((4, 2, 14, 8)), block((20, 5, 30, 15))
VALUES = (CAT + 2 * DOG + 255 * block((14, 2, 15, 8))).astype(np.uint8)
FOUND = [("cat", 4, 2, 14, 8), ("dog", 20, 5, 30, 15)]
LABELMAP = "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncat:128,0,0:head:\ndog:0,128,0::\n"


def paletted(values=VALUES):
    image = Image.fromarray(values).convert("P")
    image.putpalette([part for value in range(256) for part in voc_colour(value)])
    return image


@pytest.fixture(autouse=True)
def photo(put):
    put("photos/a.jpg")


@pytest.mark.parametrize(
    ("image", "file", "text"),
    [
        (paletted(), "labelmap.txt", LABELMAP),
        (paletted().convert("RGB"), "labelmap.txt", LABELMAP),
        (VALUES, "labelmap.txt", LABELMAP),
        (paletted(), "class_names.txt", "__ignore__\r\n_background_\r\ncat\r\ndog\r\n"),
        (VALUES.astype(np.uint16), "classes.txt", "2 dog\n\n1: cat"),
        (
            np.dstack([VALUES] * 3),
            "_classes.csv",
            "Pixel Value;Class;Note\n0;background;\n1.0;cat;ok\n2.0;dog;",
        ),
        (paletted().convert("RGBA"), "class_dict.csv", "name,r,g,b\ncat,128,0,0\ndog,0,128,0"),
        (paletted().convert("RGB"), "label_colors.txt", "128 0 0\tcat\n#008000 dog"),
        (VALUES, "id2label.json", '{"1": "cat", "2": "dog"}'),
        (paletted(), "classes.yaml", "cat: [128, 0, 0]\ndog: [0, 128, 0]"),
    ],
)
def test_class_masks_by_value_or_colour(put, tmp_path, image, file, text):
    put("masks/a.png", image), put(f"masks/{file}", text)
    source = read(tmp_path, masks="masks")
    (photo,) = source.photos
    assert (objects(photo), photo.annotated_classes, source.notices) == (FOUND, {"cat", "dog"}, ())
    assert np.array_equal(masks(photo), [CAT, DOG])
    assert all(one.crowd and one.merged for one in photo.instances)


@pytest.mark.parametrize(
    ("image", "text", "message"),
    [
        (paletted(), None, "nothing names their classes. Add classes.txt"),
        (VALUES, "cat\ndog\nbird", "unclear which value"),
        (VALUES, "background\n\ncat\ndog", "unclear which value"),
        (VALUES, "0 cat\n1 dog\n2 bird", "surrounds the picture"),
        (VALUES, "background\ncat", "has the value 2"),
        (VALUES, "1 cat\n1 dog", "two names"),
        (paletted().convert("RGB"), "background\ncat\ndog", r"has the colour \(0, 128, 0\)"),
        (CAT, "2 cat", "has the value 1"),
        (CAT.astype(np.uint8) * 255, "background\ncat", "255 means void"),
    ],
)
def test_names_are_never_guessed(put, tmp_path, image, text, message):
    put("masks/a.png", image)
    if text:
        put("masks/classes.txt", text)
    with pytest.raises(InputError, match=message):
        read(tmp_path, masks="masks")


def test_voc_is_known_by_its_names_palette_and_borders(put, tmp_path):
    put("voc/2009_123456.jpg"), put("masks/2009_123456.png", paletted())
    source = read(tmp_path, images="voc", masks="masks")
    assert [one.name for one in source.photos[0].instances] == ["aeroplane", "bicycle"]
    assert "taken to be VOC's" in source.notices[0]


def test_thick_void_may_hide_any_class(put, tmp_path):
    put("masks/a.png", np.where(DOG, 255, VALUES).astype(np.uint8)), put("masks/classes.txt", "1 cat\n2 dog")
    (photo,) = read(tmp_path, masks="masks").photos
    assert (objects(photo), photo.annotated_classes) == (FOUND[:1], set())


def test_object_masks_and_annotations_tell_touching_objects_apart(put, tmp_path):
    halves = [("cat", 4, 2, 9, 8), ("cat", 9, 2, 14, 8)]
    put("set/labelmap.txt", LABELMAP), put("set/SegmentationClass/a.png", paletted())
    put(
        "set/SegmentationObject/a.png",
        paletted(np.select([block(halves[0][1:]), CAT, DOG], [1, 2, 3]).astype(np.uint8)),
    )
    export(put, coco([*halves, ("dog", 19, 4, 31, 16)]))
    for given in ({"masks": "set"}, {"masks": "set/SegmentationClass", "instances": "export"}):
        (photo,) = read(tmp_path, **given).photos
        assert objects(photo) == [*halves, FOUND[1]]
        assert not any(one.crowd for one in photo.instances)


def test_masks_among_the_photos_a_damaged_one_and_a_stray(put, tmp_path):
    put("photos/a_mask.png", VALUES), put("photos/classes.txt", "1 cat\n2 dog")
    put("photos/b.jpg"), put("photos/b.png", "damaged"), put("photos/c_mask.png", VALUES)
    source = read(tmp_path, masks="photos")
    good, bad = source.photos
    assert objects(good) == FOUND and "passed over 1 picture, namely c_mask.png" in source.notices[0]
    with pytest.raises(BadPhotoError, match=r"b\.png is not an image"):
        objects(bad)


def test_a_folder_of_object_masks_among_the_photos(put, tmp_path):
    put("photos/a/cat.png", CAT)
    assert [objects(photo) for photo in read(tmp_path, masks="photos").photos] == [FOUND[:1]]


def coloured(mask, ground, figure):
    return np.where(mask[..., None], figure, ground).astype(np.uint8)


@pytest.mark.parametrize("mask", [CAT, block((0, 0, 9, 9)), CAT & DOG])
@pytest.mark.parametrize(
    ("ground", "figure"),
    [((68, 1, 84, 255), (253, 231, 36, 255)), ((0, 0, 127), (127, 0, 0)), ((0, 0, 3), (251, 252, 191))],
)
def test_a_mask_saved_through_a_colour_map(put, mask, ground, figure):
    assert np.array_equal(read_mask(ImageRef(put("cat.png", coloured(mask, ground, figure)))), mask)


@pytest.mark.parametrize(
    "image",
    [
        ~CAT,
        coloured(CAT, (253, 231, 36), (68, 1, 84)),
        coloured(CAT, (68, 1, 84), (253, 231, 36)) + DOG[..., None],
    ],
)
def test_a_mask_whose_object_is_unclear_is_refused_by_name(put, image):
    with pytest.raises(BadPhotoError, match=r"cat\.png has no black or transparent background"):
        read_mask(ImageRef(put("cat.png", image)))


def test_real_voc_masks(samples):
    photos = read(samples / "voc", masks="class_masks").photos
    with Image.open(samples / "voc/class_masks/2008_007375.png") as image:
        values = np.asarray(image)
    (photo,) = (one for one in photos if one.id == "2008_007375.jpg")
    assert [one.name for one in photo.instances] == ["bus", "car", "person"]
    assert np.array_equal(masks(photo), [values == 6, values == 7, values == 15])
