"""The memory of `score`, `compare` and `report` on a million synthetic rows."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report_size import MODELS, costs, write_dataset
from benchmarks.speed.bench import Bench, Figure
from perturb.store.folder import Folder

ROWS = 1_000_000


def measure(bench: Bench) -> Iterator[Figure]:
    with TemporaryDirectory(dir=bench.work) as scratch:
        write_dataset(Folder(scratch), ROWS)
        for name, seconds, peak in costs(Path(scratch)):
            yield Figure(
                f"`{name}` on {ROWS:,} synthetic rows with {len(MODELS)} models",
                f"{peak / 1e9:.2f} GB; {seconds:.0f} CPU s",
                "2 GB",
                peak <= 2e9,
            )
