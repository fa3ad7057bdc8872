"""Grounding DINO, an open-vocabulary detector that scores each box against the words of a caption."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch
from torchvision.ops import box_convert

from perturb.imaging.arrays import Rgb
from perturb.vision.detection import Detection, Thresholds
from perturb.vision.detectors.pretrained import Pretrained


class GroundingDino(Pretrained):
    family, auto_class = "grounding-dino", "AutoModelForZeroShotObjectDetection"
    bulk = ("model.backbone.conv_encoder",)
    # Unmeasured: spread round 0.35, the score at which its authors show detections.
    thresholds = Thresholds(
        in_scene=0.15,
        close_up=0.2,
        possible=0.22,
        visible=0.27,
        even=0.3,
        likely=0.35,
        sure=0.4,
        pasted=0.45,
        donor=0.5,
    )

    def knows(self, name: str) -> bool:
        return True

    @torch.inference_mode()
    def detect(self, image: Rgb, names: Sequence[str], long_side: int) -> list[Detection]:
        found = [one for group in self._captions(names) for one in self._look(image, group, long_side)]
        return sorted(found, key=lambda one: -one.score)

    def _look(self, image: Rgb, names: list[str], long_side: int) -> list[Detection]:
        # A smaller image would have fewer places than the network has queries.
        side = max(long_side, 256) / max(image.shape[:2])
        height, width = (max(256, round(length * side)) for length in image.shape[:2])
        inputs = self._processor(
            images=image.copy(),
            text=" ".join(f"{_phrase(name)} ." for name in names),
            size={"height": height, "width": width},
            return_tensors="pt",
            input_data_format="channels_last",
        )
        output = self._run(inputs)
        by_token, start, scores = output.logits[0].float().sigmoid(), 1, []
        for length in map(self._length, names):
            # The mean, so that a dog is no "hot dog".
            scores.append(by_token[:, start : start + length].mean(dim=1))
            start += length + 1
        boxes = box_convert(output.pred_boxes[0].float().cpu(), "cxcywh", "xyxy")
        boxes *= torch.tensor(image.shape[1::-1] * 2)
        return self._detections(image, boxes, torch.stack(scores, dim=1), names)

    def _captions(self, names: Sequence[str]) -> Iterator[list[str]]:
        """The names, in as few groups as fit the longest caption that the network reads."""
        group: list[str] = []
        for name in filter(self._length, names):
            if group and sum(self._length(one) + 1 for one in (*group, name)) + 2 > self._longest:
                yield group
                group = []
            group.append(name)
        if group:
            yield group

    def _length(self, name: str) -> int:
        return len(self._processor.tokenizer.tokenize(_phrase(name)))

    @property
    def _longest(self) -> int:
        return int(self._model.config.max_text_len)

    @cached_property
    def _processor(self) -> Any:
        return self._load("AutoProcessor")


def _phrase(name: str) -> str:
    """These marks would end the phrase."""
    return name.lower().replace(".", " ").replace("?", " ")
