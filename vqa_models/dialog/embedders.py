"""Vectors for questions and answers, by which similar rounds are found."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perturb.core.errors import InputError
from perturb.sources import files
from perturb.vision.devices import quiet_libraries
from perturb.vision.weights import pretrained_source
from vqa_models.training.words import tokens

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LEADING_WORDS = 3
_SENTENCES_AT_ONCE = 128
_WORD_WIDTH = 50  # That of the smallest GloVe.


class Embedder(Protocol):
    def embed(self, questions: Sequence[str], answers: Sequence[str]) -> tuple[Tensor, Tensor]:
        """A row for each question, and a row for each answer."""


class ByWords(ABC):
    """A question is its first three words and the mean of the rest. An answer is the mean of its words."""

    def embed(self, questions: Sequence[str], answers: Sequence[str]) -> tuple[Tensor, Tensor]:
        vectors = self.read({word for text in (*questions, *answers) for word in tokens(text)})
        zero = np.zeros_like(next(iter(vectors.values())))

        def mean(words: list[str]) -> np.ndarray:
            known = [vectors[word] for word in words if word in vectors]
            return np.mean(known, axis=0) if known else zero

        def of_question(words: list[str]) -> np.ndarray:
            leading = [mean(words[at : at + 1]) for at in range(_LEADING_WORDS)]
            return np.concatenate([*leading, mean(words[_LEADING_WORDS:])])

        return (
            torch.from_numpy(np.stack([of_question(tokens(text)) for text in questions])),
            torch.from_numpy(np.stack([mean(tokens(text)) for text in answers])),
        )

    @abstractmethod
    def read(self, wanted: set[str]) -> dict[str, np.ndarray]:
        """The vectors of the words that it knows."""


class EncodedWords(ByWords):
    """Stands in for GloVe. Encoding each word once costs a small part of encoding every sentence."""

    def __init__(self, encoder: Embedder, width: int = _WORD_WIDTH) -> None:
        self._encoder, self._width = encoder, width

    def read(self, wanted: set[str]) -> dict[str, np.ndarray]:
        words = sorted(wanted) or [""]
        vectors = self._encoder.embed(words, [])[0]
        centred = vectors - vectors.mean(0)
        axes = torch.linalg.svd(centred, full_matrices=False).Vh[: self._width]
        return dict(zip(words, (centred @ axes.T).numpy(), strict=True))


class Glove(ByWords):
    def __init__(self, path: str) -> None:
        found = files.documents(path)
        if len(found) != 1:
            example = f", such as {path}/{found[-1].member}" if found else ""
            raise InputError(f"{path} holds {len(found)} files. Give one file of vectors{example}.")
        self._ref, self._name = found[0], files.describe(found[0])

    def read(self, wanted: set[str]) -> dict[str, np.ndarray]:
        vectors: dict[str, np.ndarray] = {}
        width = 0
        with files.open_document(self._ref) as stream:
            for number, line in enumerate(stream, 1):
                fields = line.decode("utf-8-sig", errors="replace").split()
                if not fields or (number == 1 and len(fields) == 2 and fields[0].isdecimal()):
                    continue  # word2vec's text format starts with its two sizes.
                width = width or len(fields) - 1
                # The 840B file has a few words with spaces in them.
                if fields[0] in wanted and len(fields) <= width + 1:
                    vectors[fields[0]] = self._vector(fields[1:], width, number)
        if not vectors:
            raise InputError(f"{self._name} has a vector for no word of the texts. Give a GloVe text file.")
        return vectors

    def _vector(self, fields: list[str], width: int, number: int) -> np.ndarray:
        try:
            vector = np.array(fields, dtype=np.float32)
        except ValueError:
            vector = np.zeros(0, np.float32)
        if not width or len(vector) != width or not np.isfinite(vector).all():
            raise InputError(
                f"{self._name}, line {number} is not a word and its {width} numbers. Give a GloVe file."
            )
        return vector


class SentenceEncoder:
    """The mean of a transformer's last states, at unit length."""

    def __init__(self, model: str, device: torch.device) -> None:
        self._model, self._device = model, device

    @torch.no_grad()
    def embed(self, questions: Sequence[str], answers: Sequence[str]) -> tuple[Tensor, Tensor]:
        from transformers import AutoModel, AutoTokenizer

        quiet_libraries()
        name, revision = pretrained_source(self._model)
        try:
            tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
            network = AutoModel.from_pretrained(name, revision=revision, trust_remote_code=False)
            network.to(self._device).eval()
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self._model} does not load as a text encoder ({str(error).splitlines()[0]}). "
                f"Give --encoder a model such as {DEFAULT_ENCODER}."
            ) from error
        texts = [*questions, *answers]
        vectors = torch.zeros(len(texts), network.config.hidden_size)
        for part in torch.tensor(list(map(len, texts))).argsort(stable=True).split(_SENTENCES_AT_ONCE):
            inputs = tokenizer([texts[at] for at in part], padding=True, truncation=True, return_tensors="pt")
            inputs = inputs.to(self._device)
            states = network(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
            vectors[part] = functional.normalize(states.sum(1).float()).cpu()
        return vectors[: len(questions)], vectors[len(questions) :]
