"""What every annotation format is read into."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from perturb.core.on_disk import DiskGroups
from perturb.core.records import Box, ImageRef, Instance, Polygons, Rle
from perturb.imaging.arrays import Mask
from perturb.imaging.outlines import mask_box, to_rle
from perturb.sources.frames import Size
from perturb.sources.images import MAX_MASK_PIXELS

# Drawing a polygon takes memory in proportion to its length.
MAX_COORDINATE = 1e6
_ELLIPSE_CORNERS = 48


@dataclass(frozen=True, slots=True)
class Listed:
    """A photo as an annotation file names it.

    `names` are paths, the most trusted first. `beside` is the folder of a file about this photo alone.
    """

    names: tuple[str, ...]
    beside: str = ""


@dataclass(slots=True)
class Marks:
    """One photo's objects, in the frame `size_wh`, which is `UNIT` for fractions.

    `asked` are the classes whose every instance was to be marked. `unread` has the kind and the class of each
    shape that outlines nothing. `drawn_on` is set where the tool is known: see `sideways`.
    """

    size_wh: Size | None
    asked: frozenset[str]
    instances: list[Instance] = field(default_factory=list)
    unread: list[tuple[str, str]] = field(default_factory=list)
    drawn_on: str | None = None
    license: str | None = None

    def add(self, name: str, shape: "Shape | None", *, crowd: bool = False) -> None:
        if shape is None:
            self.unread.append(("empty", name))
        else:
            self.instances.append(Instance(str(len(self.instances) + 1), name, *shape, crowd))

    def cautious(self) -> "Marks":
        """A class with an unread shape may have more members than `instances`, so they are not counted."""
        doubted = {name for _, name in self.unread}
        instances = [replace(one, crowd=True) if one.name in doubted else one for one in self.instances]
        return replace(self, instances=instances, asked=self.asked - doubted)


class Annotations(Protocol):
    """One export. `notices` is complete once `marks` has run."""

    name: str
    refs: list[ImageRef]
    notices: list[str]

    @property
    def listed(self) -> Mapping[str, Listed]:
        """Its photos, by a key of its own."""

    def marks(self, keys: Iterable[str]) -> Mapping[str, Marks]: ...


class StoredMarks(Mapping[str, Marks]):
    """Each photo's marks by its key, in a temporary file."""

    def __init__(self, found: Iterable[tuple[str, Marks]]) -> None:
        self._stored = DiskGroups[Marks]()
        for key, marks in found:
            self._stored.add(key, marks)

    def __getitem__(self, key: str) -> Marks:
        return self._stored[key][0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


Shape = tuple[Box, Polygons | Rle | ImageRef | None]


def class_name(written: object) -> str:
    """Without what typing and pasting leave in a name."""
    words = unicodedata.normalize("NFKC", str(written)).split()
    return re.sub(r"[\0-\x1f\u200b\ufeff]", "", " ".join(words)).rstrip(". ")


def number(value: object) -> float:
    """A coordinate, which some countries write with a decimal comma."""
    try:
        parsed = float(unicodedata.normalize("NFKC", str(value)).replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        raise ValueError(
            "a number is missing" if value in (None, "") else f"{value!r:.40} is not a number"
        ) from None
    if not abs(parsed) < MAX_COORDINATE:
        raise ValueError(f"{value!r:.40} is out of range")
    return parsed


def stated_size(width: object, height: object) -> Size | None:
    """None where a tool left it out, or wrote zeros."""
    size_wh = int(number(width or 0)), int(number(height or 0))
    return size_wh if min(size_wh) > 0 else None


def paintable(size_wh: Size | None) -> Size:
    """The size of a mask that is about to be made."""
    if size_wh is None:
        raise ValueError("a mask needs the photo's width and height")
    if size_wh[0] * size_wh[1] > MAX_MASK_PIXELS:
        raise ValueError("a mask of {}x{} is over {:,} pixels".format(*size_wh, MAX_MASK_PIXELS))
    return size_wh


def box_shape(x0: float, y0: float, x1: float, y1: float) -> Shape | None:
    return ((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), None) if x0 != x1 and y0 != y1 else None


def polygon_shape(ring: Sequence[float]) -> Shape | None:
    if len(ring) % 2:
        raise ValueError("a polygon has an odd count of coordinates")
    if len(ring) < 6 or not (box := _around(ring)):
        return None
    return box[0], Polygons((tuple(ring),))


def mask_shape(mask: Mask) -> Shape | None:
    return (mask_box(mask), to_rle(mask)) if mask.any() else None


def turned_box_shape(box: Box, degrees: float, pivot: tuple[float, float]) -> Shape | None:
    """The upright box around one that is turned clockwise. A rectangle is no outline of its object."""
    x0, y0, x1, y1 = box
    if not degrees % 360:
        return box_shape(*box)
    return _around(_turned((x0, y0, x1, y0, x1, y1, x0, y1), degrees, pivot))


def ellipse_shape(centre: tuple[float, float], radii: tuple[float, float], degrees: float) -> Shape | None:
    angles = [math.tau * step / _ELLIPSE_CORNERS for step in range(_ELLIPSE_CORNERS)]
    ring = [
        value
        for angle in angles
        for value in (centre[0] + radii[0] * math.cos(angle), centre[1] + radii[1] * math.sin(angle))
    ]
    return polygon_shape(_turned(ring, degrees, centre))


def _around(ring: Sequence[float]) -> Shape | None:
    return box_shape(min(ring[::2]), min(ring[1::2]), max(ring[::2]), max(ring[1::2]))


def _turned(ring: Sequence[float], degrees: float, pivot: tuple[float, float]) -> list[float]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = ((x - pivot[0], y - pivot[1]) for x, y in zip(ring[::2], ring[1::2], strict=True))
    return [
        value for x, y in offsets for value in (pivot[0] + x * cos - y * sin, pivot[1] + x * sin + y * cos)
    ]
