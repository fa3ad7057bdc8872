"""Choosing the scenes that go behind a photo's objects, and the part of each that they can stand in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import islice, product

import cv2
import numpy as np

from perturb.banks.bank import Scene
from perturb.core.records import Box, Instance, Objects
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.plausibility import Flaws, best_first, blur
from perturb.edits.shared.sites import is_held, sits_on
from perturb.edits.shared.stand_ins import MIN_SUPPORT
from perturb.imaging.arrays import Floats
from perturb.imaging.boxes import viewing_scale
from perturb.vision.layout import Layout
from perturb.vision.scenery import LEVEL, SURFACES, Scenery, suitability

_ZOOMS = (1.0, 1.25, 1.6, 2.0)
_MAX_ZOOMED_ENLARGEMENT = 2.2
_SHIFTS = (0.5, 0.0, 1.0, 0.25, 0.75)
_MOST_COMPARED = 160  # So that a large bank costs no more time, and photos do not all take the same scene.
_MINOR = 0.3  # Of the largest kept object.
_CUT_OFF = 0.2  # Of an object's width.
_unpacked = lru_cache(maxsize=2048)(Scenery.unpacked)


@dataclass(frozen=True, slots=True)
class Backdrop:
    """`crop` is in fractions of the scene, and has the photo's proportions."""

    scene: Scene
    crop: Box
    flaws: Flaws = field(default=Flaws(), compare=False)

    def enlargement(self, size_wh: tuple[int, int]) -> float:
        return size_wh[0] / (self.scene.size_wh[0] * (self.crop[2] - self.crop[0]))


@dataclass(frozen=True, slots=True)
class _Footing:
    """What a kept object rests on in its own photo, on the grid of the photo's scenery."""

    weights: Floats
    support: Floats
    scale: float
    is_main: bool


def backdrops(keep: Objects, photo: PhotoContext) -> Iterator[Backdrop]:
    """The best crop of each scene, the best first. Nothing here prefers a scene of the photo's own kind."""
    size_wh, scenery = photo.layout.size_wh, photo.details.scenery
    footings = (
        photo.once((_footings, keep), lambda: _footings(keep, scenery, photo.layout)) if scenery else []
    )

    def best_crop(scene: Scene) -> Backdrop | None:
        crops = list(_crops(scene, size_wh))
        if scenery is None or not scene.scenery:
            return _rated(crops[0], photo)
        rated = (_on_its_ground(_rated(one, photo), scenery, footings) for one in crops)
        return next(iter(best_first(filter(None, rated), lambda one: one.flaws)), None)

    scenes = islice(photo.picker.candidate_scenes(), _MOST_COMPARED)
    found = (photo.once((keep, one), partial(best_crop, one)) for one in scenes)
    scraps = min(1.0, 0.25 * sum(not one.is_main for one in footings))
    for one in best_first(filter(None, found), lambda one: one.flaws):
        yield replace(one, flaws=replace(one.flaws, scraps=scraps))


def standing(keep: Objects, layout: Layout) -> Iterator[Instance]:
    """Those that rest on the scene, and not on one another. What the frame cuts off below needs no ground."""
    for one in keep:
        others = [other for other in layout.touching(one) if other in keep]
        borne = any(sits_on(one, other, layout) or layout.lies_within(one, other) for other in others)
        mask = layout.mask(one)
        cut_off = mask[-3:].any(axis=0).sum() > _CUT_OFF * mask.any(axis=0).sum()
        if mask.any() and not (borne or cut_off or is_held(one, layout)):
            yield one


