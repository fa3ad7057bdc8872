"""Each edit is measured against a control of its own."""

from collections import Counter

import pytest
from PIL import Image

from perturb.core.recipes import load_recipe
from perturb.core.registry import EDITS
from perturb.core.splits import Split
from tests import toys

DOG, BOTTLE = ("dog", (10, 90, 110, 180)), ("bottle", (270, 10, 310, 50))


@pytest.fixture
def toy_world(tmp_path, monkeypatch):
    return toys.ToyWorld(tmp_path, monkeypatch)


def links(rows):
    """Each control with each row that it names."""
    by_id = {row.id: row for row in rows}
    assert all(bool(row.control_of) == row.split.is_control for row in rows)
    return [(control, by_id[id_]) for control in rows for id_ in control.control_of or ()]


def test_every_control_names_rows_of_its_question_and_a_hole_is_as_large_as_theirs(toy_world, tmp_path):
    subject = toys.photo(tmp_path, "subject", [DOG, BOTTLE], [("Is there a dog?", "yes")])
    pairs = links(toy_world.build("photos", subject).rows)
    assert {row.split for _, row in pairs} == set(load_recipe("photos").splits) - {Split.EXTENSIBILITY}
    assert set(Counter(row.id for _, row in pairs).values()) == {1}
    for control, row in pairs:
        assert (control.split, control.source_id) == (EDITS[row.split].info.control, row.source_id)
        assert control.split is not Split.CONTROL_INPAINT or 0.5 < control.edited_area / row.edited_area < 1.1


def test_a_removal_without_room_for_its_hole_borrows_no_other(toy_world, tmp_path):
    objects = [("dog", (60, 30, 260, 200)), ("bottle", (275, 5, 315, 45))]
    rows = toy_world.build(
        "removal", toys.photo(tmp_path, "large", objects, [("Is there a dog?", "yes")]), probes=False
    ).rows
    assert Split.FOREGROUND_REMOVAL in {row.split for row in rows}
    assert [row.split for _, row in links(rows)] == [Split.BACKGROUND_REMOVAL]


def test_scenes_of_another_resolution_get_another_control(toy_world, tmp_path):
    small = tmp_path / "scenes/cliff/cliff.png"
    Image.open(small).resize((120, 90)).save(small)
    subject = toys.photo(tmp_path, "subject", [DOG], [("What color is the dog?", "red")])
    pairs = links(toy_world.build("gre", subject, probes=False, **toys.ALL_VARIANTS).rows)
    controls = {row.scene_class: control.id for control, row in pairs}
    assert controls["cliff"] != controls["beach"]


def test_extensibility_alone_brings_its_controls(toy_world, tmp_path):
    asked = [("What animal is this?", "dog"), ("Is there a dog?", "yes")]
    rows = toy_world.build(
        "gre", toys.photo(tmp_path, "subject", [DOG], asked), splits=["extensibility"]
    ).rows
    questions = {split: {row.source_id for row in rows if row.split is split} for split in Split}
    assert "subject-0" in questions[Split.GENERALIZABILITY] & questions[Split.CONTROL_REPASTE]
    assert questions[Split.GENERALIZABILITY] <= questions[Split.EXTENSIBILITY]
    assert any(one.startswith("probe") for one in questions[Split.GENERALIZABILITY])
    bare = toy_world.build(
        "gre", toys.photo(tmp_path, "subject", [DOG], asked), splits=["extensibility"], controls=False
    )
    assert {row.split for row in bare.rows} == {Split.ORIGINAL, Split.EXTENSIBILITY}
