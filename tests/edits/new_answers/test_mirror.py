"""Mirroring on drawn photos, through the real stages."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.edits.shared.placed import plain_side
from perturb.imaging.boxes import flipped_box
from tests import toys
from tests.edits.new_answers.drawn import DOG, changed, edited


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Which side is the bus on?", "left", (None, "right")),
        ("Where is the dog?", "On the right", (None, "On the left")),
        ("Is the dog left or right of the bus?", "right", (None, "left")),
        ("Is the bus left of the dog?", "yes", (None, "no")),
        ("Is the bus to the right of the dog in the photo?", "no", (None, "yes")),
        ("is the dog on the left", "no", (None, "yes")),
        ("Is the dog facing left?", "yes", (None, "no")),
        ("What color is the bus?", "red", (None, "red")),
        ("How many dogs are left?", "1", (None, "1")),
        ("What color is the dog on the right?", "green", ("What color is the dog on the left?", "green")),
        ("Is the bus left of the dog?", "no", ("Is the bus right of the dog?", "no")),  # The masks disagree.
        ("Is the dog right?", "yes", None),
        ("What number is on the bus?", "4", None),
        ("Which side of the road is the bus on?", "left", None),
        ("Is the dog friendly?", "yes", None),
    ],
)
def test_a_mirror_changes_rewords_keeps_or_refuses(build, question, answer, expected):
    result = build("mirror", [(question, answer)])
    (original,) = edited(result, "original")
    assert (original.question, original.answer) == (question, answer)
    assert [(r.question, r.answer) for r in edited(result, "mirror")] == (
        [(expected[0] or question, expected[1])] if expected else []
    )
    assert bool(result.rejects) == (expected is None)
    for row, control in zip(edited(result, "mirror"), edited(result, "control_shift"), strict=True):
        assert (toys.pixels(row.image) == toys.pixels(original.image)[:, ::-1]).all()
        assert (control.question, control.answer, control.control_of) == (question, answer, (row.id,))


@pytest.mark.parametrize(("disputed", "kept"), [("keep", True), ("refuse", False)])
def test_an_open_question_is_reworded_where_its_answer_is_trusted(build, disputed, kept):
    asked = [("What is to the left of the dog?", "bus")]
    rows = edited(build("mirror", asked, **{"limits.disputed_answers": disputed}), "mirror")
    assert [(row.question, row.answer) for row in rows] == [
        ("What is to the right of the dog?", "bus")
    ] * kept


def test_a_thing_in_the_middle_or_one_of_two_gets_no_new_side(build):
    asked = [("Is the dog on the left?", "no")]
    assert not changed(build("mirror", asked, [("dog", (130, 120, 200, 170))]), "mirror")
    assert not changed(build("mirror", asked, [DOG, ("dog", (20, 120, 80, 170))]), "mirror")
    assert not build("mirror", objects=[("dog", (130, 120, 200, 170))]).rows


def test_a_second_dog_that_only_the_detector_sees_stops_a_new_side(build):
    def one_unmarked(photo):
        return replace(photo, instances=photo.instances[:1])

    dogs, asked = [DOG, ("dog", (20, 120, 80, 170))], [("Is the dog on the left?", "no")]
    assert changed(build("mirror", asked, dogs[:1]), "mirror")
    assert not changed(build("mirror", asked, dogs, one_unmarked), "mirror")


def test_a_wrong_option_stays_wrong_in_the_mirror(build):
    def with_options(photo):
        options = ("left of the dog", "right of the tree", "under the dog")
        return replace(photo, questions=(replace(photo.questions[0], options=options),))

    (row,) = edited(
        build("mirror", [("Where is the bus?", "left of the dog")], change=with_options), "mirror"
    )
    assert row.options[row.answer_index] == "right of the dog" and row.options[0] == "left of the dog"
    assert "right of the tree" not in row.options


BOXES = st.tuples(st.integers(0, 200), st.integers(5, 100)).map(lambda x: (x[0], 0, x[0] + x[1], 9))


@given(BOXES, st.none() | BOXES)
def test_a_plain_side_is_the_other_one_in_the_mirror(box, other):
    opposite = {"left": "right", "right": "left", None: None}[plain_side(box, other, 300)]
    assert plain_side(flipped_box(box, 300), other and flipped_box(other, 300), 300) == opposite
    assert other is None or plain_side(other, box, 300) == opposite
