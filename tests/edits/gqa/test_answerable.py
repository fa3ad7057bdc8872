"""Foreground removals that leave a question with an answer."""

import pytest

from perturb.vision.detection import Detection
from tests.edits.gqa.planning import FOREGROUND, STREET, planned, removed
from tests.graphs import thing

CARS = (
    thing("dog", 85, 130, 30, 25, "brown"),
    thing("car", 5, 20, 50, 35, "blue"),
    thing("car", 140, 20, 50, 35, "red", to_the_right_of="0"),
)


def denied(*question, **options):
    """The classes whose removal makes the answer "no", or the reject's reason."""
    found = planned(*question, **options)[FOREGROUND]
    if not isinstance(found, list):
        return found
    assert [row.label.answer for row in found] == ["no"]
    return removed(found[0])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Is the dog to the left of a car?", ["car", "car"]),
        ("Is the dog to the left of the car?", "no_new_label"),
    ],
)
def test_a_relation_turns_to_no_only_if_its_object_is_not_presumed(words, expected):
    assert denied("select: dog > verify rel: car,to the left of,o", "yes", CARS, words=words) == expected


def test_both_needs_only_one_gone():
    both = "select: street > exist: ? > select: dog > exist: ? > and:  @1,3"
    assert denied(both, "yes") == ["dog"]


def test_what_plainly_does_not_fit_may_stay():
    things = (thing("bus", 0, 60, 200, 135, "blue"), thing("bus", 140, 10, 50, 35, "red"))
    assert denied("select: bus > filter color: red > exist: ?", "yes", things) == ["bus"]
    unknown = (thing("bus", 0, 60, 200, 135), things[1])
    assert denied("select: bus > filter color: red > exist: ?", "yes", unknown) == "too_large"


def test_clothes_go_with_everyone_who_could_wear_them():
    girl = thing("girl", 150, 130, 30, 60)
    assert denied("select: shirt > exist: ?", "yes", (*STREET, girl)) == ["person", "person", "umbrella"]
    worn = "select: man > verify rel: shirt,wearing,o"
    assert denied(worn, "yes", words="Is the man wearing a shirt?") == "no_new_label"


def test_the_other_of_either_must_be_absent_to_the_detector_too():
    either, dog = "select: dog > exist: ? > select: cat > exist: ? > or @1,3", (90, 110, 130, 140)
    seen = [Detection("dog", dog, 0.9)]
    assert denied(either, "yes", detections=seen) == ["dog"]
    assert (
        denied(either, "yes", detections=[*seen, Detection("cat", (5, 160, 35, 190), 0.9)])
        == "unmarked_instance"
    )


def test_a_plain_fill_may_not_hide_what_is_presumed():
    things = (thing("cat", 70, 40, 40, 60, on="1"), thing("couch", 20, 70, 170, 120))
    words = "Is the cat on a couch?"
    assert denied("select: cat > verify rel: couch,on,o", "yes", things, words=words) == "kept_damaged"


def test_no_is_a_fair_answer_about_a_thing_that_has_gone():
    assert denied("select: dog > verify color: brown", "yes") == "no_new_label"


def test_a_question_without_a_program_gets_one_from_its_words():
    (row,) = planned("", "yes", words="Is there a dog in the picture?")[FOREGROUND]
    assert row.label.answer == "no" and row.question.program[0]["argument"] == "dog"
    assert planned("", "yes", words="Is it a nice dog?") == {None: "bad_program"}