def _crops(scene: Scene, size_wh: tuple[int, int]) -> Iterator[Backdrop]:
    """The middle of the whole scene comes first. A small scene is not zoomed into."""
    widest = max(side / own for side, own in zip(size_wh, scene.size_wh, strict=True))
    viewed = viewing_scale(size_wh)
    for zoom in (one for one in _ZOOMS if one == 1 or one * widest * viewed <= _MAX_ZOOMED_ENLARGEMENT):
        width, height = (side / own / widest / zoom for side, own in zip(size_wh, scene.size_wh, strict=True))
        lefts = dict.fromkeys(round(shift * (1 - width), 3) for shift in _SHIFTS[:3])
        tops = dict.fromkeys(round(shift * (1 - height), 3) for shift in _SHIFTS)
        for left, top in product(lefts, tops):
            yield Backdrop(
                scene, (left, top, min(1.0, round(left + width, 3)), min(1.0, round(top + height, 3)))
            )


def _rated(backdrop: Backdrop, photo: PhotoContext) -> Backdrop:
    size_wh = photo.layout.size_wh
    enlargement = backdrop.enlargement(size_wh) * viewing_scale(size_wh)
    light = backdrop.scene.light.gap(photo.details.light)
    return replace(backdrop, flaws=Flaws(light=light, blur=0.6 * blur(enlargement), paste=1.0))


def _footings(keep: Objects, scenery: Scenery, layout: Layout) -> list[_Footing]:
    found = []
    for one in standing(keep, layout):
        weights = scenery.footing(layout.mask(one)) + 1e-9
        scale = float(np.average(scenery.scale, weights=weights))
        is_main = layout.share(one) >= _MINOR * max(map(layout.share, keep))
        found.append(_Footing(weights / weights.sum(), scenery.support(layout.mask(one)), scale, is_main))
    return found


def _on_its_ground(backdrop: Backdrop, own: Scenery, footings: list[_Footing]) -> Backdrop | None:
    """None where a kept thing would hang in the air, or stand on what cannot bear it."""
    scene, (x0, y0, x1, y1) = _unpacked(backdrop.scene.scenery), backdrop.crop
    (rows, columns), (height, width) = own.cells.shape[:2], scene.cells.shape[:2]
    across = (x0 + (x1 - x0) * (np.arange(columns, dtype=np.float32) + 0.5) / columns) * width - 0.5
    down = (y0 + (y1 - y0) * (np.arange(rows, dtype=np.float32) + 0.5) / rows) * height - 0.5
    cells = np.ix_(
        *(np.clip(np.rint(at), 0, end - 1).astype(int) for at, end in ((down, height), (across, width)))
    )
    surfaces = scene.surfaces[cells]
    scale = scene.scale[cells] + math.log(max(x1 - x0, y1 - y0))
    supports, sizes = [], []
    for one in footings:
        under = np.tensordot(one.weights, surfaces, 2)
        under[SURFACES.index("thing")] *= 0.5  # The top of a table or a shelf may be among them, or may not.
        supports.append(float(suitability(one.support, under)))
        sizes.append(abs(float((one.weights * scale).sum()) - one.scale) * float(one.support[LEVEL].sum()))
    main = [at for at, one in enumerate(footings) if one.is_main]
    if any(supports[at] < MIN_SUPPORT for at in main):
        return None
    flaws = replace(
        backdrop.flaws,
        support=1 - (min(supports) + float(np.mean(supports))) / 2 if supports else 0.0,
        setting=float(surfaces[..., SURFACES.index("thing")].mean()),  # Its own things compete, and collide.
        size=1.8 * max((sizes[at] for at in main), default=0.0),
        viewpoint=2 * float(np.abs(_level_by_row(surfaces) - _level_by_row(own.surfaces)).mean()),
    )
    return replace(backdrop, flaws=flaws)


def _level_by_row(surfaces: Floats) -> Floats:
    """How much of each row is ground and how much sky, which tells the camera's tilt."""
    rows = surfaces.mean(axis=1)
    shares = np.c_[rows[:, LEVEL].sum(axis=1), 0.5 * rows[:, SURFACES.index("sky")]]
    return np.asarray(cv2.blur(shares / (1.05 - rows[:, [SURFACES.index("thing")]]), (1, 3)), np.float32)
