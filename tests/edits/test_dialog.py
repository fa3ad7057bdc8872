import pytest

from perturb.core.errors import InputError
from perturb.core.recipes import load_recipe
from perturb.core.records import ImageRef, Photo, Question, Turn
from perturb.core.rejects import Reason
from perturb.edits import PhotoContext
from perturb.edits.shared.picker import UnlimitedPicker
from perturb.language.dialog_claims import caption_clauses
from perturb.language.grammar.typed import plain_answer, plain_question
from perturb.planning.dialog import DialogPlanner, check_dialog_recipe
from perturb.planning.rows import PlannedRow
from tests.toys import layout

DOG, CAT = ("dog", (10, 20, 110, 110)), ("cat", (190, 20, 290, 110))
BOTTLE, OVEN = ("bottle", (30, 150, 80, 220)), ("microwave", (200, 150, 270, 220))
BUS = ("bus", (200, 130, 310, 220))
ASKED = ("is there a dog", "yes")


def dialog(caption, *rounds):
    *history, (text, answer) = rounds
    turns = tuple(Turn(*turn) for turn in history)
    question = Question(
        "1_1", text, answer, (answer,), options=(answer, "maybe"), caption=caption, history=turns
    )
    return Photo("1", ImageRef("1.jpg"), (question,))


def planned(split, caption, *rounds, objects=(DOG, CAT, BOTTLE)):
    """The last round's rows in one split, or its reject."""
    recipe = load_recipe("dialog", {"splits": [split], "variants.removals": 9, "controls": False})
    scene = layout(*objects)
    plans = list(
        DialogPlanner(recipe, scene.lexicon).plan(
            dialog(caption, *rounds), PhotoContext(scene, UnlimitedPicker(recipe.variants), recipe)
        )
    )
    return plans if isinstance(plans[0], PlannedRow) else plans[0]


def removed(rows):
    return {instance.name for row in rows for instance in row.edit.site.removed}


@pytest.mark.parametrize(
    ("caption", "history", "gone"),
    [
        ("a dog", [], {"cat", "bottle"}),
        ("a dog and a cat", [], {"bottle"}),
        ("a dog sits next to a bottle on a sunny day", [], {"cat"}),
        ("a dog", [("what color is the cat", "it's black")], {"bottle"}),
        ("a dog", [("any other animals", "yes, there are")], {"bottle"}),
        ("a dog", [("how many bottles", "1 bottle"), ("is it sunny", "yep")], {"cat"}),
        ("a dog", [("can you see a bottle", "yes"), ("what color is it", "green")], {"cat"}),
        ("a dog", [("is it big", "yes, like the cat")], {"bottle"}),
        ("a dog", [("how old is it", "i can't tell, maybe 2")], {"cat", "bottle"}),
        ("a wet dog stands still and yawns", [("any people", "not that i see")], {"cat", "bottle"}),
    ],
)
def test_only_what_nobody_mentioned_is_removed(caption, history, gone):
    rows = planned("background_removal", caption, *history, ASKED)
    assert removed(rows) == gone
    assert {(row.label.answer, row.label.expect) for row in rows} == {("yes", "same")}


def test_what_makes_the_captions_place_stays():
    assert removed(planned("background_removal", "a dog", ASKED, objects=(DOG, CAT, OVEN))) == {
        "cat",
        "microwave",
    }
    assert removed(planned("background_removal", "a dog in a kitchen", ASKED, objects=(DOG, CAT, OVEN))) == {
        "cat"
    }


def test_a_new_scene_keeps_all_that_was_mentioned():
    rows = planned("robustness", "a cat", ("what color is the bottle", "green"), ("any horses", "no horses"))
    assert {instance.name for row in rows for instance in row.edit.keep} == {"cat", "bottle"}


@pytest.mark.parametrize(
    ("split", "caption", "history", "detail"),
    [
        ("robustness", "a dog in a kitchen", [], "caption: asks_about_setting"),
        ("robustness", "a dog eating", [], "caption: asks_about_setting"),
        ("robustness", "a dog and 2 cats", [], "caption: unmarked_instance"),
        ("robustness", "a dog", [("is it sunny", "yes")], "round 1: asks_about_setting"),
        ("robustness", "a dog", [("are there other dogs", "yes")], "round 1: unmarked_instance"),
        ("robustness", "a dog", [("is there a horse", "no"), ("are there trees", "no")], "round 2: no_scene"),
        ("background_removal", "a dog and a moggy", [], ""),
        ("background_removal", "a dog that is moulting", [], "caption: unknown_word"),
        ("background_removal", "a dog", [("is it moulting", "yes")], "round 1: unknown_word"),
        ("background_removal", "a dog", [("is the room cluttered", "yes")], ""),
        ("background_removal", "a dog", [("why is it here", "to eat")], "round 1: asks_about_setting"),
        ("background_removal", "a dog", [("any other objects", "yes")], ""),
        ("robustness", "a dog", [("is there only 1 dog", "no")], "round 1: asks_about_setting"),
        ("insertion", "a dog", [("is there anything else", "no")], ""),
        ("insertion", "a dog", [("what is near it", "nothing")], ""),
        ("recolour", "a dog", [("is it colorful", "yes")], ""),
        ("generalizability", "a sleeping dog", [], "caption: "),
        ("generalizability", "a dog and a cat sleeping", [], "caption: needs_old_looks"),
        ("generalizability", "a cat looking at a dog", [], "caption: needs_old_looks"),
        ("generalizability", "a dog", [("what color is it", "brown")], "round 1: needs_old_looks"),
        ("generalizability", "a dog", [("what color is the tail", "brown")], ""),
        ("generalizability", "a cat", [("what color is the pet", "brown")], ""),
    ],
)
def test_a_round_is_refused_when_what_came_before_is_in_doubt(split, caption, history, detail):
    objects = (DOG, BUS) if split in ("insertion", "recolour") else (DOG, CAT, BOTTLE)
    assert isinstance(planned(split, "a dog", ASKED, objects=objects), list)
    reject = planned(split, caption, *history, ASKED, objects=objects)
    assert not isinstance(reject, list)
    if detail:
        assert reject.reason is Reason.CONTEXT_IN_DOUBT and reject.detail.startswith(detail)


