"""What a detector and a segmenter offer, and what to make of a detector's answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Protocol

from perturb.core.records import Box
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.boxes import box_area, iou, padded, share_inside

_CLOSE_UP_SIDE = 256
_CLOSE_UP_MARGIN = 0.2


@dataclass(frozen=True, slots=True)
class Detection:
    name: str
    box_xyxy: Box
    score: float


@dataclass(frozen=True, slots=True)
class Thresholds:
    """What one detector's scores mean, from the lowest to the highest."""

    in_scene: float  # A new scene may show the class.
    close_up: float  # A doubtful detection stands after a second look, zoomed in.
    possible: float  # Too weak to edit, but no row may say that the class is absent.
    visible: float  # A kept object still shows, or a removed one has left a trace.
    even: float  # As likely there as not, which is enough for a look-alike to count.
    likely: float  # An object to keep clear of.
    sure: float  # An object to mask and to ask about.
    pasted: float  # A pasted object is recognised.
    donor: float  # A cut-out is recognised with no context.

    @classmethod
    def all_at(cls, score: float) -> "Thresholds":
        """For a detector that is either sure or silent."""
        return cls(*[score] * len(fields(cls)))


class Detector(Protocol):
    """Finds things by name. One is made for each process, from the `DetectorSettings` and the `Compute`."""

    @property
    def thresholds(self) -> Thresholds: ...

    def knows(self, name: str) -> bool:
        """Whether it can find this class. Its silence about any other proves nothing."""

    def detect(self, image: Rgb, names: Sequence[str], long_side: int) -> list[Detection]:
        """Even faint detections, best first, with the image looked at `long_side` pixels large.

        One box can come back under several names.
        """


class Segmenter(Protocol):
    """Turns boxes into masks. One is made for each process, from `SegmenterSettings` and `Compute`."""

    def segment(self, image: Rgb, boxes_xyxy: Sequence[Box], *, whole: bool = False) -> list[Mask]:
        """One mask of the photo's size for each box, in order. A mask can be empty.

        With `whole`, each box holds an entire object: better to take a little too much, or to give no mask,
        than to leave a part out.
        """


def close_up(
    detector: Detector, image: Rgb, box: Box, names: Sequence[str], side: int = _CLOSE_UP_SIDE
) -> list[Detection]:
    """What is in and around `box`, in the image's own coordinates. Far cheaper than a whole photo."""
    margin = _CLOSE_UP_MARGIN * max(box[2] - box[0], box[3] - box[1])
    left, top, right, bottom = padded(box, margin, (image.shape[1], image.shape[0]))
    return [
        Detection(found.name, (x0 + left, y0 + top, x1 + left, y1 + top), found.score)
        for found in detector.detect(image[top:bottom, left:right], names, side)
        for x0, y0, x1, y1 in [found.box_xyxy]
    ]


def scores_at(detections: Iterable[Detection], box: Box) -> dict[str, float]:
    """The best score of each name for the object that fills `box`."""
    scores: dict[str, float] = {}
    for found in detections:
        if iou(found.box_xyxy, box) >= 0.5:
            scores[found.name] = max(found.score, scores.get(found.name, 0.0))
    return scores


def distinct_objects(
    detections: Iterable[Detection], min_score: float, *, nested: bool = False
) -> list[Detection]:
    """One detection an object, under its best name.

    A box within another of its class is taken for a part of that, unless `nested` keeps it.
    """
    kept: list[Detection] = []
    for found in sorted(detections, key=lambda detection: -detection.score):
        repeats = (iou(found.box_xyxy, k.box_xyxy) > 0.6 or (not nested and _nest(found, k)) for k in kept)
        if found.score >= min_score and box_area(found.box_xyxy) and not any(repeats):
            kept.append(found)
    return kept


def _nest(a: Detection, b: Detection) -> bool:
    inside = max(share_inside(a.box_xyxy, b.box_xyxy), share_inside(b.box_xyxy, a.box_xyxy))
    return a.name == b.name and inside > 0.85
