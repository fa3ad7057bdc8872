"""OWLv2, an open-vocabulary detector. It sees every image at the one size that it was trained at."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torchvision.ops import box_convert

from perturb.imaging.arrays import Rgb
from perturb.vision.detection import Detection, Thresholds
from perturb.vision.detectors.pretrained import Pretrained


class OwlV2(Pretrained):
    family, auto_class = "owlv2", "AutoModelForZeroShotObjectDetection"
    bulk = ("owlv2.vision_model.encoder",)
    # Unmeasured: OWL-ViT's, raised for a model that scores higher.
    thresholds = Thresholds(
        in_scene=0.05,
        close_up=0.1,
        possible=0.12,
        visible=0.15,
        even=0.2,
        likely=0.25,
        sure=0.3,
        pasted=0.35,
        donor=0.4,
    )

    def knows(self, name: str) -> bool:
        return True

    @torch.inference_mode()
    def detect(self, image: Rgb, names: Sequence[str], long_side: int) -> list[Detection]:
        texts = [[f"a photo of a {name}" for name in names]]
        options = {"return_tensors": "pt", "truncation": True, "input_data_format": "channels_last"}
        output = self._run(self._processor(images=image.copy(), text=texts, **options))
        # The image is padded to a square, and the boxes are shares of that.
        boxes = box_convert(output.pred_boxes[0].float(), "cxcywh", "xyxy") * max(image.shape[:2])
        return self._detections(image, boxes, output.logits[0].float().sigmoid(), names)

    @cached_property
    def _processor(self) -> Any:
        return self._load("AutoProcessor")
