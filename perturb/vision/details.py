"""What only a closer look at a photo tells: colours, clothes, further outlines and free surfaces."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from perturb.core.records import Box, Instance, Objects
from perturb.imaging import colours
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.boxes import box_area, intersection, iou, padded
from perturb.imaging.colours import Colouring
from perturb.imaging.light import Light, light_of
from perturb.imaging.outlines import mask_box, to_rle
from perturb.imaging.patches import patches_of
from perturb.imaging.shapes import grown, instance_mask, share_covered, union, wholeness
from perturb.vision.appearance import Appearance, appearance
from perturb.vision.detection import Detection, Segmenter, close_up, distinct_objects
from perturb.vision.layout import Layout
from perturb.vision.scenery import Scenery
from perturb.vision.second_look import holds
from perturb.vision.surfaces import Surfaces
from perturb.vision.traces import trace_of

GARMENTS = ("shirt", "jacket", "dress", "pants", "shorts", "hat")
_CROP_SIDE = 384
_PHOTO_SIDE = 768
_MIN_IN_COLOUR = 0.15
_MAX_LEFT = 0.5
_MOST_GARMENTS = 5
_MAX_SKIN = 0.3
_LARGEST_PART = 0.4
_TRACE = 0.04
_FACE = "human face"


class Details:
    """Without pixels, as in a dry run: it assumes the best of colours and surfaces, and finds nothing."""

    @property
    def light(self) -> Light:
        return Light()

    @property
    def scenery(self) -> Scenery | None:
        return None

    def appearance(self, instance: Instance) -> Appearance:
        return Appearance()

    def trace(self, instance: Instance) -> Instance | None:
        """The shadow or the reflection that would give the object away if it went."""
        return None

    def traces(self, objects: Objects) -> Objects:
        return tuple(filter(None, map(self.trace, objects)))

    def colouring(self, instance: Instance, stated: str | None = None) -> Colouring:
        return Colouring(frozenset([stated or "red"]), 1.0, 0.0, 0.0, 1.0, 1.0)

    def shows_colour(self, objects: Objects, colour: str) -> bool:
        """Whether somebody might give any of them this colour, even in part."""
        return False

    def colour_beside(self, garment: Instance, person: Instance) -> float:
        """How much more of the person has the garment's colour, as a share of the garment."""
        return 0.0

    def is_recognised(self, instance: Instance, layout: Layout) -> bool:
        """Whether anyone would name it as its annotators did, at a glance or from close by."""
        return layout.is_recognised(instance)

    def outlined(self, boxed: Instance) -> Instance | None:
        """The object in a box, with its outline."""
        return boxed

    def garments(self, person: Instance, also: str | None = None) -> Objects:
        """What the person wears of `GARMENTS` and `also`, outlined without any skin. The surest is first."""
        return ()

    def part(self, instance: Instance, name: str) -> Box | None:
        """Where its head, tail or other part is, if that is seen in one place alone."""
        return None

    def surface_under(self, instance: Instance, layout: Layout) -> Mask | None:
        """On the layout's grid, all that continues what the object stands on, where that has one look."""
        return np.ones(layout.grid_wh[::-1], np.bool_)

    def sky(self, layout: Layout) -> Mask:
        return np.zeros(layout.grid_wh[::-1], np.bool_)

    def is_plain(self, box: Box) -> bool:
        """Whether the box shows one even surface, and so no thing that anybody could ask about."""
        return True

    def classes_like(self, noun: str, classes: Sequence[str]) -> frozenset[str]:
        """Those that a noun which the lexicon lacks could stand for. With nothing to tell by, all."""
        return frozenset(classes)

    def sightings(self, name: str, bearers: Objects) -> list[Detection]:
        """Even faint ones, the best first: on the `bearers` from close by, or else in the whole photo."""
        return []

    def patches(self, name: str, colour: str, places: Objects, within: Objects) -> Instance | None:
        """All that has this colour in the `places`, if the first has it plainly and little is left out."""
        return None


