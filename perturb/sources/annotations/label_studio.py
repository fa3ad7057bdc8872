"""Label Studio's JSON and JSON-MIN exports. Coordinates are percentages of the upright photo."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from perturb.core.errors import InputError
from perturb.core.phrases import counted
from perturb.core.records import ImageRef
from perturb.imaging.arrays import Mask
from perturb.sources import files
from perturb.sources.annotations.export import Export
from perturb.sources.annotations.marks import (
    Annotations,
    Listed,
    Marks,
    Shape,
    class_name,
    ellipse_shape,
    mask_shape,
    number,
    paintable,
    polygon_shape,
    stated_size,
    turned_box_shape,
)
from perturb.sources.folders import IMAGE_SUFFIXES
from perturb.sources.frames import Size, scaled
from perturb.sources.json_files import JsonFile
from perturb.sources.sideways import UNIT

_PERCENT = (100, 100)
_SIGNS = re.compile(
    r'"(original_width|from_name|annotation_id|file_upload|completed_by|(rectangle|polygon|brush)labels)"'
)
_GEOMETRY = {"x", "points", "rle", "vertices", "imageDataURL"}

Region = dict[str, Any]


def find_label_studio(export: Export) -> list[Annotations]:
    return [
        LabelStudioFile(export.refs[name])
        for name, head in export.heads.items()
        if head.startswith("[") and (_SIGNS.search(head) or ('"annotations"' in head and '"result"' in head))
    ]


class LabelStudioFile:
    def __init__(self, ref: ImageRef) -> None:
        self.name, self.refs = files.describe(ref), [ref]
        self.notices: list[str] = []
        self.listed: dict[str, Listed] = {}
        self._regions: dict[str, list[Region]] = {}
        waiting = repeated = 0
        keys: dict[tuple[str, ...], str] = {}
        for where, task in JsonFile(ref).records():
            try:
                opinions, names = _opinions(task), _names(task)
            except (TypeError, AttributeError, ValueError) as error:
                raise InputError(
                    f"{where} is not laid out as a Label Studio task. Export it again."
                ) from error
            if not opinions:
                waiting += 1
                continue
            # JSON-MIN repeats a task for each of its annotations.
            key = keys.setdefault(names, where)
            repeated += len(opinions) > 1 or key != where
            self.listed[key], self._regions[key] = Listed(names), opinions[-1]
        if not self.listed:
            raise InputError(f"{self.name} has no submitted annotation. Submit some, and export it again.")
        if waiting:
            self.notices.append(
                f"{self.name}: passed over {counted(waiting, 'task')} with no submitted annotation. "
                "Drafts and predictions are not read."
            )
        if repeated:
            self.notices.append(
                f"{self.name}: {counted(repeated, 'task')} had several annotations. "
                "The ground truth is used, or else the last."
            )
        # The export has no list of labels. One that was used in any photo was on offer in all.
        self._used = frozenset(
            name for regions in self._regions.values() for region in regions for name in _labels(region)
        )

    def marks(self, keys: Iterable[str]) -> dict[str, Marks]:
        found = {}
        for key in keys:
            try:
                found[key] = self._marks(self._regions[key])
            except (ValueError, TypeError) as error:
                raise InputError(f"{key} has a bad region ({error}). Correct it, or export again.") from error
        return found

    def _marks(self, regions: list[Region]) -> Marks:
        sizes = (stated_size(one.get("original_width"), one.get("original_height")) for one in regions)
        size_wh = next(filter(None, sizes), UNIT)
        # A task that was only tagged or captioned was not searched for objects.
        searched = not regions or any(_GEOMETRY & region.keys() for region in regions)
        marks = Marks(size_wh, self._used if searched else frozenset(), drawn_on="stretched")
        for region in regions:
            labels = _labels(region)
            if not _GEOMETRY & region.keys():
                marks.unread.append((str(region.get("type", "tag")), ""))
            elif len(labels) != 1:
                kind = "several labels" if labels else "no label"
                marks.unread += [(kind, name) for name in labels or [""]]
            elif {"height", "radiusX", "points", "rle"}.isdisjoint(region) or region.get("closed") is False:
                marks.unread.append((str(region.get("type", "point")).removesuffix("labels"), labels[0]))
            else:
                marks.add(labels[0], _shape(region, size_wh))
        return marks


def _opinions(task: dict[str, Any]) -> list[list[Region]]:
    """The regions of each submitted annotation, the most trusted last."""
    if "data" not in task and "annotations" not in task:
        lists = (value for value in task.values() if isinstance(value, list))
        regions = [region for value in lists for region in value if isinstance(region, dict)]
        return [regions] if regions else []
    given = task.get("annotations") or task.get("completions") or []
    submitted = [one for one in given if not one.get("was_cancelled") and not one.get("skipped")]
    submitted.sort(key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at") or "")))
    return [list(_merged(one.get("result") or [])) for one in submitted]


def _merged(results: list[dict[str, Any]]) -> Iterator[Region]:
    """A shape and its label may be two results with one id."""
    regions: dict[object, Region] = {}
    for index, result in enumerate(results):
        if result.get("type") != "relation":
            key = result.get("id") or index
            regions[key] = {**result, **regions.get(key, {}), **(result.get("value") or {})}
    return iter(regions.values())


def _labels(region: Region) -> list[str]:
    lists = (value for key, value in region.items() if key.endswith("labels") and isinstance(value, list))
    return list(dict.fromkeys(class_name(name) for value in lists for name in value if name))


def _names(task: dict[str, Any]) -> tuple[str, ...]:
    data = task.get("data") or task
    paths = {key: _path(value) for key, value in data.items() if isinstance(value, str)}
    pictures = (path for path in paths.values() if path.lower().endswith(IMAGE_SUFFIXES))
    return paths.get("image") or next(pictures, ""), str(task.get("file_upload") or "")


def _path(url: str) -> str:
    if not url.startswith(("/data/", "http://", "https://")):
        return url
    parts = urlsplit(url)
    # Files of a local storage are served as /data/local-files/?d=PATH.
    return parse_qs(parts.query.replace("+", "%2B")).get("d", [unquote(parts.path)])[0]


def _shape(region: Region, size_wh: Size) -> Shape | None:
    def pixels(*keys: str) -> tuple[float, ...]:
        return scaled([number(region.get(key)) for key in keys], _PERCENT, size_wh)

    if "points" in region:
        ring = [number(value) for x, y in region["points"] for value in (x, y)]
        return polygon_shape(scaled(ring, _PERCENT, size_wh))
    degrees = number(region.get("rotation") or 0)
    if size_wh == UNIT and (degrees or "rle" in region):
        raise ValueError("it has no original_width and original_height")
    if "rle" in region:
        return mask_shape(_brush_mask(bytes(list(region["rle"])), paintable(size_wh)))
    if "radiusX" in region:
        x, y, x_radius, y_radius = pixels("x", "y", "radiusX", "radiusY")
        return ellipse_shape((x, y), (x_radius, y_radius), degrees)
    x, y, width, height = pixels("x", "y", "width", "height")
    return turned_box_shape((x, y, x + width, y + height), degrees, (x, y))


def _brush_mask(packed: bytes, size_wh: Size) -> Mask:
    """A brush stroke is an RGBA picture, packed as runs in a stream of bits. Its alpha is the mask."""
    position = 0

    def take(bits: int) -> int:
        nonlocal position
        start, position = position, position + bits
        end_byte = (position + 7) // 8
        if end_byte > len(packed):
            raise ValueError("a brush mask is cut short")
        return int.from_bytes(packed[start // 8 : end_byte]) >> (-position % 8) & ((1 << bits) - 1)

    total, value_bits = take(32), take(5) + 1
    length_bits = [take(4) + 1 for _ in range(4)]
    if total != size_wh[0] * size_wh[1] * 4:
        raise ValueError("a brush mask is not {}x{} pixels".format(*size_wh))
    painted, done = np.zeros(total, bool), 0
    while done < total:
        repeats, length = take(1), take(length_bits[take(2)]) + 1
        values = [take(value_bits) >= 128 for _ in range(1 if repeats else length)]
        painted[done : done + length] = values
        done += length
    return painted[3::4].reshape(size_wh[::-1])
