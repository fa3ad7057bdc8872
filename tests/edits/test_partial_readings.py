"""A question that is only half understood gets the edits that need only that half."""

import pytest

from perturb.core.records import ImageRef, Photo, Question
from perturb.edits import PhotoContext
from perturb.edits.shared.picker import UnlimitedPicker
from perturb.language.readers.rules import RuleReader
from perturb.planning.questions import ClaimsPlanner
from perturb.planning.resolving import resolved
from perturb.planning.rows import PlannedRow
from perturb.vision.details import Details
from perturb.vision.detection import Detection
from tests.edits.test_planning import BACKGROUND, FOREGROUND, LEFT, MIDDLE, RECIPE, RIGHT, R, plan
from tests.toys import layout


def removed(rows):
    return {one.name for row in rows for one in row.edit.site.removed} if isinstance(rows, list) else set()


@pytest.mark.parametrize(
    ("text", "answer", "gone"),
    [
        ("Isn't the dog asleep?", "no", {"oven", "cup"}),
        ("What does the dog's collar say?", "rex", {"oven", "cup"}),
        ("Is the dog not near a cup?", "yes", {"oven"}),
        ("Does the top of the mug have a lid?", "no", {"dog", "oven"}),
        ("Is the dog in a kitchen?", "yes", set()),
        ("Is the dog drinking?", "no", {"oven"}),
        ("Why is the dog here?", "it lives here", set()),
        ("What room is this?", "kitchen", set()),
        ("Is it clean?", "yes", set()),
    ],
)
def test_only_what_the_words_neither_name_nor_imply_is_removed(text, answer, gone):
    scene = layout(("dog", LEFT), ("microwave", MIDDLE), ("cup", RIGHT))
    assert removed(plan(text, answer, scene, BACKGROUND)) == {
        one.replace("oven", "microwave") for one in gone
    }


def test_it_changes_no_answer():
    scene = layout(("dog", LEFT), ("cup", RIGHT))
    assert plan("Is there a dog?", "yes", scene, FOREGROUND)[0].label.answer == "no"
    assert plan("Isn't the dog here?", "yes", scene, FOREGROUND) == "unknown_form"


def test_he_is_the_animal_where_there_is_nobody_else():
    (row, *_) = plan("Is he asleep?", "yes", layout(("cat", LEFT), ("cup", RIGHT)), R)
    assert [one.name for one in row.edit.keep] == ["cat"]


class LikeCats(Details):
    def classes_like(self, noun, classes):
        return frozenset(["cat"])


@pytest.mark.parametrize(
    ("details", "seen", "gone"),
    [(LikeCats(), True, {"cup"}), (LikeCats(), False, set()), (Details(), True, set())],
)
def test_an_unknown_noun_must_be_found_and_keeps_what_it_is_like(details, seen, gone):
    sighting = [Detection("quokka", MIDDLE, 0.3)] * seen
    scene = layout(("cat", LEFT), ("cup", RIGHT), detections=sighting)
    photo = Photo("p", ImageRef(""), (Question("q", "Is the quokka asleep?", "yes", ("yes",)),))
    planner = ClaimsPlanner(RECIPE, scene.lexicon)
    assert "quokka" in planner.wanted(photo)
    plans = planner.plan(photo, PhotoContext(scene, UnlimitedPicker(RECIPE.variants), RECIPE, details))
    assert removed([one for one in plans if isinstance(one, PlannedRow) and one.split == BACKGROUND]) == gone


@pytest.mark.parametrize(
    ("text", "answer", "names"),
    [
        ("Is the umbrela open?", "yes", {"umbrela", "umbrella", "cat"}),
        ("Is there a pooch?", "no", {"pooch", "porch", "pouch", "cat", "object", "animal", "person"}),
    ],
)
def test_what_the_encoder_misses_is_kept_by_its_spelling_or_by_its_denial(text, answer, names):
    context = PhotoContext(layout(("cup", RIGHT)), UnlimitedPicker(RECIPE.variants), RECIPE, LikeCats())
    assert resolved(RuleReader(context.layout.lexicon).read(text, answer), context).names == names
