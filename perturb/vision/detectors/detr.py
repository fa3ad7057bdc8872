"""DETR and RT-DETR: closed-set detectors, which know only the classes that they were trained on."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_weights
from torchvision.ops import box_convert

from perturb.imaging.arrays import Rgb
from perturb.language.lexicon_files import load_lexicon
from perturb.vision.detection import Detection, Thresholds
from perturb.vision.detectors.pretrained import Pretrained
from perturb.vision.weights import model_config

_EPSILON = 1e-5  # Of the frozen norms, which do not state it.
_SHORTEST = 320
_LONGEST = 512  # At 768 px it takes twice the time, and finds no more.


class Detr(Pretrained):
    """Its scores crowd toward 1, since the classes and "no object" share them out."""

    family, auto_class = "detr", "AutoModelForObjectDetection"
    bulk: ClassVar[tuple[str, ...]] = ("model.backbone", "model.encoder", "model.decoder")
    thresholds = Thresholds(
        in_scene=0.1,
        close_up=0.25,
        possible=0.3,
        visible=0.5,
        even=0.6,
        likely=0.8,
        sure=0.9,
        pasted=0.93,
        donor=0.97,
    )

    def knows(self, name: str) -> bool:
        return name in self._labels

    @torch.inference_mode()
    def detect(self, image: Rgb, names: Sequence[str], long_side: int) -> list[Detection]:
        if not (known := list(filter(self.knows, names))):
            return []
        options = {"return_tensors": "pt", "input_data_format": "channels_last"}
        output = self._run(self._processor(image.copy(), **options, **self._size(image, long_side)))
        scores = self._scores(output.logits[0].float())[:, [self._labels[name] for name in known]]
        boxes = box_convert(output.pred_boxes[0].float().cpu(), "cxcywh", "xyxy")
        return self._detections(image, boxes * torch.tensor(image.shape[1::-1] * 2), scores, known)

    def _prepared(self, model: Any) -> Any:
        """The frozen norms cost a fifth of the time, so each is folded into the layer before it."""
        for parent in list(model.model.backbone.modules()):
            for (_, layer), (name, norm) in pairwise(list(parent.named_children())):
                if isinstance(layer, nn.Conv2d) and type(norm).__name__.endswith("FrozenBatchNorm2d"):
                    figures = norm.running_mean, norm.running_var, _EPSILON, norm.weight, norm.bias
                    layer.weight, layer.bias = fuse_conv_bn_weights(layer.weight, layer.bias, *figures)
                    setattr(parent, name, nn.Identity())
        return model.to(memory_format=torch.channels_last)

    @cached_property
    def _labels(self) -> dict[str, int]:
        """By the lexicon's names, since one checkpoint has a "sofa" where another has a "couch"."""
        labels = model_config(self._weights).get("id2label", {})
        return {load_lexicon().class_of(label): int(index) for index, label in labels.items()}

    @cached_property
    def _processor(self) -> Any:
        return self._load("AutoImageProcessor")

    def _size(self, image: Rgb, long_side: int) -> dict[str, Any]:
        """By area, as for a 4:3 photo of that length, or a narrow crop would be left with a row or two."""
        scale = min(max(long_side, _SHORTEST), _LONGEST) * (0.75 / (image.shape[0] * image.shape[1])) ** 0.5
        scale = min(scale, 2 * _LONGEST / max(image.shape[:2]))
        height, width = (max(32, round(side * scale)) for side in image.shape[:2])
        return {"size": {"height": height, "width": width}}

    def _scores(self, logits: torch.Tensor) -> torch.Tensor:
        return logits.softmax(-1)


class RtDetr(Detr):
    """It scores each class by itself, and sees every image at the one size that it was trained at."""

    family = "rt-detr"
    bulk = ("model.backbone", "model.encoder")  # Its decoder moves the boxes itself.
    # Unmeasured: spread round 0.5, the score at which its authors show detections.
    thresholds = Thresholds(
        in_scene=0.15,
        close_up=0.25,
        possible=0.3,
        visible=0.35,
        even=0.4,
        likely=0.5,
        sure=0.6,
        pasted=0.7,
        donor=0.8,
    )

    def _size(self, image: Rgb, long_side: int) -> dict[str, Any]:
        return {}

    def _scores(self, logits: torch.Tensor) -> torch.Tensor:
        return logits.sigmoid()
