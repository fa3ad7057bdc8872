from dataclasses import replace

import numpy as np
import pytest

from perturb.core.records import Instance
from perturb.imaging.outlines import mask_box, to_rle
from perturb.language.lexicon_files import load_lexicon
from perturb.vision.detection import Detection
from perturb.vision.layout import Layout
from perturb.vision.outlining import without_repeats
from perturb.vision.segmenters.sam import completed, joined
from tests import toys


def logits(*sure, faint=()):
    values = np.full((100, 100), -9, np.float32)
    for boxes, value in ((faint, -1), (sure, 5)):
        for x0, y0, x1, y1 in boxes:
            values[y0:y1, x0:x1] = value
    return values


BODY, HORNS, WALL, BOX = (20, 40, 80, 90), (40, 20, 60, 40), (0, 0, 100, 15), (15, 18, 85, 95)


def test_a_guess_that_has_the_horns_is_joined_and_one_of_another_thing_is_not():
    mask = joined(np.stack([logits(BODY), logits(BODY, HORNS), logits(WALL)])) > 0
    assert (mask == (logits(BODY, HORNS) > 0)).all()


def test_the_ground_behind_a_thin_thing_is_outvoted_though_it_is_the_likeliest_guess():
    ground, pole, top = [(0, 0, 48, 100), (52, 0, 100, 100)], (48, 10, 52, 90), (48, 10, 52, 50)
    mask = joined(np.stack([logits(*ground), logits(top), logits(pole)])) > 0
    assert (mask == (logits(pole) > 0)).all()


def test_the_likeliest_guess_stands_when_no_two_agree():
    mask = joined(np.stack([logits(BODY), logits(WALL), logits(), logits()])) > 0
    assert (mask == (logits(BODY) > 0)).all()


def test_faint_parts_in_the_box_are_taken_and_the_fringe_and_what_is_outside_are_not():
    mask = completed(logits(BODY, faint=[HORNS, WALL, (19, 40, 81, 90)]), BOX, 2)
    assert mask_box(mask) == (20, 20, 80, 90) and mask[20:40, 40:60].all()


def test_a_mask_that_is_largely_in_doubt_is_refused():
    assert not completed(logits(HORNS, faint=[BODY]), BOX, 2).any()


def detected(name, *boxes):
    mask = np.any([toys.blob(box) for box in boxes], axis=0)
    return Instance(name, "person", mask_box(mask), to_rle(mask), score=0.5)


ADULT = detected("adult", (100, 10, 160, 230), (20, 20, 130, 50))
CHILD, HEAD = detected("child", (30, 100, 90, 220)), detected("head", (115, 20, 145, 60))
BOTH = detected("both", (100, 10, 160, 230), (20, 20, 130, 50), (30, 100, 90, 220))


@pytest.mark.parametrize(
    ("found", "kept"),
    [
        ([ADULT, CHILD], ["adult", "child"]),
        ([HEAD, ADULT], ["adult"]),
        ([BOTH, ADULT, CHILD, HEAD], ["adult", "child"]),
        ([ADULT, replace(ADULT, id="again")], ["again"]),
        ([BOTH, replace(CHILD, score=None)], ["child"]),
        ([replace(HEAD, name="hat"), ADULT], ["head", "adult"]),
    ],
)
def test_parts_and_groups_are_dropped_and_a_child_before_an_adult_is_not(found, kept):
    assert [one.id for one in without_repeats(found, toys.SIZE)] == kept


def test_a_sighting_within_a_box_is_another_object_unless_it_lies_on_the_outline():
    def unmasked(one):
        seen = toys.looked([Detection("person", one.box_xyxy, 0.5)])
        return Layout(toys.SIZE, [ADULT], load_lexicon(), *seen).may_have_more("person")

    assert unmasked(CHILD) and not unmasked(HEAD)
