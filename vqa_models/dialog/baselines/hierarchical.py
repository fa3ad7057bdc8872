"""The hierarchical encoder: one LSTM runs over the rounds, and others over the words of each."""

import torch
from torch import Tensor, nn

from vqa_models.dialog.baselines.encoder import Encoder, oldest_first
from vqa_models.dialog.config import DialogConfig, HistoryConfig
from vqa_models.dialog.task import Answerer
from vqa_models.training.task import Batch


class HierarchicalEncoder(Encoder):
    def __init__(self, config: DialogConfig, words: int, image_width: int) -> None:
        super().__init__(config, words, image_width)
        self.rounds = nn.LSTM(self.asked + config.hidden, config.hidden, batch_first=True)

    def encode(self, batch: Batch) -> Tensor:
        """A step is a round's question, the picture, and what was last said before that question."""
        facts, there = self.facts(batch)
        now = torch.arange(len(facts), device=facts.device), there.sum(1) - 1
        earlier = self.read("query", batch["past_question"])[oldest_first(batch)]
        questions = nn.functional.pad(earlier, (0, 0, 0, 1)).index_put(
            now, self.read("query", batch["query"])
        )
        pictures = [one[:, None].expand(-1, facts.shape[1], -1) for one in self.picture(batch)]
        states: Tensor = self.rounds(self.drop(torch.cat([questions, *pictures, facts], 2)))[0]
        return states[now]


class Hierarchical(Answerer):
    Config = HistoryConfig
    Network = HierarchicalEncoder
