import json
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from perturb.core.errors import InputError
from perturb.core.settings import Inputs
from perturb.imaging.outlines import mask_box, to_rle
from perturb.sources.annotations import export as export_files
from perturb.sources.objects import read_donor_photos
from perturb.sources.photos import read_photos
from tests.sources.annotated import (
    CLASSES,
    HEIGHT,
    SIZE,
    WIDTH,
    WRITERS,
    block,
    coco,
    cvat,
    export,
    masks,
    objects,
    open_images,
    read,
    region,
    task,
    voc,
    yolo,
)

BOXES = [("cat", 4, 2, 14, 8), ("crème brûlée", 20, 5, 38, 20)]
SAVED = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "ansi": lambda text: text.replace("utf-8", "windows-1252").encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "padded": lambda text: (text.replace("\n", " \n") + "\n\n").encode(),
}


@pytest.fixture
def one(put, tmp_path):
    """Writes an export about the photo a.jpg, and reads it."""
    put("photos/a.jpg")

    def write_and_read(written):
        export(
            put, {name: text if isinstance(text, str) else json.dumps(text) for name, text in written.items()}
        )
        source = read(tmp_path, instances="export")
        return source.photos[0], " ".join(source.notices)

    return write_and_read


def spans(side):
    return st.lists(st.integers(0, side), min_size=2, max_size=2, unique=True).map(sorted)


boxes = st.builds(
    lambda name, x, y: (name, x[0], y[0], x[1], y[1]), st.sampled_from(CLASSES), spans(WIDTH), spans(HEIGHT)
)
painted = (
    st.lists(st.booleans(), min_size=24, max_size=24).filter(any).map(lambda bits: np.reshape(bits, (4, 6)))
)


def read_back(written):
    with tempfile.TemporaryDirectory() as root:
        Path(root, "photos").mkdir()
        Image.new("RGB", SIZE).save(f"{root}/photos/a.jpg")
        for name, text in written.items():
            Path(root, "export", name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, "export", name).write_text(text)
        (photo,) = read(root, instances="export").photos
        return objects(photo), masks(photo) if photo.instances[0].outline else None


@pytest.mark.parametrize("write", WRITERS)
@given(st.lists(boxes, min_size=1, max_size=4, unique=True))
def test_every_format_gives_back_its_boxes(write, drawn):
    assert read_back(write(drawn))[0] == sorted(drawn)


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("saved", SAVED)
def test_a_folder_a_zip_and_a_file_agree_however_they_were_saved(put, tmp_path, write, saved):
    put("photos/a.jpg")
    export(put, written := write(BOXES), save=SAVED[saved])
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "export")
    for path in ("export", "packed.zip", *(f"export/{name}" for name in written)):
        source = read(tmp_path, instances=path)
        assert (objects(source.photos[0]), source.notices) == (BOXES, ())


@pytest.mark.parametrize("write", WRITERS)
def test_every_format_offers_donors(put, tmp_path, write):
    put("export/images/a.jpg")
    export(put, write(BOXES))
    (donor,) = read_donor_photos(f"{tmp_path}/export")
    assert [one.name for one in donor.objects] == ["cat", "crème brûlée"]
    assert donor.objects[0].box_fractions == pytest.approx((0.1, 0.1, 0.35, 0.4))


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        (yolo(BOXES[:1]), CLASSES),
        (cvat(BOXES[:1]), CLASSES),
        (cvat([]), ()),
        (voc(BOXES[:1]) | voc(BOXES[1:], "b.jpg"), CLASSES[:2]),
        ({"boxes.csv": open_images(BOXES[:1])["boxes.csv"] + "b,dog,0,1,0,1\n"}, ["cat"]),
        (yolo([]) | {"labels/a.txt": "0 .5 .5 .2 .2 0.91"}, ()),
    ],
)
def test_silence_means_absence_only_where_the_annotators_were_asked(one, written, asked):
    assert one(written)[0].annotated_classes == set(asked)


