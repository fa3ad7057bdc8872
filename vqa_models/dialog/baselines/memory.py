"""The memory network: the question attends to the caption and to each earlier round."""

import torch
from torch import Tensor, nn

from vqa_models.dialog.baselines.encoder import Encoder
from vqa_models.dialog.config import DialogConfig, HistoryConfig
from vqa_models.dialog.task import Answerer
from vqa_models.training.task import Batch


class MemoryEncoder(Encoder):
    def __init__(self, config: DialogConfig, words: int, image_width: int) -> None:
        super().__init__(config, words, image_width)
        self.ask = nn.Linear(self.asked, config.hidden)
        self.recall, self.out = (nn.Linear(config.hidden, config.hidden) for _ in range(2))

    def encode(self, batch: Batch) -> Tensor:
        query = self.ask(torch.cat([self.read("query", batch["query"]), *self.picture(batch)], 1)).tanh()
        facts, there = self.facts(batch)
        weights = (facts @ query[..., None]).masked_fill(~there[..., None], -torch.inf).softmax(1)
        return torch.tanh(self.out(query + self.recall(self.drop((weights * facts).sum(1))).tanh()))


class MemoryNetwork(Answerer):
    Config = HistoryConfig
    Network = MemoryEncoder
