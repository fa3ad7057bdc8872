"""From a drawn outline to an opacity that follows the pixels, with no colour of the old background left."""

import cv2
import numpy as np

from perturb.imaging.arrays import Floats, Mask, Rgb, Rgba
from perturb.imaging.measures import around
from perturb.imaging.outlines import mask_box

_REACH = 0.005  # Of the photo's long side: about how far a drawn outline strays.
_DISTINCT = 28.0  # Colours this far apart tell the object from its background as often as not.


def matted(image: Rgb, mask: Mask, photo_side: float | None = None) -> Rgba:
    """The whole frame. The object's own colours are carried over its rim. Within that none changes.

    `photo_side` is the photo's long side, where `image` is only a window of it.
    """
    result = np.dstack([image, np.zeros(mask.shape, np.uint8)])
    if not mask.any():
        return result
    reach = max(2.0, _REACH * (photo_side or max(mask.shape)))
    window = around(mask, round(4 * reach))
    pixels, depth = image[window].astype(np.float32), _signed_depth(mask[window])
    # A leg or a pole is thinner than the reach, so its middle line counts as sure.
    ridge = (depth >= 1) & (depth >= cv2.dilate(depth, np.ones((5, 5), np.uint8)) - 0.5)
    alpha = _opacity(pixels, depth, (depth > reach) | ridge, depth < -reach)
    inner = _signed_depth(alpha > 0.5)
    own = spread(pixels, (inner > 0.6 * reach) | (ridge & (alpha > 0.5)))
    pure = (np.clip(inner / (0.6 * reach), 0, 1) * alpha)[..., None]
    result[window] = np.rint(np.dstack([pure * pixels + (1 - pure) * own, 255 * alpha]))
    return result


def sprite_of(matte: Rgba) -> Rgba:
    """The object in its tight box."""
    x0, y0, x1, y1 = map(int, mask_box(matte[..., 3] > 32))
    return matte[y0:y1, x0:x1]


def spread(values: Floats, known: Mask) -> Floats:
    """Rows x columns x channels, with each unknown place given the mean of the nearest known ones."""
    if not known.any():
        return values
    weight = known.astype(np.float32)[..., None]
    return np.where(known[..., None], values, _pulled(np.dstack([values * weight, weight])))


def _pulled(weighted: Floats) -> Floats:
    height, width = weighted.shape[:2]
    blurred = cv2.GaussianBlur(weighted, (3, 3), 0)
    mean = blurred[..., :-1] / np.maximum(blurred[..., -1:], 1e-12)
    if blurred[..., -1].min() > 0 or max(height, width) == 1:
        return np.asarray(mean, np.float32)
    half = cv2.resize(blurred, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_AREA)
    coarse = cv2.resize(_pulled(np.asarray(half, np.float32)), (width, height)).reshape(mean.shape)
    trust = np.clip(4 * blurred[..., -1:], 0, 1)
    return np.asarray(trust * mean + (1 - trust) * coarse, np.float32)


def _opacity(pixels: Floats, depth: Floats, inside: Mask, outside: Mask) -> Floats:
    """Each pixel's place between the colours on its two sides, or the outline where those are alike."""
    drawn = np.clip(0.3 + 0.6 * cv2.GaussianBlur(depth, (0, 0), 1.2), 0, 1)
    if not (inside.any() and outside.any()):
        return np.asarray(drawn, np.float32)
    back = spread(pixels, outside)
    step, offset = spread(pixels, inside) - back, pixels - back
    length = (step**2).sum(axis=2) + 1
    mixed = np.clip((offset * step).sum(axis=2) / length, 0, 1)
    unexplained = ((offset - mixed[..., None] * step) ** 2).sum(axis=2)
    trust = length / (length + _DISTINCT**2 + 4 * unexplained)
    # Outside the outline a like colour is more often a shadow than the object.
    trust *= np.where(mixed > drawn, np.clip(1 + depth / 3, 0, 1), 1)
    alpha = np.where(inside, 1, np.where(outside, 0, trust * mixed + (1 - trust) * drawn))
    smooth = cv2.GaussianBlur(alpha.astype(np.float32), (0, 0), 0.8)
    return np.asarray(np.clip((smooth - 0.2) / 0.65, 0, 1), np.float32)


def _signed_depth(mask: Mask) -> Floats:
    """Pixels from the outline, positive inside. The frame's edge is no outline."""
    inside, outside = (cv2.distanceTransform(one.astype(np.uint8), cv2.DIST_L2, 5) for one in (mask, ~mask))
    return np.asarray(np.clip(np.where(mask, inside - 0.5, 0.5 - outside), -1e4, 1e4), np.float32)
