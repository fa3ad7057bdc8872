"""Finding the ground, water, table and sky of a photo by their looks. All masks are on the layout's grid."""

from functools import cache, cached_property

import cv2
import numpy as np

from perturb.core.records import Instance
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.colours import hsv
from perturb.imaging.outlines import mask_box
from perturb.imaging.overlay import resized
from perturb.imaging.shapes import grown, joined_to
from perturb.vision.layout import Layout

_SAME_LOOK = 13.0
_MIN_SAMPLE = 40
_MIN_AGREEMENT = 0.5
_SMOOTH = 2.5
_MIN_SKY = 0.06
_MIN_EVEN = 0.85


class Surfaces:
    """A thing shows what it stands on, and that goes on for as far as it looks the same."""

    def __init__(self, image: Rgb, layout: Layout) -> None:
        self._small, self._layout = resized(image, layout.grid_wh), layout
        lab = cv2.cvtColor(self._small.astype(np.float32) / 255, cv2.COLOR_RGB2LAB)
        lightness = lab[..., 0]
        self._grain = cv2.GaussianBlur(
            np.abs(lightness - cv2.GaussianBlur(lightness, (0, 0), 1.5)), (0, 0), 2
        )
        # Lightness counts for less, since shadows fall across a surface.
        self._looks = np.dstack([cv2.GaussianBlur(lab, (0, 0), 1.5) * (0.6, 1.2, 1.2), 2 * self._grain])
        self._objects = layout.union(i for i in layout.instances if not layout.lexicon.is_support(i.name))
        self.under = cache(self._under)

    @cached_property
    def sky(self) -> Mask:
        """Smooth, blue or nearly white, and open to the top of the frame. A pale wall can pass for it."""
        hue, saturation, value = hsv(self._small)
        blue = (hue > 190) & (hue < 235) & (saturation > 0.12) & (value > 0.5)
        pale = (saturation < 0.12) & (value > 0.7)
        open_air = grown((blue | pale) & (self._grain < _SMOOTH) & ~self._objects, -1)
        top = np.zeros_like(open_air)
        top[:2] = True
        sky = joined_to(open_air, top)
        return sky if sky.mean() >= _MIN_SKY else np.zeros_like(sky)

    def is_even(self, region: Mask) -> bool:
        looks = self._looks[region]
        return bool(
            (np.linalg.norm(looks - np.median(looks, axis=0), axis=1) < _SAME_LOOK).mean() >= _MIN_EVEN
        )

    def _under(self, instance: Instance) -> Mask | None:
        mask = self._layout.mask(instance)
        _, top, _, bottom = mask_box(mask)
        foot = mask.copy()
        foot[: int(bottom - max(2, 0.12 * (bottom - top)))] = False
        sample = grown(foot, max(7, round(0.15 * (bottom - top)))) & ~grown(self._objects, 2)
        sample[: int(bottom - 0.12 * (bottom - top))] = False
        if np.count_nonzero(sample) < _MIN_SAMPLE:
            return None
        alike = np.linalg.norm(self._looks - np.median(self._looks[sample], axis=0), axis=2) < _SAME_LOOK
        if alike[sample].mean() < _MIN_AGREEMENT:
            return None
        return joined_to(grown(grown(alike, 2), -2) | grown(mask, 3), sample) & ~self._objects
