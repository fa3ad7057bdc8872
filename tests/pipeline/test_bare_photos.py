"""Photos that come with no annotations and no scenes, through the real stages."""

import json
from dataclasses import replace

import numpy as np
import pytest

from perturb.banks.backgrounds import background
from perturb.core.errors import InputError
from perturb.core.recipes import load_recipe
from perturb.core.records import GivenBox, Question
from perturb.core.registry import DETECTORS
from perturb.core.rejects import Reason, Refusal
from perturb.edits.shared.sites import every_instance
from perturb.language.lexicon_files import load_lexicon
from perturb.pipeline.found_objects import show_objects
from perturb.pipeline.preflight import read_inputs
from perturb.store.folder import Folder
from perturb.vision.detection import Detection
from perturb.vision.layout import Layout
from tests import toys

DOG, CAT = ("dog", (30, 100, 120, 180)), ("cat", (210, 110, 290, 180))
MAN, WOMAN = ("person", (30, 60, 80, 200)), ("person", (220, 60, 270, 200))
MODELS = {"detector.model": "colours", "segmenter.model": "blobs"}


@pytest.fixture
def world(tmp_path, monkeypatch):
    colours = {"dog": (200, 0, 0), "cat": (0, 200, 0), "person": (0, 0, 200), "tv": (200, 200, 0)}
    monkeypatch.setattr(toys, "COLOURS", colours)
    return toys.ToyWorld(tmp_path, monkeypatch)


@pytest.fixture
def build(world, tmp_path):
    def build(objects, splits, asked=(), boxes=(), **settings):
        photo = toys.photo(tmp_path, "subject", objects, asked, annotated=False)
        return world.build(
            "all", replace(photo, given_boxes=boxes), splits=splits, **{"probes": not asked, **settings}
        )

    return build


def seen(row):
    found = toys.ColourDetector().detect(toys.pixels(row.image), toys.COLOURS, 0)
    return sorted(one.name for one in found)


def changed(result):
    return [row for row in result.rows if row.expect == "changed"]


def test_photos_lend_their_backgrounds_without_their_objects(build):
    rows = build([DOG], ["robustness"], [("Is there a dog?", "yes")], scenes=[]).rows
    swapped = [row for row in rows if row.split == "robustness"]
    assert swapped and all(seen(row) == ["dog"] for row in swapped)
    assert all(row.scene_id.startswith("own:lender-") and "dog" not in row.scene_id for row in swapped)


def test_a_photo_is_never_its_own_new_scene(world):
    asked = (Question("q", "What color is the dog?", "red", ("red",)),)
    builder = world.builder("all", scenes=[], splits=["robustness"], probes=False)
    # Were it not known for its own, the scene would pass: it now claims to show nothing.
    builder.bank.scenes = tuple(replace(scene, shows=()) for scene in builder.bank.scenes)
    scenes = {row.scene_id for row in builder(replace(world.lenders[0], questions=asked)).rows} - {None}
    assert {scene.id for scene in builder.bank.scenes} - scenes == {f"own:{world.lenders[0].id}"}


@pytest.mark.parametrize(("box", "share"), [((0, 0, 130, 240), 0.3), ((20, 10, 300, 230), None)])
def test_a_large_object_is_cropped_away_or_leaves_no_background(box, share):
    image = toys.picture([("dog", box)])
    lent = background(image, toys.layout(("dog", box)), fill=None)
    if share is None:
        assert lent is None
    else:
        assert lent.size >= share * image.size and not (lent[..., 0] > 180).any()


def test_people_are_counted_only_by_a_pair_of_detectors_and_never_swapped_or_lent(build, world):
    splits = ["foreground_removal", "generalizability", "extensibility", "insertion"]
    assert not [row for row in build([MAN, WOMAN], splits).rows if "people" in row.question]
    rows = build([MAN, WOMAN], splits, **{"detector.closed_set": "colours"}).rows
    counts = [row for row in rows if "people" in row.question]
    assert {row.answer for row in counts} == {"1", "2"}
    assert all(seen(row).count("person") == int(row.answer) for row in counts)
    assert not {row.split for row in rows} & {"generalizability", "extensibility"}
    assert "person" not in world.builder("all").bank.by_class


class Wary(toys.ColourDetector):
    """It alone sees somebody far away."""

    def detect(self, image, names, long_side):
        far = [Detection("person", (150, 20, 160, 45), 0.11)] if image.shape[1::-1] == toys.SIZE else []
        return super().detect(image, names, long_side) + far


