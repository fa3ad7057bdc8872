"""Tiny random networks with LaMa's signature, run by the real runtimes."""

import numpy as np
import pytest
import torch
from skimage import data

from perturb.core.errors import InputError
from perturb.core.settings import Compute, InpainterSettings
from perturb.vision.inpainters.lama import _load_onnx
from perturb.vision.inpainters.remove import load_inpainter

pytestmark = pytest.mark.filterwarnings("ignore")


class TinyLama(torch.nn.Module):
    def __init__(self, gain, fixed):
        super().__init__()
        torch.manual_seed(0)
        self.gain = gain
        self.down = torch.nn.Conv2d(4, 4, 8, stride=8)
        self.up = torch.nn.ConvTranspose2d(4, 3, 8, stride=8)
        self.register_buffer("zeros", torch.zeros((512, 512) if fixed else (1, 1)))

    def forward(self, image, mask):
        painted = self.up(self.down(torch.cat([image * (1 - mask), mask], 1))).sigmoid() + self.zeros
        return (mask * painted + (1 - mask) * image) * self.gain


def export(path, gain, fixed):
    model, example = TinyLama(gain, fixed), (torch.zeros(1, 3, 512, 512), torch.zeros(1, 1, 512, 512))
    if path.suffix == ".pt":
        torch.jit.trace(model, example).save(path)
    else:
        axes = None if fixed else {name: {2: "height", 3: "width"} for name in ("image", "mask")}
        torch.onnx.export(
            model, example, path, input_names=["image", "mask"], dynamic_axes=axes, dynamo=False
        )


def load(path):
    return load_inpainter(InpainterSettings(backend="lama", model=str(path)), Compute(device="cpu"))


@pytest.mark.parametrize("name", ["lama.pt", "lama.onnx"])
@pytest.mark.parametrize("gain", [1, 255])
@pytest.mark.parametrize("fixed", [False, True])
def test_every_kind_of_export_gives_the_networks_own_output(tmp_path, name, gain, fixed):
    export(tmp_path / name, gain, fixed)
    lama = load(tmp_path / name)
    image, hole = data.coffee()[:101, :147], np.zeros((101, 147), bool)
    hole[20:60, 30:90] = True
    planes = torch.from_numpy(np.dstack([image / 255, hole])[:96, :144]).permute(2, 0, 1)[None].float()
    expected = TinyLama(255, False)(planes[:, :3], planes[:, 3:])[0].permute(1, 2, 0).detach().numpy()
    filled = lama.fill(image, hole, np.zeros_like(hole))
    assert filled.shape == image.shape
    assert np.abs(filled[:96, :144] - expected).max() < 0.6

    dark, large_hole = np.ones((300, 700, 3), np.uint8), np.zeros((300, 700), bool)
    large_hole[100:200, 500:600] = True
    filled = lama.fill(dark, large_hole, np.zeros_like(large_hole))
    assert (filled[:, :490] == 1).all()
    assert filled[large_hole].min() > 50


@pytest.mark.parametrize("name", ["lama.pt", "lama.onnx"])
def test_a_file_that_is_no_export_gets_one_message(tmp_path, name):
    torch.save({"state_dict": {}}, tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: not a LaMa model"):
        load(tmp_path / name)


def test_an_onnx_model_that_cannot_use_the_gpu_says_so(tmp_path, capsys):
    export(tmp_path / "lama.onnx", 1, False)
    for device in ("cpu", "cuda"):
        _load_onnx(tmp_path / "lama.onnx", torch.device(device), 1)
        assert ("onnxruntime-gpu" in capsys.readouterr().err) == (device == "cuda")
