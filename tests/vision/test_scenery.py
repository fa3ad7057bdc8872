import numpy as np
import pytest
from skimage import data

from perturb.core.recipes import load_recipe
from perturb.core.settings import Compute
from perturb.pipeline.components import Components
from perturb.vision.cache import load_scenery
from perturb.vision.scenery import SCENERY_MODEL, SURFACES, Scenery


def test_packing_keeps_each_cell_within_rounding():
    patches = np.random.default_rng(0).normal(size=(5, 7, 384)).astype(np.float32)
    scenery = Scenery.of(patches / np.linalg.norm(patches, axis=2, keepdims=True))
    assert scenery.surfaces.sum(axis=2) == pytest.approx(np.ones((5, 7)), abs=1e-4)
    assert Scenery.unpacked(scenery.packed()).cells == pytest.approx(scenery.cells, abs=0.04)
    assert Scenery.unpacked(scenery.packed(traits=False)).scale == pytest.approx(scenery.scale, abs=0.05)


@pytest.mark.parametrize(
    ("recipe", "settings", "model"),
    [
        ("gre", {}, SCENERY_MODEL),
        ("gre", {"scenery_model": "none"}, None),
        ("gre", {"detector.model": "synthetic"}, None),
        ("gre-paper", {}, None),
    ],
)
def test_only_checked_builds_of_photos_look_at_the_scenery(recipe, settings, model):
    assert Components(load_recipe(recipe, settings)).scenery_model == model


@pytest.mark.integration
def test_the_shipped_layer_tells_sky_a_table_and_their_scale_in_photos_that_it_never_saw(tmp_path):
    look = load_scenery(SCENERY_MODEL, Compute(cache=str(tmp_path)))
    rocket, coffee = look(data.rocket()), look(data.coffee())
    assert SURFACES[rocket.surfaces[:4, 8:22].mean(axis=(0, 1)).argmax()] == "sky"
    assert SURFACES[coffee.surfaces[:, -3:].mean(axis=(0, 1)).argmax()] == "table"
    assert np.exp(coffee.scale[-3, -3]) < 1 < 5 < np.exp(rocket.scale[-1, 15])
    assert (look(data.coffee()).cells == coffee.cells).all()
