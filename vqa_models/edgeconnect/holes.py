"""Random holes to learn on."""

import cv2
import numpy as np

from perturb.imaging.arrays import Mask

_CORNERS = 9


def random_hole(side: int, random: np.random.Generator) -> Mask:
    """A blob with up to three limbs, as a removed object leaves. It is neither empty nor everything."""
    centre, reach = side * random.uniform(0.25, 0.75, 2), side * random.uniform(0.12, 0.38, 2)
    turns = 2 * np.pi * (np.arange(_CORNERS) + random.random(_CORNERS)) / _CORNERS
    rays = np.stack([np.cos(turns), np.sin(turns)], 1) * random.uniform(0.6, 1.1, (_CORNERS, 1))
    canvas = np.zeros((side, side), np.uint8)
    cv2.fillPoly(canvas, [np.rint(centre + reach * rays).astype(np.int32)], (1,))
    for _ in range(random.integers(4)):
        joints = centre + np.cumsum([(0, 0), *random.normal(0, side / 6, (2, 2))], axis=0)
        thickness = max(1, round(side * random.uniform(0.03, 0.12)))
        cv2.polylines(canvas, [np.rint(joints).astype(np.int32)], False, (1,), thickness)
    return canvas > 0
