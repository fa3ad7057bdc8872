"""The cost of `score`, `compare` and `report` on a synthetic dataset with two scripted models.

python -m benchmarks.report_size DIR [ROWS]

Every row holds the same photo under a hash of its own, so the files stay small and the page shares nothing.
"""

import io
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import skimage.data
from PIL import Image

from perturb.core.hashing import sha256
from perturb.core.splits import GRE_SPLITS, Split
from perturb.store.counts import Counts
from perturb.store.folder import Folder
from perturb.store.manifest import MANIFEST, Manifest, Part
from perturb.store.predictions import Prediction, Predictions, Run
from perturb.store.shards import ROW_GROUP_ROWS

SPLITS = (Split.ORIGINAL, *GRE_SPLITS)
FILE_ROWS = 2500
QUESTIONS_A_PHOTO = 6
MODELS = {"better": 0.8, "worse": 0.7}


def repeated(content: bytes) -> pa.Array:
    values = pa.DictionaryArray.from_arrays(np.zeros(FILE_ROWS, np.int32), [content])
    return pa.StructArray.from_arrays([values], ["bytes"])


def write_dataset(folder: Folder, rows: int) -> None:
    Image.fromarray(skimage.data.coffee()).save(photo := io.BytesIO(), "JPEG", quality=80)
    random, parts = np.random.default_rng(0), []
    models = {Predictions(folder, name): right for name, right in MODELS.items()}
    for answers, right in models.items():
        answers.start(Run(model={"right": right}, prompt="{question}"))
    for start in range(0, rows // len(SPLITS), FILE_ROWS):
        numbers, said = range(start, start + FILE_ROWS), defaultdict(list)
        for split in SPLITS:
            ids = [sha256(f"{split}{number}".encode()) for number in numbers]
            same = {
                "split": str(split),
                "origin": "asked",
                "expect": "same",
                "question": "What drink is this?",
            }
            same |= {"answer": "coffee", "source_answer": "coffee"}
            columns = {name: [value] * FILE_ROWS for name, value in same.items()} | {
                "id": ids,
                "edited_area": [0.1] * FILE_ROWS,
                "image_sha256": ids,
                "source_id": list(map(str, numbers)),
                "image_id": [str(number // QUESTIONS_A_PHOTO) for number in numbers],
                "target_class": [f"class {number % 80}" for number in numbers],
            }
            sink, table = pa.BufferOutputStream(), pa.table({**columns, "image": repeated(photo.getvalue())})
            pq.write_table(table, sink, ROW_GROUP_ROWS, store_schema=False, write_statistics=False)
            content = sink.getvalue().to_pybytes()
            path = f"data/{split}/part-{ids[0][:16]}.parquet"
            folder.write(path, content)
            parts.append(
                Part(path=path, split=split, rows=FILE_ROWS, size=len(content), sha256=sha256(content))
            )
            for answers, right in models.items():
                raws = random.choice(["coffee", "tea"], FILE_ROWS, p=[right, 1 - right]).tolist()
                said[answers] += (
                    Prediction(id=id_, image_sha256=id_, raw=raw, prediction=raw)
                    for id_, raw in zip(ids, raws, strict=True)
                )
        for answers, own in said.items():
            answers.append(own)
    questions = len(parts) // len(SPLITS) * FILE_ROWS
    counts = Counts(questions=questions, rows={str(split): {"asked": questions} for split in SPLITS})
    manifest = Manifest(created="", counts=counts, seconds={}, files=parts, shards=[])
    folder.write(MANIFEST, manifest.model_dump_json().encode())


def costs(folder: Path) -> Iterator[tuple[str, float, int]]:
    """Each command's name, CPU seconds and peak resident bytes, in a process of its own."""
    for name, *arguments in (["score"], ["compare", *MODELS], ["report"]):
        command = [Path(sys.executable).with_name("perturb"), name, folder, *arguments]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            raise RuntimeError(f"perturb {name} failed")
        yield name, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


if __name__ == "__main__":
    write_dataset(Folder(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000)
    for name, seconds, peak in costs(Path(sys.argv[1])):
        print(f"{name}: {seconds:.0f} CPU s, peak {peak / 1e9:.2f} GB", flush=True)
    print(f"page: {Path(sys.argv[1], 'report/index.html').stat().st_size / 1e6:.1f} MB")
