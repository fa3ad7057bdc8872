"""How many of a dataset's photos and asked questions get a changed, answerable label.

python benchmarks/changed_share.py DIR --photos N --questions N

The two numbers are those of the build's input, since a photo without rows is not in the dataset.
"""

from pathlib import Path
from typing import Annotated, Any

import typer

from perturb import Dataset
from perturb.core.splits import is_edit

_COLUMNS = ["image_id", "source_id", "split", "origin", "expect"]


def main(
    dataset: Path, photos: Annotated[int, typer.Option()], questions: Annotated[int, typer.Option()]
) -> None:
    edited = [row for row in Dataset.open(dataset).table(_COLUMNS).to_pylist() if is_edit(row["split"])]
    print("| split | rows | changed rows | their photos | their asked questions |\n|---|--:|--:|--:|--:|")
    for split in [*sorted({row["split"] for row in edited}), None]:
        rows = [row for row in edited if split in (None, row["split"])]
        changed = [row for row in rows if row["expect"] == "changed"]
        shares = _share({row["image_id"] for row in changed}, photos), _share(_asked(changed), questions)
        print("", split or "all", len(rows), len(changed), *shares, "", sep=" | ")
    print("Asked questions with any edit:", _share(_asked(edited), questions))
    answerable = [row for row in edited if row["expect"] != "unanswerable"]
    unmirrored = [row for row in answerable if row["split"] != "mirror"]
    print("With an answerable edit other than a mirroring:", _share(_asked(unmirrored), questions))
    telling = [*unmirrored, *(row for row in answerable if row["expect"] == "changed")]
    print("With that, or a mirroring that changes the answer:", _share(_asked(telling), questions))


def _asked(rows: list[dict[str, Any]]) -> set[str]:
    return {row["source_id"] for row in rows if row["origin"] == "asked"}


def _share(some: set[str], total: int) -> str:
    return f"{len(some)} ({len(some) / total:.1%})"


if __name__ == "__main__":
    typer.run(main)
