"""The boxes that a question table draws around objects.

A table is first of all its questions, so a box that cannot be used is remarked on and stops nothing.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from perturb.core.records import GivenBox
from perturb.sources.headings import heading_key
from perturb.sources.remarks import Remarks

_NAMES = ("object", "objectname", "objectclass", "objectlabel", "objects", "boxlabel", "class", "classname")
_CORNERS, _SIZE, _CENTRE, _UNKNOWN = "corners", "size", "centre", "unknown"
_ONE_CELL = re.compile(
    r"(?:(b|bounding)?box(?:es)?|(?=xy))"
    r"(?:(xyxy|x0y0x1y1|x1y1x2y2|xminyminxmaxymax)|(xywh|xywidthheight)|(cxcywh))?"
    r"(?:(?:in)?(?:pixels|px|fractions))?"
)
_IN_FOUR_CELLS = {
    ("xmin", "ymin", "xmax", "ymax"): _CORNERS,
    ("x0", "y0", "x1", "y1"): _CORNERS,
    ("x1", "y1", "x2", "y2"): _CORNERS,
    ("left", "top", "right", "bottom"): _CORNERS,
    **{
        (*point, *size): layout
        for point, layout in {
            **dict.fromkeys((("x", "y"), ("left", "top"), ("xmin", "ymin")), _SIZE),
            **dict.fromkeys((("cx", "cy"), ("xcenter", "ycenter"), ("centerx", "centery")), _CENTRE),
        }.items()
        for size in (("w", "h"), ("width", "height"))
    },
}
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?%?")
_SLACK = 0.02  # Tools let a box in fractions overshoot the photo a little.


@dataclass(frozen=True, slots=True)
class BoxColumns:
    """`name` is the column of the object's class. `numbers` are one column or four."""

    name: str | None
    numbers: tuple[str, ...]
    layout: str


@lru_cache(maxsize=256)
def box_columns(headings: tuple[str, ...]) -> BoxColumns | None:
    keys = {heading_key(heading): heading for heading in headings}
    name = next((keys[key] for key in _NAMES if key in keys), None)
    for four, layout in _IN_FOUR_CELLS.items():
        for prefix in ("box", "bbox", ""):
            if all(prefix + key in keys for key in four):
                return BoxColumns(name, tuple(keys[prefix + key] for key in four), layout)
    found = []
    for key, heading in keys.items():
        if match := _ONE_CELL.fullmatch(key):
            # COCO's bbox has a width and a height, and many another's two corners.
            layouts = {_CORNERS: match[2], _SIZE: match[3], _CENTRE: match[4], _UNKNOWN: match[1]}
            found.append(BoxColumns(name, (heading,), next(filter(layouts.get, layouts), _CORNERS)))
    return min(found, key=lambda one: one.layout == _UNKNOWN, default=None)


def read_boxes(
    rows: Iterable[tuple[str, Mapping[str, object]]], remarks: Remarks
) -> list[tuple[GivenBox, ...]]:
    """The boxes of each row."""
    found, inverted = [], False
    for where, cells in rows:
        columns = box_columns(tuple(cells))
        try:
            found.append(_boxes(cells, columns) if columns else ())
        except _InvertedError as error:
            # One such box suggests that the others' last numbers are a width and a height too.
            remarks.add(
                "No box is used, as one ends before it starts. Boxes are read as x0,y0,x1,y1; "
                "if they are x,y,width,height, name the column box_xywh",
                *(where, str(error)),
            )
            found.append(())
            inverted = True
        except ValueError as error:
            remarks.add(f"A box is not used: {error}", where)
            found.append(())
        if found[-1] and columns and columns.layout == _SIZE and len(columns.numbers) > 1:
            x, y = columns.numbers[:2]
            remarks.add(f"{x} and {y} are read as a box's top left corner; name a centre cx and cy", where)
    return [() for _ in found] if inverted else found


class _InvertedError(ValueError):
    pass


def _boxes(cells: Mapping[str, object], columns: BoxColumns) -> tuple[GivenBox, ...]:
    if len(columns.numbers) == 1:
        numbers, named = _numbers_in(cells[columns.numbers[0]])
    else:
        each = (_own_number(cells[column]) for column in columns.numbers)
        numbers, named = list(filter(None, each)), None
    layout, names = named or columns.layout, _names(cells[columns.name] if columns.name else None)
    # A column named `box` may as well be the carton that a product came in.
    if not numbers or (len(numbers) % 4 and not (names and len(numbers) > 1)):
        return ()
    if layout == _UNKNOWN:
        raise ValueError(
            f"{columns.numbers[0]} may be x0,y0,x1,y1 or x,y,width,height. Name it box_xyxy or box_xywh"
        )
    if len(numbers) % 4:
        raise ValueError("it is not four numbers")
    fours = [numbers[start : start + 4] for start in range(0, len(numbers), 4)]
    if len(names) not in (1, len(fours)):
        raise ValueError("nothing says what is in it. Give its class in a column named object")
    return tuple(_box(names[at % len(names)], four, layout) for at, four in enumerate(fours))


def _own_number(cell: object) -> str | None:
    """In a cell of its own, a number may have a decimal comma or marks between its thousands."""
    text = "".join(unicodedata.normalize("NFKC", str(cell)).lower().split()).removesuffix("px")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError("a number such as 1,400 could be 1400 or 1.4. Write it without the comma")
    text = re.sub(r"[.,](?=\d{3}[.,])", "", text).replace(",", ".")
    return text if _NUMBER.fullmatch(text) else None


def _numbers_in(cell: object) -> tuple[list[str], str | None]:
    """With their layout, where the cell names its numbers."""
    text = unicodedata.normalize("NFKC", str(cell)).lower()
    pairs = re.findall(rf"\b([a-z][a-z_\d]{{0,20}})['\"]?\s*[:=]\s*['\"]?({_NUMBER.pattern})", text)
    named = {heading_key(key): number for key, number in pairs}
    for four, layout in _IN_FOUR_CELLS.items():
        if named.keys() >= set(four) and len(named) == len(pairs):
            return [named[key] for key in four], layout
    if text.count(";") == 3 and all(part.count(",") < 2 for part in text.split(";")):
        text = text.replace(",", ".")
    return _NUMBER.findall(text), _UNKNOWN if pairs else None


def _names(cell: object) -> list[str]:
    parts = cell if isinstance(cell, list) else re.split(r"[,;|]", "" if cell is None else str(cell))
    names = [" ".join(str(part).strip(" []'\"").replace("_", " ").lower().split()) for part in parts]
    return [name for name in names if name != "nan" and re.search(r"[^\W\d]", name)]


def _box(name: str, written: Sequence[str], layout: str) -> GivenBox:
    numbers = [float(one.removesuffix("%")) / (100 if one.endswith("%") else 1) for one in written]
    x0, y0, x1, y1 = numbers
    if layout == _CENTRE:
        x0, y0 = x0 - x1 / 2, y0 - y1 / 2
    if layout != _CORNERS:
        x1, y1 = x0 + x1, y0 + y1
    if layout == _CORNERS and (x1 < x0 or y1 < y0):
        raise _InvertedError(",".join(written))
    if not (x1 > max(x0, 0) and y1 > max(y0, 0) and math.isfinite(x0 + y0 + x1 + y1)):
        raise ValueError("it covers no part of the photo")
    fractions = max(numbers) <= 1 + _SLACK
    top = 1.0 if fractions else math.inf
    left, upper, right, lower = (round(min(max(one, 0.0), top), 6) for one in (x0, y0, x1, y1))
    return GivenBox(name, (left, upper, right, lower), fractions)
