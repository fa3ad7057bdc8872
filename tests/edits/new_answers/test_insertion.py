"""Insertion on drawn photos, through the real stages."""

import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from perturb.imaging.boxes import intersection
from tests.edits.new_answers.drawn import (
    BUS,
    DOG,
    changed,
    counted,
    edited,
)


@pytest.mark.parametrize(
    ("question", "answer", "label", "name"),
    [
        ("How many dogs are there?", "1", "2", "dog"),
        ("How many dogs are on the grass?", "one", "2", "dog"),
        ("How many sheep?", "0", "1", "sheep"),
        ("Is there a sheep?", "no", "yes", "sheep"),
        ("How many dogs are there?", "2", None, None),  # The masks disagree.
        ("How many dogs are near the bus?", "1", None, None),
        ("How many dogs are sleeping?", "1", None, None),
        ("How many dogs are in the sky?", "0", None, None),
        ("Is there a small sheep?", "no", None, None),
        ("Is there a red sheep?", "no", None, None),
        ("Is there a sheep on the left?", "no", None, None),
    ],
)
def test_a_newcomer_changes_a_count_or_a_no(build, question, answer, label, name):
    result = build("insertion", [(question, answer)])
    rows, (original,) = changed(result, "insertion"), edited(result, "original")
    assert {row.answer for row in rows} == {label} - {None}
    for row in rows:
        assert counted(row) == counted(original) + Counter([name])
        box = json.loads(row.edit_params)["place"]["box_xyxy"]
        assert not any(intersection(box, own) for _, own in (BUS, DOG))
    assert all(counted(row) == counted(original) for row in edited(result, "control_patch"))


def test_a_newcomer_stands_on_the_same_ground_at_the_size_that_its_neighbour_implies(build):
    def with_a_pond(photo):
        image = np.array(Image.open(photo.image.path))
        image[:, :130] = (60, 90, 140)
        Image.fromarray(image).save(photo.image.path)
        return photo

    sheep = ("sheep", (220, 100, 300, 170))
    rows = changed(build("insertion", [("Is there a dog?", "no")], [sheep], with_a_pond), "insertion")
    assert rows
    for x0, y0, _, y1 in (json.loads(row.edit_params)["place"]["box_xyxy"] for row in rows):
        # The sheep is 70 px for 0.85 m, which puts the horizon 132 px above its feet.
        assert x0 >= 120 and (y1 - y0) == pytest.approx(0.6 / 0.85 * 70 * (1 + (y1 - 170) / 132), rel=0.08)


@pytest.mark.parametrize(
    ("question", "answer", "added"),
    [
        ("What color is the bus?", "red", {"dog", "sheep"}),
        ("What animal is this?", "dog", {"bus"}),
        ("What is near the bus?", "dog", set()),
    ],
)
def test_an_unrelated_newcomer_keeps_the_label_unless_it_could_be_the_answer(build, question, answer, added):
    rows = edited(build("insertion", [(question, answer)]), "insertion")
    assert [(row.answer, counted(row).total()) for row in rows] == [(answer, 3)] * bool(added)
    assert {row.donor_class for row in rows} <= added
