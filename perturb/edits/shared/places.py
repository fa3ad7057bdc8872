"""Where another object could stand in a photo, and how large it would be there."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_fill_holes

from perturb.banks.bank import Cutout
from perturb.core.records import Box, Instance, Objects
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.sites import is_held
from perturb.edits.shared.spots import AREAS, Spots
from perturb.imaging.arrays import Mask
from perturb.imaging.boxes import padded
from perturb.imaging.shapes import cut_by_frame, grown, share_covered

SKY = "sky"
_UPRIGHT = ("ground", "floor")  # Sizes on these are heights, and elsewhere lengths.
_CAMERA_HEIGHTS = {
    "ground": 1.6,
    "floor": 1.4,
    "table": 0.5,
    "water": 4.0,
}  # In metres, as most photos are taken.
_SCALES = (1.0, 0.9, 1.1, 0.8, 1.25, 0.7, 0.6, 0.5)  # Beside the neighbour first, then nearer or farther.
_SKY_LENGTHS = (0.26, 0.2)  # Of the photo's long side.
_ANY_LENGTHS = (0.28, 0.22, 0.17)
_ANY_BASES = (0.94, 0.86, 0.78, 0.7, 0.62)  # Of the height.
_LAST_BASES = (0.97, 0.85, 0.7, 0.55, 0.4)
_LAST_FOOTING = 0.2
_MIN_SUPPORT = 0.9
_MIN_NEIGHBOUR = 0.004  # A speck may be a picture on a wall, or far beyond the free ground.
_HIGHEST_BASE = 0.4  # Of the height. A thing that ends above this is mostly on a shelf.
_MARGIN = 2  # On the grid.


@dataclass(frozen=True, slots=True)
class Place:
    """`surface` is None for one that the lexicon does not know. `neighbour` gave the size."""

    box_xyxy: Box
    surface: str | None
    neighbour: Instance | None


class Places:
    """Finds room in one photo, clear of every object, sighting and thing in `kept`."""

    _any_size = _any_class = False
    guesses = False  # Whether a thing may go where it does not belong.

    def __init__(self, photo: PhotoContext, kept: Objects) -> None:
        self._photo, self._layout, self._kept = photo, photo.layout, kept
        self._sizes = photo.layout.lexicon.entries.surfaces

    @cached_property
    def key(self) -> object:
        """Those with the same key find the same places. Most of a photo's questions leave the same room."""
        return type(self), self._any_class, self._taken.tobytes()

    def for_copy(self, instance: Instance) -> Iterator[Place]:
        """Beside the object, on what it stands on."""
        x0, y0, x1, y1 = instance.box_xyxy
        surface = next(iter(self.surfaces_of(instance)), None)
        yield from self._near(instance, surface, (x1 - x0, y1 - y0))

    def for_donor(self, donor: Cutout, max_enlargement: float) -> Iterator[Place]:
        """Where the scenery is known, the place that is most like the donor's own."""
        if self.spots and (spot := self.spots.best(donor, max_enlargement, any_size=self._any_size)):
            yield Place(spot.box_xyxy, spot.surface, None)

    @cached_property
    def spots(self) -> Spots | None:
        scenery = self._photo.details.scenery
        return Spots(self._photo, scenery, self._taken, tuple(self._neighbours)) if scenery else None

    def for_class(self, name: str, shape_wh: tuple[int, int]) -> Iterator[Place]:
        """On a surface that suits the class, at the size that a neighbour on it implies."""
        for neighbour in self._neighbours:
            for surface in self.surfaces_of(neighbour):
                if name in self._sizes[surface] and surface != SKY and self._is_settled(surface, name):
                    length = self._sizes[surface][name] / self._metres_a_pixel(neighbour, surface)
                    scale = length / (shape_wh[1] if surface in _UPRIGHT else max(shape_wh))
                    yield from self._near(neighbour, surface, (scale * shape_wh[0], scale * shape_wh[1]))
        if self._is_outdoors:
            yield from self._in_the_sky(name, shape_wh)

    def _in_the_sky(self, name: str, shape_wh: tuple[int, int]) -> Iterator[Place]:
        """What flies is seen spread out. A narrow cut-out is of a perched bird, or of a plane's nose."""
        if name in self._sizes.get(SKY, ()) and shape_wh[0] >= 1.6 * shape_wh[1]:
            for share in _SKY_LENGTHS:  # Nothing in the sky tells how far away a thing is.
                scale = share * max(self._layout.size_wh) / max(shape_wh)
                if box := self._free_box((scale * shape_wh[0], scale * shape_wh[1]), self._sky, None, 1.0):
                    yield Place(box, SKY, None)

    def surfaces_of(self, instance: Instance) -> list[str]:
        mask = self._layout.mask(instance)
        if (
            instance.name in self._sizes.get(SKY, ())
            and share_covered(grown(mask, 12) & ~grown(mask, 7), self._sky) > 0.6
        ):
            return [SKY]
        return [
            surface for surface, sizes in self._sizes.items() if instance.name in sizes and surface != SKY
        ]

    @cached_property
    def _sky(self) -> Mask:
        return self._photo.details.sky(self._layout)

    @cached_property
    def _below_the_sky(self) -> Mask:
        """A kite in the sky is nothing to stand on."""
        return np.asarray(~binary_fill_holes(self._sky))

    @cached_property
    def _evident(self) -> set[str]:
        """The surfaces that some thing here is found on, and nowhere else."""
        listed = (
            [s for s, sizes in self._sizes.items() if one.name in sizes] for one in self._layout.instances
        )
        return {surfaces[0] for surfaces in listed if len(surfaces) == 1}

    @cached_property
    def _is_outdoors(self) -> bool:
        """A blue or white wall looks like sky, so the photo's things must speak for it too."""
        return bool(self._evident & {"ground", "water", SKY}) and not self._evident & {"floor", "table"}

    def _is_settled(self, surface: str, name: str) -> bool:
        """A person may stand indoors or out. Where nothing tells which, the newcomer must suit both."""
        return surface in self._evident or all(name in self._sizes.get(one, ()) for one in _UPRIGHT)

    @cached_property
    def _neighbours(self) -> list[Instance]:
        """The objects whose size in the photo tells the scale, the largest first."""
        layout = self._layout

        def tells(one: Instance) -> bool:
            x0, y0, x1, y1 = one.box_xyxy
            if layout.share(one) < _MIN_NEIGHBOUR or y1 < _HIGHEST_BASE * layout.size_wh[1]:
                return False
            stands = one.name != "person" or (y1 - y0 > 2 * (x1 - x0) and not self._rides(one))
            whole = cut_by_frame(layout.mask(one)) < 0.2 and y1 < 0.98 * layout.size_wh[1]
            return (
                stands
                and whole
                and not (one.crowd or is_held(one, layout) or layout.share_hidden(one) > 0.15)
            )

        return sorted(filter(tells, layout.instances), key=lambda one: -layout.share(one))[:6]

    def _rides(self, person: Instance) -> bool:
        lexicon = self._layout.lexicon
        return any(lexicon.is_a(one.name, *lexicon.entries.ridden) for one in self._layout.touching(person))

    def _metres_a_pixel(self, instance: Instance, surface: str) -> float:
        x0, y0, x1, y1 = instance.box_xyxy
        return self._sizes[surface][instance.name] / (
            y1 - y0 if surface in _UPRIGHT else max(x1 - x0, y1 - y0)
        )

    def _near(
        self, neighbour: Instance, surface: str | None, size_wh: tuple[float, float]
    ) -> Iterator[Place]:
        """On a level surface, a thing's size is in proportion to how far below the horizon it stands."""
        region = self._sky if surface == SKY else self._photo.details.surface_under(neighbour, self._layout)
        if region is None:
            return
        if surface in ("table", None):  # These end soon, at a wall that may look just the same.
            reach = 2 * max(*size_wh, neighbour.box_xyxy[2] - neighbour.box_xyxy[0])
            nearby = Instance("", "", padded(neighbour.box_xyxy, reach, self._layout.size_wh))
            tables = [one for one in self._layout.touching(neighbour) if one.name == "dining table"]
            region = region & self._layout.union(tables or [nearby])
        height = _CAMERA_HEIGHTS.get(surface or "")
        below_horizon = height / self._metres_a_pixel(neighbour, surface) if surface and height else None
        for scale in _SCALES if below_horizon or surface == SKY else _SCALES[:1]:
            base = None if surface == SKY else neighbour.box_xyxy[3] + (scale - 1) * (below_horizon or 0)
            footing = 0.12 if surface in _UPRIGHT else 0.4 if below_horizon else 1.0
            if box := self._free_box((scale * size_wh[0], scale * size_wh[1]), region, base, footing):
                yield Place(box, surface, neighbour)

    @cached_property
    def _taken(self) -> NDArray[np.int32]:
        layout = self._layout
        sighted = [
            Instance("", one.name, one.box_xyxy)
            for one in layout.all_unmasked
            if one.score >= layout.thresholds.even
        ]
        objects = (
            one
            for one in (*layout.instances, *sighted, *self._kept)
            if self._must_show(one) and not layout.lexicon.is_support(one.name)
        )
        return _sums(grown(layout.union(objects), _MARGIN))

    def _must_show(self, instance: Instance) -> bool:
        return True

    def _free_box(
        self, size_wh: tuple[float, float], region: Mask, base: float | None, footing: float
    ) -> Box | None:
        """A box that hides nothing, stands on the row `base`, and has its lowest `footing` in `region`."""
        (photo_width, photo_height), (columns, rows) = self._layout.size_wh, self._layout.grid_wh
        to_grid = columns / photo_width
        width, height = (int(side * to_grid) + 1 for side in size_wh)
        area = size_wh[0] * size_wh[1] / (photo_width * photo_height)
        if not AREAS[0] <= area <= AREAS[1] or width > columns - 2 * _MARGIN or height > rows - 2 * _MARGIN:
            return None
        foot = max(1, round(footing * height))
        supported = _in_boxes(_sums(region), width, foot)[height - foot :] >= _MIN_SUPPORT * width * foot
        free = supported & (_in_boxes(self._taken, width, height) == 0)
        free[:_MARGIN] = free[-_MARGIN:] = free[:, :_MARGIN] = free[:, -_MARGIN:] = False
        if base is not None:
            free[np.abs(np.arange(len(free)) + height - base * to_grid) > 1 + 0.04 * height] = False
        if not (found := np.argwhere(free)).size:
            return None
        top, left = (
            int(edge / to_grid) for edge in found[int(self._photo.picker.draw("place") * len(found))]
        )
        return (left, top, left + max(1, int(size_wh[0])), top + max(1, int(size_wh[1])))


