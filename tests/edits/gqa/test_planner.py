from dataclasses import replace

import pytest

from perturb.language.lexicon_files import load_lexicon
from perturb.vision.detection import Detection
from tests.edits.gqa.planning import BACKGROUND, FOREGROUND, STREET, planned, removed
from tests.graphs import thing


@pytest.mark.parametrize(
    ("text", "answer", "reason"),
    [
        ("select: dog > count", "1", "bad_program"),
        ("select: scene > query: place", "street", "asks_about_setting"),
        ("select: dog > query: color", "black", "objects_contradict"),
        ("select: umbrella > query: color", "black", "undecided"),
        ("select: kite > query: color", "red", "box_outside"),
    ],
)
def test_a_question_that_the_graph_does_not_bear_out_is_refused(text, answer, reason):
    assert planned(text, answer) == {None: reason}


def test_the_background_spares_owners_and_what_overlaps_them():
    whole, *singles = planned("select: shirt > query: color", "red")[BACKGROUND]
    assert (whole.edit.kind, removed(whole)) == ("remove_background", ["car", "dog"])
    assert sorted(map(removed, singles)) == [["car"], ["dog"]]
    assert whole.boxes.referred == whole.boxes.grounded == ((14, 60, 44, 100),)
    assert len(whole.boxes.removed) == 3 and (0, 0, 200, 200) in whole.boxes.kept
    assert whole.original_boxes.removed == ()


def test_a_person_goes_with_second_box_clothes_and_what_they_hold():
    rows = planned("select: car > query: color", "blue", **{"gqa.background": "single"})[BACKGROUND]
    assert sorted(map(removed, rows)) == [["dog"], ["person", "umbrella"]]
    assert sorted(len(row.boxes.removed) for row in rows) == [2, 4]


def test_gqas_own_ids_only_widen_what_is_kept():
    rows = planned("select: shirt > query: color", "red", object_ids=("6", "missing"))[BACKGROUND]
    assert {name for row in rows for name in removed(row)} == {"dog"}


def test_a_reference_to_the_whole_photo_leaves_no_background():
    things = (*STREET[:-2], thing("wall", 0, 0, 200, 200, "white"))
    found = planned("select: wall > query: color", "white", things)
    assert found == {BACKGROUND: "nothing_to_remove", FOREGROUND: "no_new_label"}


def test_an_open_ended_question_keeps_no_label():
    found = planned("select: man > relate: _,to the right of,s > query: name", "dog")
    assert found[BACKGROUND] == "open_ended" and "control_inpaint" not in found
    assert found[FOREGROUND][0].label.expect == "unanswerable"


def test_a_doubtful_answer_is_not_carried_over():
    crowd = (*STREET, thing("girl", 150, 130, 30, 60))
    assert (
        planned("select: shirt > relate: person,wearing,s > query: name", "man", crowd)[BACKGROUND]
        == "open_ended"
    )
    assert planned("select: ear > query: hposition", "middle")[BACKGROUND] == "too_small"
    absent = ("select: horse > exist: ?", "no")
    assert planned(*absent, detections=[])[BACKGROUND][0].label.answer == "no"
    horse = Detection("horse", (150, 160, 190, 190), 0.1)
    assert planned(*absent, detections=[horse])[BACKGROUND] == "unmarked_instance"


def test_existence_turns_to_no_and_keeps_its_anchor():
    found = planned("select: man > relate: dog,to the right of,s > exist: ?", "yes")
    (row,) = found[FOREGROUND]
    assert (row.label.answer, removed(row), [one.name for one in row.kept]) == ("no", ["dog"], ["person"])
    assert row.boxes.grounded == () and found["control_inpaint"][0].label.answer == "yes"


def test_either_needs_both_gone_and_no_stays_no():
    either = "select: dog > exist: ? > select: car > exist: ? > or @1,3"
    assert removed(planned(either, "yes")[FOREGROUND][0]) == ["car", "dog"]
    assert planned("select: horse > exist: ?", "no")[FOREGROUND] == "no_new_label"


def test_a_shirt_is_removed_with_everyone_who_could_wear_one():
    (row,) = planned("select: shirt > query: color", "red", (*STREET, thing("girl", 150, 130, 30, 60)))[
        FOREGROUND
    ]
    assert (row.label.expect, removed(row)) == ("unanswerable", ["person", "person", "umbrella"])


def test_absence_is_believed_only_of_what_the_detector_sees_and_sees_nowhere_else():
    seen = Detection("dog", (90, 110, 130, 140), 0.4)
    other = replace(seen, box_xyxy=(150, 160, 190, 190), score=0.1)
    outcomes = [
        planned("select: dog > exist: ?", "yes", detections=s)[FOREGROUND]
        for s in ([seen], [seen, other], [])
    ]
    assert outcomes[0][0].label.answer == "no"
    assert outcomes[1:] == ["unmarked_instance"] * 2


