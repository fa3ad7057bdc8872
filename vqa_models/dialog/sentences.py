"""A batch of rounds as tensors of word indices."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from perturb.core.records import Turn
from vqa_models.dialog.config import DialogConfig
from vqa_models.dialog.reading import NO_OPTION
from vqa_models.training.words import PAD, UNKNOWN, tokens

STOP, EMPTY = "<stop>", "<empty>"
_COMMON_WORDS = 50
_NO_TURN = Turn("", "")


class DialogTexts(NamedTuple):
    query: str
    caption: str | None
    history: Sequence[Turn]
    options: Sequence[str]


class Sentences:
    def __init__(self, words: Sequence[str], config: DialogConfig) -> None:
        self._index = {word: index for index, word in enumerate(words)}
        self._common = frozenset(words[:_COMMON_WORDS])
        self._config = config
        self._encode = lru_cache(maxsize=1 << 19)(self._indices)

    def batch(self, rounds: Sequence[DialogTexts]) -> dict[str, Tensor]:
        """`options` and `history`, newest turn first, point into tables of distinct sentences."""
        config, longest = self._config, self._config.longest_sentence
        table: dict[tuple[int, ...], int] = {}
        options = [
            [table.setdefault(self._encode(text, longest), len(table)) for text in one.options]
            for one in rounds
        ]
        batch = {
            "query": self._table([one.query for one in rounds], longest),
            "option": _padded(list(table), PAD),
            "options": _padded(options, NO_OPTION),
        }
        if config.word_match:
            batch["matches"] = _padded([self._matches(one) for one in rounds], 0).float()
        if "H" not in config.inputs:
            return batch
        turns: dict[Turn, int] = {_NO_TURN: 0}
        slots = config.rounds - 1
        pasts = ([*reversed(one.history), *[_NO_TURN] * slots][:slots] for one in rounds)
        history = torch.tensor([[turns.setdefault(turn, len(turns)) for turn in past] for past in pasts])
        return batch | {
            "caption": self._table([one.caption or "" for one in rounds], config.longest_caption),
            "history": history,
            "past_question": self._table([turn.question for turn in turns], longest),
            "past_answer": self._table([turn.answer for turn in turns], longest),
        }

    def readings(self, asked: DialogTexts) -> list[tuple[tuple[int, ...], bool]]:
        """All that the network sees of each option."""
        words = [self._encode(option, self._config.longest_sentence) for option in asked.options]
        matches = self._matches(asked) if self._config.word_match else [False] * len(words)
        return list(zip(words, matches, strict=True))

    def knows_a_word(self, text: str) -> bool:
        return any(word in self._index for word in tokens(text))

    def _matches(self, asked: DialogTexts) -> list[bool]:
        """Which options repeat an uncommon word of the query, known to the vocabulary or not."""
        uncommon = _word_set(asked.query) - self._common
        return [not uncommon.isdisjoint(_word_set(option)) for option in asked.options]

    def _table(self, texts: Sequence[str], longest: int) -> Tensor:
        return _padded([self._encode(text, longest) for text in texts], PAD)

    def _indices(self, text: str, longest: int) -> tuple[int, ...]:
        words = tokens(text, punctuation=self._config.punctuation)[:longest] or [EMPTY]
        return tuple(self._index.get(word, UNKNOWN) for word in [*words, STOP])


@lru_cache(maxsize=1 << 19)
def _word_set(text: str) -> frozenset[str]:
    return frozenset(tokens(text))


def _padded(rows: Sequence[Sequence[int]], filler: int) -> Tensor:
    lengths = np.array(list(map(len, rows)))
    table = np.full((len(rows), lengths.max()), filler, np.int64)
    table[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(table)
