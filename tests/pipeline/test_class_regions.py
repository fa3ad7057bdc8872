import numpy as np
import pytest
from PIL import Image

from perturb.core.records import Instance
from perturb.imaging.outlines import mask_box, to_rle
from perturb.pipeline.class_regions import parted
from perturb.vision.detection import Detection, Thresholds
from tests import toys
from tests.sources.annotated import SIZE, block, read

LEFT, MIDDLE, RIGHT, PAIR, ALL = (
    (2, 2, 10, 12),
    (10, 2, 18, 12),
    (28, 2, 36, 12),
    (2, 2, 18, 12),
    (2, 2, 36, 12),
)


@pytest.mark.parametrize(
    ("pieces", "seen", "expected"),
    [
        ([LEFT], [LEFT], [(LEFT, False)]),
        ([LEFT], [], [(LEFT, True)]),
        ([LEFT, RIGHT], [LEFT, RIGHT], [(LEFT, False), (RIGHT, False)]),
        ([LEFT, RIGHT], [LEFT], [(LEFT, False), (RIGHT, True)]),
        ([LEFT, RIGHT], [ALL], [(ALL, False)]),
        ([LEFT, MIDDLE], [LEFT], [(PAIR, True)]),
        ([LEFT, MIDDLE], [LEFT, MIDDLE, PAIR], [(PAIR, True)]),
        ([LEFT, MIDDLE, RIGHT], [LEFT, MIDDLE, RIGHT], [(RIGHT, False), (PAIR, True)]),
    ],
)
def test_a_region_is_one_object_only_where_the_detector_sees_one(pieces, seen, expected):
    mask = sum(map(block, pieces)) > 0
    region = Instance("mask", "sheep", mask_box(mask), to_rle(mask), crowd=True, merged=True)
    detections = [Detection("sheep", box, 0.9) for box in seen] + [Detection("dog", LEFT, 0.9)]
    found = parted([region], detections, Thresholds.all_at(0.5), SIZE)
    assert [(one.box_xyxy, one.crowd) for one in found] == expected
    assert len({one.id for one in found}) == len(found)


@pytest.mark.parametrize(("seen", "answers"), [(2, {"1"}), (1, set())])
def test_a_class_mask_is_counted_only_as_far_as_the_detector_agrees(tmp_path, monkeypatch, seen, answers):
    flock = [("sheep", (20, 60, 110, 140)), ("sheep", (200, 60, 290, 140))]
    toys.photo(tmp_path / "photos", "a", flock[:seen])
    (tmp_path / "masks").mkdir()
    values = sum(toys.figure(box) for _, box in flock).astype(np.uint8)
    Image.fromarray(values).save(tmp_path / "masks/a.png")
    (tmp_path / "masks/classes.txt").write_text("1 sheep")
    (tmp_path / "q.csv").write_text("image,question,answer\na.png,How many sheep are there?,2")
    (photo,) = read(tmp_path, questions="q.csv", masks="masks").photos
    rows = toys.ToyWorld(tmp_path / "world", monkeypatch).build("removal", photo).rows
    counts = {row.answer for row in rows if row.question.startswith("How many")}
    assert counts - {"2", "0"} == answers
