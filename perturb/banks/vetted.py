"""A bank whose cut-outs and scenes meet the models only when a photo's plan wants them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from perturb.banks import vetting
from perturb.banks.bank import Bank, Cutout, Scene
from perturb.imaging.arrays import Mask, Rgb, Rgba
from perturb.imaging.matte import matted, sprite_of
from perturb.imaging.outlines import to_mask
from perturb.language.lexicon import Lexicon
from perturb.store.folder import Folder
from perturb.vision.appearance import appearance
from perturb.vision.detection import Detector
from perturb.vision.scenery import Scenery


class Models(Protocol):
    lexicon: Lexicon

    @property
    def detector(self) -> Detector: ...

    def scenery(self, image: Rgb) -> Scenery | None: ...

    def refined(self, image: Rgb, masks: list[Mask]) -> list[Mask]: ...


class VettedBank(Bank):
    """Each verdict rests on the bank's own files alone, so it is the same whoever asks first.

    A cut-out's file is a window of its photo, opaque within the outline as it was drawn.
    """

    def __init__(
        self, folder: Folder, cutouts: Iterable[Cutout], scenes: Iterable[Scene], models: Models
    ) -> None:
        super().__init__(folder, cutouts, scenes)
        self._models = models
        self._described, self._recognised = cache(self._describe), cache(self._recognise)
        self._with_scenery, self._surveyed = cache(self._add_scenery), cache(self._survey)

    def described(self, cutout: Cutout) -> Cutout | None:
        return self._described(cutout)

    def is_recognised(self, cutout: Cutout) -> bool:
        return self._recognised(cutout)

    def with_scenery(self, scene: Scene) -> Scene:
        return self._with_scenery(scene)

    def surveyed(self, scene: Scene) -> Scene:
        return self._surveyed(self.with_scenery(scene))

    def _describe(self, cutout: Cutout) -> Cutout | None:
        if cutout.outline is None:
            return cutout
        photo = self._read(cutout.photo_file)
        seen = appearance(to_mask(cutout.outline, cutout.outline.size_wh), self._models.scenery(photo))
        stands = vetting.shows_its_feet(cutout.name, seen, self._models.lexicon)
        return replace(cutout, appearance=seen) if stands else None

    def _recognise(self, cutout: Cutout) -> bool:
        image, mask = self._window(cutout)
        return vetting.is_recognised(cutout.name, image, mask, self._models.detector, self._models.lexicon)

    def _add_scenery(self, scene: Scene) -> Scene:
        scenery = self._models.scenery(self.pixels(scene))
        return replace(scene, scenery=scenery.packed(traits=False)) if scenery else scene

    def _survey(self, scene: Scene) -> Scene:
        models = self._models
        shows, busy = vetting.survey_scene(
            self.pixels(scene), scene.category, models.detector, models.lexicon
        )
        return replace(scene, shows=tuple(sorted({*shows, *scene.shows})), busy=busy)

    def _finished(self, item: Cutout | Scene) -> NDArray[np.uint8]:
        if isinstance(item, Scene):
            return self._read(item.file)
        image, mask = self._window(item)
        (outline,) = self._models.refined(image, [mask])
        return _in_proportion(sprite_of(matted(image, outline, item.photo_side)), item.size_wh)

    def _window(self, cutout: Cutout) -> tuple[Rgb, Mask]:
        stored = self._read(cutout.file)
        return np.ascontiguousarray(stored[..., :3]), stored[..., 3] > 127


def _in_proportion(sprite: Rgba, size_wh: tuple[int, int]) -> Rgba:
    """Plans were made for the drawn outline's box. Clear room keeps the refined one from being stretched."""
    height, width = sprite.shape[:2]
    scale = max(width / size_wh[0], height / size_wh[1])
    across, above = round(scale * size_wh[0]) - width, round(scale * size_wh[1]) - height
    room = (above, 0), (across // 2, across - across // 2), (0, 0)
    # The colours go on under the clear part, or resizing would darken the rim.
    return np.dstack([np.pad(sprite[..., :3], room, "edge"), np.pad(sprite[..., 3:], room)])
