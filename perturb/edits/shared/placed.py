"""The things in a photo that are plainly to one side, of the photo or of each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, combinations, islice

import numpy as np

from perturb.core.records import Box, Instance, Objects
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.grounding import probe_subjects, the_only
from perturb.language import probe_wording
from perturb.vision.layout import Layout

_OFF_CENTRE = 0.15
_OFF_CENTRE_IN_A_CHOICE = 0.1  # "Left or right?" leaves no middle.
_MAX_OVERLAP = 0.12  # Of the narrower object, with the other one or with the photo's other half.
_FRINGE = 0.04
_MOSTLY = 0.76
_PROBED_AREA = 0.006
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
    """At most one thing's side of the photo, in the plainest way that there is, and one's side of another."""
    layout = photo.layout
    names = [
        name
        for name in probe_subjects(layout, photo.recipe.classes)
        if max(map(layout.share, layout.matching(name))) >= _PROBED_AREA
        and name not in layout.lexicon.entries.uncountable
    ]
    singles = [one for name in names if (one := the_only(name, layout, photo.details))]
    of_photo = chain(
        (_single(one, None, layout) for one in singles),
        (_group(name, layout) for name in names),
        (_part(one, photo) for one in singles),
        (_mostly(one, layout) for one in singles),
    )
    for placed in (of_photo, (_single(one, other, layout) for one, other in combinations(singles, 2))):
        yield from islice(filter(None, placed), 1)


def _single(one: Instance, other: Instance | None, layout: Layout) -> Placed | None:
    objects, width = (one, other) if other else (one,), layout.size_wh[0]
    boxes = _bulk((one,), layout), _bulk((other,), layout) if other else None
    if not (side := plain_side(*boxes, width, _OFF_CENTRE_IN_A_CHOICE)):
        return None
    names = layout.lexicon.asked(one.name), layout.lexicon.asked(other.name) if other else None
    checks = partial(probe_wording.is_on_side, *names) if plain_side(*boxes, width) else None
    key = "-".join(["side", *(each.name for each in objects)])
    return Placed(key, side, objects, partial(probe_wording.which_side, *names), checks)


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


def _part(one: Instance, photo: PhotoContext) -> Placed | None:
    """A subject that fills the frame still has its head to one side."""
    layout = photo.layout
    if layout.share(one) < _PARTED_AREA or layout.may_be_several(one):
        return None
    for part in next((parts for kind, parts in _PARTS.items() if layout.lexicon.is_a(one.name, kind)), ()):
        box = photo.details.part(one, part)
        if box and (side := plain_side(box, None, layout.size_wh[0], _OFF_CENTRE_IN_A_CHOICE)):
            choices = partial(probe_wording.which_side, f"{layout.lexicon.asked(one.name)}'s {part}", None)
            return Placed(f"side-{one.name}-{part}", side, (one,), choices)
    return None


def _mostly(one: Instance, layout: Layout) -> Placed | None:
    """A large thing that reaches over the middle."""
    columns = np.nonzero(layout.mask(one))[1] / layout.grid_wh[0]
    left = float((columns < 0.5).mean())
    if one.rough or max(left, 1 - left) < _MOSTLY or abs(columns.mean() - 0.5) < _OFF_CENTRE_IN_A_CHOICE:
        return None
    choices = partial(probe_wording.side_with_most, layout.lexicon.asked(one.name))
    return Placed(f"side-{one.name}", "left" if left > 0.5 else "right", (one,), choices)


def _bulk(objects: Objects, layout: Layout) -> Box:
    """Their span without a tail or an outstretched arm, which nobody counts in saying where they are."""
    columns = np.nonzero(layout.union(objects))[1]
    if not columns.size:
        return objects[0].box_xyxy
    x0, x1 = np.quantile(columns, (_FRINGE, 1 - _FRINGE))
    scale = layout.size_wh[0] / layout.grid_wh[0]
    return (float(x0 * scale), 0, float((x1 + 1) * scale), layout.size_wh[1])
