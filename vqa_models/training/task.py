"""What a model supplies to be trained, saved and evaluated."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from perturb.core.errors import InputError
from perturb.core.records import Photo, Question
from perturb.evaluation.protocol import Reply, Request
from vqa_models.training.features import Features
from vqa_models.training.settings import TaskConfig

Batch = Mapping[str, Any]
Vocabulary = Mapping[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Example:
    photo: Photo
    question: Question


class Task(nn.Module, ABC):
    """A network with its loss. It is rebuilt from `config` and `vocabulary` alone, then given its weights.

    `presets` holds dotted settings over the defaults of `Config`; `paper` is used unless another is named.
    `watch` is the validation measure that picks the best epoch: lower is better for `loss`, else higher.
    A vocabulary list named `answers` tells `perturb score` which labels the model cannot give.
    """

    Config: ClassVar[type[TaskConfig]] = TaskConfig
    presets: ClassVar[Mapping[str, Mapping[str, object]]] = {"paper": {}, "small": {}}
    watch: ClassVar[str] = "loss"
    learns_from: ClassVar[str] = "answered questions, or --dataset"
    adam_betas: ClassVar[tuple[float, float]] = (0.9, 0.999)
    # Whether some parameters can sit out a step, which several processes must know beforehand.
    has_idle_parameters: ClassVar[bool] = False

    def __init__(self, config: Any, vocabulary: Vocabulary, features: Features) -> None:
        super().__init__()
        self.config = config
        self.vocabulary = vocabulary
        self.features = features

    @classmethod
    def examples_of(cls, config: Any, photos: Sequence[Photo]) -> Sequence[Any]:
        """What `collate` is given. Raise InputError where the photos lack what the model learns from."""
        return [Example(photo, question) for photo in photos for question in photo.questions]

    @classmethod
    def vocabulary_of(cls, config: Any, examples: Sequence[Any]) -> Vocabulary:
        return {}

    @classmethod
    def digests_of(cls, config: Any, examples: Sequence[Any]) -> Sequence[str]:
        """Digests of whatever it learns from besides the photos, so that a run resumes on the same."""
        return ()

    @property
    def other_features(self) -> Sequence[Features]:
        """What `collate` reads besides `features`."""
        return ()

    def initialise(self, examples: Sequence[Any]) -> None:
        """Set weights and buffers from the training examples or from files, before the first step."""

    def parameter_groups(self) -> Iterable[tuple[Iterable[nn.Parameter], float]]:
        """The parameters, each group with a factor on the learning rate."""
        return [(self.parameters(), 1.0)]

    @abstractmethod
    def collate(self, examples: Sequence[Any]) -> Batch:
        """Tensors on the CPU, and anything else. Read pictures through `features.of_file`."""

    @abstractmethod
    def forward(self, batch: Batch) -> Mapping[str, Tensor]:
        """`loss` and any other measures, each a mean over the batch. The keys are the same in every call."""

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        """Called in eval mode without gradients. Read pictures through `features.of_request`."""
        raise InputError(f"{type(self).__name__} answers no questions. Give --model another checkpoint.")

    def on_device(self, batch: Batch) -> Batch:
        device = next(self.parameters()).device
        return {key: one.to(device) if torch.is_tensor(one) else one for key, one in batch.items()}
