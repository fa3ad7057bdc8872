"""Whether objects can be taken out of a photo cleanly."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from perturb.core.records import Instance, Objects
from perturb.core.rejects import Reason, Refusal
from perturb.imaging.boxes import intersection, share_inside
from perturb.imaging.shapes import cut_by_frame, share_covered
from perturb.language.claims import Claims
from perturb.vision.layout import Layout

DECOY = "decoy"  # The class of a hole where no object is.
_MAX_INSTANCES = 4
_MAX_HIDDEN = 0.15
_MIN_WHOLENESS = 0.85


@dataclass(frozen=True, slots=True)
class Site:
    """Objects to take out. `attached` go with them; `in_front` stay, and hide whatever is pasted."""

    targets: Objects
    attached: Objects = ()
    in_front: Objects = ()

    @property
    def removed(self) -> Objects:
        return (*self.targets, *self.attached)

    def columns(self) -> dict[str, Any]:
        """What a row says of the objects that went."""
        return {
            "target_class": self.targets[0].name,
            "removed_classes": tuple(sorted({instance.name for instance in self.removed})),
            "removed_boxes": tuple(instance.box_xyxy for instance in self.removed),
        }


def find_site(targets: Objects, needed: Objects, layout: Layout, area: tuple[float, float]) -> Site | Refusal:
    """`needed` must stay in the photo. `area` bounds the share of the photo that the targets cover."""
    if max(map(layout.share, targets)) < area[0]:
        return Refusal(Reason.TOO_SMALL)
    if layout.share_of(targets) > area[1] or len(targets) > _MAX_INSTANCES or any(t.crowd for t in targets):
        return Refusal(Reason.TOO_LARGE)
    if rough := next((target for target in targets if target.rough), None):
        return Refusal(Reason.NO_OUTLINE, rough.name)
    if herded := next((target for target in targets if _may_hide_another(target, layout)), None):
        return Refusal(Reason.UNMARKED_INSTANCE, herded.name)
    attached: list[Instance] = []
    in_front: list[Instance] = []
    for target in targets:
        if layout.lexicon.is_support(target.name) or layout.wholeness(target) < _MIN_WHOLENESS:
            return Refusal(Reason.OCCLUDED, target.name)
        near = dict.fromkeys([*layout.touching(target), *_held_by_nobody_else(target, layout)])
        own = [other for other in near if _goes_with(other, target, layout)]
        nearer = [other for other in layout.in_front_of(target) if other not in (*own, *targets)]
        hidden = share_covered(layout.hull(target), layout.union(nearer))
        if hidden > _MAX_HIDDEN or any(sits_on(other, target, layout) for other in layout.touching(target)):
            return Refusal(Reason.OCCLUDED, ", ".join(sorted({i.name for i in layout.touching(target)})))
        attached += (other for other in own if other not in targets)
        in_front += nearer
    if clash := set(needed) & {*targets, *attached}:
        return Refusal(Reason.OCCLUDED, ", ".join(sorted({instance.name for instance in clash})))
    return Site(targets, tuple(dict.fromkeys(attached)), tuple(dict.fromkeys(in_front)))


def every_instance(name: str, layout: Layout) -> Objects | Refusal:
    """All objects of exactly this class, when it is sure that there is no other."""
    found = layout.matching(name)
    if not found or any(not layout.lexicon.is_a(instance.name, name) for instance in found):
        return Refusal(Reason.MENTION_NOT_FOUND, name)
    if layout.unmasked(name, 0.0) or not layout.can_find(name):
        return Refusal(Reason.UNMARKED_INSTANCE, name)
    return found


def broadest_found(name: str, layout: Layout) -> str:
    """To be rid of "the man" is to remove every person."""
    return next((i.name for i in layout.matching(name) if layout.lexicon.is_a(name, i.name)), name)


def counted_instances(claims: Claims, layout: Layout) -> Objects | Refusal:
    """The very objects that a count question counts.

    Where a person and the masks of one class agree on the number, the two men are the two people,
    and a faint sighting of a third is a false alarm.
    """
    name, found = claims.target.name, layout.matching(claims.target.name)
    if not (claims.witnessed and len(found) == claims.count and len({one.name for one in found}) == 1):
        return every_instance(name, layout)
    if layout.lexicon.is_a(name, *layout.lexicon.entries.groups):
        return Refusal(Reason.MENTION_NOT_FOUND, name)
    rivals = (one for one in layout.all_unmasked if one.name in layout.lexicon.related(name))
    if any(one.score > layout.thresholds.sure for one in rivals):
        return Refusal(Reason.UNMARKED_INSTANCE, name)
    return found


def is_held(instance: Instance, layout: Layout) -> bool:
    """Taking it would cut into its holder, or leave its shape in the hands."""
    return instance.name != "person" and any(
        other.name == "person" and share_covered(layout.mask(instance), layout.hull(other)) > 0.3
        for other in layout.touching(instance)
    )


def is_countable(instance: Instance, layout: Layout, *, shows_face: bool = False) -> bool:
    """People disagree on whether to count what is cut off, hidden or hard to name, unless by a face."""
    mask = layout.mask(instance)
    if instance.name == "person":  # Nobody minds that the frame cuts off the legs.
        mask = np.pad(mask, ((0, 3), (0, 0)))
    whole = shows_face or (cut_by_frame(mask) <= 0.4 and layout.share_hidden(instance) <= 0.15)
    alone = layout.resembling(instance.name) == layout.matching(instance.name)
    return (
        whole
        and alone
        and layout.is_recognised(instance)
        and not layout.may_be_several(instance)
        and instance.name not in layout.lexicon.entries.uncountable
    )


def _may_hide_another(target: Instance, layout: Layout) -> bool:
    """A detector takes two animals that lie together for one, and the other's head would stay behind."""
    return (
        target.score is not None
        and layout.lexicon.is_a(target.name, "animal")
        and any(
            share_inside(found.box_xyxy, target.box_xyxy) >= 0.5
            for found in layout.unmasked("animal", layout.thresholds.even)
        )
    )


