import pytest
import torch

from perturb.core.recipes import load_recipe
from perturb.pipeline.preflight import model_revisions
from perturb.store.identity import changed_revisions, output_settings
from perturb.vision.cache import load_detector
from tests import toys


@pytest.fixture
def keys(tmp_path, monkeypatch):
    """What the perception cache, and what a shard, is kept under."""
    (tmp_path / "config.json").write_text('{"model_type": "owlvit"}')
    photo = toys.photo(tmp_path, "a", [])

    def on(has_gpu, **compute):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        recipe = load_recipe(
            "removal", {"detector.model": str(tmp_path), **{f"compute.{k}": v for k, v in compute.items()}}
        )
        cache = load_detector(recipe.detector, recipe.compute)._results._identity
        return cache, output_settings(recipe.model_dump(mode="json")), model_revisions(recipe, [photo])

    return on


def test_auto_counts_as_the_device_that_it_stands_for(keys):
    assert keys(False) == keys(False, device="cpu") == keys(True, device="cpu", precision="float32")
    assert keys(True) == keys(True, device="cuda:0")
    on_cpu, on_gpu = keys(False), keys(True)
    assert on_cpu[0] != on_gpu[0] and changed_revisions(on_cpu[2], on_gpu[2]) == ["device and precision"]
