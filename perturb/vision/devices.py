"""Where, in what precision and how quietly the models run."""

import logging
import multiprocessing
import os
import sys
import warnings
from functools import cache
from pathlib import Path

import cv2
import torch

from perturb.core.errors import InputError
from perturb.core.settings import Precision

NVIDIA_DRIVER = Path("/dev/nvidiactl")
_NOISY_LIBRARIES = ("huggingface_hub", "transformers", "diffusers")


def resolve_device(name: str) -> torch.device:
    """`auto` is CUDA, else MPS, else the CPU. A named device must be present."""
    present = _present_devices()
    if name == "auto":
        if present[0] == "cpu" and NVIDIA_DRIVER.exists():
            _tell_of_idle_gpu()
        return torch.device(present[0])
    if name not in present:
        raise InputError(f"There is no device {name!r} here. Set the device to auto or {', '.join(present)}.")
    return torch.device(name)


def resolve_precision(precision: Precision, device: torch.device) -> Precision:
    """`auto` is float16 on CUDA and float32 elsewhere, so a model's answers do not hang on the processor."""
    return precision if precision != "auto" else "float16" if device.type == "cuda" else "float32"


def resolve_dtype(precision: Precision, device: torch.device) -> torch.dtype:
    dtypes = {"float32": torch.float32, "float16": torch.float16, "bfloat16": torch.bfloat16}
    return dtypes[resolve_precision(precision, device)]


def use_threads(count: int) -> None:
    torch.set_num_threads(count)
    cv2.setNumThreads(count)


def quiet_libraries() -> None:
    """Turn off the model libraries' telemetry, warnings and load bars. Downloads still show progress."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    for variable in ("HF_HUB_VERBOSITY", "TRANSFORMERS_VERBOSITY", "DIFFUSERS_VERBOSITY"):
        os.environ.setdefault(variable, "error")

    from huggingface_hub import constants
    from transformers.utils import logging as transformers_logging

    constants.HF_HUB_DISABLE_TELEMETRY = True  # The variable is read once, on import.
    transformers_logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **{**kwargs, "disable": True}))
    if "diffusers" in sys.modules:  # Slow to import, so its back end calls this again.
        sys.modules["diffusers"].utils.logging.disable_progress_bar()
    for library in _NOISY_LIBRARIES:
        logging.getLogger(library).setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", module=library)


@cache
def _tell_of_idle_gpu() -> None:
    """Once a run. An empty CUDA_VISIBLE_DEVICES hides the GPU on purpose."""
    if multiprocessing.parent_process() or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return
    cause = (
        f"torch needs a driver for CUDA {torch.version.cuda}. Update the driver, or install another torch"
        if torch.version.cuda
        else "this torch was built without CUDA. Install one with it"
    )
    print(f"Note: There is an NVIDIA GPU, but the CPU is used, since {cause}.", file=sys.stderr)


def _present_devices() -> list[str]:
    """The best one first."""
    names = []
    if torch.cuda.is_available():
        names += ["cuda", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        names.append("mps")
    return [*names, "cpu"]
