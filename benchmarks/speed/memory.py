"""Peak memory of `perturb build` on small synthetic photos, at one size and at ten times that.

The stages are the real ones, with no model loaded: a model would add the same to both runs and hide growth.
"""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.speed.bench import Bench, Figure
from perturb.store.dataset import Dataset
from tests.drawn_photos import write_drawn_inputs

PHOTOS = (4_000, 40_000)


def measure(bench: Bench) -> Iterator[Figure]:
    (_, few), (_, many) = (peak_memory(bench.work, photos) for photos in PHOTOS)
    growth = many["command"] / few["command"] - 1
    each = "; ".join(f"{name} {few[name] / 2**20:.0f} to {many[name] / 2**20:.0f} MiB" for name in few)
    yield Figure(
        f"the command's peak memory, from {PHOTOS[0]:,} to {PHOTOS[1]:,} small synthetic photos",
        f"grows by {growth:.0%}: {each}",
        "under 20%",
        growth < 0.2,
    )


def peak_memory(
    work: Path, photos: int, size: tuple[int, int] = (96, 64), workers: int = 2
) -> tuple[int, Counter[str]]:
    """The rows built, and the most resident bytes of the command, of Prefect's server and of any worker."""
    peaks: Counter[str] = Counter()
    with TemporaryDirectory(dir=work) as folder:
        # A COCO photo has about five questions, and about 200 corners in its outlines.
        recipe = write_drawn_inputs(Path(folder), photos, size=size, questions=5, corners=200)
        out = Path(folder, "out")
        command = [
            Path(sys.executable).with_name("perturb"),
            "build",
            recipe,
            f"--out={out}",
            f"--workers={workers}",
        ]
        with psutil.Popen(command, stdout=subprocess.DEVNULL) as build:
            while build.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peaks |= Counter(command=build.memory_info().rss)
                    for child in build.children():
                        is_worker = any(
                            "loky" in word or "resource_tracker" in word for word in child.cmdline()
                        )
                        peaks |= Counter({"worker" if is_worker else "server": child.memory_info().rss})
                time.sleep(0.1)
        return Dataset.open(out).manifest.counts.total_rows, peaks
