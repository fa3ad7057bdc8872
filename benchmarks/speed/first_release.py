"""The CPU time of an edited picture, from cold caches, beside that of release 0.1."""

import os
import resource
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.bench import Bench, Figure
from perturb.core.splits import is_edit
from perturb.store.dataset import Dataset

COMMIT = "6950a00"
_CHECKOUT = Path(__file__).parents[2]


def measure(bench: Bench) -> Iterator[Figure]:
    """Each builds `gre` with its own defaults, and stocks its own bank."""
    with TemporaryDirectory(dir=bench.work) as scratch:
        old = Path(scratch, "code")
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=_CHECKOUT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(old, filter="data")
        before = _cost(bench, old, Path(scratch, "before"))
        now = _cost(bench, _CHECKOUT, Path(scratch, "now"))
    yield Figure(
        f"an edited picture of `gre` on {bench.photos} photos, beside commit {COMMIT}",
        f"{now / before:.2f}x its CPU time; {now:.2f} s against {before:.2f} s",
        "0.33x",
        now <= before / 3,
    )


def _cost(bench: Bench, code: Path, work: Path) -> float:
    inputs = bench.recipe.inputs
    flags = [f"--{name}={getattr(inputs, name)}" for name in ("questions", "answers", "images", "instances")]
    flags += [f"--{name}={path}" for name in ("objects", "scenes") for path in getattr(inputs, name)]
    flags += [f"--limit={bench.photos}", f"--device={bench.device}", f"--out={work / 'out'}"]
    paths = os.pathsep.join(str(code / folder) for folder in (".", "flows", "data"))
    started = _children_seconds()
    subprocess.run(
        [Path(sys.executable).with_name("perturb"), "build", "gre", *flags],
        env=os.environ | {"PYTHONPATH": paths, "PERTURB_CACHE": str(work / "cache")},
        cwd=bench.work,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    seconds, dataset = _children_seconds() - started, Dataset.open(work / "out")
    rows = dataset.table(["image_sha256", "image_id"], filter(is_edit, dataset.splits))
    pictures, photos = (len(column.unique()) for column in rows.columns)
    stages = ", ".join(f"{name} {spent:.0f}" for name, spent in dataset.manifest.seconds.items())
    print(
        f"{work.name}: {pictures} pictures of {photos} photos in {seconds:.0f} s ({stages})", file=sys.stderr
    )
    return seconds / pictures


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
