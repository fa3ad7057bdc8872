import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.banks import vetted, vetting
from tests import toys

WHOLE = ("dog", (60, 50, 180, 150))


@pytest.mark.parametrize(
    ("objects", "unmarked", "usable"),
    [
        ([WHOLE], [], True),
        ([("dog", (60, 50, 110, 90))], [], False),
        ([("dog", (-60, 50, 100, 150))], [], False),
        ([WHOLE, ("bottle", (100, 100, 140, 200))], [], False),
        ([WHOLE], [("cat", WHOLE[1])], False),
    ],
    ids=["whole", "small", "cut by the frame", "behind another", "not what its label says"],
)
def test_only_a_whole_recognised_object_may_be_pasted(tmp_path, monkeypatch, objects, unmarked, usable):
    toy_world = toys.ToyWorld(tmp_path, monkeypatch)
    toy_world.lenders = [toys.photo(tmp_path, "lender", objects, unmarked=unmarked)]
    bank = toy_world.builder("gre").bank
    assert any(map(bank.is_recognised, bank.by_class.get("dog", ()))) is usable


def test_a_scene_is_known_by_what_is_seen_in_it_and_by_its_category(tmp_path, monkeypatch):
    toy_world = toys.ToyWorld(tmp_path, monkeypatch)
    toys.photo(tmp_path / "scenes/harbor", "empty", [])
    bank = toy_world.builder("gre").bank
    scenes = {scene.category: bank.surveyed(scene) for scene in bank.scenes}
    assert (scenes["beach"].shows, scenes["lawn"].shows, scenes["lawn"].busy) == ((), ("cat",), True)
    assert "boat" in scenes["harbor"].shows


@pytest.fixture
def looks(monkeypatch):
    """The classes of the cut-outs that were vetted, and the categories of the scenes."""
    seen = []
    for name, at in (("is_recognised", 0), ("survey_scene", 1)):
        real = getattr(vetting, name)
        monkeypatch.setattr(
            vetting, name, lambda *args, real=real, at=at: seen.append(args[at]) or real(*args)
        )
    return seen


def test_nothing_is_vetted_until_a_plan_wants_it_and_then_only_once(tmp_path, monkeypatch, looks):
    few = {"variants.donors": 1, "variants.scene_classes": 1, "probes": False}
    splits = ["generalizability", "robustness"]
    builder = toys.ToyWorld(tmp_path, monkeypatch).builder("gre", splits=splits, **few)
    assert not looks and len(builder.bank.cutouts) > 8
    subject = toys.photo(tmp_path, "subject", [WHOLE], [("Is there a dog?", "yes")])
    for _ in range(2):
        assert {row.split for row in builder(subject).rows} >= set(splits)
    assert looks[0] == "dog" and len(looks) == 2 and looks[1] in ("beach", "cliff", "lawn")


@pytest.mark.parametrize("split", ["generalizability", "extensibility", "insertion"])
def test_a_donor_that_fails_vetting_gives_way_to_the_next_best(tmp_path, monkeypatch, split):
    world = toys.ToyWorld(tmp_path, monkeypatch)
    asked = [("What animal is this?", "dog"), ("Is there a cat?", "no")]
    subject = toys.photo(tmp_path, "subject", [("dog", (20, 90, 120, 180))], asked)

    def donors(failing=()):
        builder = world.builder("all", splits=[split], probes=False, **{"variants.donors": 1})
        builder.bank.is_recognised = lambda cutout: cutout.id not in failing
        return {row.donor_id for row in builder(subject).rows if row.split == split} - {None}

    best = donors()
    assert best and (others := donors(best)) and others.isdisjoint(best)


@given(
    st.tuples(st.integers(20, 60), st.integers(20, 60)), st.tuples(st.integers(20, 60), st.integers(20, 60))
)
def test_a_refined_cut_out_keeps_its_own_proportions_in_the_planned_box(own_wh, planned_wh):
    fitted = vetted._in_proportion(np.full((*own_wh[::-1], 4), 255, np.uint8), planned_wh)
    assert fitted.shape[1] / fitted.shape[0] == pytest.approx(planned_wh[0] / planned_wh[1], rel=0.03)
    assert np.count_nonzero(fitted[..., 3]) == own_wh[0] * own_wh[1] and fitted[-1, :, 3].any()
    assert fitted[..., :3].min() == 255