def test_a_large_hole_gets_a_plain_box_or_a_reject():
    question = ("select: bus > query: color", "red", [thing("bus", 10, 10, 150, 120, "red")])
    (row,) = planned(*question)[FOREGROUND]
    assert row.edit.kind == "remove_grey" and row.edit.site.targets[0].box_xyxy == (6, 6, 165, 135)
    assert planned(*question, **{"gqa.large_holes": "reject"})[FOREGROUND] == "too_large"


def test_swaps_follow_the_program():
    things = [thing("dog", 60, 80, 70, 60, "brown"), thing("car", 150, 10, 45, 30)]
    named = planned("select: animal > query: name", "dog", things, "gre")
    assert {row.label.answer for row in named["generalizability"] + named["robustness"]} == {"dog"}
    assert all(row.label.answer != "dog" for row in named["extensibility"])
    assert named["robustness"][0].boxes.removed == ((150, 10, 195, 40),)
    coloured = planned("select: dog > query: color", "brown", things, "gre")
    assert coloured["generalizability"] == "needs_old_looks"
    assert coloured["robustness"][0].label.answer == "brown"


PARKED = (
    thing("car", 5, 120, 60, 40, "red", to_the_left_of="1"),
    thing("dog", 150, 130, 40, 30, "brown", to_the_right_of="0"),
)


def changes(split, text, answer, things=PARKED, words=None):
    rows = planned(text, answer, things, "all", words=words, splits=[split], controls=False).get(split)
    return [] if isinstance(rows, str | None) else rows


@pytest.mark.parametrize(
    ("split", "text", "answer", "label"),
    [
        ("mirror", "select: car > choose hposition: left|right", "left", "right"),
        ("mirror", "select: dog > verify hposition: left", "no", "yes"),
        ("mirror", "select: car > verify rel: dog,to the left of,o", "yes", "no"),
        ("recolour", "select: car > choose color: red|green", "red", "green"),
        ("recolour", "select: car > verify color: blue", "no", "yes"),
        ("recolour", "select: car > verify color: red", "yes", "no"),
        ("insertion", "select: horse > exist: ?", "no", "yes"),
    ],
)
def test_a_new_answer_is_what_the_program_gives_on_the_edited_graph(split, text, answer, label):
    assert {(row.label.answer, row.label.expect) for row in changes(split, text, answer)} == {
        (label, "changed")
    }


@pytest.mark.parametrize(
    ("split", "text", "answer", "things"),
    [
        ("mirror", "select: car > choose hposition: left|right", "left", [thing("car", 55, 120, 70, 40)]),
        ("recolour", "select: car > verify color: red", "yes", [thing("car", 5, 9, 60, 40, "red", "white")]),
        ("insertion", "select: horse > filter color: white > exist: ?", "no", PARKED),
        ("insertion", "select: horse > exist: ? > select: cat > exist: ? > and:  @1,3", "no", PARKED),
    ],
)
def test_no_answer_changes_where_the_graph_leaves_it_open(split, text, answer, things):
    assert not [row for row in changes(split, text, answer, things) if row.label.expect == "changed"]


def test_a_side_that_picks_the_subject_is_mirrored_in_the_program_and_the_boxes():
    text = "select: car > filter hposition: left > query: color"
    (row,) = changes("mirror", text, "red", words="What color is the car on the left?")
    assert row.label.answer == "red" and row.boxes.referred == ((135, 120, 195, 160),)
    assert row.reworded.text.endswith("on the right?") and row.reworded.program[1]["argument"] == "right"


def test_a_question_keeps_its_answer_while_its_subject_stays():
    things = (thing("man", 10, 40, 40, 110), thing("wall", 0, 0, 200, 200, "white", behind="0"))
    found = planned("select: man > relate: wall,behind,s > query: color", "white", things)
    assert found[FOREGROUND] == "no_new_label"


def test_an_unknown_name_allows_a_repaint_elsewhere_but_no_newcomer():
    things = (*PARKED, thing("gizmo", 90, 10, 40, 40, "round"))
    (row,) = changes("recolour", "select: gizmo > query: shape", "round", things)
    assert (row.label.expect, [one.name for one in row.kept]) == ("same", ["gizmo"])
    assert not changes("insertion", "select: gizmo > query: shape", "round", things)


def test_what_a_question_names_is_neither_repainted_nor_added():
    for split in ("recolour", "insertion"):
        (row,) = changes(split, "select: animal > query: name", "dog")
        assert {one.name for one in row.edit.effect.objects} <= {"car"}
        assert not load_lexicon().is_a(row.edit.effect.adds or "", "animal")