def test_an_ultralytics_set_keeps_its_splits_apart(put, tmp_path):
    put("set/data.yaml", "train: images/train\nnames:\n  0: no\n  1: dog\n")
    for split, line in (("train", "0 .5 .5 .5 .5"), ("val", "1 .1 .1 .6 .1 .6 .9 .1 .9")):
        put(f"set/images/{split}/1.jpg")
        put(f"set/labels/{split}/1.txt", line)
    put("set/images/val/2.jpg")
    put("set/labels/train/2.txt", "")
    train, val, bare = read(tmp_path, images="set/images", instances="set/data.yaml").photos
    assert (objects(train), objects(val), bare.instances) == (
        [("no", 10, 5, 30, 15)],
        [("dog", 4, 2, 24, 18)],
        None,
    )
    assert np.array_equal(masks(val)[0], block((4, 2, 24, 18)))
    for labels in ("set", "set/labels", "set/labels/val"):
        first, second = read(tmp_path, images="set/images/val", instances=labels).photos
        assert (objects(first), second.instances) == (objects(val), None)
    with pytest.raises(InputError, match="annotates none"):
        read(tmp_path, images="set/images/val", instances="set/labels/train")


@pytest.mark.parametrize(
    "line",
    [
        "0 0,5 0,5 0,5 0,5",
        "0,.5,.5,.5,.5",
        "0, .5, .5, .5, .5",
        "0.0\t5e-1\t.5\t.5\t.5",
        "# a\n0 .5 .5 .5 .5",
    ],
)
def test_yolo_numbers_as_people_write_them(one, line):
    assert objects(one(yolo([]) | {"labels/a.txt": line})[0]) == [("cat", 10, 5, 30, 15)]


def test_yolo_keypoints_are_no_polygon(one):
    written = {"data.yaml": "names: [cat]\nkpt_shape: [2, 2]", "a.txt": "0 .5 .5 .5 .5 .1 .1 .2 .2"}
    assert objects(one(written)[0]) == [("cat", 10, 5, 30, 15)]


ENTITY = '<!DOCTYPE annotation [<!ENTITY pet "cat">]><annotation><filename>&pet;</filename></annotation>'
HUGE = '<mask label="cat" rle="0, 1" left="0" top="0" width="1" height="1"/>'


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"a.txt": "0 .5 .5 .5 .5"}, "nothing names their classes"),
        (yolo([]) | {"labels/a.txt": "0 .5 .5 .5 .5\n3 .5 .5 .1 .1"}, r"a\.txt, line 2: class 3 is not in"),
        (yolo([]) | {"labels/a.txt": "0 20 10 8 6"}, "20 is not a fraction"),
        (yolo(BOXES) | {"classes.txt": "cat\n\ndog"}, "empty line"),
        (yolo(BOXES) | {"data.yaml": "names: [dog, cat]"}, "name different classes"),
        ({"a.xml": voc(BOXES)["a.xml"][:-20]}, "not valid XML"),
        (voc([("cat", 1, 1, "", 5)]), r"a\.xml, object 1: a number is missing"),
        ({"a.xml": ENTITY}, "declares XML entities"),
        ({"a.xml": '<annotations><track label="cat"/></annotations>'}, "CVAT for images"),
        (cvat([], size=(90_000, 90_000), shapes=HUGE), "over 150,000,000 pixels"),
        (cvat([], shapes=HUGE.replace("0, 1", "0, 9")), "do not add up"),
        ({"a.json": [task(region("brushlabels", "cat", rle=[0, 0, 12]))]}, "cut short"),
        ({"a.json": [{"data": {}, "annotations": [], "file_upload": "a.jpg"}]}, "no submitted annotation"),
        (open_images([("/m/01yrx", 1, 1, 5, 5)]), "class-descriptions"),
        (open_images(BOXES, size=(1, 1)), "XMin is 4.0, and not a fraction"),
        ({"notes.txt": "Ask Jo.", "b.txt": "Later."}, "--instances takes COCO JSON, CVAT XML"),
    ],
)
def test_a_bad_export_names_its_fault(one, written, message):
    with pytest.raises(InputError, match=message):
        one(written)


