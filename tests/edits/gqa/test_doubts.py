"""Which of GQA's own answers are carried over to an edited picture."""

import pytest

from perturb.imaging.colours import Colouring
from perturb.vision.details import Details
from perturb.vision.detection import Detection
from tests.edits.gqa.planning import planned
from tests.graphs import thing

DOG, CAR = thing("dog", 10, 120, 40, 30, "brown", "small"), thing("car", 140, 120, 50, 40, "red", "metal")
SEES_DOG = Detection("dog", (10, 120, 50, 150), 0.9)
MAN, WOMAN = thing("man", 60, 40, 40, 120, holding="1", wearing="2"), thing("woman", 95, 40, 40, 120)
UMBRELLA, HAT = thing("umbrella", 60, 10, 70, 40), thing("hat", 65, 40, 25, 20, "blue")


def fate(text, answer, things, **options):
    """A mirror needs nothing but a trusted answer."""
    found = planned(text, answer, things, words="What is it?", splits=["mirror"], controls=False, **options)[
        "mirror"
    ]
    return "kept" if isinstance(found, list) else found


@pytest.mark.parametrize(
    ("text", "answer", "things", "expected"),
    [
        ("select: dog > query: color", "brown", [DOG, CAR], "kept"),
        ("select: dog > query: color", "brown", [DOG, thing("dog", 90, 20, 40, 30)], "open_ended"),
        ("select: dog > query: color", "brown", [DOG, thing("dog", 90, 20, 40, 30, "brown")], "kept"),
        ("select: dog > query: color", "brown", [DOG, thing("dog", 90, 20, 12, 12)], "kept"),
        ("select: hat > query: color", "blue", [MAN, UMBRELLA, HAT], "kept"),
        ("select: hat > query: color", "blue", [MAN, UMBRELLA, HAT, WOMAN], "open_ended"),
        ("select: man > relate: _,holding,o > query: name", "umbrella", [MAN, UMBRELLA, HAT], "kept"),
        (
            "select: man > relate: _,holding,o > query: name",
            "umbrella",
            [MAN, UMBRELLA, HAT, WOMAN],
            "open_ended",
        ),
        ("select: man > relate: _,wearing,o > query: name", "hat", [MAN, UMBRELLA, HAT], "open_ended"),
        ("select: clothing > query: name", "hat", [MAN, UMBRELLA, HAT], "open_ended"),
        ("select: person > query: name", "couple", [thing("couple", 60, 40, 80, 120)], "open_ended"),
        ("select: dog > query: size", "small", [DOG], "disputed_answer"),
        ("select: car > query: material", "metal", [CAR], "disputed_answer"),
        ("select: dog > filter size: small > exist: ?", "yes", [DOG], "disputed_answer"),
        ("select: dog > filter size: small > query: color", "brown", [DOG], "kept"),
        ("select: dog > choose vposition: top|bottom", "bottom", [DOG], "kept"),
        (
            "select: dog > choose vposition: top|bottom",
            "bottom",
            [thing("dog", 10, 90, 40, 45)],
            "disputed_answer",
        ),
        ("select: dog > verify rel: car,on,o", "no", [DOG, CAR], "kept"),
        (
            "select: dog > verify rel: car,on,o",
            "no",
            [DOG, thing("car", 10, 140, 60, 40)],
            "unmarked_instance",
        ),
        ("select: dog > verify rel: car,near,o", "no", [DOG, CAR], "unmarked_instance"),
        ("select: cup > exist: ?", "no", [thing("wine glass", 10, 10, 30, 50)], "unmarked_instance"),
    ],
)
def test_the_graph_must_leave_one_answer(text, answer, things, expected):
    assert fate(text, answer, things) == expected


def test_a_gaze_is_an_opinion():
    things = [thing("dog", 10, 120, 40, 30, watching="1"), CAR]
    assert fate("select: dog > verify rel: car,watching,o", "yes", things) == "disputed_answer"


def test_opinions_are_kept_on_request():
    assert fate("select: dog > query: size", "small", [DOG], **{"limits.disputed_answers": "keep"}) == "kept"


@pytest.mark.parametrize(
    ("detections", "expected"),
    [
        ([SEES_DOG], "kept"),
        ([Detection("cat", SEES_DOG.box_xyxy, 0.9)], "mention_not_found"),
        ([SEES_DOG, Detection("cat", (120, 20, 160, 50), 0.9)], "open_ended"),
        ([SEES_DOG, Detection("dog", (120, 20, 160, 50), 0.9)], "kept"),
    ],
)
def test_the_detector_must_see_what_is_named_and_no_other_answer(detections, expected):
    assert fate("select: animal > query: name", "dog", [DOG], detections=detections) == expected


@pytest.mark.parametrize(
    ("names", "rival", "expected"),
    [
        (["brown"], 0.1, "kept"),
        (["black"], 0.1, "disputed_answer"),
        (["brown"], 0.4, "disputed_answer"),
        (["brown", "orange"], 0.1, "disputed_answer"),
    ],
)
def test_the_pixels_must_show_the_colour(monkeypatch, names, rival, expected):
    monkeypatch.setattr(Details, "colouring", lambda *_: Colouring(frozenset(names), 0.5, rival))
    assert fate("select: dog > query: color", "brown", [DOG]) == expected
