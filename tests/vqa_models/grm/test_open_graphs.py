import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from perturb.core.settings import Compute, DetectorSettings
from perturb.imaging.boxes import iou
from perturb.language.lexicon_files import load_vocabulary
from perturb.sources.programs import parse_program
from perturb.vision.detection import Detection
from perturb.vision.detectors.owlvit import OwlVit
from tests.graphs import program
from vqa_models.grm.executor import Executor, value_at
from vqa_models.grm.geometry import relation_scores
from vqa_models.grm.looks import OwlLooks
from vqa_models.grm.open_graphs import OpenGraphs

FOUND = [
    Detection("man", (10, 10, 70, 190), 0.5),
    Detection("woman", (10, 10, 70, 190), 0.05),
    Detection("hat", (25, 10, 55, 35), 0.3),
    Detection("table", (100, 110, 200, 190), 0.4),
    Detection("cup", (130, 85, 160, 115), 0.3),
    Detection("kitchen", (0, 0, 200, 200), 0.05),
    Detection("zorblax", (170, 0, 190, 20), 0.3),
]
LOOKS = ("wood table", "wooden table", "cloudy sky", "sitting man", "small cup")


class Listed:
    thresholds = OwlVit.thresholds

    def __init__(self, found):
        self.found, self.calls = found, 0

    def detect(self, image, names, long_side):
        self.calls += 1
        return [one for one in self.found if one.name in names]

    def fits(self, image, boxes_xyxy, phrases, long_side):
        """A name fits the box that it was found at, and each of LOOKS fits everywhere."""

        def score(box, phrase):
            own = [one.score for one in self.found if one.name == phrase and iou(one.box_xyxy, box) > 0.5]
            return max(own, default=0.5 if phrase in LOOKS else 0.01)

        return torch.tensor([[score(box, one) for one in phrases] for box in boxes_xyxy.tolist()]).log()


IMAGE = np.full((200, 200, 3), 255, np.uint8)
IMAGE[85:115, 130:160] = (220, 0, 0)


def answer(text, graphs):
    steps = parse_program(program(text))
    return value_at(steps, Executor()(*graphs.of(IMAGE, steps), [steps], [0])[0])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("select: cup > query: color", "red"),
        ("select: table > relate: _,standing on,s > query: name", "cup"),
        ("select: hat > relate: person,wearing,s > query: name", "man"),
        ("select: man > choose rel: cup,to the left of|to the right of,s", "right"),
        ("select: scene > query: room", "kitchen"),
        ("select: woman > exist: ?", "no"),
        ("select: zorblax > exist: ?", "yes"),
        ("select: table > query: material", "wood"),
        ("select: table > choose material: glass|wood", "wood"),
        ("select: table > verify material: metal", "no"),
        ("select: scene > query: weather", "cloudy"),
        ("select: man > query: race", None),
    ],
)
def test_answers_from_detections_pixels_and_geometry(text, wanted):
    assert answer(text, OpenGraphs(Listed(FOUND), load_vocabulary())) == wanted


def test_no_detections_give_no_or_an_abstention_and_a_picture_is_searched_once():
    graphs = OpenGraphs(detector := Listed([]), load_vocabulary())
    assert answer("select: cup > relate: table,on,o > exist: ?", graphs) == "no"
    assert answer("select: cup > query: color", graphs) is None
    assert detector.calls == 1


@given(
    st.lists(st.lists(st.floats(0, 0.5, width=32), min_size=4, max_size=4), min_size=1, max_size=4),
    st.sampled_from(["to the left of", "under", "behind", "sitting in", "wearing", "on", "by", "eating"]),
)
def test_relation_scores_are_probabilities_for_any_boxes(rows, relation):
    boxes = torch.tensor([[x, y, x + width, y + height] for x, y, width, height in rows])
    scores = relation_scores(relation, boxes)
    assert scores.shape == (len(rows), len(rows))
    assert ((scores >= 0) & (scores <= 1 + 1e-5)).all()


@pytest.mark.integration
def test_a_phrase_fits_the_box_that_it_describes_and_a_picture_is_looked_at_once(monkeypatch):
    image = np.full((256, 256, 3), 255, np.uint8)
    cv2.circle(image, (64, 128), 50, (220, 0, 0), -1)
    cv2.circle(image, (192, 128), 50, (0, 0, 220), -1)
    looks = OwlLooks(DetectorSettings(model="google/owlvit-base-patch32"), Compute(device="cpu"))
    looks.detect(image, ["ball"], 256)
    monkeypatch.delattr(OwlVit, "_features")
    boxes = torch.tensor([[14.0, 78, 114, 178], [142, 78, 242, 178]])
    assert looks.fits(image, boxes, ["red ball", "blue ball"], 256).argmax(1).tolist() == [0, 1]
