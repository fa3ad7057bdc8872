"""The things in a photo that are plainly to one side, of the photo or of each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, combinations, islice

import numpy as np

from perturb.core.records import Box, Instance, Objects
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.grounding import probe_subjects, the_only
from perturb.imaging.boxes import box_area, iou
from perturb.language import probe_wording
from perturb.vision.layout import Layout

_OFF_CENTRE = 0.15
_OFF_CENTRE_IN_A_CHOICE = 0.1  # "Left or right?" leaves no middle.
_PART_OFF_CENTRE = 0.13  # A part has only a loose box.
_MAX_OVERLAP = 0.12  # Of the narrower object, with the other one or with the photo's other half.
_FRINGE = 0.04
_MOSTLY = 0.76
_PROBED_AREA = 0.006
_PLAIN_SPECK = 1.8
_PROMINENT = 3.0
_PROMINENT_AREA = 0.02
_STAGGER = 0.05
_PARTED_AREA = 0.05
# The parts that a detector finds and nobody disputes, the best first.
_PARTS = {"bird": ("beak", "head"), "animal": ("head", "tail"), "aircraft": ("tail",), "person": ("face",)}


@dataclass(frozen=True, slots=True)
class Placed:
    """`choices` words "left or right?" from the sides in order. `checks` words "is it on this side?"."""

    key: str
    side: str
    objects: Objects
    choices: Callable[[str, str], list[str]]
    checks: Callable[[str], list[str]] | None = None


@dataclass(frozen=True, slots=True)
class Subject:
    """An object that "the WORDS" picks out for anybody."""

    instance: Instance
    words: str
    has_fellows: bool = False


def plain_side(box: Box, other: Box | None, width: float, margin: float = _OFF_CENTRE) -> str | None:
    """Its side of the `other` box, or else of the photo, where nobody would dispute it."""
    x0, x1 = box[0], box[2]
    start, end = (other[0], other[2]) if other else (width / 2, width / 2)
    offset = (x0 + x1 - start - end) / 2
    overlap = x1 - start if offset < 0 else end - x0
    narrower = min(x1 - x0, end - start) if other else x1 - x0
    if abs(offset) < margin * width or overlap > _MAX_OVERLAP * narrower:
        return None
    return "left" if offset < 0 else "right"


def placed_things(photo: PhotoContext) -> Iterator[Placed]:
    """At most one thing's side of the photo, and one's side of another, each in the plainest way there is."""
    layout = photo.layout
    names = [
        name
        for name in probe_subjects(layout, photo.recipe.classes)
        if any(_is_noticed(one, layout) for one in layout.matching(name))
        and name not in layout.lexicon.entries.uncountable
    ]
    subjects = [subject for name in names if (subject := _subject(name, photo))]
    only = [one for one in subjects if not one.has_fellows]
    of_photo = chain(
        (_single(one, None, layout) for one in only),
        (_group(name, layout) for name in names),
        (_single(one, None, layout) for one in subjects if one.has_fellows),
        (_part(one, photo) for one in subjects),
        (_mostly(one, layout) for one in subjects),
    )
    found = list(islice(filter(None, of_photo), 1))
    of_another = chain(
        (_single(*pair, layout) for pair in combinations(only, 2)),
        (_further(*pair, layout) for pair in combinations(() if found else subjects, 2)),
    )
    yield from (*found, *islice(filter(None, of_another), 1))


def _is_noticed(one: Instance, layout: Layout) -> bool:
    """A speck will do only if the detector has no doubt at all of it."""
    plain = (one.score or 0) >= _PLAIN_SPECK * layout.thresholds.donor
    return layout.share(one) >= (_PROBED_AREA / 3 if plain else _PROBED_AREA)


def _subject(name: str, photo: PhotoContext) -> Subject | None:
    """The only one of its class, or one that is far larger than all that may be another."""
    layout, words = photo.layout, photo.layout.lexicon.asked(name)
    if only := the_only(name, layout, photo.details):
        return Subject(only, words)
    largest, *others = sorted(layout.matching(name), key=layout.share, reverse=True)
    sighted = [
        found.box_xyxy
        for found in (*layout.detections, *layout.doubts(name))
        if found.name == name
        and found.score >= layout.thresholds.even
        and iou(found.box_xyxy, largest.box_xyxy) < 0.5
    ]
    rival = max(map(box_area, (*sighted, *(one.box_xyxy for one in others))), default=0.0)
    if largest.crowd or not layout.can_find(name) or box_area(largest.box_xyxy) < _PROMINENT * rival:
        return None
    if layout.share(largest) < _PROMINENT_AREA or not photo.details.is_recognised(largest, layout):
        return None
    return Subject(largest, f"most prominent {words}", has_fellows=True)


def _single(one: Subject, other: Subject | None, layout: Layout) -> Placed | None:
    objects, width = tuple(each.instance for each in (one, other) if each), layout.size_wh[0]
    boxes = _bulk(objects[:1], layout), _bulk(objects[1:], layout) if other else None
    if not (side := plain_side(*boxes, width, _OFF_CENTRE_IN_A_CHOICE)):
        return None
    names = one.words, other.words if other else None
    checks = partial(probe_wording.is_on_side, *names) if plain_side(*boxes, width) else None
    return Placed(_key(objects), side, objects, partial(probe_wording.which_side, *names), checks)


def _further(one: Subject, other: Subject, layout: Layout) -> Placed | None:
    """Two things that overlap, where one both starts and ends well before the other."""
    objects, width = (one.instance, other.instance), layout.size_wh[0]
    own, its = (_bulk((each,), layout) for each in objects)
    starts, ends = (own[0] - its[0]) / width, (own[2] - its[2]) / width
    if starts * ends <= 0 or min(abs(starts), abs(ends)) < _STAGGER or abs(starts + ends) / 2 < _OFF_CENTRE:
        return None
    choices = partial(probe_wording.further_to, one.words, other.words)
    return Placed(_key(objects), "left" if starts < 0 else "right", objects, choices)


def _key(objects: Objects) -> str:
    return "-".join(["side", *(each.name for each in objects)])


def _group(name: str, layout: Layout) -> Placed | None:
    """However many there are, all that is or may be one lies in the same half."""
    found, width = layout.matching(name), layout.size_wh[0]
    if not (layout.can_find(name) and layout.is_recognised(max(found, key=layout.share))):
        return None
    side = plain_side(_bulk(found, layout), None, width, _OFF_CENTRE_IN_A_CHOICE)
    sighted = (*layout.doubts(name), *layout.unmasked(name, layout.thresholds.possible))
    boxes = [*(_bulk((one,), layout) for one in layout.resembling(name)), *(one.box_xyxy for one in sighted)]
    if not side or any(plain_side(box, None, width, 0) != side for box in boxes):
        return None
    return Placed(f"side-{name}", side, found, partial(probe_wording.side_with, name, layout.lexicon))


def _part(subject: Subject, photo: PhotoContext) -> Placed | None:
    """A subject that fills the frame still has its head to one side."""
    layout, one = photo.layout, subject.instance
    if layout.share(one) < _PARTED_AREA or layout.may_be_several(one):
        return None
    for part in next((parts for kind, parts in _PARTS.items() if layout.lexicon.is_a(one.name, kind)), ()):
        box = photo.details.part(one, part)
        if box and (side := plain_side(box, None, layout.size_wh[0], _PART_OFF_CENTRE)):
            choices = partial(probe_wording.which_side, f"{subject.words}'s {part}", None)
            return Placed(f"side-{one.name}-{part}", side, (one,), choices)
    return None


def _mostly(subject: Subject, layout: Layout) -> Placed | None:
    """A large thing that reaches over the middle."""
    one = subject.instance
    columns = np.nonzero(layout.mask(one))[1] / layout.grid_wh[0]
    left = float((columns < 0.5).mean())
    if one.rough or max(left, 1 - left) < _MOSTLY or abs(columns.mean() - 0.5) < _OFF_CENTRE_IN_A_CHOICE:
        return None
    choices = partial(probe_wording.side_with_most, subject.words)
    return Placed(f"side-{one.name}", "left" if left > 0.5 else "right", (one,), choices)


def _bulk(objects: Objects, layout: Layout) -> Box:
    """Their span without a tail or an outstretched arm, which nobody counts in saying where they are."""
    columns = np.nonzero(layout.union(objects))[1]
    if not columns.size:
        return objects[0].box_xyxy
    x0, x1 = np.quantile(columns, (_FRINGE, 1 - _FRINGE))
    scale = layout.size_wh[0] / layout.grid_wh[0]
    return (float(x0 * scale), 0, float((x1 + 1) * scale), layout.size_wh[1])
