"""The network of Jain, Lazebnik and Schwing (2018): an MLP scores each option together with its context."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqa_models.dialog.config import DialogConfig
from vqa_models.dialog.reading import NO_OPTION, DialogNetwork
from vqa_models.training.task import Batch

_PAST = ("past_question", "past_answer")
_FAINT = 0.1
_REMEMBER = 2  # So that a sentence's first words still count at its end.


class FusionNetwork(DialogNetwork):
    def __init__(self, config: DialogConfig, words: int, image_width: int) -> None:
        small, has_history = config.context_hidden, "H" in config.inputs
        super().__init__(config, words, image_width)
        context = config.hidden + image_width * ("I" in config.inputs) + small * config.rounds * has_history
        if has_history:
            self.pair = _layer(2 * small, small)
        width = config.fusion or (context + config.hidden) // 2
        self.first = nn.Linear(context + config.hidden, width)
        deeper = [_layer(width, width // 2)] if config.hidden_layers == 2 else []
        self.rest = nn.Sequential(
            nn.BatchNorm1d(width), nn.ReLU(), *deeper, nn.Linear(width // config.hidden_layers, 1)
        )
        for name, weights in self.named_parameters():
            if weights.ndim == 2 and not name.startswith("embeddings"):
                nn.init.kaiming_normal_(weights)
        if config.matching_start:
            self._start_matching()

    @torch.no_grad()
    def _start_matching(self) -> None:
        """An MLP is slow to find that two inputs should be compared, above all among many others.

        So the first layer starts on the difference of question and option, read alike, with the rest faint.
        """
        for reader in self.readers.children():
            cast(nn.LSTM, reader).reset_parameters()
            _, forget_gate, *_ = reader.get_parameter("bias_hh_l0").chunk(4)
            forget_gate += _REMEMBER
        self.readers["option"].load_state_dict(self.readers["query"].state_dict())
        weights, size = self.first.weight, self.config.hidden
        weights[:, -size:] = -weights[:, :size]
        weights[:, size:-size] *= _FAINT
        if "H" in self.config.inputs:
            cast(nn.BatchNorm1d, self.pair[1]).weight.fill_(_FAINT)

    def reader_sizes(self) -> dict[str, int]:
        context = ("caption", *_PAST) if "H" in self.config.inputs else ()
        return dict.fromkeys(("query", "option"), self.config.hidden) | dict.fromkeys(
            context, self.config.context_hidden
        )

    def scores(self, batch: Batch) -> Tensor:
        options = batch["options"]
        context = self.drop(self._context(batch))
        offered = options != NO_OPTION
        encoded = self.drop(self.read("option", batch["option"]))
        # The first layer is linear in the concatenation, so each half is multiplied once and not per pair.
        for_context, for_option = self.first.weight.split([context.shape[1], encoded.shape[1]], dim=1)
        pairs = functional.linear(context, for_context, self.first.bias).index_select(
            0, offered.nonzero()[:, 0]
        )
        pairs = pairs + functional.linear(encoded, for_option).index_select(0, options[offered])
        return torch.zeros(options.shape, device=options.device).masked_scatter(
            offered, self.rest(pairs).float()
        )

    def _context(self, batch: Batch) -> Tensor:
        parts = [self.read("query", batch["query"]), *self.picture(batch)]
        if "H" in self.config.inputs:
            turns = torch.cat([self.read(name, batch[name]) for name in _PAST], 1)
            history = self.pair(turns.index_select(0, batch["history"].flatten()))
            parts += [self.read("caption", batch["caption"]), history.view(len(batch["history"]), -1)]
        return torch.cat(parts, 1)


def _layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU())
