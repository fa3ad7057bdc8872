"""OpenCV's fast marching method (Telea, 2004): quick, and smeared on all but thin holes."""

import cv2
import numpy as np

from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.inpaint.plain import Blur

_RADIUS = 3


class Telea:
    def fill(self, image: Rgb, hole: Mask, avoid: Mask) -> Rgb:
        unknown = hole | avoid
        # OpenCV reads masked pixels at the image's edge, so they get likely colours first.
        smooth = Blur().fill(image, hole, avoid) if unknown.all() else Blur().fill(image, unknown, avoid)
        if unknown.all() or min(hole.shape) <= _RADIUS:
            return smooth
        return np.asarray(cv2.inpaint(smooth, unknown.astype(np.uint8), _RADIUS, cv2.INPAINT_TELEA), np.uint8)
