from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.core.recipes import load_recipe
from perturb.vision.detection import Detection
from perturb.vision.detectors.detr import Detr
from perturb.vision.detectors.owlvit import OwlVit
from perturb.vision.detectors.paired import Paired

BOX, LEVELS = (10, 10, 90, 90), OwlVit.thresholds
DETR, OWL = "facebook/detr-resnet-50", "google/owlvit-base-patch32"


@dataclass
class Scripted:
    thresholds: object
    scores: dict
    known: tuple | None = None

    def knows(self, name):
        return self.known is None or name in self.known

    def detect(self, image, names, long_side):
        assert all(map(self.knows, names))
        return [Detection(name, BOX, self.scores[name]) for name in names if self.scores.get(name)]


def heard(closed, open_):
    pair = Paired(Scripted(Detr.thresholds, closed, ("cat", "dog")), Scripted(LEVELS, open_))
    found = pair.detect(np.zeros((100, 100, 3), np.uint8), ["cat", "dog", "guitar"], 256)
    assert len({one.name for one in found}) == len(found)
    return {one.name: one.score for one in found}


@given(st.floats(0.3, 1), st.floats(0.06, 1))
def test_either_detector_alone_raises_a_doubt_and_never_settles_a_name(closed, open_):
    for scores in (heard({"cat": closed}, {}), heard({}, {"cat": open_})):
        assert LEVELS.possible <= scores["cat"] < LEVELS.pasted


@given(st.floats(0.1, 1), st.floats(0.02, 1))
def test_a_second_witness_never_weakens_the_first(closed, open_):
    alone = heard({"cat": closed}, {})["cat"], heard({}, {"cat": open_})["cat"]
    assert heard({"cat": closed}, {"cat": open_})["cat"] >= max(alone)


def test_agreement_settles_a_name_and_the_closed_set_wins_a_dispute():
    scores = heard({"cat": 0.99}, {"cat": 0.3, "dog": 0.4})
    assert scores["cat"] >= LEVELS.donor > scores["dog"] >= LEVELS.likely


def test_the_open_detector_alone_speaks_for_other_nouns():
    assert heard({}, {"guitar": 0.7}) == {"guitar": 0.7}


@pytest.mark.parametrize(
    ("settings", "specs"),
    [
        ({}, (OWL, DETR)),
        ({"detector.closed_set": "none"}, (OWL,)),
        ({"detector.closed_set": None}, (OWL,)),
        ({"detector.model": "synthetic"}, ("synthetic",)),
        ({"detector.model": "me/owl", "detector.closed_set": "me/detr"}, ("me/owl", "me/detr")),
    ],
)
def test_only_the_default_detector_gets_a_partner_unasked(settings, specs):
    assert load_recipe("all", settings).detector.specs == specs


def test_a_partner_in_a_folder_is_found_from_any_worker(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path)
    assert load_recipe("all", {"detector.closed_set": "mine"}).detector.specs[1] == str(tmp_path / "mine")
