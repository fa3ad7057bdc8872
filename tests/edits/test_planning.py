import pytest

from perturb.core.recipes import load_recipe
from perturb.core.records import ImageRef, Photo, Question
from perturb.core.splits import Split
from perturb.edits import PhotoContext
from perturb.edits.shared.picker import UnlimitedPicker
from perturb.language.lexicon_files import load_lexicon
from perturb.planning.questions import ClaimsPlanner
from perturb.planning.rows import PlannedRow
from perturb.vision.detection import Detection
from perturb.vision.layout import Layout
from tests.toys import layout, looked

RECIPE = load_recipe("photos", {"probes": False, "variants.donor_classes": 99})
LEFT, MIDDLE, RIGHT = ((10 + 105 * n, 120, 90 + 105 * n, 200) for n in range(3))
G, R, E = Split.GENERALIZABILITY, Split.ROBUSTNESS, Split.EXTENSIBILITY
BACKGROUND, FOREGROUND = Split.BACKGROUND_REMOVAL, Split.FOREGROUND_REMOVAL


def plan(text, answer, scene, split, answers=None):
    """The rows of one split, or the reason that there are none."""
    photo = Photo("p", ImageRef(""), (Question("q", text, answer, answers or (answer,)),))
    plans = ClaimsPlanner(RECIPE, load_lexicon()).plan(
        photo, PhotoContext(scene, UnlimitedPicker(RECIPE.variants), RECIPE)
    )
    chosen = [each for each in plans if each.split in (split, None)]
    return chosen if isinstance(chosen[0], PlannedRow) else chosen[0].reason


def new_classes(*args):
    return {row.edit.donor.name for row in plan(*args, E)}


@pytest.mark.parametrize(
    ("text", "answer", "objects", "split", "reason"),
    [
        ("What is in the sky?", "kite", [("kite", LEFT)], R, "mention_not_found"),
        ("What is the dog doing?", "running", [("dog", LEFT)], R, "asks_about_setting"),
        ("Is there a window behind the dog?", "no", [("dog", LEFT)], R, "no_scene"),
        ("How many dogs?", "3", [("dog", LEFT)], R, "objects_contradict"),
        ("How many dogs?", "3", [("dog", LEFT)], FOREGROUND, "objects_contradict"),
        ("What color is the dog?", "red", [("dog", LEFT)], G, "needs_old_looks"),
        ("Is there a puppy?", "yes", [("dog", LEFT)], G, "mention_not_found"),
        ("What animal is this?", "dog", [("dog", LEFT), ("cat", RIGHT)], E, "objects_contradict"),
        ("What animals are these?", "dogs", [("dog", LEFT), ("dog", (200, 0, 208, 8))], E, "too_small"),
        ("Is there a bench?", "yes", [("bench", LEFT), ("person", (30, 60, 70, 160))], G, "occluded"),
        ("Is there a car?", "yes", [("car", LEFT), ("truck", RIGHT)], FOREGROUND, "unmarked_instance"),
        ("How many dogs?", "3", [("dog", LEFT), ("cup", RIGHT)], BACKGROUND, "objects_contradict"),
        ("Is there a book?", "yes", [("book", LEFT), ("person", (0, 60, 130, 240))], FOREGROUND, "occluded"),
        ("Is the dog awake?", "yes", [("dog", LEFT)], FOREGROUND, "no_new_label"),
        ("What color is the hat?", "red", [("cup", LEFT)], BACKGROUND, "mention_not_found"),
        ("What color is the hat?", "red", [("person", LEFT)], BACKGROUND, "nothing_to_remove"),
        ("What color is the car?", "red", [("car", LEFT), ("truck", RIGHT)], BACKGROUND, "nothing_to_remove"),
        ("Is the dog wet?", "no", [("dog", LEFT), ("cup", (0, 0, 9, 9))], BACKGROUND, "nothing_to_remove"),
    ],
)  # fmt: skip
def test_refusals(text, answer, objects, split, reason):
    assert plan(text, answer, layout(*objects), split) == reason


def test_annotators_must_agree_but_synonyms_vote_together():
    scene = layout(("couch", LEFT))
    assert (
        plan("What is in the middle?", "couch", scene, R, ("couch",) * 5 + ("bed",) * 5)
        == "annotators_disagree"
    )
    assert plan("What is in the middle?", "couch", scene, R, ("couch",) * 5 + ("sofa",) * 5)[0].split is R


def test_a_new_class_satisfies_the_question_and_is_not_in_the_photo():
    assert new_classes("What is in the sky?", "kite", layout(("kite", LEFT))) == {
        "airplane",
        "bird",
        "frisbee",
    }
    assert new_classes("Is this a cat or a dog?", "dog", layout(("dog", LEFT))) == {"cat"}
    far_off = layout(("dog", LEFT), ("cow", (300, 0, 310, 8)), detections=[Detection("cat", RIGHT, 0.07)])
    animals = new_classes("What animal is this?", "dog", far_off)
    assert "horse" in animals and animals.isdisjoint({"cow", "cat", "dog", "book"})


def test_a_scene_swap_keeps_the_wearer_and_what_is_carried():
    scene = layout(("person", LEFT), ("tennis racket", (85, 140, 120, 170)), ("dog", RIGHT))
    row = plan("What color is his shirt?", "red", scene, R)[0]
    assert [instance.name for instance in row.edit.keep] == ["person", "tennis racket"]


def test_a_sighting_that_failed_its_second_look_still_forbids_a_no():
    known = layout(("truck", LEFT))
    scene = Layout(
        known.size_wh, known.instances, known.lexicon, *looked([]), [Detection("car", RIGHT, 0.11)]
    )
    assert plan("Is there a truck?", "yes", scene, FOREGROUND) == "unmarked_instance"
    assert plan("Is there a truck?", "yes", scene, G)[0].label.answer == "yes"


def test_labels_after_a_foreground_removal():
    scene = layout(("dog", LEFT), ("dog", RIGHT))
    assert plan("Is there a dog?", "yes", scene, FOREGROUND)[0].label.answer == "no"
    assert plan("How many dogs?", "2", scene, FOREGROUND)[0].label.answers == ("1", "one")
    assert plan("What color are the dogs?", "red", scene, FOREGROUND)[0].label.expect == "unanswerable"


def test_a_control_hole_is_as_large_as_the_edits_and_touches_no_object():
    scene = layout(("dog", LEFT), ("bottle", MIDDLE))
    (row,) = plan("Is there a dog?", "yes", scene, Split.CONTROL_INPAINT)[:1]
    hole = scene.union(row.edit.site.targets)
    assert not (hole & scene.union(scene.instances)).any()
    assert hole.mean() == pytest.approx(scene.share(scene.instances[1]), rel=0.1)
