import json
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from perturb.core.records import ImageRef, Origin
from perturb.core.rejects import Reason
from perturb.core.splits import Split
from perturb.store.counts import count_photo
from perturb.vision.detection import Detection
from perturb.vision.inpainters.remove import Filled
from tests import toys

DOG = ("dog", (40, 90, 140, 180))
BOTTLE = ("bottle", (240, 30, 290, 80))
ASKED = [("What animal is this?", "dog"), ("Is there a dog?", "yes"), ("What color is the dog?", "red")]


@pytest.fixture
def toy_world(tmp_path, monkeypatch):
    return toys.ToyWorld(tmp_path, monkeypatch)


@pytest.fixture
def subject(tmp_path):
    return toys.photo(tmp_path, "subject", [DOG, BOTTLE], ASKED)


def classes_in(row):
    return Counter(d.name for d in toys.ColourDetector().detect(toys.pixels(row.image), toys.COLOURS, 0))


def test_every_split_is_filled_and_changes_only_what_its_mask_says(toy_world, subject):
    rows = toy_world.build("photos", subject).rows
    source = np.array(Image.open(subject.image.path))
    assert {row.split for row in rows} == set(Split)
    assert len({row.id for row in rows}) == len(rows)
    for row in rows:
        changed = (toys.pixels(row.image) != source).any(axis=2)
        if row.split is Split.ORIGINAL:
            assert row.mask is None and not changed.any()
        else:
            assert changed.any() and not (changed & ~toys.pixels(row.mask)).any()


def test_labels_agree_with_what_the_pictures_show(toy_world, subject):
    rows = toy_world.build("photos", subject, **toys.ALL_VARIANTS).rows
    for row in rows:
        seen = classes_in(row)
        if row.question_type == "existence":
            name = next(name for name in toys.COLOURS if name in row.question)
            assert row.answer == ("yes" if seen[name] else "no")
        elif row.answer is None:
            assert not seen["dog"]
        elif row.question_type == "identity":
            assert seen.keys() - {"bottle"} == {row.answer}
        else:
            assert seen["dog"] == 1
    assert {row.answer for row in rows} >= {"yes", "no", "dog", "cat", "red", None}


def test_a_herd_is_replaced_whole_and_named_in_the_plural(toy_world, tmp_path):
    herd = [("dog", (15 + 110 * n, 110, 85 + 110 * n, 170)) for n in range(3)]
    subject = toys.photo(tmp_path, "herd", herd, [("What animals are these?", "dogs")])
    toy_world.lenders += [toys.photo(tmp_path, one, [(one, (60, 50, 190, 150))]) for one in ("cat", "horse")]
    built = toy_world.build("gre", subject, probes=False, **toys.ALL_VARIANTS)
    rows = [row for row in built.rows if row.split is Split.EXTENSIBILITY]
    assert {row.answer for row in rows} == {"cats", "horses"}  # The bank has only two sheep.
    for row in rows:
        assert len({one["donor"]["id"] for one in json.loads(row.edit_params)["cast"]}) == 3
    assert all(classes_in(row) == {row.donor_class: 3} and row.donor_class in row.answers for row in rows)


def test_an_inpainter_that_leaves_the_object_in_place_ends_in_rejects(toy_world, subject, monkeypatch):
    builder = toy_world.builder("photos", controls=False)
    for dimming, reason in ((1.0, Reason.BAD_FILL), (0.9, Reason.STILL_DETECTED)):

        def idle(image, mask, *_, dimming=dimming, **__):
            return Filled(np.where(mask[..., None], image * dimming, image).astype(np.uint8), mask)

        monkeypatch.setattr("perturb.pipeline.photo.remove", idle)
        result = builder(subject)
        assert {row.split for row in result.rows} == {Split.ORIGINAL, Split.ROBUSTNESS}
        assert reason in {reject.reason for reject in result.rejects}


@pytest.mark.parametrize(
    ("box", "splits"), [((0, 0, 12, 12), {Split.GENERALIZABILITY}), ((0, 0, 60, 60), set())]
)
def test_a_sighting_beside_the_hole_allows_only_a_swap_within_its_class(
    toy_world, subject, monkeypatch, box, splits
):
    detect = toys.ColourDetector.detect

    def with_a_stray(self, image, names, long_side):
        found = detect(self, image, names, long_side)
        return found or [Detection("dog", box, 1.0)]  # Only the view of the filled hole is empty.

    monkeypatch.setattr(toys.ColourDetector, "detect", with_a_stray)
    result = toy_world.build("photos", subject, probes=False, controls=False)
    of_the_dog = {Split.GENERALIZABILITY, Split.EXTENSIBILITY, Split.FOREGROUND_REMOVAL}
    assert {row.split for row in result.rows} & of_the_dog == splits
    assert {one.split for one in result.rejects if one.reason is Reason.STILL_DETECTED} == of_the_dog - splits


def black_fill(image, mask, *_, **__):
    return Filled(image * ~mask[..., None], mask)


def test_a_black_fill_is_rejected(toy_world, subject, monkeypatch):
    builder = toy_world.builder("removal")
    monkeypatch.setattr("perturb.pipeline.photo.remove", black_fill)
    result = builder(subject)
    assert not result.rows
    assert any(reject.detail.startswith("fill_blank") for reject in result.rejects)


