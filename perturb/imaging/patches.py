"""Finding the patches of one vivid colour, which outline a thing where no mask does."""

import cv2
import numpy as np

from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.colours import hsv, hue_offset, in_colour
from perturb.imaging.shapes import grown

_HUE_REACH = 24
_SLACK = 6  # Degrees. One person's red is another's orange.
_VIVID = 0.33
_FLECK = 0.0002  # Of the photo.


def patches_of(image: Rgb, colour: str, seeds: Mask, allowed: Mask) -> Mask:
    """The whole patches within `allowed` that reach into `seeds`, in the shade of `colour` that is there."""
    hue, saturation, value = hsv(np.asarray(cv2.GaussianBlur(image, (0, 0), 1.0), np.uint8))
    named = np.any(
        [in_colour(colour, hue + turn, saturation, value) for turn in (-_SLACK, 0, _SLACK)], axis=0
    )
    vivid = named & (saturation > _VIVID) & (value > 0.25) & allowed
    if not (sample := vivid & seeds).any():
        return np.zeros_like(seeds)
    first = float(hue[sample][0])
    own = first + float(np.median(hue_offset(hue[sample], first)))
    floor = max(0.2, 0.45 * float(np.median(saturation[sample])))
    alike = (np.abs(hue_offset(hue, own)) <= _HUE_REACH) & (saturation > floor) & (value > 0.12) & allowed
    count, labels = cv2.connectedComponents(grown(grown(alike, 1), -1).astype(np.uint8))
    seeded = np.bincount(labels[sample], minlength=count) >= _FLECK * labels.size
    seeded[0] = False
    return np.asarray(seeded[np.asarray(labels, np.intp)])
