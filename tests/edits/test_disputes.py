"""Which single answers are too doubtful to keep as the label of an edited picture."""

from dataclasses import replace

import pytest

from perturb.core.recipes import load_recipe
from perturb.core.records import ImageRef, Photo, Question
from perturb.edits import PhotoContext
from perturb.edits.shared.picker import UnlimitedPicker
from perturb.planning.questions import ClaimsPlanner
from perturb.planning.rows import PlannedRow
from perturb.vision.details import Details
from perturb.vision.detection import Detection
from tests.edits.test_planning import FOREGROUND, LEFT, MIDDLE, RIGHT, plan
from tests.toys import layout

RECIPE = load_recipe("all", {"probes": False, "splits": ["mirror"]})
DOGS = [("dog", LEFT), ("dog", MIDDLE), ("dog", RIGHT)]
STANDING, CUT_OFF = ("person", (20, 20, 90, 200)), ("person", (20, 20, 90, 240))


class AllRed(Details):
    def colouring(self, instance, stated=None):
        return replace(super().colouring(instance), names=frozenset(["red"]))


def is_kept(text, answers, objects, *, crowd=False):
    scene = layout(*objects)
    photo = Photo("p", ImageRef(""), (Question("q", text, answers[0], answers, crowd=crowd),))
    context = PhotoContext(scene, UnlimitedPicker(RECIPE.variants), RECIPE, AllRed())
    first, *_ = ClaimsPlanner(RECIPE, scene.lexicon).plan(photo, context)
    assert isinstance(first, PlannedRow) or first.reason == "disputed_answer"
    return isinstance(first, PlannedRow)


@pytest.mark.parametrize(
    ("text", "answer", "objects", "kept"),
    [
        ("How many dogs?", "3", DOGS, True),
        ("How many animals?", "3", [*DOGS[:2], ("cat", RIGHT)], False),
        ("How many windows?", "2", DOGS, True),
        ("How many windows?", "4", DOGS, False),
        ("Is he wearing shoes?", "yes", [STANDING], True),
        ("Is he wearing shoes?", "yes", [CUT_OFF], False),
        ("Is he wearing a hat?", "yes", [CUT_OFF], True),
        ("What color is the bus?", "red", [("bus", LEFT)], True),
        ("What color is the bus?", "white", [("bus", LEFT)], False),
        ("What is near the bus?", "dog", [("bus", LEFT), ("dog", RIGHT)], False),
        ("What is the man doing?", "sleeping", [STANDING], True),
        ("What is the dog doing?", "standing", DOGS, False),
        ("Is the man a father?", "yes", [STANDING], False),
        ("Does the man have a doohickey?", "yes", [STANDING], False),
    ],
)
def test_one_answer_may_be_refused_where_votes_are_not(text, answer, objects, kept):
    assert is_kept(text, (answer,), objects) == kept
    assert is_kept(text, (answer,) * 10, objects)


@pytest.mark.parametrize(
    ("text", "answer", "objects", "kept"),
    [
        ("How many dogs?", "3", DOGS, True),
        ("How many windows?", "3", DOGS, False),
        ("Is there a cat?", "no", DOGS, True),
        ("Is the dog asleep?", "yes", DOGS, True),
        ("Is the dog near a lamp?", "yes", DOGS, False),
        ("Is it sunny?", "yes", DOGS, False),
        ("How many puppies?", "3", DOGS, False),
        ("What color is the wall?", "white", DOGS, False),
        ("What color is the wall?", "blue", DOGS, True),
        ("What color is the snow?", "white", DOGS, True),
        ("What room is this?", "office", DOGS, False),
        ("What room is this?", "kitchen", DOGS, True),
        ("What kind of food is this?", "grilled", [("pizza", LEFT)], False),
        ("What kind of food is this?", "pizza", [("pizza", LEFT)], True),
        ("Is he wearing a wool hat?", "yes", [STANDING], False),
        ("Is he wearing a wool hat?", "no", [STANDING], True),
        ("Is he wearing a red hat?", "yes", [STANDING], True),
        ("Is he near a puppy?", "yes", [STANDING, ("dog", RIGHT)], False),
        ("Is he near a dog?", "yes", [STANDING, ("dog", RIGHT)], True),
        ("What animal is this?", "dog", DOGS[:1], True),
        ("What animal is this?", "puppy", DOGS[:1], False),
        ("What color is the bus?", "red", [("bus", LEFT)], True),
        ("What color is the wheel?", "red", [("bus", LEFT)], False),
    ],
)
def test_a_crowd_workers_answer_must_be_borne_out_where_the_askers_own_need_not(text, answer, objects, kept):
    assert is_kept(text, (answer,), objects, crowd=True) == kept
    assert is_kept(text, (answer,), objects)


def test_a_disputed_answer_may_be_changed_and_is_not_kept():
    recipe = load_recipe("all", {"probes": False, "controls": False})
    scene = layout(("bus", LEFT), ("cup", RIGHT))

    def expected(crowd):
        question = Question("q", "Is there a wet bus?", "yes", ("yes",), crowd=crowd)
        photo = Photo("p", ImageRef(""), (question,))
        context = PhotoContext(scene, UnlimitedPicker(recipe.variants), recipe, Details())
        plans = ClaimsPlanner(recipe, scene.lexicon).plan(photo, context)
        return {row.label.expect for row in plans if isinstance(row, PlannedRow)}

    assert (expected(crowd=False), expected(crowd=True)) == ({"same", "changed"}, {"changed"})


@pytest.mark.parametrize(
    ("text", "score", "label"),
    [
        ("How many men?", 0.1, "1"),
        ("How many men?", 0.3, None),
        ("How many couples?", 0.0, None),
    ],
)
def test_a_count_that_the_masks_bear_out_outweighs_a_faint_sighting(text, score, label):
    scene = layout(("person", LEFT), ("person", RIGHT), detections=[Detection("person", MIDDLE, score)])
    rows = plan(text, "2", scene, FOREGROUND)
    assert (rows[0].label.answer if isinstance(rows, list) else None) == label
