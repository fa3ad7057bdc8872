"""OWL-ViT asked how well phrases fit a box, as well as where things are."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor
from torchvision.ops import box_iou

from perturb.imaging.arrays import Rgb
from perturb.vision.detection import Detector
from perturb.vision.detectors.owlvit import OwlVit

_SAME_OBJECT_IOU = 0.5


class Describer(Detector, Protocol):
    def fits(self, image: Rgb, boxes_xyxy: Tensor, phrases: Sequence[str], long_side: int) -> Tensor:
        """Boxes x phrases, as log odds. A box of the whole picture stands for whatever in it fits best."""


class OwlLooks(OwlVit):
    """It keeps its last look, so further names and phrases for the same array cost next to nothing."""

    _last: tuple[Rgb, int, tuple[Tensor, Tensor]] | None = None

    @torch.inference_mode()
    def fits(self, image: Rgb, boxes_xyxy: Tensor, phrases: Sequence[str], long_side: int) -> Tensor:
        features, found = self._look(image, long_side)
        odds, overlap = self._log_odds(features, phrases), box_iou(boxes_xyxy, found)
        alike = overlap >= overlap.amax(1, keepdim=True).clamp(max=_SAME_OBJECT_IOU)
        alike |= (boxes_xyxy == torch.tensor([0, 0, *image.shape[1::-1]])).all(1, keepdim=True)
        return odds[odds.amax(1).where(alike, -torch.inf).argmax(1)]

    def _look(self, image: Rgb, long_side: int) -> tuple[Tensor, Tensor]:
        if not (self._last and self._last[0] is image and self._last[1] == long_side):
            self._last = image, long_side, super()._look(image, long_side)
        return self._last[2]
