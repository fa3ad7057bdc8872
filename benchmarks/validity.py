"""Draw edited rows for a blind judge, and tally the verdicts. docs/figures.md gives the protocol.

python benchmarks/validity.py draw OUT DATASET... --foils PAPER_DATASET --skip-photos IDS
python benchmarks/validity.py tally OUT VERDICTS.jsonl...
"""

import io
import json
import random
import textwrap
from collections import Counter, defaultdict
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any

import typer
from PIL import Image, ImageDraw, ImageFont
from scipy.stats import binomtest, mannwhitneyu

from perturb import Dataset
from perturb.core.splits import is_edit

app = typer.Typer(add_completion=False)
Record = dict[str, Any]
_COLUMNS = ["id", "image_id", "edit_id", "split", "origin", "expect", "question", "answer", "image"]
_COLUMNS += ["source_id", "caption", "history", "plausibility"]
_CELL = (640, 520)
_SHEET = (2, 2)
_DIALOG_HEIGHT = 300


@app.command()
def draw(
    out: Path,
    datasets: list[Path],
    foils: Annotated[Path, typer.Option(help="A gre-paper dataset, whose rows are shuffled in.")],
    skip_photos: Annotated[Path | None, typer.Option(help="Ids of the photos that were tuned on.")] = None,
    rows: int = 200,
    split: Annotated[list[str] | None, typer.Option(help="Draw from these edits alone.")] = None,
    seed: int = 0,
    per_photo: Annotated[int, typer.Option(help="The most rows that one photo gives.")] = 2,
    origin: Annotated[str | None, typer.Option(help="Draw asked rows alone, or probes.")] = None,
    favour: Annotated[
        Path | None, typer.Option(help="Ids of questions to draw at two turns in three.")
    ] = None,
) -> None:
    """Write sheets that show only a number, a picture and a question, and the key apart from them."""
    rng = random.Random(seed)
    skipped = set(skip_photos.read_text().split()) if skip_photos else set()
    pool = [row for path in datasets for row in _rows(path) if row["image_id"] not in skipped]
    pool = [row for row in pool if origin in (None, row["origin"])]
    favoured = set(favour.read_text().split()) if favour else set()
    pool = [row | {"origin": "favoured"} if row["source_id"] in favoured else row for row in pool]
    edited = [row for row in pool if (row["split"] in split if split else is_edit(row["split"]))]
    unedited = [row for row in pool if row["split"] == "original"]
    chosen = [row | {"group": row["split"]} for row in _spread(edited, rows, rng, per_photo)]
    chosen += [row | {"group": "unedited"} for row in _spread(unedited, rows // 10, rng)]
    false = [row for row in _rows(foils) if is_edit(row["split"])]
    chosen += [row | {"group": "foil"} for row in _spread(false, rows // 10, rng)]
    rng.shuffle(chosen)
    (out / "sheets").mkdir(parents=True)
    per_sheet = _SHEET[0] * _SHEET[1]
    for start in range(0, len(chosen), per_sheet):
        _sheet(chosen[start : start + per_sheet], start).save(out / "sheets" / f"{start:03}.png")
    key = [{name: value for name, value in row.items() if name != "image"} for row in chosen]
    (out / "key.json").write_text(json.dumps(key))
    labels = (f"{number}: {row['answer'] or '(unanswerable)'}\n" for number, row in enumerate(chosen))
    (out / "labels.txt").write_text("".join(labels))


@app.command()
def tally(out: Path, verdicts: list[Path]) -> None:
    """Each verdict is a line of `{"number", "valid", "natural"}`. Intervals are Wilson's, at 95%.

    The AUC is how often a natural picture has a higher plausibility than an unnatural one.
    """
    key = json.loads((out / "key.json").read_text())
    groups: dict[str, list[Record]] = defaultdict(list)
    for verdict in (json.loads(line) for path in verdicts for line in path.read_text().splitlines()):
        row = key[verdict["number"]]
        parts = ["all", row["origin"], f"{row['group']}, {row['expect']}"] * (row["group"] == row["split"])
        for group in [row["group"], *parts]:
            groups[group].append(verdict | {"plausibility": row.get("plausibility")})
    for group, own in sorted(groups.items()):
        rates = (_rate(name, [one[name] for one in own]) for name in ("valid", "natural"))
        print(f"{group:30}", *rates, _ranking(own))


def _ranking(verdicts: list[Record]) -> str:
    scored = [one for one in verdicts if one["plausibility"] is not None]
    good, poor = (
        [one["plausibility"] for one in scored if one["natural"] == is_so] for is_so in (True, False)
    )
    return f"AUC {mannwhitneyu(good, poor).statistic / len(good) / len(poor):.2f}" if good and poor else ""


def _rate(name: str, verdicts: list[bool]) -> str:
    low, high = binomtest(sum(verdicts), len(verdicts)).proportion_ci(method="wilson")
    share = sum(verdicts) / len(verdicts)
    return f"{name} {sum(verdicts):3} of {len(verdicts):3} {share:6.1%} [{low:.1%}, {high:.1%}] "


def _rows(path: Path) -> list[Record]:
    return Dataset.open(path).table(_COLUMNS).to_pylist()


def _spread(pool: list[Record], count: int, rng: random.Random, per_photo: int = 2) -> list[Record]:
    """Splits take turns, and in each its origins. No picture gives two rows."""
    by_split: dict[str, list[Record]] = defaultdict(list)
    for row in rng.sample(pool, len(pool)):
        by_split[row["split"]].append(row)
    turns = sorted(by_split.values(), key=lambda rows: len({row["image_id"] for row in rows}))
    chosen: list[Record] = []
    used: Counter[str] = Counter()
    has_favourites = any(row["origin"] == "favoured" for row in pool)
    origins = cycle(("favoured", "asked", "favoured") if has_favourites else ("asked", "probe"))
    while len(chosen) < count and any(turns):
        origin = next(origins)
        for waiting in turns:
            waiting[:] = [
                row for row in waiting if used[row["image_id"]] < per_photo and not used[row["edit_id"]]
            ]
            if waiting and len(chosen) < count:
                chosen.append(next((row for row in waiting if row["origin"] == origin), waiting[0]))
                used.update([chosen[-1]["image_id"], chosen[-1]["edit_id"]])
    return chosen


def _sheet(rows: list[Record], first: int) -> Image.Image:
    width, height = _CELL[0] + 10, _CELL[1] + 60 + _DIALOG_HEIGHT * any(row.get("caption") for row in rows)
    sheet = Image.new("RGB", (_SHEET[0] * width, _SHEET[1] * height), "white")
    for index, row in enumerate(rows):
        left, top = index % _SHEET[0] * width, index // _SHEET[0] * height
        picture = Image.open(io.BytesIO(row["image"]["bytes"]))
        picture.thumbnail(_CELL)
        sheet.paste(picture, (left, top + 50))
        caption = textwrap.fill(f"{first + index}: {row['question']}", 62)
        ImageDraw.Draw(sheet).text((left, top + 4), caption, "black", ImageFont.load_default(19))
        if row.get("caption"):
            said = [
                f"Caption: {row['caption']}",
                *(f"{t['question']}? {t['answer']}" for t in row["history"]),
            ]
            lines = "\n".join(textwrap.fill(line, 84, subsequent_indent="    ") for line in said)
            ImageDraw.Draw(sheet).text(
                (left, top + 55 + picture.height), lines, "black", ImageFont.load_default(16)
            )
    return sheet


if __name__ == "__main__":
    app()