def test_a_file_over_the_limit_is_refused_unparsed(put, tmp_path):
    put("photos/a.jpg")
    with Path(put("big.xml", "<annotations>" + " " * 9000)).open("r+b") as stream:
        stream.truncate(export_files.MAX_TEXT_BYTES + 1)
    start = time.monotonic()
    with pytest.raises(InputError, match="over 256 MiB"):
        read(tmp_path, instances="big.xml")
    assert time.monotonic() - start < 20


def test_voc_parts_are_no_objects_and_a_polygon_is_an_outline(one):
    part = "<part><name>head</name><bndbox><xmin>1</xmin></bndbox></part>"
    corners = "".join(
        f"<x{n}>{x}</x{n}><y{n}>{y}</y{n}>" for n, (x, y) in enumerate([(4, 2), (14, 2), (14, 8), (4, 8)])
    )
    text = voc(BOXES[:1])["a.xml"].replace("<bndbox>", f"{part}<polygon>{corners}</polygon><bndbox>")
    (mask,) = masks(one({"a.xml": text})[0])
    assert np.array_equal(mask, block((4, 2, 14, 8)))


def runs_of(bits):
    """The lengths of the runs, starting with one of zeros."""
    return np.diff([0, *np.flatnonzero(np.diff([0, *bits])), len(bits)]).tolist()


def in_frame(patch):
    return np.pad(patch, ((3, HEIGHT - 7), (5, WIDTH - 11)))


@given(painted)
def test_a_cvat_mask_lies_in_its_box(patch):
    runs = ", ".join(map(str, runs_of(patch.ravel().astype(int))))
    shape = f'<mask label="cat" rle="{runs}" left="5" top="3" width="6" height="4"/>'
    assert np.array_equal(read_back(cvat([], shapes=shape))[1][0], in_frame(patch))


@given(painted)
def test_a_label_studio_brush_is_unpacked(patch):
    values = in_frame(patch).ravel().repeat(4).astype(int)
    bits = f"{len(values):032b}{7:05b}{2:04b}{3:04b}{7:04b}{15:04b}"
    for index, run in enumerate(runs_of(values)):
        value = f"{255 * (index % 2):08b}"
        if run:
            bits += f"000{run - 1:03b}{value * run}" if run <= 8 else f"111{run - 1:016b}{value}"
    packed = [int(bits[start : start + 8].ljust(8, "0"), 2) for start in range(0, len(bits), 8)]
    written = json.dumps([task(region("brushlabels", "cat", format="rle", rle=packed))])
    assert np.array_equal(read_back({"project.json": written})[1][0], in_frame(patch))


@pytest.mark.parametrize(
    ("written", "box"),
    [
        (
            cvat([], shapes='<box label="cat" xtl="10" ytl="8" xbr="20" ybr="12" rotation="90"/>'),
            (13, 5, 17, 15),
        ),
        (cvat([], shapes='<ellipse label="cat" cx="20" cy="10" rx="8" ry="4"/>'), (12, 6, 28, 14)),
        (cvat([], shapes='<polygon label="cat" points="4,2;14.5,2;9,8"/>'), (4, 2, 14.5, 8)),
        (
            {
                "a.json": [
                    task(region("rectanglelabels", "cat", x=50, y=10, width=25, height=20, rotation=90))
                ]
            },
            (16, 2, 20, 12),
        ),
        (
            {"a.json": [task(region("polygonlabels", "cat", points=[[10, 10], [50, 10], [30, 90]]))]},
            (4, 2, 20, 18),
        ),
        (
            {"a.json": [task(region("ellipselabels", "cat", x=50, y=50, radiusX=20, radiusY=20))]},
            (12, 6, 28, 14),
        ),
        (
            {
                "a.json": [
                    {
                        "image": "a.jpg",
                        "label": [{"points": [[0, 0], [50, 0], [0, 50]], "polygonlabels": ["cat"]}],
                    }
                ]
            },
            (0, 0, 20, 10),
        ),
    ],
)
def test_other_shapes(one, written, box):
    assert objects(one(written)[0]) == [("cat", *box)]


def test_a_cvat_group_is_one_object_that_is_not_counted(one):
    piece = '<polygon label="cat" group_id="1" points="{0},2;{1},2;{1},8;{0},8"/>'
    photo, _ = one(cvat([], shapes=piece.format(2, 6) + piece.format(10, 14)))
    assert (objects(photo), photo.instances[0].crowd) == ([("cat", 2, 2, 14, 8)], True)


