"""Whole `gre` builds through the command: beside their unavoidable calls, on two workers, and run again."""

import io
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import yaml
from PIL import Image

from benchmarks.speed.bench import Bench, Figure, Stopwatch
from perturb.core.recipes import load_recipe
from perturb.pipeline import photo as photo_module
from perturb.pipeline.preflight import read_inputs
from perturb.sources.images import read_bytes
from perturb.store.dataset import Dataset
from perturb.store.workspace import open_workspace
from perturb.vision.detectors.detr import Detr
from perturb.vision.detectors.owlvit import OwlVit
from perturb.vision.inpainters.patchmatch import PatchMatch
from perturb.vision.patch_features import PatchFeatures
from perturb.vision.segmenters.sam import Sam

_STOCKED_PHOTOS = 5
_UNAVOIDABLE = (
    (OwlVit, "detect"),
    (Detr, "detect"),
    (PatchFeatures, "__call__"),
    (Sam, "segment"),
    (PatchMatch, "fill"),
    (photo_module, "encode_image"),
    (photo_module, "encode_mask"),
)


def measure(bench: Bench) -> Iterator[Figure]:
    """Each timed build extends a small dataset, which has the bank, and has an empty model cache."""
    stocked, watch = Dataset.open(built(bench, "stocked", _STOCKED_PHOTOS)), Stopwatch()
    for name, workers in (("one", 1), ("two", 2)):
        shutil.rmtree(bench.work / name, ignore_errors=True)
        shutil.copytree(bench.work / "stocked", bench.work / name)
        with watch.timing(name):
            built(bench, name, bench.photos, workers, f"--set=compute.cache={_empty_cache(bench)}")
    with watch.timing("again"):
        built(bench, "one", bench.photos)
    floor = _unavoidable_seconds(bench, stocked)

    made, before = Dataset.open(bench.work / "one").manifest, stocked.manifest
    rows = made.counts.total_rows - before.counts.total_rows
    stages = {name: spent - before.seconds.get(name, 0) for name, spent in made.seconds.items()}
    stages = {name: spent for name, spent in stages.items() if name not in ("bank", "read_inputs")}
    print(f"One worker, {rows} rows in {watch['one']:.1f} s. By stage: {_listed(stages)}", file=sys.stderr)
    print(f"The unavoidable calls: {_listed(floor)}", file=sys.stderr)

    a_row, a_jpeg = sum(stages[name] for name in ("paint", "encode", "write")) / rows, _jpeg_seconds(bench)
    yield Figure(
        f"painting, encoding and writing {rows} rows, beside a JPEG decode and encode",
        f"{a_row / a_jpeg:.2f}x its time ({1000 * a_row:.1f} ms a row)",
        "2.5x at most",
        a_row <= 2.5 * a_jpeg,
    )
    ratio = watch["one"] / floor.total()
    yield Figure(
        f"a `gre` build of {bench.photos - _STOCKED_PHOTOS} photos, beside its unavoidable calls",
        f"{ratio:.2f}x their time ({watch['one']:.0f} s)",
        "1.25x at most",
        ratio <= 1.25,
    )
    gain, share = watch["one"] / watch["two"], watch["again"] / watch["one"]
    yield Figure("that build on two workers", f"{gain:.2f}x the rows a second", "1.7x", gain >= 1.7)
    yield Figure("that build again", f"{share:.1%} ({watch['again']:.1f} s)", "under 5%", share < 0.05)


def built(bench: Bench, name: str, photos: int, workers: int = 0, *flags: str) -> Path:
    """With `workers`, the command and all its processes get that many cores."""
    recipe, out = bench.work / "recipe.yaml", bench.work / name
    recipe.write_text(yaml.safe_dump(bench.recipe.model_dump(mode="json")))
    command = [
        Path(sys.executable).with_name("perturb"),
        "build",
        recipe,
        f"--out={out}",
        f"--limit={photos}",
    ]
    if workers:
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:workers]))
        command = ["taskset", "-c", cores, *command, f"--workers={workers}"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return out


def _unavoidable_seconds(bench: Bench, stocked: Dataset) -> Stopwatch:
    """The same photos in this process, with a clock on those calls alone. Loading a model is not one."""
    watch = Stopwatch()

    def timed(name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        return watch.timing(name)(call)

    recipe = load_recipe(bench.recipe, {"limit": bench.photos, "compute.cache": str(_empty_cache(bench))})
    with open_workspace(stocked.folder, recipe, overwrite=False) as workspace:
        build = photo_module.PhotoBuilder(recipe, workspace.bank_folder(stocked.manifest.bank_digest))
    build.detector.detect(np.zeros((32, 32, 3), np.uint8), ["dog"], 32)  # Loads the model.
    with ExitStack() as patches:
        for owner, name in _UNAVOIDABLE:
            patches.enter_context(patch.object(owner, name, timed(name, getattr(owner, name))))
        for photo in read_inputs(recipe).photos[_STOCKED_PHOTOS:]:
            build(photo)
    return watch


def _jpeg_seconds(bench: Bench) -> float:
    files, watch = [read_bytes(photo.image) for photo in bench.all_photos[: bench.photos]], Stopwatch()
    for content in files:
        with watch.timing("jpeg"):
            image = Image.open(io.BytesIO(content)).convert("RGB")
            image.save(io.BytesIO(), "jpeg", quality=bench.recipe.jpeg_quality)
    return watch["jpeg"] / len(files)


def _empty_cache(bench: Bench) -> Path:
    shutil.rmtree(bench.work / "cache", ignore_errors=True)
    return bench.work / "cache"


def _listed(seconds: dict[str, float]) -> str:
    return ", ".join(
        f"{name} {seconds[name]:.1f} s" for name in sorted(seconds, key=seconds.get, reverse=True)
    )
