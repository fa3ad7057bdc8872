"""Mirror, recolour and insertion on drawn photos, through the real stages."""

import json
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from perturb.core.records import Question
from perturb.core.rejects import Reason
from perturb.edits.shared.edit import Label, count_label
from perturb.edits.shared.placed import plain_side
from perturb.imaging.boxes import flipped_box, intersection
from perturb.imaging.colours import colouring
from perturb.pipeline.rows import _index, _options
from perturb.vision.detection import Detection
from tests import toys

RED, GREEN, BLUE, YELLOW = (200, 0, 0), (0, 200, 0), (0, 0, 200), (200, 200, 0)
BUS, DOG = ("bus", (10, 100, 120, 170)), ("dog", (230, 120, 290, 170))


@pytest.fixture
def build(tmp_path, monkeypatch):
    classes = {"bus": RED, "dog": GREEN, "sheep": BLUE, "banana": YELLOW, "cat": (200, 0, 200)}
    monkeypatch.setattr(toys, "COLOURS", classes)
    monkeypatch.setattr(toys, "_BACKDROP", (110, 112, 110))
    world = toys.ToyWorld(tmp_path, monkeypatch)

    def build(split, asked=(), objects=(BUS, DOG), change=lambda photo: photo, **settings):
        photo = change(toys.photo(tmp_path, "subject", objects, asked))
        splits = {"splits": [split]} if split else {}
        return world.build("all", photo, **{"probes": not asked, **splits, **settings})

    return build


def edited(result, split):
    return [row for row in result.rows if row.split == split]


def changed(result, split):
    return [row for row in edited(result, split) if row.expect == "changed"]


def counted(row):
    return Counter(one.name for one in toys.ColourDetector().detect(toys.pixels(row.image), toys.COLOURS, 0))


def colour_in(row, box):
    return colouring(toys.pixels(row.image), toys.figure(box)).name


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
        ("What is to the left of the dog?", "bus", ("What is to the right of the dog?", "bus")),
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


@given(st.permutations(["One", "two", "3", "four", "none"]), st.integers(2, 5), st.integers(0, 6))
def test_no_letter_is_right_both_before_and_after(options, size, count):
    question, label = (
        Question("q", "How many?", options[0], (options[0],), options=tuple(sorted(options[:size]))),
        count_label(count),
    )
    if _index([question.answer], label) is None:
        new = _options(question, label)
        assert len(set(new)) == size and new.index(question.answer) == question.options.index(question.answer)
        assert _index(new, label) not in (None, new.index(question.answer))


def test_a_dialogs_options_hold_a_new_answer_in_one_wording_only():
    options = ("it is blue", "red", "blue", "bluebell", "dark blue")
    question = Question("q", "what color", "red", ("red",), options=options, caption="a bus")
    assert sorted(_options(question, Label.changed("blue"))) == ["blue", "bluebell", "red"]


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


def test_probes_cover_sides_colours_and_counts_and_no_answer_holds_over_half(build):
    rows = [row for row in build(None).rows if not row.split.startswith("control_")]
    by_probe = defaultdict(Counter)
    for row in rows:
        by_probe[row.source_id][row.answer] += 1
    assert {id_.split("-")[2] for id_ in by_probe} >= {"side", "color", "count", "new", "any"}
    assert all(2 * max(answers.values()) <= answers.total() for answers in by_probe.values())
    assert len({(row.source_id, row.question) for row in rows}) == len(by_probe)


def test_wordings_and_the_side_named_first_vary_apart_from_the_answer(build):
    originals = [
        row for seed in range(12) for row in edited(build("mirror", objects=[BUS], seed=seed), "original")
    ]
    assert len({row.question for row in originals}) > 4
    assert {row.answer for row in originals} == {"left", "yes", "no"}


def test_all_gives_every_question_an_original_and_the_released_recipes_do_not(build):
    asked = [("Why is the sky blue?", "physics"), ("Is there a bus?", "yes")]
    result = build(None, asked)
    assert [row.question for row in edited(result, "original")] == [asked[1][0], asked[0][0]]
    assert [(one.split, one.reason) for one in result.rejects if one.question == asked[0][0]] == [
        (None, Reason.UNKNOWN_WORD)
    ]
    assert len(edited(build(None, asked, originals="edited"), "original")) == 1
