"""How an object looks in its photo, in the terms by which a donor is matched to a place."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from perturb.imaging.arrays import Mask
from perturb.imaging.outlines import mask_box
from perturb.imaging.shapes import grown
from perturb.vision.scenery import Scenery, unit

SHAPE_SIDE = 16


@dataclass(frozen=True, slots=True)
class Appearance:
    """`shape` is its outline on a square grid. The rest is from `Scenery`, and is empty where there is none.

    `crowding` is the share of its lower outline that other things touch, and so may hide.
    `metres` is the length of its photo's long side at the place where it stands.
    """

    shape: tuple[float, ...] = ()
    support: tuple[float, ...] = ()
    footing: tuple[float, ...] = ()
    setting: tuple[float, ...] = ()  # Its surroundings, and the rest of the photo.
    pose: tuple[float, ...] = ()
    crowding: float = 0.0
    metres: float = 0.0


def appearance(mask: Mask, scenery: Scenery | None) -> Appearance:
    if not mask.any():
        return Appearance()
    x0, y0, x1, y1 = map(int, mask_box(mask))
    shape = cv2.resize(mask[y0:y1, x0:x1].astype(np.float32), (SHAPE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    if scenery is None:
        return Appearance(_short(shape))
    footing, cell = scenery.footing(mask), round(max(mask.shape) / max(scenery.cells.shape[:2]))
    beyond = scenery.footing(grown(mask, max(1, cell))) + 1e-9
    return Appearance(
        _short(shape),
        _short(scenery.support(mask)),
        _short(scenery.traits_of(footing)),
        _short(unit(scenery.traits_of(scenery.rim(mask)) + scenery.traits_of(1 - scenery.covered(mask)))),
        _short(scenery.pose(mask)),
        round(float(np.average(scenery.share("thing"), weights=beyond)), 3),
        round(float(np.exp(np.average(scenery.scale, weights=footing + 1e-9))), 3),
    )


def _short(values: ArrayLike) -> tuple[float, ...]:
    return tuple(round(float(value), 3) for value in np.ravel(values))
