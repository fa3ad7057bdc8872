"""The discriminative decoder that the three share: an option's score is its product with the encoding."""

import torch
from torch import Tensor

from vqa_models.dialog.config import DialogConfig
from vqa_models.dialog.reading import DialogNetwork
from vqa_models.training.task import Batch
from vqa_models.training.words import PAD


class Encoder(DialogNetwork):
    """`asked` is the width of a question beside the picture."""

    def __init__(self, config: DialogConfig, words: int, image_width: int) -> None:
        super().__init__(config, words, image_width)
        self.asked = config.hidden + image_width * ("I" in config.inputs)

    def reader_sizes(self) -> dict[str, int]:
        history = ("history",) if "H" in self.config.inputs else ()
        return dict.fromkeys(("query", "option", *history), self.config.hidden)

    def encode(self, batch: Batch) -> Tensor:
        """Rounds x `hidden`."""
        raise NotImplementedError

    def scores(self, batch: Batch) -> Tensor:
        products: Tensor = self.encode(batch) @ self.drop(self.read("option", batch["option"])).T
        return products.gather(1, batch["options"].clamp(min=0))

    def facts(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Rounds x facts x `hidden`, and which are there. The caption comes first, then the oldest turn."""
        caption = self.read("history", batch["caption"])[:, None]
        there = torch.ones_like(caption[..., 0], dtype=torch.bool)
        turns = self.read("history", joined([batch["past_question"], batch["past_answer"]]))
        past = oldest_first(batch)
        return torch.cat([caption, turns[past]], 1), torch.cat([there, past > 0], 1)


def oldest_first(batch: Batch) -> Tensor:
    """Each round's earlier turns, as places in the batch's table. The 0s, which mean no turn, come last."""
    return joined([batch["history"].flip(1)], trim=False)


def joined(sentences: list[Tensor], *, trim: bool = True) -> Tensor:
    """Row by row, with the padding moved to the end."""
    words = torch.cat(sentences, 1)
    words = words.gather(1, (words == PAD).byte().argsort(dim=1, stable=True))
    return words[:, : int((words != PAD).sum(1).max())] if trim else words