def _held_by_nobody_else(person: Instance, layout: Layout) -> Iterator[Instance]:
    """An umbrella's outline seldom reaches the hand, since its shaft is so thin."""
    for one in layout.instances if person.name == "person" else ():
        is_near = layout.lexicon.is_a(one.name, "umbrella") and intersection(one.box_xyxy, person.box_xyxy)
        if is_near and not any(other.name == "person" for other in layout.touching(one)):
            yield one


def _goes_with(other: Instance, target: Instance, layout: Layout) -> bool:
    """The driver in a bus and the bag on a person would float if they stayed behind."""
    if layout.share(other) >= layout.share(target):
        return False
    if target.name == "person" and layout.lexicon.is_a(other.name, *layout.lexicon.entries.carried):
        return True
    handled = layout.lexicon.is_a(other.name, "tableware", "food", "tool", "toy", "equipment", "device")
    holds = layout.lexicon.is_a(target.name, "person", "animal") and layout.share(other) < 0.4 * layout.share(
        target
    )
    if handled and holds and share_covered(layout.mask(other), layout.hull(target)) > 0.5:
        return True
    inside = share_covered(layout.mask(other), layout.mask(target)) >= 0.8
    return inside and layout.share(other) < 0.25 * layout.share(target)


def sits_on(other: Instance, target: Instance, layout: Layout) -> bool:
    """A sitter or rider would be left in mid-air."""
    lexicon = layout.lexicon
    if lexicon.is_a(target.name, "seat"):
        return lexicon.is_a(other.name, "person", "animal")
    mount = lexicon.is_a(target.name, *lexicon.entries.ridden, "elephant")
    return mount and other.name == "person" and share_covered(layout.mask(other), layout.hull(target)) > 0.1
