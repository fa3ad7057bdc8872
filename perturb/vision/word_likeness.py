"""Which classes an unknown noun could stand for, by a sentence encoder."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import torch

from perturb.core.errors import InputError
from perturb.vision.devices import quiet_libraries
from perturb.vision.weights import pretrained_source

_ALIKE = 0.45
_ALWAYS_ALIKE = 3  # An encoder is least sure of the rarest words, so the nearest few always count.


class WordLikeness:
    def __init__(self, model: str) -> None:
        self._name = model
        self._vector = cache(self._encode)

    def alike(self, noun: str, names: Sequence[str]) -> frozenset[str]:
        scores = {name: float(self._vector(noun) @ self._vector(name)) for name in names}
        nearest = sorted(names, key=lambda name: -scores[name])[:_ALWAYS_ALIKE]
        return frozenset({*nearest, *(name for name in names if scores[name] >= _ALIKE)})

    @torch.inference_mode()
    def _encode(self, noun: str) -> torch.Tensor:
        """One word at a time, so that its vector does not depend on its batch."""
        tokenizer, network = self._parts
        states = network(**tokenizer(noun, truncation=True, return_tensors="pt")).last_hidden_state
        return torch.nn.functional.normalize(states[0].float().mean(0), dim=0)

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer

        quiet_libraries()
        name, revision = pretrained_source(self._name)
        try:
            tokenizer, network = (
                kind.from_pretrained(name, revision=revision, trust_remote_code=False)
                for kind in (AutoTokenizer, AutoModel)
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self._name} does not load as a text encoder ({str(error).splitlines()[0]}). "
                "Set word_model to a sentence encoder, or to null."
            ) from error
        return tokenizer, network.eval()
