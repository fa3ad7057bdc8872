"""OWL-ViT as an open-vocabulary detector that can look at small images."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import cv2
import torch
from torchvision.ops import box_convert

from perturb.core.settings import Compute, DetectorSettings
from perturb.imaging.arrays import Rgb
from perturb.vision.detection import Detection, Thresholds
from perturb.vision.detectors.pretrained import Pretrained


class OwlVit(Pretrained):
    """An image of any size takes the top left of the model's grid, as the tiles of its training mosaics did.

    Resizing the position embeddings instead loses nearly every detection at 256 px.
    """

    family, auto_class = "owlvit", "AutoModelForZeroShotObjectDetection"
    bulk = ("owlvit.vision_model.embeddings.patch_embedding", "owlvit.vision_model.encoder")
    thresholds = Thresholds(
        in_scene=0.02,  # A crowd of bathers scores 0.04.
        close_up=0.05,
        possible=0.06,
        visible=0.08,
        even=0.1,
        likely=0.12,
        sure=0.15,
        pasted=0.18,
        donor=0.22,
    )

    def __init__(self, settings: DetectorSettings, compute: Compute) -> None:
        super().__init__(settings, compute)
        self._queries: dict[str, torch.Tensor] = {}

    def knows(self, name: str) -> bool:
        return True

    @cached_property
    def _tokenizer(self) -> Any:
        return self._load("AutoTokenizer")

    @torch.inference_mode()
    def detect(self, image: Rgb, names: Sequence[str], long_side: int) -> list[Detection]:
        features, boxes_xyxy = self._look(image, long_side)
        return self._detections(image, boxes_xyxy, self._log_odds(features, names).sigmoid(), names)

    def _look(self, image: Rgb, long_side: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Each cell's features, and the box that it proposes."""
        height, width = image.shape[:2]
        patch = self._model.config.vision_config.patch_size
        grid = self._model.config.vision_config.image_size // patch
        scale = min(long_side / patch, grid) / max(height, width)
        rows, columns = max(1, round(height * scale)), max(1, round(width * scale))
        cells = (torch.arange(rows)[:, None] * grid + torch.arange(columns)).flatten()
        cells = cells.to(self._model.device)
        features = self._features(image, (columns * patch, rows * patch), cells)
        bias = self._model.compute_box_bias(grid, grid).to(cells.device)[cells]
        centred = (self._model.box_head(features)[0].float() + bias).sigmoid().cpu()
        to_pixels = torch.tensor([width / columns, height / rows] * 2) * grid
        return features, box_convert(centred, "cxcywh", "xyxy") * to_pixels

    def _log_odds(self, features: torch.Tensor, names: Sequence[str]) -> torch.Tensor:
        queries = torch.stack([self._query(name) for name in names])
        odds: torch.Tensor = self._model.class_head(features, queries[None], None)[0][0].float().cpu()
        return odds

    def _features(self, image: Rgb, size_wh: tuple[int, int], cells: torch.Tensor) -> torch.Tensor:
        from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

        shrinking = size_wh[0] < image.shape[1]
        resized = cv2.resize(image, size_wh, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
        mean, spread = (255 * torch.tensor(one)[:, None, None] for one in (OPENAI_CLIP_MEAN, OPENAI_CLIP_STD))
        pixels = ((torch.from_numpy(resized).permute(2, 0, 1) - mean) / spread)[None].to(self._model.device)
        vision = self._model.owlvit.vision_model
        positions = vision.embeddings.position_embedding.weight
        patches = vision.embeddings.patch_embedding(pixels).flatten(2).transpose(1, 2) + positions[1:][cells]
        summary = (vision.embeddings.class_embedding + positions[0])[None, None]
        hidden = vision.pre_layernorm(torch.cat([summary, patches], dim=1))
        hidden = vision.post_layernorm(vision.encoder(inputs_embeds=hidden).last_hidden_state)
        features: torch.Tensor = self._model.layer_norm(hidden[:, 1:] * hidden[:, :1])
        return features

    def _query(self, name: str) -> torch.Tensor:
        """One name at a time, so that its embedding does not depend on its batch."""
        if name not in self._queries:
            text = self._tokenizer(
                f"a photo of a {name}", truncation=True, max_length=16, return_tensors="pt"
            )
            pooled = self._model.owlvit.text_model(**text.to(self._model.device)).pooler_output
            self._queries[name] = self._model.owlvit.text_projection(pooled)[0]
        return self._queries[name]
