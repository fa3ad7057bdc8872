"""Putting an object into a photo so that it takes on the photo's light, softness and grain."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from perturb.banks.bank import Cutout
from perturb.core.records import Box, Instance
from perturb.edits.shared.canvas import Canvas
from perturb.imaging import light, looks, overlay
from perturb.imaging.arrays import Mask, Rgb, Rgba
from perturb.imaging.boxes import padded
from perturb.imaging.matte import sprite_of
from perturb.imaging.shadows import cast_shadow
from perturb.vision.scenery import LEVEL, SURFACES

_BOUNCE = 0.09
_TRUE_COLOURS = 0.3  # Of the relighting, where the answer hangs on a colour.
_SOME_GROUND = 0.25
_LYING = 1.25  # On a table, a thing under this height for its width lies flat.


@dataclass(frozen=True, slots=True)
class Placing:
    """`like` is an object of the photo at the same distance, and so in the same focus."""

    box_xyxy: Box
    like: Instance | None = None
    mirrored: bool = False
    true_colours: bool = False


def sprite_for(source: Cutout | Instance, placing: Placing, canvas: Canvas) -> Rgba:
    """At its size in the picture. One of the photo's own objects has the right light already."""
    x0, y0, x1, y1 = map(int, placing.box_xyxy)
    whole = canvas.bank.pixels(source) if isinstance(source, Cutout) else sprite_of(canvas.matte((source,)))
    if not whole.size:
        return np.zeros((y1 - y0, x1 - x0, 4), np.uint8)
    sprite = overlay.resized(whole, (x1 - x0, y1 - y0))[:, :: -1 if placing.mirrored else 1]
    colours, inside = np.ascontiguousarray(sprite[..., :3]), sprite[..., 3] > 127
    if isinstance(source, Cutout):
        strength = _TRUE_COLOURS if placing.true_colours else 1.0
        left, top, right, bottom = padded(placing.box_xyxy, 0.3 * (x1 - x0), canvas.layout.size_wh)
        around = np.median(canvas.photo[top:bottom:2, left:right:2], axis=(0, 1)).astype(np.float32)
        colours = light.tinted(
            light.relit(colours, source.light, canvas.light, strength), around, strength * _BOUNCE
        )
        colours = looks.to_greyscale(colours) if canvas.greyscale else colours
    wanted = canvas.sharpness(placing.like or Instance("", "", placing.box_xyxy))
    softened = looks.softened(np.dstack([colours, sprite[..., 3]]), looks.sharpness(colours, inside), wanted)
    colours = np.ascontiguousarray(softened[..., :3])
    return np.dstack(
        [light.grained(colours, light.grain_of(colours, inside), canvas.grain), softened[..., 3]]
    )


def shade_under(image: Rgb, mask: Mask, support: Sequence[float], hidden_by: Mask | None = None) -> None:
    """Draw the shadow of an object on this `support`, in place. In the air or on a wall it has none."""
    surface = SURFACES[int(np.argmax(support))] if support else "ground"
    aloft = surface in ("sky", "upright") and sum(support[at] for at in LEVEL) < _SOME_GROUND
    if aloft or not mask.any():
        return
    before = image.copy()
    _, _, width, height = cv2.boundingRect(mask.astype(np.uint8))
    cast_shadow(image, mask, lying=surface in ("table", "bed", "thing") and height < _LYING * width)
    if hidden_by is not None:
        image[hidden_by] = before[hidden_by]


def outline_at(sprite: Rgba, box: Box, shape: tuple[int, ...]) -> Mask:
    mask, (x0, y0, x1, y1) = np.zeros(shape[:2], np.bool_), map(int, box)
    mask[y0:y1, x0:x1] = sprite[..., 3] > 127
    return mask
