"""The banks: objects from Open Images, and scenes from Places365. Both are validation sets."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from perturb.language.lexicon_files import load_lexicon
from perturb.sources.annotations.open_images import FLAWS
from perturb.transfer.fetch.choice import Choice, in_turns, unknown_class
from perturb.transfer.fetch.coco import Inputs
from perturb.transfer.fetch.cuts import official_layout
from perturb.transfer.fetch.session import Session


def fetch_openimages(session: Session, choice: Choice) -> Inputs:
    folder = session.out / "openimages"
    classes, boxes, outlines, _ = (
        session.file(f"openimages-{key}", folder) for key in ("classes", "boxes", "outlines", "metadata")
    )
    names = {row["label"]: row["name"] for row in _rows(classes, ["label", "name"])}
    masks: dict[str, list[str]] = defaultdict(list)
    # For each class and photo, how good a donor it holds: 2 for a mask, and 1 for an object without flaws.
    merit: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    with official_layout(outlines):
        for row in _rows(outlines):
            masks[row["ImageID"]].append(row["MaskPath"])
            merit[names.get(row["LabelName"], row["LabelName"])][row["ImageID"]] |= 2
    with official_layout(boxes):
        for row in _rows(boxes):
            flawless = all(row[flag] != "1" for flag in FLAWS)
            merit[names.get(row["LabelName"], row["LabelName"])][row["ImageID"]] |= flawless

    chosen = sorted(masks) if choice.is_whole else _best_donors(merit, choice)
    present = session.photos("openimages-photo", folder / "validation", [f"{photo}.jpg" for photo in chosen])
    by_archive: dict[str, list[str]] = defaultdict(list)
    for name in present:
        by_archive[name[0]] += masks[name.removesuffix(".jpg")]
    for digit, wanted in sorted(by_archive.items()):
        session.members(session.table.file("openimages-masks", digit), folder / "validation-masks", wanted)
    return {"objects": folder}, len(present)


def _best_donors(merit: dict[str, dict[str, int]], choice: Choice) -> list[str]:
    """Without classes, the limit is shared among those that a build can paste."""
    if choice.classes:
        groups = choice.labels_meant(merit)
    else:
        lexicon, by_class = load_lexicon(), defaultdict(list)
        for label in sorted(merit):
            by_class[lexicon.class_of(label)].append(label)
        groups = [
            labels for name, labels in by_class.items() if name != "person" and name in lexicon.detected
        ]
    ranked = (sorted((-m, photo) for label in group for photo, m in merit[label].items()) for group in groups)
    return in_turns([photo for _, photo in group] for group in ranked)[: choice.limit]


def fetch_places365(session: Session, choice: Choice) -> Inputs:
    folder = session.out / "places365"
    lists = ("categories_places365.txt", "places365_val.txt")
    paths = session.documents("places365-lists", folder, *lists, in_part=choice.limit is not None)
    categories, labels = (re.findall(r"(\S+) +(\d+)", path.read_text("utf-8", "replace")) for path in paths)
    named = {number: name[3:].replace("_", " ") for name, number in categories}
    wanted = set() if choice.classes else set(named)
    for asked in choice.classes:
        tidy = asked.lower().replace("_", " ")
        meant = {number for number, name in named.items() if tidy in (name, name.partition("/")[0])}
        if not meant:
            raise unknown_class(asked, named.values())
        wanted |= meant
    names, photos = {name for name, number in labels if number in wanted}, folder / "val_large"
    if choice.limit is None:
        session.members(session.table.file("places365-photos"), photos, names)
    else:
        session.first_members("places365-photos", photos, names, choice.limit)
    return {"scenes": folder}, sum((photos / name).exists() for name in names)


def _rows(path: Path, columns: list[str] | None = None) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        yield from csv.DictReader(stream, columns)
