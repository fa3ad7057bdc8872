"""Time the product beside its peers, on an idle Linux machine. docs/figures.md has the method."""

import argparse
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.speed.bench import Bench
from perturb.core.settings import Compute
from perturb.vision.arithmetic import arithmetic
from perturb.vision.devices import quiet_libraries, use_threads

PARTS = ("masks", "fills", "builds", "first_release", "evaluation", "planning", "memory", "scoring")


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(": ")[2] for line in lines if line.startswith("model name")), "unnamed")


def main() -> None:
    shared = Path(os.environ.get("PERTURB_SHARED", Path(__file__).parents[3] / "shared"))
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; all by default")
    parser.add_argument("--samples", type=Path, default=shared / "samples")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--photos", type=int, default=150, help="in each timed build")
    parser.add_argument("--work", type=Path, help="a folder in which to keep the bank between runs")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}. Choose from {', '.join(PARTS)}")
    if not (given.samples / "vqa").is_dir():
        parser.error(f"{given.samples} has no vqa folder. Give --samples, laid out as docs/figures.md says")
    quiet_libraries()
    use_threads(1)  # As a worker has.
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            given.samples.resolve(), (given.work or Path(scratch)).resolve(), given.device, given.photos
        )
        bench.work.mkdir(parents=True, exist_ok=True)
        print(f"Processor: {_processor()}. Builds use {arithmetic(Compute(device=given.device))}.\n")
        print("| work | measured | target | met |\n|---|---|---|---|")
        for part in given.parts or PARTS:
            print(f"Timing {part}.", file=sys.stderr)
            for one in import_module(f"benchmarks.speed.{part}").measure(bench):
                print(
                    f"| {one.work} | {one.result} | {one.target} | {'yes' if one.met else 'no'} |", flush=True
                )


main()
