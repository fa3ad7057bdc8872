import numpy as np
import pytest
from PIL import Image
from skimage import data

from perturb.core.settings import Compute, DetectorSettings
from perturb.imaging.boxes import iou
from perturb.vision.cache import load_detector
from perturb.vision.detection import Detection, close_up, distinct_objects, scores_at
from perturb.vision.detectors import owlvit
from tests import toys


def test_one_detection_an_object():
    dog, head, cat = (0, 0, 100, 100), (10, 10, 40, 40), (200, 0, 300, 100)
    found = [("dog", dog, 0.5), ("cat", dog, 0.3), ("dog", head, 0.3), ("cat", cat, 0.2), ("cup", head, 0.01)]
    kept = distinct_objects([Detection(*each) for each in found], 0.1)
    assert [(d.name, d.box_xyxy) for d in kept] == [("dog", dog), ("cat", cat)]


def test_a_close_up_answers_in_the_photos_coordinates():
    box = (200, 100, 260, 160)
    found = close_up(toys.ColourDetector(), toys.picture([("dog", box)]), box, ["dog"])
    assert [d.box_xyxy for d in found] == [box]


def test_a_remembered_answer_loads_no_model(tmp_path, monkeypatch):
    loads = []
    monkeypatch.setattr(
        owlvit.OwlVit, "detect", lambda _, *look: loads.append(1) or toys.ColourDetector().detect(*look)
    )
    (weights := tmp_path / "weights.bin").write_bytes(b"first")
    image = toys.picture([("dog", (20, 20, 90, 90))])

    def detect():
        detector = load_detector(DetectorSettings(model=f"owlvit:{weights}"), Compute(cache=str(tmp_path)))
        return detector.detect(image, ["dog"], 256)

    assert detect() == detect() != [] and len(loads) == 1
    weights.write_bytes(b"second")
    assert detect() and len(loads) == 2


@pytest.mark.integration
def test_owlvit_agrees_with_transformers_at_full_size_and_sees_close_ups():
    from transformers import pipeline

    settings, image = DetectorSettings(), np.ascontiguousarray(data.coffee()[:, 100:500])
    detector = owlvit.OwlVit(settings, Compute())
    ours = detector.detect(image, ["spoon"], 768)[0]
    reference = pipeline("zero-shot-object-detection", settings.model)
    theirs = reference(Image.fromarray(image), candidate_labels=["a photo of a spoon"])[0]
    assert iou(ours.box_xyxy, tuple(theirs["box"].values())) > 0.9
    assert ours.score == pytest.approx(theirs["score"], abs=0.05)
    scores = scores_at(close_up(detector, image, ours.box_xyxy, ["spoon", "cat"]), ours.box_xyxy)
    assert scores["spoon"] > 0.1 > scores.get("cat", 0)
