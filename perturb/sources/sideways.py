"""Annotations that state the stored size of a photo which its EXIF tag turns by a quarter.

Tools mean three things by that, and their files look alike:

- `stored`: the objects were drawn on the pixels as they are stored, lying on their side.
- `upright`: they are in pixels of the upright photo, and only the stated size is wrong.
- `stretched`: they were drawn upright, and then scaled to the wrong size, as in Label Studio's COCO export.
"""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from perturb.core.records import ImageRef, Instance, Photo, Polygons, Rle
from perturb.imaging.arrays import Rgb
from perturb.imaging.outlines import mask_box, resize_mask, to_mask, to_rle
from perturb.sources.frames import Frame, Size, same_shape, scaled, turn_fractions, turn_image, turn_ring

UNIT = (1, 1)
"""The frame of coordinates that are fractions of the photo's sides."""

_LOOKING_SIDE = 384
_OVERHANG = 1.02
_NOISE = 4.0
# On COCO's polygons, a smaller lead or a weaker alignment picks the wrong meaning now and then.
_MIN_LEAD = 1.3
_MIN_ALIGNMENT = 1.5


class SidewaysError(ValueError):
    """The message follows the photo's name."""


def is_in_doubt(photo: Photo, frame: Frame) -> bool:
    """A mask has the shape of what it was painted on, so only boxes and polygons leave doubt."""
    if not (photo.instances and photo.size_wh and frame.is_sideways(photo.size_wh)):
        return False
    outlines = [instance.outline for instance in photo.instances]
    if any(isinstance(outline, Rle) and frame.is_sideways(outline.size_wh) for outline in outlines):
        return False
    return not all(isinstance(outline, Rle | ImageRef) for outline in outlines)


def redrawn(photo: Photo, frame: Frame, drawn_on: str) -> Photo:
    """The photo with its annotations in upright pixels, given what they were drawn on."""
    drawn_wh = photo.size_wh or (frame.stored_wh if drawn_on == "stored" else frame.size_wh)
    if drawn_on == "upright" and frame.is_sideways(drawn_wh):
        drawn_wh = (drawn_wh[1], drawn_wh[0])
    turn = frame.orientation if drawn_on == "stored" else 1
    instances = tuple(_moved(instance, drawn_wh, turn, frame.size_wh) for instance in photo.instances or ())
    return replace(photo, instances=instances, size_wh=frame.size_wh)


def settled(photo: Photo, frame: Frame, rgb: Rgb) -> Photo:
    """Redrawn in the one way in which the outlines follow the photo's edges."""
    assert photo.instances and photo.size_wh
    (width, height), boxes = photo.size_wh, [instance.box_xyxy for instance in photo.instances]
    right, bottom = (max(box[edge] for box in boxes) / _OVERHANG for edge in (2, 3))
    meanings = ["stored", "stretched"] if right <= width and bottom <= height else []
    meanings += ["upright"] if right <= height and bottom <= width else []
    candidates = [redrawn(photo, frame, meaning) for meaning in meanings]
    if len(candidates) == 1:
        return candidates[0]
    fits = [_fit(candidate, rgb) for candidate in candidates]
    for candidate, fit in zip(candidates, fits, strict=True):
        rivals = (other for other in fits if other is not fit)
        if fit[1] >= _MIN_ALIGNMENT and all((fit >= _MIN_LEAD * other).all() for other in rivals):
            return candidate
    raise SidewaysError(
        f"is turned by its EXIF tag, and its annotations state the size before the turn ({width}x{height}), "
        "so it is unclear where they lie. Add --set drawn_on=stretched if they come from Label Studio, "
        "drawn_on=upright if another tool showed the photo upright, or drawn_on=stored if it lay on its side."
    )


def _moved(instance: Instance, drawn_wh: Size, turn: int, size_wh: Size) -> Instance:
    x0, y0, x1, y1 = scaled(instance.box_xyxy, drawn_wh, UNIT)
    x0, y0, x1, y1 = (round(v, 6) for v in scaled(turn_fractions((x0, y0, x1, y1), turn), UNIT, size_wh))
    outline = instance.outline
    if isinstance(outline, Polygons):
        rings = (turn_ring(scaled(ring, drawn_wh, UNIT), turn) for ring in outline.rings)
        outline = Polygons(tuple(scaled(ring, UNIT, size_wh) for ring in rings))
    elif isinstance(outline, Rle):
        painted = Image.fromarray(to_mask(outline, outline.size_wh))
        is_upright = same_shape(outline.size_wh, size_wh) and not same_shape(drawn_wh, size_wh)
        mask = resize_mask(np.array(turn_image(painted, 1 if is_upright else turn)), size_wh)
        return replace(instance, box_xyxy=mask_box(mask), outline=to_rle(mask))
    return replace(instance, box_xyxy=(x0, y0, x1, y1), outline=outline)


def _fit(photo: Photo, rgb: Rgb) -> np.ndarray:
    """How sharply the colour changes across the polygons, and how much more so than along them."""
    small = Image.fromarray(rgb)
    full_wh = small.size
    small.thumbnail((_LOOKING_SIDE, _LOOKING_SIDE))
    outlines = (instance.outline for instance in photo.instances or ())
    rings = [ring for outline in outlines if isinstance(outline, Polygons) for ring in outline.rings]
    mask = to_mask(Polygons(tuple(scaled(ring, full_wh, small.size) for ring in rings)), small.size)
    (colour_x, colour_y), (normal_x, normal_y) = _slopes(np.asarray(small)), _slopes(mask)
    length = np.hypot(normal_x, normal_y).sum()
    if not length:
        return np.zeros(2)
    across = np.linalg.norm(colour_x * normal_x + colour_y * normal_y, axis=2).sum() / length
    along = np.linalg.norm(colour_x * normal_y - colour_y * normal_x, axis=2).sum() / length
    return np.array([across, (across + _NOISE) / (along + _NOISE)])


def _slopes(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    smooth = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 1.0)
    return np.atleast_3d(cv2.Sobel(smooth, -1, 1, 0)), np.atleast_3d(cv2.Sobel(smooth, -1, 0, 1))
