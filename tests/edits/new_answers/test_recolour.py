"""Recolouring on drawn photos, through the real stages."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from perturb.core.rejects import Reason
from perturb.imaging.colours import colouring
from perturb.vision.detection import Detection
from tests import toys
from tests.edits.new_answers.drawn import BUS, DOG, RED, changed, colour_in, edited


def test_the_asked_colour_is_repainted_and_the_control_keeps_it(build):
    result = build("recolour", [("What color is the bus?", "red")])
    rows = changed(result, "recolour")
    assert len({row.answer for row in rows} - {"red", "orange", "pink"}) == 2
    for row in rows:
        assert colour_in(row, BUS[1]) == row.answer == row.new_colour and row.against_nature is False
        assert not toys.pixels(row.mask)[:, 130:].any()
    (control,) = edited(result, "control_repaint")
    assert colour_in(control, BUS[1]) == control.answer == "red"


@pytest.mark.parametrize(
    ("question", "answer", "labels", "colours"),
    [
        ("Is the bus red?", "yes", {"no"}, None),
        ("Is the bus blue?", "no", {"yes"}, {"blue"}),
        ("Is the bus red or green?", "red", {"green"}, {"green"}),
        ("What color is the bus?", "blue", set(), None),  # The pixels say otherwise.
        ("What color is the bus?", "red and white", set(), None),
        ("What color is the red bus?", "red", set(), None),
        ("Is the bus old?", "yes", set(), None),
    ],
)
def test_other_questions_about_colour(build, question, answer, labels, colours):
    rows = changed(build("recolour", [(question, answer)]), "recolour")
    assert {row.answer for row in rows} == labels
    assert colours is None or {colour_in(row, BUS[1]) for row in rows} == colours


def test_every_bus_is_repainted_and_one_of_another_colour_stops_the_edit(build):
    buses, asked = [BUS, ("bus", (180, 100, 290, 170))], [("What color are the buses?", "red")]
    rows = changed(build("recolour", asked, buses), "recolour")
    assert rows and all(colour_in(row, box) == row.answer for row in rows for _, box in buses)

    def second_is_a_blue_bus(photo):
        return replace(photo, instances=tuple(replace(one, name="bus") for one in photo.instances))

    mixed = build(
        "recolour", [("What color is the bus?", "red")], [BUS, ("sheep", buses[1][1])], second_is_a_blue_bus
    )
    assert not changed(mixed, "recolour")


@pytest.mark.parametrize(("close_by", "probed"), [(0.9, True), (0.07, False)])
def test_a_faint_thing_is_probed_if_it_is_recognised_from_close_by(build, monkeypatch, close_by, probed):
    detect = toys.ColourDetector.detect

    def faintly(self, image, names, long_side):
        score = 0.07 if image.shape[1::-1] == toys.SIZE else close_by
        return [replace(one, score=score) for one in detect(self, image, names, long_side)]

    monkeypatch.setattr(toys.ColourDetector, "detect", faintly)
    assert bool(changed(build("mirror", objects=[BUS]), "mirror")) == probed


def test_a_colour_against_nature_is_marked(build, monkeypatch):
    banana = ("banana", (60, 80, 200, 160))
    monkeypatch.setattr(
        toys, "_coloured", lambda image, name: (np.ptp(image, axis=2) > 40) & (name == "banana")
    )
    result = build(
        "recolour", [("What color is the banana?", "yellow"), ("Is the banana ripe?", "yes")], [banana]
    )
    first, second = edited(result, "recolour")
    assert (first.answer, first.against_nature, second.against_nature) == ("green", False, True)
    assert second.answer in ("red", "blue", "purple") and second.source_id == first.source_id


@pytest.mark.parametrize(
    ("question", "answer", "repainted"),
    [
        ("Is the dog sitting?", "yes", True),
        ("How many buses are there?", "1", False),  # A new colour could make it look like something else.
        ("Is there a school bus?", "no", False),
        ("Is there a red bus?", "yes", False),
        ("What is the red thing?", "bus", False),
        ("Is the bus old?", "no", False),
    ],
)
def test_a_colour_that_does_not_matter_changes_under_the_same_label(build, question, answer, repainted):
    rows = edited(build("recolour", [(question, answer)]), "recolour")
    assert [(row.answer, colour_in(row, BUS[1]) != "red") for row in rows] == [(answer, True)] * repainted


@pytest.mark.parametrize(
    ("question", "answer", "votes", "disputed"),
    [
        ("Is the dog happy?", "yes", 1, True),
        ("Is the dog happy?", "yes", 10, False),
        ("What color is the dog?", "brown", 1, True),
        ("Where is the dog sitting?", "on the grass", 1, True),  # Or in the park, or beside the cat.
        ("What color is the dog?", "green", 1, False),
        ("What color is the cat?", "purple", 1, False),  # The pixels leave no doubt.
    ],
)
def test_one_persons_judgement_is_not_carried_into_an_edit(
    build, monkeypatch, question, answer, votes, disputed
):
    monkeypatch.setitem(toys.COLOURS, "cat", (155, 0, 230))

    def voted(photo):
        return replace(photo, questions=(replace(photo.questions[0], answers=(answer,) * votes),))

    given = ("mirror", [(question, answer)], [("cat", BUS[1]), DOG], voted)
    result = build(*given)
    assert [one.reason for one in result.rejects] == [Reason.DISPUTED_ANSWER] * disputed
    assert len(edited(result, "mirror")) == (not disputed) and len(edited(result, "original")) == 1
    assert len(edited(build(*given, **{"limits.disputed_answers": "keep"}), "mirror")) == 1


@pytest.mark.parametrize(("colour", "repainted"), [((150, 85, 30), True), ((40, 70, 200), False)])
def test_a_dog_in_a_colour_that_no_dog_has_is_taken_to_be_under_a_lamp(build, monkeypatch, colour, repainted):
    monkeypatch.setitem(toys.COLOURS, "dog", colour)

    def unlike_the_backdrop(image, name):
        return (np.abs(image - np.array(toys._BACKDROP)).max(axis=2) > 20) & (name == "dog")

    monkeypatch.setattr(toys, "_coloured", unlike_the_backdrop)
    assert bool(changed(build("recolour", objects=[("dog", BUS[1])]), "recolour")) == repainted


SHIRT, HAND = (115, 60, 200, 130), toys.blob((150, 70, 190, 95))


@pytest.fixture
def dressed(build, monkeypatch):
    """Builds on a person in a red shirt. The detector misses `more` cloth of the same red, lower down."""
    monkeypatch.setitem(toys.COLOURS, "person", (40, 40, 40))

    def detect(self, image, names, long_side):
        rows, columns = np.nonzero((image[:135, :, 0] > 150) & (image[:135, :, 1] < 60))
        box = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if rows.size else None
        return [Detection("shirt", tuple(map(float, box)), 0.5)] if "shorts" in names and box else []

    def recolour(asked, more=(), shirt=SHIRT):
        def dress(photo):
            image = np.array(Image.open(photo.image.path))
            for box in (shirt, *more):
                image[toys.blob(box)] = RED
            image[HAND] = (225, 150, 125)
            Image.fromarray(image).save(photo.image.path)
            return photo

        return changed(build("recolour", asked, [("person", (90, 10, 230, 235))], dress), "recolour")

    monkeypatch.setattr(toys.ColourDetector, "detect", detect)
    monkeypatch.setattr(
        toys.BlobSegmenter,
        "segment",
        lambda _, image, boxes: [toys.blob(box, image.shape[1::-1]) for box in boxes],
    )
    return recolour


def test_a_shirt_is_found_and_repainted_without_the_hand_on_it(dressed):
    rows = dressed([("What color is the man's shirt?", "red")])
    assert len(rows) == 2
    for row in rows:
        assert colouring(toys.pixels(row.image), toys.blob(SHIRT) & ~HAND).name == row.answer
        assert (
            not toys.pixels(row.mask)[toys.blob((152, 72, 188, 93))].any() and row.grounded_by == "detector"
        )


def test_a_garment_that_is_outlined_in_part_gets_no_probe(dressed):
    assert dressed(()) and not dressed((), more=[(110, 140, 165, 200)])


def test_a_flat_strip_of_cloth_gets_no_probe(dressed):
    assert not dressed((), shirt=(105, 97, 215, 134))
