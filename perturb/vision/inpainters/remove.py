"""The one way to remove something: dilate, crop with context, shrink, inpaint and paste back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from perturb.core.errors import InputError
from perturb.core.registry import INPAINTERS
from perturb.core.settings import Compute, InpainterSettings
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.texture import textured, useful_side
from perturb.vision.weights import made_once

Window = tuple[slice, slice]

_REFERENCE_SIDE = 640  # Lengths below, and the dilation, are in pixels of a photo with this long side.
_MIN_CONTEXT = 24
_JOINING_GAP = 32
_AVOID_MARGIN = 3  # Outlines are loose, and an object's fringe would be cloned.
_SOURCE_PER_HOLE = 1.0  # A crop widens until it has this many usable pixels for each one to fill.


class Inpainter(ABC):
    """Fills holes. `seconds_a_hole` is its rough cost on one CPU core, for a dry run."""

    seconds_a_hole = 0.1
    needs_texture = False  # Its fills come out smoother than the photo.

    def __init__(self, settings: InpainterSettings | None = None, compute: Compute | None = None) -> None:  # noqa: B027
        """Load the model, if there is one."""

    @classmethod
    def check(cls, settings: InpainterSettings) -> None:
        """Raise InputError if it cannot run with these settings. Loads no model."""
        if settings.model is not None:
            raise InputError(
                f"inpainter.model is {settings.model!r}, but the {settings.backend} back end takes no model. "
                "Set inpainter.backend to diffusers, lama or edgeconnect, or leave the model out."
            )

    @abstractmethod
    def fill(self, image: Rgb, hole: Mask, avoid: Mask) -> Rgb:
        """A new image of the same size with `hole` filled in, cloning nothing from `avoid`.

        The masks do not overlap, and `hole` is neither empty nor the whole image.
        Only the result's pixels in and beside `hole` are used.
        """


def load_inpainter(settings: InpainterSettings, compute: Compute) -> Inpainter:
    kind = INPAINTERS[settings.backend]
    kind.check(settings)
    unframed = settings.model_copy(update={"dilation": 0, "context": 0})  # Only `remove` reads these.
    return cast(Inpainter, made_once(kind, unframed, compute))


@dataclass(frozen=True)
class Filled:
    image: Rgb
    hole: Mask
    """Outside it, `image` equals the source exactly."""


def remove(
    image: Rgb,
    mask: Mask,
    inpainter: Inpainter,
    settings: InpainterSettings,
    *,
    protect: Mask | None = None,
    avoid: Mask | None = None,
) -> Filled:
    """Replace `mask` and a margin round it with background.

    `protect` pixels never change. Neither they nor `avoid` pixels are cloned into the hole, so leave
    out of both whatever the object `rests_on`. LaMa and diffusion do not clone, and see the whole crop.
    """
    unit = max(mask.shape) / _REFERENCE_SIDE
    nothing = np.zeros_like(mask)
    protect = nothing if protect is None else protect
    avoid = protect if avoid is None else avoid | protect
    radius = max(1.0, settings.dilation * unit) if settings.dilation else 0.0
    distance = _distance_to(mask)
    hole = (distance <= radius) & ~protect
    avoid = (_distance_to(avoid) <= _AVOID_MARGIN * unit) & ~hole

    result, retextured = image.copy(), getattr(inpainter, "needs_texture", False)
    for part in _far_apart_parts(hole, _JOINING_GAP * unit):
        window = _window(part, ~hole & ~avoid, settings.context, _MIN_CONTEXT * unit)
        side = min(settings.max_side, useful_side(hole[window].shape)) if retextured else settings.max_side
        fill = _fill_shrunk(image[window], hole[window], avoid[window], inpainter, side)
        inside = part[window]
        if retextured:
            fill = textured(
                np.where(hole[window][..., None], fill, image[window]), hole[window], avoid[window]
            )
        opacity = _opacity(distance[window][inside], radius)[:, None]
        result[window][inside] = np.rint(opacity * fill[inside] + (1 - opacity) * image[window][inside])
    return Filled(result, hole)


def _distance_to(mask: Mask) -> NDArray[np.float32]:
    if not mask.any():
        return np.full(mask.shape, np.inf, np.float32)
    distance = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(distance, np.float32)


def _opacity(distance: NDArray[np.float32], radius: float) -> NDArray[np.float32]:
    """Fade over the outer third of the margin. Further in, the object's fringe would show as a ghost."""
    return np.clip((radius + 1 - distance) / (radius / 3 + 1), 0, 1)


def _far_apart_parts(hole: Mask, gap: float) -> list[Mask]:
    count, labels = cv2.connectedComponents((_distance_to(hole) <= gap / 2).astype(np.uint8))
    return [hole & (labels == label) for label in range(1, count)]


def _window(part: Mask, source: Mask, context: float, min_margin: float) -> Window:
    x, y, width, height = cv2.boundingRect(part.astype(np.uint8))
    margin = max(1, round(min_margin), round(context * (width * height) ** 0.5))
    wanted = _SOURCE_PER_HOLE * np.count_nonzero(part)
    while True:
        window = np.s_[max(0, y - margin) : y + height + margin, max(0, x - margin) : x + width + margin]
        if np.count_nonzero(source[window]) >= wanted or source[window].shape == source.shape:
            return window
        margin += margin // 2 + 1


def _fill_shrunk(crop: Rgb, hole: Mask, avoid: Mask, inpainter: Inpainter, max_side: int) -> Rgb:
    height, width = hole.shape
    scale = min(1.0, max_side / max(height, width))
    size_wh = (max(1, round(width * scale)), max(1, round(height * scale)))
    small = np.asarray(cv2.resize(crop, size_wh, interpolation=cv2.INTER_AREA), np.uint8)
    small_hole = resize_hole(hole, size_wh)
    # Blanked, so that no back end can let the removed object show through.
    blanked = np.where(small_hole[..., None], np.uint8(128), small)
    if small_hole.all():
        return np.full_like(crop, 128)
    fill = inpainter.fill(blanked, small_hole, resize_hole(avoid, size_wh) & ~small_hole)
    fill = np.where(small_hole[..., None], fill, small)
    return np.asarray(cv2.resize(fill, (width, height), interpolation=cv2.INTER_CUBIC), np.uint8)


def resize_hole(mask: Mask, size_wh: tuple[int, int]) -> Mask:
    """Set every pixel that the mask touches at all."""
    return np.asarray(cv2.resize(mask.astype(np.float32), size_wh, interpolation=cv2.INTER_AREA) > 0)
