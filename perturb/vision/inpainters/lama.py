"""LaMa (Suvorov et al., 2022), from a TorchScript or ONNX file."""

import sys
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from perturb.core.errors import InputError
from perturb.core.settings import Compute, InpainterSettings
from perturb.imaging.arrays import Mask, Rgb
from perturb.vision.devices import resolve_device
from perturb.vision.inpainters.remove import Inpainter, resize_hole

Planes = NDArray[np.float32]
Network = Callable[[Planes, Planes], Planes]
"""A 1 x 3 x H x W image in 0..1 and a 1 x 1 x H x W hole, to a 1 x 3 x H x W image."""

_STRIDE = 8
_MIN_SIDE = 32  # Below this the network's reflection padding fails.
_PROBE_WH = (72, 64)
_USUAL_FIXED_WH = (512, 512)


class Lama(Inpainter):
    """Runs in float32: its Fourier transforms take half precision only at sizes that are powers of two."""

    seconds_a_hole = 3.0

    @classmethod
    def check(cls, settings: InpainterSettings) -> None:
        remedy = "Set inpainter.model to a LaMa TorchScript (.pt) or ONNX (.onnx) file."
        if not (model := settings.model):
            raise InputError(f"The lama back end needs weights. {remedy}")
        if not Path(model).expanduser().is_file():
            raise InputError(f"{model}: no such file. {remedy}")
        if model.lower().endswith(".onnx") and find_spec("onnxruntime") is None:
            raise InputError(f"{model}: ONNX files need ONNX Runtime. Run `pip install onnxruntime`.")

    def __init__(self, settings: InpainterSettings, compute: Compute) -> None:
        path, device = Path(settings.model or "").expanduser(), resolve_device(compute.device)
        self._fixed_wh: tuple[int, int] | None = None
        try:
            if path.suffix.lower() == ".onnx":
                self._network, self._fixed_wh = _load_onnx(path, device, compute.threads)
            else:
                self._network = _load_torchscript(path, device)
            white = self._probe()
        except Exception as error:  # Neither runtime has a common type for a file that it cannot run.
            raise InputError(
                f"{path}: not a LaMa model that takes an image and a mask ({type(error).__name__}). "
                "Give a TorchScript or ONNX export, not a training checkpoint."
            ) from error
        # Exports return 0..1 or 0..255. A dark photo would not tell which, but a white one does.
        self._gain = 1 if white > 2 else 255

    def fill(self, image: Rgb, hole: Mask, avoid: Mask) -> Rgb:
        height, width = hole.shape
        if self._fixed_wh is None:
            fitted_wh = (width, height)
            padded_wh = tuple(max(_MIN_SIDE, side + -side % _STRIDE) for side in fitted_wh)
        else:
            padded_wh = self._fixed_wh
            scale = min(1, padded_wh[0] / width, padded_wh[1] / height)
            fitted_wh = (max(1, round(width * scale)), max(1, round(height * scale)))
        layers = np.dstack(
            [cv2.resize(image, fitted_wh, interpolation=cv2.INTER_AREA) / 255, resize_hole(hole, fitted_wh)]
        )
        padding = ((0, padded_wh[1] - fitted_wh[1]), (0, padded_wh[0] - fitted_wh[0]), (0, 0))
        planes = np.pad(layers, padding, "symmetric").transpose(2, 0, 1)[None].astype(np.float32, order="C")
        output = self._network(planes[:, :3], planes[:, 3:])[0].transpose(1, 2, 0)
        fill = np.rint(output[: fitted_wh[1], : fitted_wh[0]] * self._gain).clip(0, 255).astype(np.uint8)
        return np.asarray(cv2.resize(fill, (width, height), interpolation=cv2.INTER_CUBIC), np.uint8)

    def _probe(self) -> float:
        """The output's level for a white photo. A file need not declare that its size is fixed."""
        try:
            return self._white_level(*(self._fixed_wh or _PROBE_WH))
        except Exception:
            self._fixed_wh = _USUAL_FIXED_WH
            return self._white_level(*self._fixed_wh)

    def _white_level(self, width: int, height: int) -> float:
        white = np.ones((1, 3, height, width), np.float32)
        output = self._network(white, np.zeros_like(white[:, :1]))
        if output.shape != white.shape:
            raise ValueError(f"an input of shape {white.shape} gave {output.shape}")
        return float(np.median(output))


def _load_torchscript(path: Path, device: torch.device) -> Network:
    with warnings.catch_warnings(action="ignore"):  # torch deprecates the format that LaMa comes in.
        module = torch.jit.load(path, map_location=device).eval()

    def run(image: Planes, hole: Planes) -> Planes:
        # The optimiser rewrites the graph after a few calls, which would make results depend on order.
        with torch.inference_mode(), torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            output = module(torch.from_numpy(image).to(device), torch.from_numpy(hole).to(device))
        return np.asarray(output.cpu(), np.float32)

    return run


def _load_onnx(path: Path, device: torch.device, threads: int) -> tuple[Network, tuple[int, int] | None]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    providers: list[object] = ["CPUExecutionProvider"]
    if device.type == "cuda" and "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        providers.insert(0, ("CUDAExecutionProvider", {"device_id": device.index or 0}))
    session = onnxruntime.InferenceSession(path, options, providers=providers)
    if device.type == "cuda" and "CUDAExecutionProvider" not in session.get_providers():
        print(
            f"Note: {path} runs on the CPU. For the GPU, install onnxruntime-gpu in place of onnxruntime.",
            file=sys.stderr,
        )
    image_input, hole_input = sorted(session.get_inputs(), key=lambda given: given.shape[1] == 1)
    height, width = image_input.shape[2:]

    def run(image: Planes, hole: Planes) -> Planes:
        return np.asarray(session.run(None, {image_input.name: image, hole_input.name: hole})[0], np.float32)

    return run, (width, height) if isinstance(width, int) and isinstance(height, int) else None
