"""What an edit paints from: one photo, its masks, the bank, and its holes, each filled once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Literal

import numpy as np

from perturb.banks.bank import Bank
from perturb.core.records import Box, Instance, Objects
from perturb.imaging import looks, overlay
from perturb.imaging.arrays import Floats, Mask, Rgb, Rgba
from perturb.imaging.boxes import intersection
from perturb.imaging.light import grain_of, light_of
from perturb.imaging.matte import matted
from perturb.imaging.shapes import grown, instance_mask, union
from perturb.vision.inpainters.remove import Filled
from perturb.vision.inpainters.surroundings import rests_on
from perturb.vision.layout import Layout

PlainFill = Literal["grey", "blur"]
Fill = Callable[[Rgb, Mask, Mask, Mask, PlainFill | None], Filled]
"""The image, what to remove, what to protect, what not to clone, and a fill in place of the inpainter."""

Refine = Callable[[Rgb, list[Mask]], list[Mask]]

FILL_ATTEMPTS = 3
_WIDENING = 0.007  # Of the photo's long side, at each attempt.
_LARGEST_SIGHTING = 0.1  # Of the photo. Without a larger one's box, little would be left to fill from.


@dataclass(frozen=True)
class Pasted:
    """An object in a picture. `shown` are its pixels; `area` counts them with nothing in front."""

    name: str
    box_xyxy: Box
    shown: Mask
    area: int


@dataclass(frozen=True)
class Picture:
    """An edited photo. Outside `mask`, `image` equals the photo exactly."""

    image: Rgb
    mask: Mask
    pasted: list[Pasted] = field(default_factory=list)


class Canvas:
    """One photo as its edits see it. Its arrays are shared between edits: copy one before writing to it."""

    def __init__(
        self, photo: Rgb, layout: Layout, bank: Bank, fill: Fill, refine: Refine = lambda _, masks: masks
    ) -> None:
        self.photo, self.layout, self.bank, self._fill, self._refine = photo, layout, bank, fill, refine
        self.brightness, self.greyscale = looks.brightness(photo), looks.is_greyscale(photo)
        self.light = light_of(photo)
        self.mask = lru_cache(maxsize=64)(lambda instance: instance_mask(instance, layout.size_wh))
        self.sharpness = cache(lambda instance: looks.sharpness(photo, self.mask(instance)))
        self.matte = lru_cache(maxsize=4)(self._matte)
        self._emptied = cache(self._empty)

    @cached_property
    def grain(self) -> float:
        return grain_of(self.photo)

    def union(self, objects: Objects) -> Mask:
        return union(map(self.mask, objects), self.photo.shape)

    def emptied(self, removed: Objects, plain: PlainFill | None = None, attempt: int = 0) -> Filled:
        """The photo without these objects. Each of the `FILL_ATTEMPTS` gives another fill."""
        return self._emptied(removed, plain, attempt)

    def opacity(self, objects: Objects) -> Floats:
        """From their outlines as drawn, with a soft edge. `matte` follows the pixels."""
        return overlay.soft_edge(_closed(self.union(objects)).astype("uint8") * 255)

    def matched(self, sprite: Rgba, brightness: float | None, like: Instance | None) -> Rgba:
        """A cut-out from a photo of that `brightness`, lit like this photo, and no sharper than `like`."""
        colours, alpha = np.ascontiguousarray(sprite[..., :3]), sprite[..., 3]
        if brightness is not None:
            colours = looks.relit(colours, brightness, self.brightness)
        if self.greyscale:
            colours = looks.to_greyscale(colours)
        if like:
            colours = looks.softened(colours, looks.sharpness(colours, alpha > 127), self.sharpness(like))
        return np.dstack([colours, alpha])

    def _matte(self, objects: Objects) -> Rgba:
        """The photo, opaque on these objects alone. An outline that a person drew is first refined."""
        drawn = [one for one in objects if one.score is None]
        masks = self._refine(self.photo, [self.mask(one) for one in drawn])
        outline = union([*masks, *(self.mask(one) for one in objects if one not in drawn)], self.photo.shape)
        return matted(self.photo, _closed(outline) if len(objects) > 1 else outline)

    def _empty(self, removed: Objects, plain: PlainFill | None, attempt: int) -> Filled:
        """Other objects are neither painted over nor cloned, except those that the removed ones rest on."""
        gone = self.union(removed)
        bystanders = [
            other
            for other in self.layout.instances
            if other not in removed
            and not self.layout.lexicon.is_support(other.name)
            and not any(self._rests_on(target, other) for target in removed)
        ]
        others = self.union(tuple(bystanders))
        if not attempt:
            return self._fill(self.photo, gone, others & ~gone, others, plain)
        # What spoils a fill is mostly a scrap beside the outline, or the clone of a thing with no outline.
        wider = gone | (grown(gone, round(attempt * _WIDENING * max(gone.shape))) & ~others)
        sighted = (Instance("", one.name, one.box_xyxy) for one in self.layout.all_unmasked)
        small = tuple(one for one in sighted if self.layout.share(one) < _LARGEST_SIGHTING)
        # Mirrored, any inpainter makes other choices.
        flip = np.s_[:, ::-1] if attempt % 2 else np.s_[:, :]
        hole, protect, avoid = (
            one[flip].copy() for one in (wider, others & ~gone, others | self.union(small))
        )
        filled = self._fill(self.photo[flip].copy(), hole, protect, avoid, plain)
        return Filled(filled.image[flip].copy(), filled.hole[flip].copy())

    def _rests_on(self, target: Instance, other: Instance) -> bool:
        if other.name == target.name or not intersection(target.box_xyxy, other.box_xyxy):
            return False
        return rests_on(self.mask(target), self.mask(other))


def _closed(mask: Mask) -> Mask:
    """So that nothing shows in the seams between neighbouring outlines."""
    return grown(grown(mask, 2), -2)
