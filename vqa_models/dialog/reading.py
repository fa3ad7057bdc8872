"""What every dialog network starts from: sentences through LSTMs, and the picture's one vector."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqa_models.dialog.config import DialogConfig
from vqa_models.training.task import Batch
from vqa_models.training.words import PAD

NO_OPTION = -1
_MATCH_PACE = 20  # Adam moves a weight by about the learning rate a step, and this one must grow to several.
_MOST_GROUPS, _SMALLEST_GROUP = 4, 96


class DialogNetwork(nn.Module):
    """Reads the batches of `Sentences.batch`. A subclass names its LSTMs, and scores the options."""

    image_mean: Tensor
    image_scale: Tensor

    def __init__(self, config: DialogConfig, words: int, image_width: int) -> None:
        super().__init__()
        self.config = config
        sizes = self.reader_sizes()
        tables = ["shared"] if config.shared_embeddings else sizes
        self.embeddings = nn.ModuleDict({name: nn.Embedding(words, config.embedding) for name in tables})
        self.readers = nn.ModuleDict(
            {name: nn.LSTM(config.embedding, size, batch_first=True) for name, size in sizes.items()}
        )
        self.match = nn.Parameter(torch.zeros(()), requires_grad=config.word_match)
        self.drop = nn.Dropout(config.dropout)
        self.register_buffer("image_mean", torch.zeros(image_width))
        self.register_buffer("image_scale", torch.ones(image_width))

    def standardise(self, images: Tensor) -> None:
        """Pooled features differ little between pictures. Spread them as widely as an LSTM's outputs."""
        unit = functional.normalize(images)
        self.image_mean.copy_(unit.mean(0))
        self.image_scale.copy_(0.25 / (unit.std(0, correction=0) + unit.std(0, correction=0).mean() + 1e-6))

    @torch.no_grad()
    def start_words(self, vectors: Tensor) -> None:
        """Words x at most `embedding` features, as the first values of every table."""
        for table in self.embeddings.parameters():
            table[:, : vectors.shape[1]] = vectors / vectors.std()

    def forward(self, batch: Batch) -> Tensor:
        """Rounds x options, minus infinity at `NO_OPTION`."""
        scores = self.scores(batch).float().masked_fill(batch["options"] == NO_OPTION, -torch.inf)
        return scores + _MATCH_PACE * self.match * batch["matches"] if self.config.word_match else scores

    def reader_sizes(self) -> dict[str, int]:
        raise NotImplementedError

    def scores(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def picture(self, batch: Batch) -> list[Tensor]:
        """Nothing, for a network without the input I."""
        if "I" not in self.config.inputs:
            return []
        image = (functional.normalize(batch["image"]) - self.image_mean) * self.image_scale
        return [image * batch["image"].any(1, keepdim=True)]  # A blind request stays zeros.

    def read(self, name: str, words: Tensor) -> Tensor:
        """The LSTM's state at each sentence's last token."""
        embedding = self.embeddings["shared" if self.config.shared_embeddings else name]
        lengths, order = (words != PAD).sum(1).sort(stable=True)
        # Packed sequences miss the CPU's fused LSTM. Groups of like length waste little on padding.
        groups = max(1, min(_MOST_GROUPS, len(words) // _SMALLEST_GROUP))
        states = []
        for rows, own in zip(order.chunk(groups), lengths.chunk(groups), strict=True):
            outputs = self.readers[name](self.drop(embedding(words[rows, : int(own[-1])])))[0]
            states.append(outputs.gather(1, (own - 1)[:, None, None].expand(-1, 1, outputs.shape[2]))[:, 0])
        return torch.cat(states).index_select(0, order.argsort())
