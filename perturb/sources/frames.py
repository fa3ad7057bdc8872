"""Carrying boxes and outlines from the frame that they were drawn in to the upright photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from perturb.core.records import Box, Polygons, Rle
from perturb.imaging.arrays import Mask
from perturb.imaging.outlines import polygons_to_rle, resize_mask, to_mask

Size = tuple[int, int]

# What makes a photo upright, by EXIF orientation: swap the axes, then mirror x, then mirror y.
_STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
ORIENTATION_OF_ROTATION_CCW = {0: 1, 90: 8, 180: 3, 270: 6}


def known_orientation(value: object) -> int:
    return value if isinstance(value, int) and value in _STEPS else 1


def turn_image(image: Image.Image, orientation: int) -> Image.Image:
    moves = (Image.Transpose.TRANSPOSE, Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM)
    for needed, move in zip(_STEPS[orientation], moves, strict=True):
        if needed:
            image = image.transpose(move)
    return image


def turn_fractions(box: Box, orientation: int) -> Box:
    swap, mirror_x, mirror_y = _STEPS[orientation]
    x0, y0, x1, y1 = (box[1], box[0], box[3], box[2]) if swap else box
    if mirror_x:
        x0, x1 = 1 - x1, 1 - x0
    if mirror_y:
        y0, y1 = 1 - y1, 1 - y0
    return (x0, y0, x1, y1)


def turn_ring(ring: tuple[float, ...], orientation: int) -> tuple[float, ...]:
    """A flat ring whose corners are fractions of the photo's sides."""
    corners = zip(ring[::2], ring[1::2], strict=True)
    return tuple(value for x, y in corners for value in turn_fractions((x, y, x, y), orientation)[:2])


def scaled(points: Sequence[float], from_wh: Size, to_wh: Size) -> tuple[float, ...]:
    """Flat `x, y, x, y...` points in another frame."""
    return tuple(value * to_wh[i % 2] / from_wh[i % 2] for i, value in enumerate(points))


def same_shape(a: Size, b: Size) -> bool:
    """Whether one can be a resized copy of the other, allowing for rounding."""
    return abs(a[0] * b[1] - a[1] * b[0]) <= max(*a, *b) + 0.005 * a[0] * b[1]


@dataclass(frozen=True, slots=True)
class Frame:
    """A photo's upright size, and the EXIF orientation that made it so."""

    size_wh: Size
    orientation: int = 1

    @classmethod
    def of_stored(cls, stored_wh: Size, orientation: int) -> "Frame":
        return cls((stored_wh[1], stored_wh[0]) if _STEPS[orientation][0] else stored_wh, orientation)

    @property
    def stored_wh(self) -> Size:
        return Frame.of_stored(self.size_wh, self.orientation).size_wh

    def is_sideways(self, drawn_wh: Size) -> bool:
        """Whether this size has the shape of the stored pixels, and not that of the upright photo."""
        if self.stored_wh == self.size_wh:
            return False
        return drawn_wh == self.stored_wh or (
            same_shape(drawn_wh, self.stored_wh) and not same_shape(drawn_wh, self.size_wh)
        )

    def turn_for(self, drawn_wh: Size) -> int:
        """Annotations are taken as upright unless their frame has the shape of the stored pixels alone."""
        if self.is_sideways(drawn_wh):
            return self.orientation
        if same_shape(drawn_wh, self.size_wh):
            return 1
        raise ValueError("it is {}x{}, but was annotated at {}x{}".format(*self.size_wh, *drawn_wh))

    def fractions(self, box: Box, drawn_wh: Size) -> Box:
        x0, y0, x1, y1 = (
            min(max(value / side, 0.0), 1.0) for value, side in zip(box, drawn_wh * 2, strict=True)
        )
        return turn_fractions((x0, y0, x1, y1), self.turn_for(drawn_wh))

    def box(self, box: Box, drawn_wh: Size) -> Box:
        fractions = self.fractions(box, drawn_wh)
        x0, y0, x1, y1 = (
            round(part * side, 6) for part, side in zip(fractions, self.size_wh * 2, strict=True)
        )
        return (x0, y0, x1, y1)

    def mask(self, mask: Mask) -> Mask:
        turn = self.turn_for((mask.shape[1], mask.shape[0]))
        return resize_mask(np.array(turn_image(Image.fromarray(mask), turn)), self.size_wh)

    def outline(self, outline: Polygons | Rle, drawn_wh: Size) -> Mask:
        if isinstance(outline, Rle):
            self.turn_for(outline.size_wh)
            return self.mask(to_mask(outline, outline.size_wh))
        turn = self.turn_for(drawn_wh)
        # Drawn at the photo's own resolution, so that an enlarged outline stays smooth.
        canvas = Frame.of_stored(self.size_wh, turn).size_wh
        scales = (canvas[0] / drawn_wh[0], canvas[1] / drawn_wh[1])
        rings = tuple(tuple(value * scales[i % 2] for i, value in enumerate(ring)) for ring in outline.rings)
        mask = to_mask(polygons_to_rle(Polygons(rings), canvas), canvas)
        return mask if turn == 1 else np.array(turn_image(Image.fromarray(mask), turn))
