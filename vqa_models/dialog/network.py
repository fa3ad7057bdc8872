"""The network of Jain, Lazebnik and Schwing (2018): an MLP scores each option together with its context."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqa_models.dialog.config import DialogConfig
from vqa_models.training.task import Batch
from vqa_models.training.words import PAD

NO_OPTION = -1
_MATCH_PACE = 20  # Adam moves a weight by about the learning rate a step, and this one must grow to several.
_MOST_GROUPS, _SMALLEST_GROUP = 4, 96


class FusionNetwork(nn.Module):
    """Reads the batches of `Sentences.batch`, in which each distinct sentence stands once."""

    image_mean: Tensor
    image_scale: Tensor

    def __init__(self, config: DialogConfig, words: int, image_width: int) -> None:
        super().__init__()
        self._config = config
        sizes = {"query": config.hidden, "option": config.hidden}
        context = config.hidden + image_width * ("I" in config.inputs)
        if "H" in config.inputs:
            small = config.context_hidden
            sizes |= dict.fromkeys(("caption", "past_question", "past_answer"), small)
            self.pair = _layer(2 * small, small)
            context += small * config.rounds
        tables = ["shared"] if config.shared_embeddings else sizes
        self.embeddings = nn.ModuleDict({name: nn.Embedding(words, config.embedding) for name in tables})
        self.readers = nn.ModuleDict(
            {name: nn.LSTM(config.embedding, size, batch_first=True) for name, size in sizes.items()}
        )
        width = config.fusion or (context + config.hidden) // 2
        self.first = nn.Linear(context + config.hidden, width)
        deeper = [_layer(width, width // 2)] if config.hidden_layers == 2 else []
        self.rest = nn.Sequential(
            nn.BatchNorm1d(width), nn.ReLU(), *deeper, nn.Linear(width // config.hidden_layers, 1)
        )
        self.match = nn.Parameter(torch.zeros(()), requires_grad=config.word_match)
        self.drop = nn.Dropout(config.dropout)
        self.register_buffer("image_mean", torch.zeros(image_width))
        self.register_buffer("image_scale", torch.ones(image_width))
        for name, weights in self.named_parameters():
            if weights.ndim == 2 and not name.startswith("embeddings"):
                nn.init.kaiming_normal_(weights)

    def standardise(self, images: Tensor) -> None:
        """Pooled features differ little between pictures. Spread them as widely as an LSTM's outputs."""
        unit = functional.normalize(images)
        self.image_mean.copy_(unit.mean(0))
        self.image_scale.copy_(0.25 / (unit.std(0, correction=0) + unit.std(0, correction=0).mean() + 1e-6))

    def forward(self, batch: Batch) -> Tensor:
        """Rounds x options, minus infinity at `NO_OPTION`."""
        options = batch["options"]
        context = self.drop(self._context(batch))
        offered = options != NO_OPTION
        encoded = self.drop(self._read("option", batch["option"]))
        # The first layer is linear in the concatenation, so each half is multiplied once and not per pair.
        for_context, for_option = self.first.weight.split([context.shape[1], encoded.shape[1]], dim=1)
        pairs = functional.linear(context, for_context, self.first.bias).index_select(
            0, offered.nonzero()[:, 0]
        )
        pairs = pairs + functional.linear(encoded, for_option).index_select(0, options[offered])
        scores = torch.full(options.shape, -torch.inf, device=options.device)
        scores = scores.masked_scatter(offered, self.rest(pairs).float())
        return scores + _MATCH_PACE * self.match * batch["matches"] if self._config.word_match else scores

    def _context(self, batch: Batch) -> Tensor:
        parts = [self._read("query", batch["query"])]
        if "I" in self._config.inputs:
            image = (functional.normalize(batch["image"]) - self.image_mean) * self.image_scale
            parts.append(image * batch["image"].any(1, keepdim=True))  # A blind request stays zeros.
        if "H" in self._config.inputs:
            turns = torch.cat([self._read(name, batch[name]) for name in ("past_question", "past_answer")], 1)
            history = self.pair(turns.index_select(0, batch["history"].flatten()))
            parts += [self._read("caption", batch["caption"]), history.view(len(batch["history"]), -1)]
        return torch.cat(parts, 1)

    def _read(self, name: str, words: Tensor) -> Tensor:
        """The LSTM's state at each sentence's stop token."""
        embedding = self.embeddings["shared" if self._config.shared_embeddings else name]
        lengths, order = (words != PAD).sum(1).sort(stable=True)
        # Packed sequences miss the CPU's fused LSTM. Groups of like length waste little on padding.
        groups = max(1, min(_MOST_GROUPS, len(words) // _SMALLEST_GROUP))
        states = []
        for rows, own in zip(order.chunk(groups), lengths.chunk(groups), strict=True):
            outputs = self.readers[name](self.drop(embedding(words[rows, : int(own[-1])])))[0]
            states.append(outputs.gather(1, (own - 1)[:, None, None].expand(-1, 1, outputs.shape[2]))[:, 0])
        return torch.cat(states).index_select(0, order.argsort())


def _layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU())
