"""PatchMatch (Barnes et al., 2009): fills a hole with patches from the rest of the crop."""

import cv2
import numpy as np
import patchmatch

from perturb.core.errors import InputError
from perturb.core.settings import InpainterSettings
from perturb.imaging.arrays import Mask, Rgb
from perturb.vision.inpainters.plain import Blur, blur_into
from perturb.vision.inpainters.remove import Inpainter
from perturb.vision.inpainters.surroundings import enclosed_parts

PATCH_RADIUS = 2
_MIN_SOURCE_PATCHES = 64
_SEED = 0


class PatchMatch(Inpainter):
    seconds_a_hole = 0.2
    needs_texture = True

    @classmethod
    def check(cls, settings: InpainterSettings) -> None:
        super().check(settings)
        if not patchmatch.patchmatch_available:
            raise InputError(
                "PyPatchMatch is installed without its native library. Install a C++ compiler, CMake and "
                "OpenCV's development files and reinstall it, or set inpainter.backend to telea."
            )

    def fill(self, image: Rgb, hole: Mask, avoid: Mask) -> Rgb:
        if _whole_patches(~hole & ~avoid) < _MIN_SOURCE_PATCHES:
            return Blur().fill(image, hole, avoid)
        enclosed = enclosed_parts(hole, avoid)
        patchmatch.set_random_seed(_SEED)  # The seed is global, so other code may have changed it.
        filled = patchmatch.inpaint(image, hole, global_mask=avoid | enclosed, patch_size=PATCH_RADIUS)
        return blur_into(filled, enclosed, ~hole)


def _whole_patches(source: Mask) -> int:
    patch = np.ones((2 * PATCH_RADIUS + 1,) * 2, np.uint8)
    return cv2.countNonZero(cv2.erode(source.astype(np.uint8), patch, borderValue=(0,)))