def test_one_detectors_doubt_stops_a_count(build, monkeypatch):
    monkeypatch.setitem(DETECTORS.own, "wary", f"{__name__}:Wary")
    assert not changed(build([MAN, WOMAN], ["foreground_removal"], **{"detector.closed_set": "wary"}))


@pytest.mark.parametrize(
    ("objects", "words"),
    [
        ([MAN], "the person"),
        ([DOG, ("dog", (20, 10, 100, 70))], "a dog"),
        ([("tv", (0, 60, 215, 200))], "most of the tv or monitor"),
    ],
)
def test_a_person_a_group_and_a_large_thing_are_placed(build, objects, words):
    (row,) = changed(build(objects, ["mirror"], **{"variants.wordings": 1}))
    assert words in row.question and (row.source_answer, row.answer) == ("left", "right")


def test_a_class_on_both_sides_is_not_placed(build):
    assert not changed(build([DOG, ("dog", CAT[1])], ["mirror"]))


@pytest.mark.parametrize(
    ("heads", "answers"), [([(70, 70, 120, 120)], ["right"]), ([(70, 70, 120, 120), (200, 70, 250, 120)], [])]
)
def test_an_animal_in_the_middle_is_placed_by_its_one_head(build, monkeypatch, heads, answers):
    plain = toys.ColourDetector.detect

    def detect(self, image, names, long_side):
        if names != ["dog's head"]:
            return plain(self, image, names, long_side)
        left = 20  # Of the close-up, which spans the photo's whole height.
        return [Detection(names[0], (x0 - left, y0, x1 - left, y1), 0.3) for x0, y0, x1, y1 in heads]

    monkeypatch.setattr(toys.ColourDetector, "detect", detect)
    rows = changed(build([("dog", (60, 40, 260, 200))], ["mirror"]))
    assert [row.answer for row in rows] == answers and all("dog's head" in row.question for row in rows)


def test_an_object_that_is_outlined_only_in_part_is_placed_and_never_cut_out(build, monkeypatch):
    def half(self, image, boxes, whole=False):
        return [toys.figure((x0, y0, x1, (y0 + y1) / 2)) for x0, y0, x1, y1 in boxes]

    monkeypatch.setattr(toys.BlobSegmenter, "segment", half)
    splits = ["foreground_removal", "generalizability", "robustness", "recolour"]
    result = build([DOG], splits, [("What color is the dog?", "red"), ("Is there a dog?", "yes")])
    assert {row.split for row in result.rows} == {"original"}
    assert {one.split for one in result.rejects if one.reason is Reason.NO_OUTLINE} == set(splits)
    assert changed(build([DOG], ["mirror"]))


@pytest.mark.parametrize(
    "box", [GivenBox("Cats", (208, 108, 292, 184)), GivenBox("cat", (0.65, 0.45, 0.91, 0.76), fractions=True)]
)
def test_a_box_in_the_table_finds_what_the_detector_misses(build, monkeypatch, box):
    plain = toys.ColourDetector.detect
    monkeypatch.setattr(
        toys.ColourDetector, "detect", lambda *look: [one for one in plain(*look) if one.name != "cat"]
    )
    asked = [("Is there a cat?", "yes"), ("Is there a dog?", "yes")]
    assert [row.question for row in changed(build([DOG, CAT], ["foreground_removal"], asked))] == [
        asked[1][0]
    ]
    rows = changed(build([DOG, CAT], ["foreground_removal"], asked, (box,)))
    monkeypatch.setattr(toys.ColourDetector, "detect", plain)
    assert [(row.answer, seen(row)) for row in rows] == [("no", ["dog"]), ("no", ["cat"])]


def test_a_box_of_what_the_detector_finds_too_is_one_object(build):
    (row,) = changed(
        build(
            [DOG], ["foreground_removal"], [("How many dogs?", "1")], (GivenBox("dog", (22, 95, 125, 190)),)
        )
    )
    assert (row.answer, seen(row)) == ("0", [])


def test_a_box_outside_the_photo_is_refused_with_the_photos_size(build):
    (reject,) = build(
        [DOG], ["mirror"], [("Is there a dog?", "yes")], (GivenBox("dog", (300, 9, 900, 400)),)
    ).rejects
    assert reject.reason is Reason.BAD_PHOTO and "leaves the photo, which is 320x240" in reject.detail


