"""What the detectors from transformers share: choosing the family, loading it, and tidying its boxes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import torch
from torchvision.ops import batched_nms

from perturb.core.errors import InputError
from perturb.core.registry import DETECTORS
from perturb.core.settings import Compute, DetectorSettings
from perturb.imaging.arrays import Rgb
from perturb.vision.detection import Detection, Detector, Thresholds
from perturb.vision.devices import quiet_libraries
from perturb.vision.precision import placed
from perturb.vision.weights import model_config, pretrained_source

# From a checkpoint's `model_type` to the name of its detector.
_FAMILIES = {
    "owlvit": "owlvit",
    "owlv2": "owlv2",
    "grounding-dino": "grounding-dino",
    "detr": "detr",
    "rt_detr": "rt-detr",
    "rt_detr_v2": "rt-detr",
}


def family_of(weights: str) -> str:
    kind = model_config(weights).get("model_type")
    if kind not in _FAMILIES:
        raise InputError(
            f"{weights} is a {kind} model, which finds no objects here. "
            "Give a DETR, RT-DETR, OWL-ViT, OWLv2 or Grounding DINO checkpoint."
        )
    return _FAMILIES[kind]


def by_checkpoint(settings: DetectorSettings, compute: Compute) -> Detector:
    """The detector of the family that the weights belong to."""
    detector: Detector = DETECTORS[family_of(settings.model)](settings, compute)
    return detector


class Pretrained:
    """Its network loads at the first look, which a build that finds all in its cache never takes."""

    family: ClassVar[str]
    auto_class: ClassVar[str]
    bulk: ClassVar[tuple[str, ...]]  # The modules that take nearly all the time.
    thresholds: Thresholds

    def __init__(self, settings: DetectorSettings, compute: Compute) -> None:
        self._weights, self._compute = settings.model, compute

    @cached_property
    def _model(self) -> Any:
        if (family := family_of(self._weights)) != self.family:
            raise InputError(f"{self._weights} is a {family} model, not {self.family}. Give its name alone.")
        model = self._prepared(self._load(self.auto_class, dtype=torch.float32))
        placed(model, list(map(model.get_submodule, self.bulk)), self._compute)
        return model

    def _prepared(self, model: Any) -> Any:
        return model

    def _load(self, auto_class: str, **options: Any) -> Any:
        quiet_libraries()
        import transformers

        source, revision = pretrained_source(self._weights)
        return getattr(transformers, auto_class).from_pretrained(
            source, revision=revision, trust_remote_code=False, **options
        )

    def _run(self, inputs: Any) -> Any:
        return self._model(**inputs.to(self._model.device))

    def _detections(
        self, image: Rgb, boxes_xyxy: torch.Tensor, scores: torch.Tensor, names: Sequence[str]
    ) -> list[Detection]:
        """From N x 4 boxes in pixels and their N x names scores, the best first and without repeats."""
        boxes = boxes_xyxy.float().cpu().clamp(min=0).minimum(torch.tensor(image.shape[1::-1] * 2))
        scores = scores.float().cpu()
        place, label = (scores >= self.thresholds.in_scene).nonzero(as_tuple=True)
        boxes, scores = boxes[place], scores[place, label]
        return [
            Detection(names[int(label[index])], (x0, y0, x1, y1), round(float(scores[index]), 4))
            for index in batched_nms(boxes, scores, label, 0.5).tolist()
            for x0, y0, x1, y1 in [boxes[index].round().tolist()]
        ]
