"""CVAT's own XML, "CVAT for images 1.1"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from xml.etree.ElementTree import Element

import numpy as np

from perturb.core.errors import InputError
from perturb.core.records import ImageRef, Polygons, Rle
from perturb.imaging.outlines import to_mask
from perturb.sources import files
from perturb.sources.annotations.export import Export, read_xml, text_at
from perturb.sources.annotations.marks import (
    Annotations,
    Listed,
    Marks,
    Shape,
    box_shape,
    class_name,
    ellipse_shape,
    mask_shape,
    number,
    paintable,
    polygon_shape,
    stated_size,
    turned_box_shape,
)
from perturb.sources.frames import Size

_READ = ("box", "polygon", "ellipse", "mask")


def find_cvat(export: Export) -> list[Annotations]:
    return [
        CvatFile(export.refs[name])
        for name, head in export.heads.items()
        if head.startswith("<") and re.search(r"<(\w+:)?annotations[\s>/]", head, re.IGNORECASE)
    ]


class CvatFile:
    def __init__(self, ref: ImageRef) -> None:
        self.name, self.refs = files.describe(ref), [ref]
        self.notices: list[str] = []
        root = read_xml(ref)
        self._images = {str(index): image for index, image in enumerate(root.findall("image"))}
        if not self._images and root.find("track") is not None:
            raise InputError(f'{self.name} holds the tracks of a video. Export it as "CVAT for images".')
        self.listed = {key: Listed((image.get("name", "").strip(),)) for key, image in self._images.items()}
        self._labels = frozenset(
            class_name(text_at(label, "name"))
            for label in root.iterfind("meta//labels/label")
            if text_at(label, "type") in ("", "any", "rectangle", "bbox", *_READ)
        )

    def marks(self, keys: Iterable[str]) -> dict[str, Marks]:
        found = {}
        for key in keys:
            try:
                found[key] = self._marks(self._images[key])
            except ValueError as error:
                raise InputError(
                    f"{self.name}, image {self.listed[key].names[0]}: {error}. "
                    "Correct it, or export the file again."
                ) from error
        return found

    def _marks(self, image: Element) -> Marks:
        # CVAT lists every photo of a task, whether or not anyone has got to it.
        asked = self._labels if len(image) else frozenset()
        marks = Marks(stated_size(image.get("width"), image.get("height")), asked, drawn_on="stored")
        groups: dict[tuple[str, object], list[Shape | None]] = defaultdict(list)
        for element in image:
            if not (name := class_name(element.get("label", ""))):
                raise ValueError(f"a <{element.tag}> has no label")
            if element.tag not in _READ:
                marks.unread.append((element.tag, name))
            elif element.get("outside") != "1":
                group = element.get("group_id", "0")
                groups[name, element if group == "0" else group].append(_shape(element, marks.size_wh))
        for (name, _), shapes in groups.items():
            # A group is one object in pieces, or an outline with its box. But it may also be several things.
            several = sum(bool(shape and shape[1]) for shape in shapes) > 1 or (
                sum(bool(shape and not shape[1]) for shape in shapes) > 1
            )
            marks.add(name, _joined([shape for shape in shapes if shape], marks.size_wh), crowd=several)
        return marks


def _shape(element: Element, size_wh: Size | None) -> Shape | None:
    def numbers(*names: str) -> list[float]:
        return [number(element.get(name)) for name in names]

    degrees = number(element.get("rotation", 0))
    if element.tag == "box":
        x0, y0, x1, y1 = numbers("xtl", "ytl", "xbr", "ybr")
        return turned_box_shape((x0, y0, x1, y1), degrees, ((x0 + x1) / 2, (y0 + y1) / 2))
    if element.tag == "ellipse":
        x, y, x_radius, y_radius = numbers("cx", "cy", "rx", "ry")
        return ellipse_shape((x, y), (x_radius, y_radius), degrees)
    if element.tag == "polygon":
        return polygon_shape(_listed_numbers(element.get("points", "")))
    left, top, width, height = map(int, numbers("left", "top", "width", "height"))
    # The runs go along the rows of the mask's own box, and start with background.
    runs = [int(run) for run in re.findall(r"[^,\s]+", element.get("rle", ""))]
    if sum(runs) != width * height or min(width, height, left, top, *runs) < 0:
        raise ValueError(f"a mask's run lengths do not add up to {width}x{height} pixels")
    paintable((width, height))
    patch = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)
    mask = np.zeros(paintable(size_wh)[::-1], bool)
    window = mask[top : top + height, left : left + width]
    window[:] = patch[: window.shape[0], : window.shape[1]]
    return mask_shape(mask)


def _listed_numbers(text: str) -> list[float]:
    return [number(part) for part in re.findall(r"[^,;\s]+", text)]


def _joined(shapes: list[Shape], size_wh: Size | None) -> Shape | None:
    if len(shapes) < 2:
        return next(iter(shapes), None)
    if outlines := [outline for _, outline in shapes if isinstance(outline, Polygons | Rle)]:
        return mask_shape(np.any([to_mask(outline, paintable(size_wh)) for outline in outlines], axis=0))
    x0s, y0s, x1s, y1s = zip(*(box for box, _ in shapes), strict=True)
    return box_shape(min(x0s), min(y0s), max(x1s), max(y1s))
