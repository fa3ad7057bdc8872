"""The kind of device and the precision that a model will really run in, for the keys of what is kept."""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from perturb.core.settings import Compute, Precision

_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")  # NVIDIA, WSL and AMD.
_BFLOAT16_FLAGS = {"avx512_bf16", "amx_bf16"}  # Without one it is emulated, and slower than float32.


def arithmetic(compute: Compute) -> str:
    """Such as "cuda float16". The word `auto` would mean another thing on each machine."""
    kind = compute.device.partition(":")[0]
    if kind == "auto":
        kind = _best_device()
    return f"{kind} {precision_on(kind, compute.precision)}"


def precision_on(kind: str, precision: Precision) -> Precision:
    """For the models that look at a build's photos, `auto` is the fastest that the hardware has."""
    if precision != "auto":
        return precision
    if kind == "cpu" and not _BFLOAT16_FLAGS.isdisjoint(processor_flags()):
        return "bfloat16"
    return "float16" if kind == "cuda" else "float32"


@cache
def processor_flags() -> frozenset[str]:
    """As Linux lists them. Elsewhere none is known."""
    with suppress(OSError), Path("/proc/cpuinfo").open(encoding="utf-8") as lines:
        return frozenset(next((line for line in lines if line.startswith("flags")), "").split())
    return frozenset()


def _best_device() -> str:
    # Importing torch takes seconds, which a build that finds everything in its cache need not spend.
    if (
        sys.platform == "linux"
        and "torch" not in sys.modules
        and not any(map(Path.exists, map(Path, _GPU_DRIVERS)))
    ):
        return "cpu"
    from perturb.vision.devices import resolve_device

    return resolve_device("auto").type
