"""Where a photo's objects are, how they overlap, and what else the detector saw."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np

from perturb.core.records import Instance, Polygons
from perturb.imaging.arrays import Mask
from perturb.imaging.boxes import box_area, intersection, iou, padded, share_inside
from perturb.imaging.outlines import rescaled, resize_mask, to_mask
from perturb.imaging.shapes import cut_by_frame, grown, hull, instance_mask, share_covered, union, wholeness
from perturb.language.lexicon import Lexicon
from perturb.vision.detection import Detection, Detector, Thresholds, scores_at

_GRID_SIDE = 256
_SMALL = 0.03
_SMALL_NEEDS = 1.35  # A rag in a hand passes for a remote, or a phone.
_OTHERS_NEED = 1.1
_LARGE = 0.1
_MIN_ON_OUTLINE = 0.2


class Layout:
    """One photo's objects that have masks, and the detections beside them. Masks here are on a coarse grid.

    Without a `detector`, as in a dry run, nothing has looked and the masks are taken to be all there is.
    `false_alarms` are the detections that did not stand a second look.
    """

    def __init__(
        self,
        size_wh: tuple[int, int],
        instances: Iterable[Instance],
        lexicon: Lexicon,
        detector: Detector | None = None,
        detections: Sequence[Detection] = (),
        false_alarms: Iterable[Detection] = (),
    ) -> None:
        self.size_wh, self.instances, self.lexicon = size_wh, tuple(instances), lexicon
        self.detector, self.detections, self._false_alarms = detector, detections, tuple(false_alarms)
        self.thresholds = detector.thresholds if detector else Thresholds.all_at(0)
        scale = min(1.0, _GRID_SIDE / max(size_wh))
        self.grid_wh = (max(1, round(size_wh[0] * scale)), max(1, round(size_wh[1] * scale)))
        self.mask = cache(self._mask)
        self.hull = cache(lambda instance: hull(self.mask(instance)))
        self.share = cache(lambda instance: _share(self.mask(instance)))
        self.wholeness = cache(lambda instance: wholeness(self.mask(instance)))
        self.cut_by_frame = cache(lambda instance: cut_by_frame(self.mask(instance)))
        self.touching = cache(self._touching)
        self.in_front_of = cache(self._in_front_of)

    def union(self, instances: Iterable[Instance]) -> Mask:
        return union(map(self.mask, instances), self.grid_wh[::-1])

    def share_of(self, instances: Iterable[Instance]) -> float:
        return _share(self.union(instances))

    def matching(self, name: str) -> tuple[Instance, ...]:
        """The objects that could bear this name."""
        return tuple(i for i in self.instances if self.lexicon.may_be(i.name, name))

    def resembling(self, name: str) -> tuple[Instance, ...]:
        return tuple(i for i in self.instances if i.name in self.lexicon.related(name))

    def unmasked(self, name: str, min_score: float) -> list[Detection]:
        """Detections of a `name` that no mask accounts for."""
        return [d for d in self.all_unmasked if d.score >= min_score and self.lexicon.may_be(d.name, name)]

    def can_find(self, name: str) -> bool:
        return self.detector is None or self.detector.knows(name)

    def is_absent(self, name: str) -> bool:
        """Whether the photo surely has no `name`, nor anything that could be taken for one."""
        seen = (d.name for d in self.detections if d.score >= self.thresholds.possible)
        is_seen = any(self.lexicon.is_a(one, name) for one in seen)
        return not (is_seen or self.may_have_more(name) or self.resembling(name))

    def may_have_more(self, name: str) -> bool:
        """Whether a `name`, or a look-alike, could be there without a mask.

        False alarms count, since small and drawn instances fail a second look too.
        """
        return not self.can_find(name) or bool(self.doubts(name))

    def doubts(self, name: str) -> list[Detection]:
        """The sightings that make it so."""
        related, unmasked = self.lexicon.related(name), (*self.all_unmasked, *self._false_alarms)
        return [d for d in unmasked if d.score >= self.thresholds.even and d.name in related]

    def is_recognised(self, instance: Instance) -> bool:
        """Whether anyone would give it this name: the detector does, and is sure.

        It must be surer where it is the only witness, and most of all of a small thing.
        """
        scores = scores_at(self.detections, instance.box_xyxy)
        return scores.get(instance.name, 0.0) >= max([self.naming_score(instance), *scores.values()])

    def naming_score(self, instance: Instance) -> float:
        if instance.score is None:
            return self.thresholds.sure
        if instance.name == "person":
            return self.thresholds.pasted
        return (_SMALL_NEEDS if self.share(instance) < _SMALL else _OTHERS_NEED) * self.thresholds.donor

    def may_be_several(self, instance: Instance) -> bool:
        """Whether a detected object's box holds a sighting of its like that is no object's own."""
        alike = self.lexicon.members("animal") if self.lexicon.is_a(instance.name, "animal") else ()
        return instance.score is not None and any(
            (found.name == instance.name or found.name in alike)
            and found.score >= self.thresholds.likely
            and share_inside(found.box_xyxy, instance.box_xyxy) >= 0.5
            and not any(iou(found.box_xyxy, one.box_xyxy) >= 0.5 for one in self.instances)
            for found in self.detections
        )

    def share_hidden(self, instance: Instance) -> float:
        """How much of the object's outline other objects cover."""
        return share_covered(self.hull(instance), self.union(self.in_front_of(instance)))

    def lies_within(self, inner: Instance, outer: Instance) -> bool:
        return (
            self.share(inner) < self.share(outer) and share_covered(self.mask(inner), self.hull(outer)) >= 0.7
        )

    @cached_property
    def all_unmasked(self) -> list[Detection]:
        """A large one counts even when fainter: that is how drawings and statues are seen."""
        large, levels = _LARGE * self.size_wh[0] * self.size_wh[1], self.thresholds
        found = [
            d
            for d in self.detections
            if (area := box_area(d.box_xyxy))
            and (d.score >= levels.possible or (area >= large and d.score >= 2 * levels.in_scene))
        ]
        return [d for d in found if not any(self._explains(i, d) for i in self.instances)]

    def _explains(self, instance: Instance, detection: Detection) -> bool:
        overlap = iou(instance.box_xyxy, detection.box_xyxy)
        if self.lexicon.may_be(instance.name, detection.name):
            # A box beside the outline is another object, however well the two boxes nest.
            near = overlap >= 0.3 or share_inside(detection.box_xyxy, instance.box_xyxy) >= 0.8
            return overlap >= 0.5 or (near and self._lies_on(detection, instance))
        return overlap >= 0.6

    def _lies_on(self, detection: Detection, instance: Instance) -> bool:
        box = self.mask(Instance("", detection.name, detection.box_xyxy))
        return not box.any() or share_covered(box, self.mask(instance)) >= _MIN_ON_OUTLINE

    def _mask(self, instance: Instance) -> Mask:
        if isinstance(instance.outline, Polygons):
            return to_mask(rescaled(instance.outline, self.size_wh, self.grid_wh), self.grid_wh)
        return resize_mask(instance_mask(instance, self.size_wh), self.grid_wh)

    def _touching(self, instance: Instance) -> tuple[Instance, ...]:
        reach = padded(instance.box_xyxy, max(self.size_wh) / 100, self.size_wh)
        near = [i for i in self.instances if i.id != instance.id and intersection(i.box_xyxy, reach)]
        if not near:
            return ()
        rim = grown(self.mask(instance), 2)
        return tuple(other for other in near if (self.mask(other) & rim).any())

    def _in_front_of(self, instance: Instance) -> tuple[Instance, ...]:
        """Annotations hold no depth. What lies within an outline, or stands lower, is taken to be nearer."""
        height = instance.box_xyxy[3] - instance.box_xyxy[1]
        return tuple(
            other
            for other in self.touching(instance)
            if self.lies_within(other, instance)
            or (
                other.box_xyxy[3] >= instance.box_xyxy[3] - 0.05 * height
                and not self.lexicon.is_support(other.name)
                and not self._holds_up(other, instance)
            )
            or (other.name == "person" and self._is_handled(instance))
        )

    def _holds_up(self, under: Instance, instance: Instance) -> bool:
        return self.lies_within(instance, under) or share_covered(self.mask(instance), self.mask(under)) > 0.5

    def _is_handled(self, instance: Instance) -> bool:
        entries = self.lexicon.entries
        return self.lexicon.is_a(
            instance.name, *entries.carried, *entries.ridden, "tableware", "food", "tool"
        )


def _share(mask: Mask) -> float:
    return int(np.count_nonzero(mask)) / mask.size
