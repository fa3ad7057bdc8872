"""The GRE paper's MLP, which gives each proposal a weight from its looks, the question and the answer."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from perturb.imaging.arrays import Mask
from perturb.imaging.outlines import mask_box
from vqa_models.training.standardiser import Standardiser
from vqa_models.training.task import Batch
from vqa_models.training.words import PAD, UNKNOWN

_GEOMETRY = 6
_SHARPNESS = 10  # Unit vectors and their products are faint, and would take many steps to matter.


class Proposals(NamedTuple):
    """A row each: the cells' mean under its mask, the whole picture's mean, and its box and size."""

    looks: Tensor
    picture: Tensor
    geometry: Tensor


def describe(grid: Tensor, masks: Sequence[Mask]) -> Proposals:
    """`grid` is rows x columns x channels, over the same frame as the masks."""
    cells_wh, frame = (grid.shape[1], grid.shape[0]), np.array(masks[0].shape[::-1] * 2)
    shrunk = [cv2.resize(mask.astype(np.float32), cells_wh, interpolation=cv2.INTER_AREA) for mask in masks]
    cover, cells = torch.from_numpy(np.stack(shrunk)).flatten(1), grid.flatten(0, 1).float()
    boxes = torch.tensor(np.array([mask_box(mask) for mask in masks]) / frame, dtype=torch.float32)
    area = cover.mean(1, keepdim=True).clamp(min=1e-9)
    return Proposals(
        cover @ cells / (area * len(cells)),
        cells.mean(0).expand(len(masks), -1),
        torch.cat([boxes, area.sqrt(), (area / area.max()).sqrt()], 1),
    )


def areas(geometry: Tensor) -> Tensor:
    """Each proposal's share of the photo."""
    return geometry[..., 4].square()


class Weigher(nn.Module):
    """Attributes are words, so their vectors can be compared with the question's and the answer's.

    The two similarities are all that is added to the paper's input. With them it learns from few links.
    """

    attribute_words: Tensor

    def __init__(
        self, width: int, words: int, attribute_words: Tensor, embedding: int, hidden: int, dropout: float
    ) -> None:
        super().__init__()
        self.register_buffer("attribute_words", attribute_words, persistent=False)
        self.standardise = Standardiser(width)
        self.embed = nn.Embedding(words, embedding, padding_idx=PAD)
        naming = nn.Linear(width, len(attribute_words))
        nn.init.constant_(naming.bias, -math.log(len(attribute_words)))  # About one of them holds.
        self.attributes = nn.Sequential(nn.Dropout(dropout), naming)
        inputs = 2 * width + len(attribute_words) + _GEOMETRY + 2 * embedding + 2
        self.mlp = nn.Sequential(
            nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, 1)
        )

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits of the weights, questions x proposals, and of the attributes, with one more dimension."""
        looks, picture = self.standardise(batch["looks"]), self.standardise(batch["picture"])
        attribute_logits = self.attributes(functional.normalize(looks, dim=-1) * _SHARPNESS)
        attributes = attribute_logits.detach().sigmoid()
        meaning = functional.normalize(attributes @ self._averaged(self.attribute_words), dim=-1)
        texts = [self._averaged(batch[name])[:, None].expand_as(meaning) for name in ("question", "answer")]
        parts = [
            *(functional.normalize(part, dim=-1) for part in (looks, picture, attributes)),
            batch["geometry"],
            *texts,
            *(_SHARPNESS * (meaning * text).sum(-1, keepdim=True) for text in texts),
        ]
        return self.mlp(torch.cat(parts, -1)).squeeze(-1), attribute_logits

    def _averaged(self, words: Tensor) -> Tensor:
        """Of unit length. Unknown words are passed over, and a text of nothing else is zero."""
        return functional.normalize(self.embed(words.masked_fill(words == UNKNOWN, PAD)).sum(1), dim=-1)