def test_an_object_is_replaced_when_only_its_class_was_told():
    rows = planned("generalizability", "a dog and a cat", ("what color is the cat", "black"), ASKED)
    assert removed(rows) == {"dog"}
    assert {instance.name for instance in rows[0].kept} == {"cat"}


@pytest.mark.parametrize(
    ("question", "answer", "plain"),
    [
        ("is he tall", "Yes, he is.", "yes"),
        ("is he tall", "no he isn't", "no"),
        ("any trees?", "no, there are no trees", "no"),
        ("any trees", "no bushes", "no bushes"),
        ("any trees", "no, just a cat", "no just a cat"),
        ("what color is the couch", "the couch is tan", "tan"),
        ("what color is the couch", "the rug is tan", "the rug is tan"),
        ("how many dogs", "there are 2 dogs", "2"),
        ("how many dogs", "2 cats", "2 cats"),
        ("how many kites are there", "there is 1 kite", "1"),
        ("how many sheep are there", "there are 2 of them", "2"),
        ("is the man alone", "yes, the man is alone", "yes"),
        ("can you see the lift", "yes, i can see the lift", "yes"),
        ("are they kids", "yes there are 2 kids", "yes there are 2 kids"),
        ("is it open or shut", "yes it is shut", "yes it is shut"),
        ("can you see the door", "yes, it is open", "yes it is open"),
        ("any boats on the lake", "no boats", "no"),
        ("any boats on the lake", "no lake", "no lake"),
        ("any boats on the lake", "0 that i can see", "no"),
        ("is there a window", "i can't see one", "no"),
        ("is there a window", "can't see", "can not see"),
        ("any cats or dogs here", "no cats", "no cats"),
        ("any carpets", "no car", "no car"),
        ("is the cat asleep", "no cat", "no cat"),
    ],
)
def test_only_words_that_add_nothing_are_dropped(question, answer, plain):
    assert plain_answer(answer, plain_question(question)) == plain


def test_a_caption_is_cut_between_things_and_not_between_colours():
    assert caption_clauses("A photo of a black and white cat, a dog and 2 cups.") == [
        "a black and white cat",
        "a dog",
        "2 cups",
    ]


@pytest.mark.parametrize(
    ("recipe", "overrides", "photo", "message"),
    [
        ("gre", {}, dialog("a dog", ASKED), "`dialog` recipe"),
        ("dialog", {}, dialog(None, ASKED), "needs dialogs"),
        ("dialog", {"splits": ["foreground_removal"]}, dialog("a dog", ASKED), "must stay true"),
    ],
)
def test_dialogs_and_their_recipe_go_together(recipe, overrides, photo, message):
    with pytest.raises(InputError, match=message):
        check_dialog_recipe(load_recipe(recipe, overrides), [photo])


@pytest.mark.parametrize(
    ("split", "caption", "history", "last", "label"),
    [
        ("mirror", "a dog", [], ("is the dog on the left", "yes"), "no"),
        ("mirror", "a dog on the left", [], ("is the dog on the left", "yes"), None),
        ("mirror", "a dog", [("is the bus on the right", "yes")], ("is the dog on the left", "yes"), None),
        ("recolour", "a bus", [], ("what color is the bus", "it's red"), "blue"),
        ("recolour", "a red bus", [], ("what color is the bus", "red"), None),
        ("recolour", "a bus", [("is the bus red", "yes")], ("what color is the bus", "red"), None),
        ("insertion", "a bus", [], ("is there a horse", "no"), "yes"),
        ("insertion", "a bus", [("any horses", "no")], ("is there a horse", "no"), None),
        ("insertion", "a bus", [("how many animals", "1")], ("is there a horse", "no"), None),
    ],
)
def test_the_last_answer_changes_only_if_all_that_was_said_stays_true(split, caption, history, last, label):
    rows = planned(split, caption, *history, last, objects=(DOG, BUS))
    new = {row.label.answer for row in rows if row.label.expect == "changed"} if type(rows) is list else set()
    assert label in new if label else not new


def test_a_dialog_that_names_no_side_is_mirrored_under_its_label():
    (row,) = planned("mirror", "a dog and a cat", ("how many bottles", "1"), ASKED)
    assert (row.edit.kind, row.label.answer) == ("mirror", "yes")
    assert planned("mirror", "a dog left of a cat", ASKED).reason is Reason.CONTEXT_IN_DOUBT
