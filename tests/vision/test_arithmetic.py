import pytest
import torch

from perturb.core.recipes import load_recipe
from perturb.core.settings import Compute
from perturb.pipeline.preflight import model_revisions
from perturb.store.identity import changed_revisions, output_settings
from perturb.vision.cache import load_detector
from perturb.vision.precision import placed
from tests import toys


@pytest.fixture
def keys(tmp_path, monkeypatch):
    """What the perception cache, and what a shard, is kept under."""
    (tmp_path / "config.json").write_text('{"model_type": "owlvit"}')
    photo = toys.photo(tmp_path, "a", [])

    def on(has_gpu, flags=("avx2",), **compute):
        monkeypatch.setattr("perturb.vision.arithmetic.processor_flags", lambda: flags)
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


@pytest.mark.parametrize("flag", ["avx512_bf16", "amx_bf16"])
def test_a_processor_with_bfloat16_uses_it_and_shares_no_cache_with_one_without(keys, flag):
    fast, plain = keys(False, [flag]), keys(False)
    assert fast == keys(False, precision="bfloat16") and plain == keys(False, [flag], precision="float32")
    assert fast[0] != plain[0] and changed_revisions(fast[2], plain[2]) == ["device and precision"]


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_only_the_products_of_the_bulk_take_half_precision(precision):
    torch.manual_seed(0)
    bulk = torch.nn.Sequential(torch.nn.LayerNorm(8), torch.nn.Linear(8, 8))
    network = torch.nn.Sequential(bulk, torch.nn.Linear(8, 4))
    given = 1e5 * torch.randn(3, 8)  # Past float16's largest number.
    exact = network(given)
    placed(network, [bulk], Compute(device="cpu", precision=precision))
    assert bulk[1].weight.dtype == getattr(torch, precision) and network(given).dtype == torch.float32
    assert 0 < (network(given) - exact).abs().max() < 0.02


class Attending(torch.nn.Module):
    def __init__(self, **options):
        super().__init__()
        self.project, self.options = torch.nn.Linear(8, 24), options

    def forward(self, tokens):
        return torch.nn.functional.scaled_dot_product_attention(
            *self.project(tokens).chunk(3, -1), **self.options
        )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": 2.0},
        {"is_causal": True},
        {"attn_mask": 3 * torch.eye(5)},
        {"attn_mask": torch.eye(5) > 0},
    ],
)
def test_attention_in_bfloat16_is_the_same_attention(options):
    torch.manual_seed(0)
    network, tokens = Attending(**options), 2 * torch.randn(1, 2, 5, 8)
    exact = network(tokens)
    placed(network, [network], Compute(device="cpu", precision="bfloat16"))
    assert (network(tokens) - exact).abs().max() < 0.08