def test_a_shape_that_is_not_read_is_reported_and_stops_its_class_being_counted(one):
    photo, notices = one(cvat(BOXES, shapes='<points label="cat" points="30,3"/>'))
    assert [one.crowd for one in photo.instances] == [True, False]
    assert "cat" not in photo.annotated_classes and "(points: 1)" in notices


def test_label_studio_takes_the_ground_truth_and_joins_a_shape_to_its_label(one):
    box = {"x": 10, "y": 10, "width": 25, "height": 30}
    apart = [{"id": "r", "type": "rectangle", "value": box}, {"id": "r", **region("labels", "cat", **box)}]
    opinions = [
        {"result": apart, "ground_truth": True},
        {"result": [region("rectanglelabels", "dog", **box)]},
        {"result": [], "was_cancelled": True, "ground_truth": True},
    ]
    waiting = {"data": {"image": "b.jpg"}, "annotations": [], "predictions": [{"result": apart}]}
    photo, notices = one({"a.json": [task() | {"annotations": opinions}, waiting]})
    assert objects(photo) == BOXES[:1]
    assert "1 task had several" in notices and "1 task with no submitted" in notices


def test_open_images_as_a_spreadsheet_saves_it(one):
    table = "Boxes\n\nimage id;Label Name;xmin;xmax;ymin;ymax;IsGroupOf;\n"
    table += "a.jpg;/m/1;0,1;0,35;0,1;0,4;TRUE;\n;;;;;;;\n"
    photo, _ = one({"boxes.csv": table, "names.csv": "/m/1;cat\n"})
    assert (objects(photo), photo.instances[0].crowd) == (BOXES[:1], True)


def with_masks(*drawn, **extra):
    document = json.loads(coco([])["coco.json"])
    for mask in drawn:
        rle = {"size": [HEIGHT, WIDTH], "counts": to_rle(mask).counts}
        document["annotations"].append(
            {"image_id": 1, "category_id": "cat", "segmentation": rle, "iscrowd": 1} | extra
        )
    return document


WHOLE, PIECES = block((4, 2, 14, 8)), block((20, 2, 24, 8)) | block((30, 2, 34, 8))


def test_iscrowd_on_every_mask_means_no_crowd(one):
    photo, notices = one({"coco.json": with_masks(WHOLE, PIECES)})
    assert [one.crowd for one in photo.instances] == [False, True]
    assert "as CVAT does" in notices and "sets iscrowd on 1 annotation" not in notices


def test_iscrowd_in_a_file_of_cvat_or_beside_single_objects(one):
    polygon = {"image_id": 1, "category_id": "dog", "segmentation": [[1, 1, 9, 1, 5, 9]], "iscrowd": 0}
    for extra, crowd in (({"attributes": {"occluded": False}}, False), ({}, True)):
        document = with_masks(WHOLE, **extra)
        document["annotations"].append(polygon)
        photo, notices = one({"coco.json": document})
        assert (photo.instances[0].crowd, photo.instances[0].box_xyxy) == (crowd, mask_box(WHOLE))
        assert "iscrowd" in notices


def test_the_five_real_exports_agree(samples):
    root = samples / "formats/voc100"
    found = [
        [objects(photo) for photo in read(root, images="images", instances=form).photos]
        for form in ("coco", "yolo", "pascalvoc", "cvat", "openimages")
    ]
    assert sum(map(len, found[0])) == 273 and all(one == found[0] for one in found)


def test_real_label_studio_exports(samples, put, tmp_path):
    put("photos/000000000025.jpg", Image.new("RGB", (640, 426)))
    put("photos/image1.jpg", Image.new("RGB", (597, 768)))

    def found(name):
        inputs = Inputs(images=f"{tmp_path}/photos", instances=f"{samples}/formats/label_studio/{name}")
        return [objects(photo) for photo in read_photos(inputs, None).photos]

    assert found("data_polygons.json") == [[("Airplane", 384, 63.372, 578.936, 356.76)], None]
    assert [one[0] for one in found("data_obb.json")[1]] == ["Butterfly"] * 23
