"""Holes of the same shape as a removal's, where no object is."""

import cv2
import numpy as np

from perturb.core.records import Instance, Objects
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.sites import DECOY, Site
from perturb.imaging.arrays import Mask
from perturb.imaging.outlines import mask_box, resize_mask, to_rle
from perturb.imaging.shapes import grown

_SCALES = (1.0, 0.85, 0.7)
_CLEARANCE = 4


def decoy_site(holes: list[Objects], kept: Objects, photo: PhotoContext) -> Site | None:
    """A hole of the shape of each group of `holes`, that touches no object. None when one has no room."""
    layout, scenery = photo.layout, photo.details.scenery
    sighted = [
        Instance(found.name, found.name, found.box_xyxy)
        for found in layout.all_unmasked
        if found.score >= layout.thresholds.likely
    ]
    objects = layout.union([*layout.instances, *sighted, *kept])
    taken = grown(objects | (scenery.mask(layout.grid_wh, "thing") if scenery else False), _CLEARANCE)
    decoys = []
    for group in holes:
        hole = _moved(layout.union(group), taken, photo.picker.draw(group[0].id))
        if hole is None:
            return None
        taken |= hole
        box = mask_box(resize_mask(hole, layout.size_wh))
        decoys.append(Instance(f"decoy of {group[0].id}", DECOY, box, to_rle(hole)))
    return Site(tuple(decoys))


def _moved(mask: Mask, taken: Mask, choice: float) -> Mask | None:
    x0, y0, x1, y1 = map(int, mask_box(mask))
    if x1 == x0:
        return np.zeros_like(mask)
    for scale in _SCALES:
        shape = resize_mask(
            mask[y0:y1, x0:x1], (max(1, round((x1 - x0) * scale)), max(1, round((y1 - y0) * scale)))
        )
        overlap = cv2.matchTemplate(taken.astype(np.float32), shape.astype(np.float32), cv2.TM_CCORR)
        if (free := np.argwhere(overlap < 0.5)).size:
            top, left = free[int(choice * len(free))]
            moved = np.zeros_like(mask)
            moved[top : top + shape.shape[0], left : left + shape.shape[1]] = shape
            return moved
    return None