def test_the_found_objects_are_shown_and_can_be_given_back(world, tmp_path):
    toys.photo(tmp_path / "photos" / "a", "pets", [DOG, CAT])
    toys.photo(tmp_path / "photos" / "b", "pets", [])
    (tmp_path / "photos" / "torn.png").write_bytes(b"\x89PNG")
    inputs, out = {"images": str(tmp_path / "photos"), **MODELS}, tmp_path / "found"
    lines = list(show_objects(load_recipe("all", inputs), Folder(out)))
    assert lines[:2] == ["a/pets.png: cat, dog", "b/pets.png: nothing"] and lines[2].startswith("torn.png: ")
    drawn = toys.pixels((out / "0001-a_pets.jpg").read_bytes()).astype(int)
    changes = np.abs(drawn - toys.pixels((tmp_path / "photos/a/pets.png").read_bytes())).max(axis=2)
    assert changes[toys.figure(CAT[1])].mean() > 20 > changes[:80].mean()
    assert len(json.loads((out / "objects.json").read_text())["annotations"]) == 2
    again = read_inputs(load_recipe("all", inputs | {"instances": str(out / "objects.json")})).photos
    assert [sorted(one.name for one in photo.instances) for photo in again[:2]] == [["cat", "dog"], []]
    with pytest.raises(InputError, match="not empty"):
        list(show_objects(load_recipe("all", inputs), Folder(out)))


def sees_also(monkeypatch, *more):
    """In the whole photo alone, so that none of them stands a second look."""
    plain = toys.ColourDetector.detect

    def detect(self, image, names, long_side):
        return plain(self, image, names, long_side) + (list(more) if long_side == 768 else [])

    monkeypatch.setattr(toys.ColourDetector, "detect", detect)


def test_a_sure_sighting_that_fails_its_second_look_still_stops_the_dog_being_the_only_one(
    build, monkeypatch
):
    splits = ["mirror", "generalizability", "extensibility"]
    assert changed(build([DOG], splits))
    sees_also(monkeypatch, Detection("dog", (200, 20, 300, 110), 0.3))
    assert not build([DOG], splits).rows


@pytest.mark.parametrize(("box", "refused"), [((170, 20, 310, 140), True), ((200, 20, 240, 60), False)])
def test_a_faint_sighting_counts_only_if_it_is_large(box, refused):
    layout = toys.layout(DOG, detections=[Detection("dog", box, 0.05)])
    assert isinstance(every_instance("dog", layout), Refusal) == refused


@pytest.mark.parametrize(("score", "named"), [(0.2, False), (0.26, True)])
def test_a_detected_thing_is_named_in_a_probe_only_on_a_high_score(score, named):
    (dog,) = toys.instances([DOG])
    sighted = toys.looked([Detection("dog", dog.box_xyxy, score)])
    for one, expected in ((dog, True), (replace(dog, score=score), named)):
        assert Layout(toys.SIZE, [one], load_lexicon(), *sighted).is_recognised(one) == expected


def test_the_most_prominent_of_a_class_is_placed_and_one_of_two_equals_is_not(build):
    (row,) = changed(build([("dog", (10, 60, 140, 200)), ("dog", (250, 30, 290, 70))], ["mirror"]))
    assert "the most prominent dog" in row.question
    assert not changed(build([("dog", (10, 60, 140, 200)), ("dog", (200, 60, 300, 170))], ["mirror"]))


def test_things_that_overlap_from_side_to_side_are_compared(build):
    objects = [("dog", (80, 10, 190, 100)), ("cat", (135, 130, 245, 220))]
    (row,) = changed(build(objects, ["mirror"], **{"variants.wordings": 1}))
    first_is_dog = row.question.index("dog") < row.question.index("cat")
    assert "further" in row.question and row.answer == ("right" if first_is_dog else "left")


def test_a_photo_that_would_get_no_changed_answer_gets_a_newcomer_anywhere(build):
    result = build([], ["mirror", "insertion"])
    (probe,) = {row.source_id for row in result.rows}
    assert "-new-" in probe and changed(result)
    assert not [one for one in result.rejects if one.reason is Reason.NO_SUBJECT]
    for row in result.rows:
        asked = "dog" if "dog" in row.question else "cat"
        assert (asked in seen(row)) == (row.answer == "yes")


def test_no_newcomer_is_put_anywhere_beside_a_better_edit_or_a_users_question(build):
    better = build([("tv", (10, 20, 90, 80))], ["mirror", "insertion"])
    assert changed(better) and not [row for row in better.rows if "-new-" in row.source_id]
    assert not changed(build([], ["insertion"], [("Is it sunny?", "no")], probes=True))
