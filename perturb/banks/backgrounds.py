"""Making a scene of a photo that was taken of something."""

from collections.abc import Callable

import numpy as np

from perturb.core.records import Instance
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.shapes import grown, inscribed_box, instance_mask, union
from perturb.vision.layout import Layout

_MAX_FILLED = 0.15  # A larger fill shows as a smear behind whatever is pasted.
_MIN_CROP = 0.25
_CLEARANCE = 4  # On the grid.


def background(image: Rgb, layout: Layout, fill: Callable[[Rgb, Mask], Rgb]) -> Rgb | None:
    """The photo with its objects inpainted if they are small, or else a large part of it that has none."""
    sighted = [
        Instance("", one.name, one.box_xyxy)
        for one in layout.all_unmasked
        if one.score >= layout.thresholds.likely
    ]
    objects = (*layout.instances, *sighted)
    if layout.share_of(objects) <= _MAX_FILLED:
        hole = union((instance_mask(one, layout.size_wh) for one in objects), image.shape)
        return fill(image, hole) if hole.any() else image
    free = ~grown(layout.union(objects), _CLEARANCE)
    if (box := inscribed_box(free, layout.size_wh)) is None:
        return None
    x0, y0, x1, y1 = (int(edge * layout.size_wh[0] / layout.grid_wh[0]) for edge in box)
    crop = np.ascontiguousarray(image[y0:y1, x0:x1])
    return crop if crop.size >= _MIN_CROP * image.size else None
