"""Late fusion: the question, the picture and the whole history are read apart, and then joined."""

import torch
from torch import Tensor, nn

from vqa_models.dialog.baselines.encoder import Encoder, joined, oldest_first
from vqa_models.dialog.config import DialogConfig
from vqa_models.dialog.task import Answerer
from vqa_models.training.task import Batch


class LateFusionEncoder(Encoder):
    def __init__(self, config: DialogConfig, words: int, image_width: int) -> None:
        super().__init__(config, words, image_width)
        self.fuse = nn.Linear(self.asked + config.hidden * ("H" in config.inputs), config.hidden)

    def encode(self, batch: Batch) -> Tensor:
        parts = [self.read("query", batch["query"]), *self.picture(batch)]
        if "H" in self.config.inputs:
            past = oldest_first(batch)
            turns = joined([batch["past_question"], batch["past_answer"]])[past] * (past > 0)[..., None]
            parts.append(self.read("history", joined([batch["caption"], turns.flatten(1)])))
        return torch.tanh(self.fuse(self.drop(torch.cat(parts, 1))))


class LateFusion(Answerer):
    Network = LateFusionEncoder