class AnyPlaces(Places):
    """For a photo in which nothing tells the scale or the surface: any even patch in its lower part."""

    _any_size = True

    def __init__(self, photo: PhotoContext, kept: Objects, *, any_class: bool = False) -> None:
        super().__init__(photo, kept)
        self._any_class = any_class

    def for_copy(self, instance: Instance) -> Iterator[Place]:
        x0, y0, x1, y1 = instance.box_xyxy
        if max(x1 - x0, y1 - y0) >= _ANY_LENGTHS[0] * max(self._layout.size_wh):  # Or it would be blurred.
            yield from self.for_class(instance.name, (round(x1 - x0), round(y1 - y0)))

    def for_class(self, name: str, shape_wh: tuple[int, int]) -> Iterator[Place]:
        layout = self._layout
        if not (self._any_class or name in layout.lexicon.entries.anywhere):
            return
        for share, base in product(_ANY_LENGTHS, _ANY_BASES):
            scale = share * max(layout.size_wh) / max(shape_wh)
            size_wh = scale * shape_wh[0], scale * shape_wh[1]
            box = self._free_box(size_wh, self._below_the_sky, base * layout.size_wh[1], 1.0)
            if box and self._photo.details.surface_under(Instance("", name, box), layout) is not None:
                yield Place(box, "floor", None)


class LastPlaces(AnyPlaces):
    """For a close-up or a crowded photo: any class, in the sky or at any height."""

    guesses = True

    def for_class(self, name: str, shape_wh: tuple[int, int]) -> Iterator[Place]:
        yield from self._in_the_sky(name, shape_wh)
        layout = self._layout
        for share, base in product(_ANY_LENGTHS[1:], _LAST_BASES):
            scale = share * max(layout.size_wh) / max(shape_wh)
            size_wh = scale * shape_wh[0], scale * shape_wh[1]
            if box := self._free_box(size_wh, self._below_the_sky, base * layout.size_wh[1], _LAST_FOOTING):
                yield Place(box, "floor", None)


class CoveringPlaces(LastPlaces):
    """Even over what does not matter. Every living thing stays clear, with all that is `kept`."""

    def _must_show(self, instance: Instance) -> bool:
        return instance in self._kept or self._layout.lexicon.is_a(instance.name, "person", "animal")


def _sums(mask: Mask) -> NDArray[np.int32]:
    return np.asarray(cv2.integral(mask.astype(np.uint8)), np.int32)


def _in_boxes(sums: NDArray[np.int32], width: int, height: int) -> NDArray[np.int32]:
    """For each top left corner, the count in a box of this size."""
    return sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
