"""Measures of a picture that need no model."""

import cv2
import numpy as np

from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.boxes import padded
from perturb.imaging.outlines import mask_box
from perturb.imaging.shapes import grown

_SEEN_STEP = 16  # In 8-bit Lab.


def share_unchanged(before: Rgb, after: Rgb, mask: Mask) -> float:
    """Of the masked pixels, those within rounding of what they were."""
    difference = np.abs(before[mask].astype(np.int16) - after[mask]).max(axis=1)
    return float(np.mean(difference <= 2)) if difference.size else 1.0


def is_blank(image: Rgb, hole: Mask) -> bool:
    """One flat colour that its surroundings do not have, such as a safety checker's black."""
    window = around(hole, 8)
    image, hole = image[window], hole[window]
    core, ring = image[grown(hole, -4)], image[grown(hole, 6) & ~hole]
    if not (core.size and ring.size) or core.std(axis=0).max() > 1.5:
        return False
    like_the_fill = np.abs(ring - core.mean(axis=0)).max(axis=1) < 12
    return bool(like_the_fill.mean() < 0.1)


def edge_contrast(image: Rgb, mask: Mask) -> float:
    """The share of an object's outline along which it stands out from what is behind it."""
    window = around(mask, 8)
    lab = cv2.cvtColor(np.ascontiguousarray(image[window]), cv2.COLOR_RGB2LAB).astype(np.float32)
    inside = mask[window]
    outline = inside & ~grown(inside, -1)
    if not outline.any():
        return 0.0
    means = []
    for side in (inside, ~inside):
        weight = side.astype(np.float32)
        total = cv2.blur(lab * weight[..., None], (9, 9))[outline]
        means.append(total / np.maximum(cv2.blur(weight, (9, 9))[outline], 1e-3)[:, None])
    return float(np.mean(np.linalg.norm(means[0] - means[1], axis=1) > 12))


def outline_kept(image: Rgb, mask: Mask, hole: Mask) -> float:
    """The share of a removed object's outline along which its fill still stands out from the surroundings."""
    reach = max(3, round(max(mask.shape) / 80))
    window = around(mask, 5 * reach)
    lab = cv2.cvtColor(np.ascontiguousarray(image[window]), cv2.COLOR_RGB2LAB).astype(np.float32)
    inside, outside = mask[window], ~hole[window]
    outline = inside & ~grown(inside, -1) & grown(outside, 2 * reach)
    if not outline.any():
        return 0.0
    weights = [
        cv2.GaussianBlur(side.astype(np.float32), (0, 0), reach)[outline] for side in (inside, outside)
    ]
    sums = [cv2.GaussianBlur(lab * side[..., None], (0, 0), reach)[outline] for side in (inside, outside)]
    within, beyond = (
        total / np.maximum(weight, 1e-6)[:, None] for total, weight in zip(sums, weights, strict=True)
    )
    return float(np.mean(np.linalg.norm(within - beyond, axis=1) > _SEEN_STEP))


def around(mask: Mask, margin: int) -> tuple[slice, slice]:
    """The part of the frame that holds the mask and this margin."""
    x0, y0, x1, y1 = padded(mask_box(mask), margin, (mask.shape[1], mask.shape[0]))
    return np.s_[y0:y1, x0:x1]