class SeenDetails(Details):
    """Each detail is worked out when a plan first asks, since most are slow and never needed."""

    def __init__(
        self,
        image: Rgb,
        layout: Layout,
        segmenter: Callable[[], Segmenter],
        alike: Callable[[str, Sequence[str]], frozenset[str]] | None = None,
        scenery: Callable[[Rgb], Scenery | None] = lambda _: None,
    ) -> None:
        self._image, self._layout, self._segmenter, self._alike = image, layout, segmenter, alike
        self._colouring = cache(
            lambda instance: colours.colouring(image, instance_mask(instance, layout.size_wh))
        )
        self._outlined, self._garments = cache(self._outline), cache(self._find_garments)
        self._stands_close_up = cache(self._look_closely)
        self._scenery, self._light = cache(lambda: scenery(image)), cache(lambda: light_of(image))
        self._appearance = cache(lambda instance: appearance(layout.mask(instance), self.scenery))
        self._trace = cache(lambda instance: trace_of(instance, image, layout, self.scenery))

    @property
    def light(self) -> Light:
        return self._light()

    @property
    def scenery(self) -> Scenery | None:
        return self._scenery()

    def appearance(self, instance: Instance) -> Appearance:
        return self._appearance(instance)

    def trace(self, instance: Instance) -> Instance | None:
        return self._trace(instance)

    def colouring(self, instance: Instance, stated: str | None = None) -> Colouring:
        return self._colouring(instance)

    def shows_colour(self, objects: Objects, colour: str) -> bool:
        for one in objects:
            mask = instance_mask(one, self._layout.size_wh)
            counted = mask & ~self._skin if one.name == "person" else mask
            if colours.count_in_colour(self._image, counted, colour) > _TRACE * mask.sum():
                return True
        return False

    def colour_beside(self, garment: Instance, person: Instance) -> float:
        cloth, body = (instance_mask(one, self._layout.size_wh) for one in (garment, person))
        rest = grown(body, -2) & ~grown(cloth, 2 * colours.edge_reach(cloth)) & ~self._skin
        share = colours.share_in_colour(self._image, rest, self._colouring(garment))
        return float(share * rest.sum() / cloth.sum())

    def is_recognised(self, instance: Instance, layout: Layout) -> bool:
        return layout.is_recognised(instance) or self._stands_close_up(instance)

    def outlined(self, boxed: Instance) -> Instance | None:
        return self._outlined(boxed)

    def garments(self, person: Instance, also: str | None = None) -> Objects:
        return self._garments(person, tuple(dict.fromkeys([*GARMENTS, also or GARMENTS[0]])))

    def part(self, instance: Instance, name: str) -> Box | None:
        query = {"face": _FACE, "head": f"{instance.name}'s head"}.get(name, name)
        if (detector := self._layout.detector) is None or not detector.knows(query):
            return None
        found = close_up(detector, self._image, instance.box_xyxy, [query], _CROP_SIDE)
        # The whole animal answers to the name of any part of it.
        small = [
            one for one in found if box_area(one.box_xyxy) <= _LARGEST_PART * box_area(instance.box_xyxy)
        ]
        if not small or (best := small[0]).score < detector.thresholds.even:
            return None
        elsewhere = (one.score for one in small if not intersection(one.box_xyxy, best.box_xyxy))
        body = instance_mask(instance, self._layout.size_wh)
        is_own = share_covered(_filled(best, body), body) >= 0.25
        return best.box_xyxy if is_own and max(elsewhere, default=0.0) <= best.score / 2 else None

    def surface_under(self, instance: Instance, layout: Layout) -> Mask | None:
        return self._surfaces.under(instance)

    def sky(self, layout: Layout) -> Mask:
        return self.scenery.mask(layout.grid_wh, "sky") if self.scenery else self._surfaces.sky

    def is_plain(self, box: Box) -> bool:
        return self._surfaces.is_even(self._layout.mask(Instance("", "", box)))

    def classes_like(self, noun: str, classes: Sequence[str]) -> frozenset[str]:
        return self._alike(noun, classes) if self._alike else frozenset(classes)

    def sightings(self, name: str, bearers: Objects) -> list[Detection]:
        if (detector := self._layout.detector) is None or not detector.knows(name):
            return []
        found = [
            one
            for host in bearers
            for one in close_up(detector, self._image, host.box_xyxy, [name], _CROP_SIDE)
        ]
        if not bearers:
            searched = [one for one in self._layout.detections if one.name == name]
            found = searched or detector.detect(self._image, [name], _PHOTO_SIDE)
        return distinct_objects(found, detector.thresholds.in_scene)

    def patches(self, name: str, colour: str, places: Objects, within: Objects) -> Instance | None:
        image, size_wh = self._image, self._layout.size_wh

        def covered(objects: Objects) -> Mask:
            return union((instance_mask(one, size_wh) for one in objects), image.shape)

        allowed = grown(covered(within), 3) if within else np.ones(image.shape[:2], np.bool_)
        allowed &= ~(self._skin & grown(covered(self._layout.matching("person")), 3))
        seeds = covered(places) & allowed
        patch = patches_of(image, colour, seeds, allowed)
        left = colours.count_in_colour(image, seeds & ~grown(patch, 3), colour)
        spills = not self._layout.lexicon.is_scenery(name) and share_covered(patch, grown(seeds, 8)) < 0.5
        first = covered(places[:1]) & (grown(covered(within), 3) if within else True)
        # An outline is surely the thing, where a faint sighting may be of something else.
        needed = _MIN_IN_COLOUR / 2 if places == within else _MIN_IN_COLOUR
        if share_covered(first, patch) < needed or left > _MAX_LEFT * patch.sum() or spills:
            return None
        return Instance(f"{colour} of {name}", name, mask_box(patch), to_rle(patch), score=0.0)

    @cached_property
    def _skin(self) -> Mask:
        return colours.skin_around(self._image, np.zeros(self._image.shape[:2], np.bool_))

    @cached_property
    def _surfaces(self) -> Surfaces:
        return Surfaces(self._image, self._layout)

    def _look_closely(self, instance: Instance) -> bool:
        if (detector := self._layout.detector) is None:
            return False
        found = Detection(instance.name, instance.box_xyxy, 0.0)
        needed = max(detector.thresholds.pasted, self._layout.naming_score(instance))
        return holds(found, self._image, detector, self._layout.lexicon, needed, 1.0)

    def _outline(self, boxed: Instance) -> Instance | None:
        (mask,) = self._segmenter().segment(self._image, [boxed.box_xyxy])
        box = mask_box(mask)
        return replace(boxed, outline=to_rle(mask), box_xyxy=box) if iou(box, boxed.box_xyxy) >= 0.6 else None

    def _find_garments(self, person: Instance, names: tuple[str, ...]) -> Objects:
        """Clothes are seen only from close by, and faintly, so a box must also lie on the person."""
        size_wh, detector = self._layout.size_wh, self._layout.detector
        if detector is None or not (known := list(filter(detector.knows, names))):
            return ()
        x0, y0, x1, y1 = person.box_xyxy
        left, top, right, bottom = padded(person.box_xyxy, 0.1 * max(x1 - x0, y1 - y0), size_wh)
        window = np.s_[top:bottom, left:right]
        crop, body = (
            np.ascontiguousarray(self._image[window]),
            grown(instance_mask(person, size_wh)[window], 2),
        )
        found = detector.detect(crop, [*known, _FACE] if detector.knows(_FACE) else known, _CROP_SIDE)
        faces = [
            _filled(one, body)
            for one in found
            if one.name == _FACE and one.score >= detector.thresholds.close_up
        ]
        seen = distinct_objects((one for one in found if one.name != _FACE), detector.thresholds.in_scene)
        seen = [one for one in seen if share_covered(_filled(one, body), body) >= 0.4][:_MOST_GARMENTS]
        masks = self._segmenter().segment(crop, [one.box_xyxy for one in seen]) if seen else []
        garments = []
        for index, (one, mask) in enumerate(zip(seen, masks, strict=True)):
            cloth, skin = np.zeros(size_wh[::-1], np.bool_), colours.skin_around(crop, mask)
            cloth[window] = mask & body & ~skin
            fits = iou(mask_box(mask), one.box_xyxy) >= 0.6 and share_covered(mask, body) >= 0.85
            # Glare or a coloured lamp hides skin from its colour test, so faces and scattered limbs go too.
            solid = wholeness(mask) >= 0.8 and share_covered(_filled(one, body), mask) >= 0.35
            bare = share_covered(mask, skin) > _MAX_SKIN or any(
                share_covered(face, cloth[window]) > 0.3 for face in faces
            )
            if fits and solid and not bare:
                id_ = f"{one.name} {index} of {person.id}"
                garments.append(Instance(id_, one.name, mask_box(cloth), to_rle(cloth), score=one.score))
        return tuple(garments)


def _filled(found: Detection, like: Mask) -> Mask:
    return instance_mask(Instance("", found.name, found.box_xyxy), (like.shape[1], like.shape[0]))
