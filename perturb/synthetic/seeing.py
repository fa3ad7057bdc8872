"""A detector and a segmenter for the world's things. They read pixels, and know nothing of the state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from perturb.core.records import Box
from perturb.core.settings import Compute, DetectorSettings, SegmenterSettings
from perturb.imaging.arrays import Mask, Rgb
from perturb.synthetic.drawing import PAINTS, silhouette
from perturb.synthetic.state import NAMES
from perturb.vision.detection import Detection, Thresholds

_MIN_SATURATION, _MIN_VALUE = 140, 60
_MIN_PIXELS = 60
_MIN_LIKENESS = 0.7
_TEMPLATE_SIDE = 24


@dataclass(frozen=True, slots=True)
class Seen:
    """`likeness` is the overlap with the class's outline, from 0 to 1."""

    name: str
    color: str
    box_xyxy: Box
    likeness: float


def things_in(image: Rgb) -> Iterator[Seen]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(_coloured(image).astype(np.uint8))
    for label, (left, top, width, height, area) in enumerate(stats.tolist()):
        if not label or area < _MIN_PIXELS:
            continue
        window = np.s_[top : top + height, left : left + width]
        inside = labels[window] == label
        shape = cv2.resize(inside.astype(np.float32), (_TEMPLATE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        overlaps = np.minimum(shape, _templates()).sum((2, 3)) / np.maximum(shape, _templates()).sum((2, 3))
        likeness, name = max(zip(overlaps.max(1).tolist(), NAMES, strict=True))
        if likeness >= _MIN_LIKENESS:
            mean = image[window][inside].mean(0)
            color = max(PAINTS, key=lambda paint: mean @ PAINTS[paint] / np.linalg.norm(PAINTS[paint]))
            yield Seen(name, color, (left, top, left + width, top + height), round(likeness, 4))


@dataclass(frozen=True)
class WorldDetector:
    settings: DetectorSettings
    compute: Compute
    thresholds = Thresholds.all_at(_MIN_LIKENESS / 2)

    def knows(self, name: str) -> bool:
        return True  # The world holds nothing but its own things.

    def detect(self, image: Rgb, names: Sequence[str], long_side: int) -> list[Detection]:
        found = [
            Detection(one.name, one.box_xyxy, one.likeness) for one in things_in(image) if one.name in names
        ]
        return sorted(found, key=lambda detection: -detection.score)


@dataclass(frozen=True)
class WorldSegmenter:
    settings: SegmenterSettings
    compute: Compute

    def segment(self, image: Rgb, boxes_xyxy: Sequence[Box], *, whole: bool = False) -> list[Mask]:
        coloured = _coloured(image)
        y, x = np.ogrid[: image.shape[0], : image.shape[1]]
        return [coloured & (x0 <= x) & (x < x1) & (y0 <= y) & (y < y1) for x0, y0, x1, y1 in boxes_xyxy]


def _coloured(image: Rgb) -> Mask:
    hsv = cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_RGB2HSV)
    return (hsv[..., 1] >= _MIN_SATURATION) & (hsv[..., 2] >= _MIN_VALUE)


@cache
def _templates() -> NDArray[np.float32]:
    """Classes x variants x side x side. Pasting fades a rim away, so each outline also comes worn."""
    shapes = np.array([[_template(name, worn=worn) for worn in (False, True)] for name in NAMES])
    return np.concatenate([shapes, shapes[..., ::-1]], axis=1)


def _template(name: str, *, worn: bool) -> NDArray[np.float32]:
    shape = np.pad(silhouette(name, 4 * _TEMPLATE_SIDE) > 127, 1).astype(np.uint8)
    rim = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5) if worn else (1, 1))
    core = cv2.erode(shape, rim)
    left, top, width, height = cv2.boundingRect(core)
    tight = core[top : top + height, left : left + width].astype(np.float32)
    return np.asarray(cv2.resize(tight, (_TEMPLATE_SIDE,) * 2, interpolation=cv2.INTER_AREA), np.float32)
