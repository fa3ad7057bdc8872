"""Deciding whether an object makes a good donor and what a scene shows."""

import numpy as np

from perturb.core.records import Instance
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.outlines import mask_box
from perturb.imaging.shapes import cut_by_frame, hull, share_covered, wholeness
from perturb.language.lexicon import Lexicon
from perturb.vision.appearance import Appearance
from perturb.vision.detection import Detector, close_up, scores_at
from perturb.vision.layout import Layout
from perturb.vision.scenery import LEVEL

MIN_LONG_SIDE = 80
_MIN_PIXELS = 1800
_MIN_LEAD = 1.5  # Over the next best name.
_BLOB = 0.9  # An animal that fills more of its convex hull shows neither head nor legs.
_LIKENESSES = ("statue", "drawing", "toy")
_SCENE_SIDE = 640
_MIN_FOOTING = 0.5


def is_whole(instance: Instance, mask: Mask, layout: Layout) -> bool:
    """Large enough, in one piece, inside the frame, with nothing in front of it, and with a shape."""
    x0, y0, x1, y1 = mask_box(mask)
    return (
        not instance.rough
        and max(x1 - x0, y1 - y0) >= MIN_LONG_SIDE
        and int(np.count_nonzero(mask)) >= _MIN_PIXELS
        and wholeness(mask) >= 0.97
        and cut_by_frame(mask) <= 0.05
        and layout.share_hidden(instance) <= 0.04
        and not (instance.score is not None and _is_beside_its_like(instance, layout))
        and not (layout.lexicon.is_a(instance.name, "animal") and share_covered(hull(mask), mask) > _BLOB)
    )


def shows_its_feet(name: str, seen: Appearance, lexicon: Lexicon) -> bool:
    """An animal or a vehicle that rests on nothing is a head over a fence, or a roof behind a hedge."""
    if (
        not seen.support
        or not lexicon.is_a(name, "animal", "vehicle")
        or lexicon.is_a(name, "bird", "aircraft")
    ):
        return True
    return sum(seen.support[at] for at in LEVEL) >= _MIN_FOOTING


def _is_beside_its_like(instance: Instance, layout: Layout) -> bool:
    """A detector's box holds only what shows, so nothing tells how much of it the neighbour hides."""
    return layout.may_be_several(instance) or any(
        one.name == instance.name for one in layout.touching(instance)
    )


def is_recognised(name: str, image: Rgb, mask: Mask, detector: Detector, lexicon: Lexicon) -> bool:
    """Whether the object shows what it is with its context gone, in two views so that luck is not enough."""
    rivals = {*_LIKENESSES} if lexicon.is_a(name, "animal") else set()
    if lexicon.is_a(name, *lexicon.entries.probed):  # Annotators call a van a truck, and a buffalo a cow.
        rivals.update(other for group in lexicon.entries.alike if name in group for other in group)
    names = sorted({*lexicon.detected, *rivals, name})
    for step in (1, -1):
        view, box = on_grey(image, mask)[:, ::step].copy(), mask_box(mask[:, ::step])
        scores = scores_at(close_up(detector, view, box, names), box)
        others = [score for other, score in scores.items() if not lexicon.may_be(other, name)]
        if scores.get(name, 0.0) < max(detector.thresholds.donor, _MIN_LEAD * max(others, default=0.0)):
            return False
    return True


def on_grey(image: Rgb, mask: Mask) -> Rgb:
    return np.where(mask[..., None], image, np.uint8(128))


def survey_scene(
    image: Rgb, category: str | None, detector: Detector, lexicon: Lexicon
) -> tuple[tuple[str, ...], bool]:
    """The classes that a scene may show, and whether it clearly shows any."""
    found = detector.detect(image, lexicon.detected, _SCENE_SIDE)
    shows = {d.name for d in found if d.score >= detector.thresholds.in_scene} | lexicon.likely_in_scene(
        category
    )
    return tuple(sorted(shows)), any(d.score >= detector.thresholds.sure for d in found)
