"""Boxes to attend to, and a feature map's vector for each. Boxes are `(x0, y0, x1, y1)` in 0..1."""

from functools import cached_property

import torch
from torch import Tensor

from perturb.core.settings import Compute, DetectorSettings
from perturb.imaging.arrays import Rgb
from perturb.language.lexicon_files import load_lexicon
from perturb.vision.cache import load_detector
from perturb.vision.detection import distinct_objects
from perturb.vision.weights import model_revision
from vqa_models.training.settings import VisionSettings

GEOMETRY = 8
"""The width of `box_geometry`."""


class RegionFinder:
    def __init__(self, settings: VisionSettings, compute: Compute) -> None:
        self._settings = settings
        self._detector = load_detector(DetectorSettings(model=settings.detector), compute)

    @cached_property
    def revision(self) -> str:
        return model_revision(self._settings.detector)

    @cached_property
    def names(self) -> list[str]:
        return sorted(self._settings.classes or load_lexicon().detected)

    def find(self, image: Rgb) -> Tensor:
        """The whole picture, then the detector's best boxes."""
        found = distinct_objects(
            self._detector.detect(image, self.names, self._settings.detector_size), min_score=0.0
        )
        height, width = image.shape[:2]
        boxes = [(0, 0, width, height), *(one.box_xyxy for one in found)][: self._settings.max_regions]
        return torch.tensor(boxes, dtype=torch.float32) / torch.tensor([width, height] * 2)


def cell_boxes(rows: int, columns: int) -> Tensor:
    corners = [(x, y, x + 1, y + 1) for y in range(rows) for x in range(columns)]
    return torch.tensor(corners, dtype=torch.float32) / torch.tensor([columns, rows] * 2)


def box_geometry(boxes: Tensor) -> Tensor:
    """Corners, centre and log sides, each spread over a few units."""
    corners = 8 * boxes - 4
    sides = (boxes[..., 2:] - boxes[..., :2]).clamp(min=0.01)
    return torch.cat([corners, corners[..., :2] + corners[..., 2:], 4 * (4 * sides).log()], -1)


def pool_boxes(grid: Tensor, boxes: Tensor) -> Tensor:
    """From channels x rows x columns to boxes x channels: the cells' mean, weighted by their overlap."""
    cells = cell_boxes(grid.shape[1], grid.shape[2])
    sides = boxes[:, None, 2:].minimum(cells[:, 2:]) - boxes[:, None, :2].maximum(cells[:, :2])
    overlap = sides.clamp(min=0).prod(-1)
    return overlap / overlap.sum(1, keepdim=True).clamp(min=1e-9) @ grid.flatten(1).T
