import subprocess
import sys

import cv2
import pytest
import torch

from perturb.core.errors import InputError
from perturb.vision import devices
from perturb.vision.devices import resolve_device, resolve_dtype, use_threads


def pretend(monkeypatch, gpus, mps):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)


@pytest.mark.parametrize(
    ("gpus", "mps", "expected"), [(1, True, "cuda"), (0, True, "mps"), (0, False, "cpu")]
)
def test_auto_takes_the_best_device(monkeypatch, gpus, mps, expected):
    pretend(monkeypatch, gpus, mps)
    assert resolve_device("auto") == torch.device(expected)


@pytest.mark.parametrize("name", ["cuda:2", "mps", "gpu", ""])
def test_an_absent_device_is_refused_with_the_present_ones(monkeypatch, name):
    pretend(monkeypatch, gpus=2, mps=False)
    with pytest.raises(InputError, match="cuda:1, cpu"):
        resolve_device(name)


@pytest.mark.parametrize(
    ("precision", "device", "expected"),
    [("auto", "cuda", torch.float16), ("auto", "cpu", torch.float32), ("bfloat16", "cpu", torch.bfloat16)],
)
def test_precision(precision, device, expected):
    assert resolve_dtype(precision, torch.device(device)) == expected


def test_threads_are_set_in_both_libraries():
    before = torch.get_num_threads(), cv2.getNumThreads()
    try:
        use_threads(1)
        assert (torch.get_num_threads(), cv2.getNumThreads()) == (1, 1)
    finally:
        torch.set_num_threads(before[0])
        cv2.setNumThreads(before[1])


@pytest.mark.integration
def test_a_quiet_model_load_prints_nothing_and_keeps_download_bars():
    script = """
from perturb.vision.segmenters.sam import Sam
from perturb.core.settings import Compute, SegmenterSettings
Sam(SegmenterSettings(), Compute())._network
from huggingface_hub import constants, utils
print(constants.HF_HUB_DISABLE_TELEMETRY, utils.are_progress_bars_disabled())
"""
    for _ in ("may download", "is cached"):
        run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("True False\n", "")


@pytest.mark.parametrize(("visible", "told"), [("0", 1), ("", 0)])
def test_a_gpu_that_torch_cannot_use_is_mentioned_once(monkeypatch, tmp_path, capsys, visible, told):
    pretend(monkeypatch, gpus=0, mps=False)
    monkeypatch.setattr(devices, "NVIDIA_DRIVER", tmp_path)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    devices._tell_of_idle_gpu.cache_clear()
    assert resolve_device("auto") == resolve_device("auto") == torch.device("cpu")
    assert capsys.readouterr().err.count("driver for CUDA 13.0") == told
