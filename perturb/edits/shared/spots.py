"""The best spot for a donor in a photo whose surfaces and scale are known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perturb.banks.bank import Cutout
from perturb.core.records import Box, Instance, Objects
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.plausibility import Flaws, blur, unlikeness
from perturb.edits.shared.stand_ins import metres_a_pixel, support_for
from perturb.imaging.arrays import Floats
from perturb.imaging.boxes import box_area, viewing_scale
from perturb.vision.scenery import SURFACES, Scenery, suitability

AREAS = (0.017, 0.22)  # Of the new object's box, as a share of the photo.
_MIN_SUPPORT = 0.55
_TWIN = 0.7
_CAMERA_HEIGHT, _HORIZON = 1.4, 0.3  # In metres, and from the top of the photo.
_SMALL = 0.7  # In metres. What stands on a floor and is no taller may lie on a bed.
_MAX_RESIZE = 1.5  # Things of one class differ about this much in size.
_MARGIN = 2  # On the layout's grid.
_SKY_LENGTH = 0.22  # Of the photo's long side. Nothing in the sky tells how far away a thing is.


@dataclass(frozen=True, slots=True)
class Spot:
    box_xyxy: Box
    surface: str


class Spots:
    """`taken` is the summed-area table of what must stay in view. `neighbours` have known sizes."""

    def __init__(
        self, photo: PhotoContext, scenery: Scenery, taken: NDArray[np.int32], neighbours: Objects
    ) -> None:
        self._photo, self._scenery, self._taken, self._layout = photo, scenery, taken, photo.layout
        errors = [math.log(error) for one in neighbours if (error := self._scale_error(one))]
        # The guess from the surface's looks counts as one more witness.
        metres = np.exp(scenery.scale + sum(errors) / (len(errors) + 0.5))
        # That guess errs toward the middle. Indoors the camera's height bounds how far away the floor is.
        below_horizon = (
            (np.arange(len(metres))[:, None] + 0.5) / len(metres) - _HORIZON
        ) * self._layout.size_wh[1]
        bound = np.where(scenery.share("floor") > 0.5, _CAMERA_HEIGHT / np.maximum(below_horizon, 1), np.inf)
        self._metres_a_pixel: Floats = np.minimum(metres / max(self._layout.size_wh), bound)

    def best(self, donor: Cutout, max_enlargement: float, *, any_size: bool = False) -> Spot | None:
        """With `any_size`, a thing that would be too small to notice, or too large to fit, is resized."""
        own, layout, scenery = donor.appearance, self._layout, self._scenery
        if not own.support or (surface := SURFACES[int(np.argmax(own.support))]) == "upright":
            return None
        true = self._true_enlargement(donor, surface)
        low, high = (math.sqrt(area * math.prod(layout.size_wh) / math.prod(donor.size_wh)) for area in AREAS)
        scale = np.minimum(np.maximum(true, 1.02 * low), min(high, max_enlargement))
        resize = np.abs(np.log2(scale / true))
        support = suitability(np.array(own.support, np.float32), scenery.surfaces) * (
            1 - scenery.share("thing")
        )
        support *= scenery.share(*self._surfaces_for(donor.name)) > 0.5
        likeness = scenery.traits @ np.array(own.footing) / (np.linalg.norm(scenery.traits, axis=2) + 1e-6)
        merit = 2 * support + likeness - resize
        merit[
            (support < _MIN_SUPPORT) | (scale < low) | ((resize > math.log2(_MAX_RESIZE)) & (not any_size))
        ] = -np.inf
        rows, columns = scale.shape
        for cell in np.argsort(-merit, axis=None, kind="stable")[: int(np.isfinite(merit).sum())]:
            row, column = divmod(int(cell), columns)
            width, height = (max(1, int(side * scale[row, column])) for side in donor.size_wh)
            left = int((column + 0.5) / columns * layout.size_wh[0] - width / 2)
            top = int((row + 0.5) / rows * layout.size_wh[1] - height)
            box = (left, top, left + width, top + height)
            if self._is_free(box) and self._is_borne(box, support, 1.0 if surface == "sky" else 0.15):
                return Spot(box, SURFACES[int(scenery.surfaces[row, column].argmax())])
        return None

    def size_error(self, donor: Cutout, box: Box) -> float:
        true = self._true_enlargement(donor, SURFACES[int(np.argmax(donor.appearance.support or (0,)))])
        (rows, columns), (width, height) = true.shape, self._layout.size_wh
        cell = min(rows - 1, int(box[3] / height * rows)), int((box[0] + box[2]) / 2 / width * columns)
        return abs(math.log2((box[2] - box[0]) / donor.size_wh[0] / true[cell]))

    def _surfaces_for(self, name: str) -> Sequence[str]:
        """Those that the lexicon lists the class on. A bird that swam or stood is not bound to the sky."""
        sizes = self._layout.lexicon.entries.surfaces
        listed = [surface for surface in SURFACES if name in sizes.get(surface, ())]
        if not listed or "sky" in listed:
            return SURFACES
        return [*listed, "bed"] if sizes.get("floor", {}).get(name, math.inf) <= _SMALL else listed

    def _true_enlargement(self, donor: Cutout, surface: str) -> Floats:
        if surface == "sky":
            return np.full_like(
                self._metres_a_pixel, _SKY_LENGTH * max(self._layout.size_wh) / max(donor.size_wh)
            )
        seen = donor.appearance.metres / donor.photo_side
        usual = metres_a_pixel(donor.name, donor.size_wh, self._layout.lexicon) or seen
        if not self._layout.lexicon.is_a(donor.name, "animal"):
            return usual / self._metres_a_pixel
        # The usual size is of a standing animal, and a lying dog is not as tall.
        return np.asarray(
            min(usual, (usual**2 * seen) ** (1 / 3) or usual) / self._metres_a_pixel, np.float32
        )

    def _scale_error(self, one: Instance) -> float | None:
        x0, y0, x1, y1 = one.box_xyxy
        known = metres_a_pixel(one.name, (x1 - x0, y1 - y0), self._layout.lexicon)
        seen = self._photo.details.appearance(one).metres / max(self._layout.size_wh)
        return known / seen if known and seen else None

    def _is_free(self, box: Box) -> bool:
        (columns, rows), sums = self._layout.grid_wh, self._taken
        x0, y0, x1, y1 = (math.floor(edge * columns / self._layout.size_wh[0]) for edge in box)
        if min(x0, y0, columns - x1 - 1, rows - y1 - 1) < _MARGIN:
            return False
        return not sums[y1 + 1, x1 + 1] - sums[y0, x1 + 1] - sums[y1 + 1, x0] + sums[y0, x0]

    def _is_borne(self, box: Box, support: Floats, footing: float) -> bool:
        """Its foot is on its surface from end to end, and it hides little of any unnamed thing."""
        (rows, columns), (width, height) = support.shape, self._layout.size_wh
        across = np.s_[int(box[0] / width * columns) : int(box[2] / width * columns) + 1]
        foot, whole, bottom = (
            int((box[3] - share * (box[3] - box[1])) / height * rows) for share in (footing, 1, 0)
        )
        hidden = self._scenery.share("thing")[whole : bottom + 1, across]
        return bool(support[foot : bottom + 1, across].mean() >= _MIN_SUPPORT and hidden.mean() < 0.25)


def flaws_at(source: Cutout | Instance, box: Box, photo: PhotoContext, spots: Spots | None) -> Flaws:
    """Those of a newcomer in this box. A copy has the photo's light and viewpoint, but is a twin."""
    layout, place = photo.layout, photo.details.appearance(Instance("", "", box))
    paste = 0.5 + math.sqrt(box_area(box) / math.prod(layout.size_wh))
    own = source.appearance if isinstance(source, Cutout) else photo.details.appearance(source)
    flaws = {"support": 1 - support_for(own, place), "scraps": own.crowding, "paste": paste}
    if isinstance(source, Instance):
        scale = (box[3] - box[1]) / max(1.0, source.box_xyxy[3] - source.box_xyxy[1])
        size = abs(math.log2(scale * place.metres / own.metres)) if own.metres and place.metres else 0.0
        return Flaws(setting=_TWIN, size=size, **flaws)
    return Flaws(
        setting=unlikeness(own.setting, place.setting),
        viewpoint=unlikeness(own.footing, place.footing),
        size=spots.size_error(source, box) if spots else 0.0,
        light=source.light.gap(photo.details.light),
        blur=blur((box[2] - box[0]) / source.size_wh[0] * viewing_scale(layout.size_wh)),
        **flaws,
    )