def test_an_instance_that_the_annotations_missed_stops_the_edit(toy_world, tmp_path):
    subject = toys.photo(tmp_path, "two", [DOG], ASKED, unmarked=[("dog", (220, 150, 280, 200))])
    result = toy_world.build("photos", subject)
    assert not result.rows
    assert Reason.UNMARKED_INSTANCE in {reject.reason for reject in result.rejects}


def test_a_photo_without_questions_or_probes_says_what_was_found(toy_world, tmp_path):
    speck = ("bottle", (240, 30, 246, 36))
    result = toy_world.build("photos", toys.photo(tmp_path, "bare", [speck], []))
    assert not result.rows
    assert [(one.reason, one.detail) for one in result.rejects] == [(Reason.NO_SUBJECT, "found bottle")]
    probed = toy_world.build("photos", toys.photo(tmp_path, "dog", [DOG], []))
    assert probed.rows and Reason.NO_SUBJECT not in {one.reason for one in probed.rejects}


def test_a_refused_probe_is_not_counted_among_the_asked_questions(toy_world, tmp_path, monkeypatch):
    builder = toy_world.builder("removal")
    monkeypatch.setattr("perturb.pipeline.photo.remove", black_fill)
    result = builder(toys.photo(tmp_path, "dog", [DOG], []))
    counts = count_photo(0, result.rows, result.rejects)
    assert counts.rejects["bad_fill"] and not counts.yields


def test_a_scene_with_a_rival_answer_is_used_only_where_it_is_none(toy_world, subject):
    rows = [
        row for row in toy_world.build("gre", subject, probes=False).rows if row.split is Split.ROBUSTNESS
    ]
    assert {row.scene_class for row in rows if row.question_type == "identity"} == {"beach", "cliff"}
    assert "lawn" in {row.scene_class for row in rows if row.question_type == "attribute"}


def test_a_donor_never_comes_from_its_own_photo(toy_world):
    lender = replace(toy_world.lenders[0], id="a copy under another name")
    donors = {row.donor_id for row in toy_world.build("gre", lender).rows if row.donor_class == "dog"}
    assert donors == {"lender-dog-1/0"}


def test_the_seed_alone_decides_the_draws(toy_world, subject, monkeypatch):
    monkeypatch.setattr("perturb.edits.shared.stand_ins._MOST_COMPARED", 1)  # As if the bank were large.

    def ids(seed):
        rows = toy_world.build("gre", subject, seed=seed, **{"variants.donors": 1}).rows
        return [(row.id, row.image_sha256, row.donor_id) for row in rows]

    assert ids(1) == ids(1)
    assert len({frozenset(donor for *_, donor in ids(seed)) for seed in range(3)}) > 1


def test_a_bare_photo_gets_probes_about_the_users_own_class(toy_world, tmp_path):
    subject = toys.photo(tmp_path, "bare", [("widget", DOG[1]), BOTTLE], annotated=False)
    rows = toy_world.build("photos", subject, classes=["widget"]).rows
    assert {(row.question, row.origin, row.grounded_by) for row in rows} == {
        ("Is there a widget in the picture?", "probe", "detector")
    }
    assert {row.answer for row in rows} == {"yes", "no"}


def test_a_text_only_classifier_stays_at_chance_on_probes(toy_world, tmp_path):
    builder = toy_world.builder("photos", controls=False)
    answers = defaultdict(Counter)
    for n, name in enumerate(["dog", "dog", "dog", "cat", "horse"]):
        subject = toys.photo(tmp_path, f"probed-{n}", [(name, DOG[1]), BOTTLE][: 1 + n % 2])
        for row in builder(subject).rows:
            assert row.origin is Origin.PROBE
            answers[row.question][row.answer] += 1
    # The best that any reader of the text can do is each question's commonest answer, in hindsight.
    yes_no = [counts for counts in answers.values() if "yes" in counts]
    assert sum(max(counts.values()) for counts in yes_no) == sum(counts.total() for counts in yes_no) / 2 > 20


def test_the_papers_recipe_edits_whatever_the_answer_names(toy_world, tmp_path):
    subject = toys.photo(tmp_path, "paper", [DOG], [("What brand is this?", "dog"), ASKED[1]])
    result = toy_world.build("gre-paper", subject)
    assert Counter(row.split.value[:3] for row in result.rows) == {"ori": 1, "gen": 2, "rob": 3, "ext": 6}
    assert all(not row.checks for row in result.rows)
    assert [reject.reason for reject in result.rejects] == [Reason.ANSWER_NAMES_NO_CLASS]


def test_new_options_hold_the_new_answer_and_the_old(toy_world, subject):
    question = replace(subject.questions[0], options=("dog", "cat", "pear", "two"))
    rows = toy_world.build("gre", replace(subject, questions=(question,)), probes=False).rows
    assert any(row.answer not in question.options for row in rows)
    for row in rows:
        assert row.options[row.answer_index] == row.answer
        assert "dog" in row.options and len(set(row.options)) == 4


def test_a_missing_photo_rejects_each_of_its_questions(toy_world, subject, tmp_path):
    result = toy_world.build("gre", replace(subject, image=ImageRef(str(tmp_path / "gone.png"))))
    assert [reject.reason for reject in result.rejects] == [Reason.BAD_PHOTO] * len(ASKED)
