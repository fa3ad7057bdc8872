"""The poorer edits that a question gets when it would get nothing better, through the real stages."""

import numpy as np
import pytest
from PIL import Image

from tests import toys
from tests.edits.new_answers.drawn import BUS, DOG, changed, colour_in, counted, edited

CUT_OFF_BUS = ("bus", (0, 10, 200, 110))


@pytest.mark.parametrize(
    ("question", "answer", "label"),
    [
        ("Is this a dog?", "yes", "no"),
        ("How many dogs are asleep?", "1", "0"),
        ("Is there a dog?", "no", None),
    ],
)
def test_a_class_that_is_swapped_away_is_gone(build, question, answer, label):
    rows = changed(build("extensibility", [(question, answer)]), "extensibility")
    assert [row.answer for row in rows] == [label] * bool(label)
    assert not any(counted(row)["dog"] for row in rows)


def test_a_guessed_place_is_used_once_and_only_where_nothing_else_serves(build):
    asked = [("Isn't the bus parked?", "no")]
    result = build("insertion", asked, [CUT_OFF_BUS])
    (row,) = edited(result, "insertion")
    assert (row.answer, counted(row).total(), result.rejects) == ("no", 2, [])
    assert len(edited(result, "control_patch")) == 1
    served = build(None, [("Is there a bus?", "yes")], [CUT_OFF_BUS], splits=["robustness", "insertion"])
    assert edited(served, "robustness") and not edited(served, "insertion")


def painted(change):
    def apply(photo):
        image = np.array(Image.open(photo.image.path))
        change(image)
        Image.fromarray(image).save(photo.image.path)
        return photo

    return apply


def test_a_newcomer_covers_nothing_that_a_lost_thing_could_be(build):
    def with_a_pattern(image):
        image[:, np.arange(toys.SIZE[0]) % 16 < 4] = 255

    asked = [("Is the manhole open?", "no")]
    assert edited(build("insertion", asked, [CUT_OFF_BUS]), "insertion")
    assert not edited(build("insertion", asked, [CUT_OFF_BUS], painted(with_a_pattern)), "insertion")


def with_a_white_roof(image):
    roof = toys.figure(BUS[1])
    roof[135:] = False
    image[roof] = 250


def test_one_of_two_colours_is_repainted(build):
    asked = [("What color is the bus?", "white and red")]
    result = build("recolour", asked, change=painted(with_a_white_roof))
    (row,), (original,) = changed(result, "recolour"), edited(result, "original")
    assert set(row.answers) == {f"{row.new_colour} and white", f"white and {row.new_colour}"}
    before, after = (toys.pixels(one.image) for one in (original, row))
    assert (after[:130] == before[:130]).all() and not (after == (200, 0, 0)).all(axis=2).any()
    assert colour_in(row, DOG[1]) == "green"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What color is the bus?", "blue and white"),
        ("What color is the bus?", "red and yellow"),
        ("What color is the bus?", "red and gold"),
        ("What color is the bus by the red sign?", "red and white"),
        ("What color is the awning?", "red"),
        ("What color is the dog?", "green and white"),
    ],
)
def test_patches_need_the_thing_and_its_colour(build, question, answer):
    assert not changed(build("recolour", [(question, answer)], change=painted(with_a_white_roof)), "recolour")


@pytest.mark.parametrize(("filler", "added"), [("couch", True), ("sheep", False)])
def test_in_a_full_frame_a_newcomer_may_cover_furniture_and_nothing_alive(build, monkeypatch, filler, added):
    monkeypatch.setitem(toys.COLOURS, "couch", (0, 200, 200))
    objects = [(filler, (-80, -60, 480, 400)), ("bus", (0, 0, 110, 70))]
    rows = edited(build("insertion", [("Isn't the bus parked?", "no")], objects), "insertion")
    assert [(row.answer, counted(row)["bus"]) for row in rows] == [("no", 1)] * added
