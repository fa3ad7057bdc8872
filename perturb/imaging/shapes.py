"""Plain functions of masks."""

from collections.abc import Iterable

import cv2
import numpy as np

from perturb.core.records import Box, Instance, Polygons, Rle
from perturb.imaging.arrays import Mask
from perturb.imaging.outlines import to_mask


def instance_mask(instance: Instance, size_wh: tuple[int, int]) -> Mask:
    """Its outline, or its box where it has none."""
    if isinstance(instance.outline, Polygons | Rle):
        return to_mask(instance.outline, size_wh)
    mask = np.zeros(size_wh[::-1], np.bool_)
    x0, y0, x1, y1 = (max(0, round(edge)) for edge in instance.box_xyxy)
    mask[y0:y1, x0:x1] = True
    return mask


def union(masks: Iterable[Mask], shape: tuple[int, ...]) -> Mask:
    total = np.zeros(shape[:2], np.bool_)
    for mask in masks:
        total |= mask
    return total


def grown(mask: Mask, radius: int) -> Mask:
    """Dilated, or eroded for a negative radius. The frame's edge erodes nothing."""
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius) + 1,) * 2)
    morph = cv2.dilate if radius > 0 else cv2.erode
    return np.asarray(morph(mask.astype(np.uint8), kernel) > 0)


def hull(mask: Mask) -> Mask:
    filled = np.zeros(mask.shape, np.uint8)
    if mask.any():
        rims = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.fillConvexPoly(filled, cv2.convexHull(np.concatenate(rims)), (1,))
    return filled > 0


def share_covered(mask: Mask, cover: Mask) -> float:
    return int(np.count_nonzero(mask & cover)) / max(1, int(np.count_nonzero(mask)))


def wholeness(mask: Mask) -> float:
    """The share of the mask in its largest piece."""
    x, y, width, height = cv2.boundingRect(pixels := mask.astype(np.uint8))
    if not width:
        return 0.0
    count, labels = cv2.connectedComponents(pixels[y : y + height, x : x + width])
    if count == 2:
        return 1.0
    areas = np.bincount(labels.ravel())[1:]
    return float(areas.max() / areas.sum())


def joined_to(region: Mask, seed: Mask) -> Mask:
    """The pieces of `region` that `seed` touches."""
    labels = cv2.connectedComponents(region.astype(np.uint8))[1]
    return np.isin(labels, labels[seed & region])


def cut_by_frame(mask: Mask) -> float:
    """The longest run along an edge of the frame, as a share of the object's extent along that edge."""
    columns, rows = mask.any(axis=0).sum(), mask.any(axis=1).sum()
    along_x = max(mask[:3].any(axis=0).sum(), mask[-3:].any(axis=0).sum()) / max(1, columns)
    along_y = max(mask[:, :3].any(axis=1).sum(), mask[:, -3:].any(axis=1).sum()) / max(1, rows)
    return float(max(along_x, along_y))


def inscribed_box(mask: Mask, object_wh: tuple[int, int]) -> Box | None:
    """The largest box with the object's aspect ratio that lies wholly in the mask."""
    sums = cv2.integral(mask.astype(np.uint8))
    best: Box | None = None
    low, high = 1, max(mask.shape)
    while low <= high:
        side = (low + high) // 2
        width, height = (max(1, round(side * length / max(object_wh))) for length in object_wh)
        ys = xs = np.empty(0, np.intp)
        if height <= mask.shape[0] and width <= mask.shape[1]:
            inside = sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width]
            ys, xs = np.nonzero(inside + sums[:-height, :-width] == width * height)
        if ys.size:
            x, y = int(xs[xs.size // 2]), int(ys[ys.size // 2])
            best, low = (x, y, x + width, y + height), side + 1
        else:
            high = side - 1
    return best
