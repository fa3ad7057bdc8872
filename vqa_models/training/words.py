"""Words as indices."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

PAD, UNKNOWN = 0, 1
_WORD = re.compile(r"\w+(?:'\w+)?")
_WORD_OR_MARK = re.compile(
    rf"{_WORD.pattern}|[^\w\s?]"
)  # VisDial's questions lack the mark that people type.


def tokens(text: str, *, punctuation: bool = False) -> list[str]:
    return (_WORD_OR_MARK if punctuation else _WORD).findall(text.lower())


def word_list(texts: Iterable[str], min_count: int = 1, *, punctuation: bool = False) -> list[str]:
    """`<pad>` and `<unk>`, then the commonest words first."""
    counts = Counter(word for text in texts for word in tokens(text, punctuation=punctuation))
    kept = sorted((word for word in counts if counts[word] >= min_count), key=lambda w: (-counts[w], w))
    return ["<pad>", "<unk>", *kept]


class Words:
    def __init__(self, words: Sequence[str]) -> None:
        self._index = {word: index for index, word in enumerate(words)}

    def __len__(self) -> int:
        return len(self._index)

    def encode(self, texts: Sequence[str], longest: int) -> Tensor:
        """Texts x words, padded on the right. A text without words is one unknown word."""
        rows = [[self._index.get(w, UNKNOWN) for w in tokens(text)[:longest]] or [UNKNOWN] for text in texts]
        width = max(map(len, rows))
        return torch.tensor([row + [PAD] * (width - len(row)) for row in rows])
