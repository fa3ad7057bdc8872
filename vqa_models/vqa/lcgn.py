"""The Language-Conditioned Graph Network of Hu et al. 2019. The defaults are the published sizes."""

from typing import ClassVar

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from vqa_models.training.features import Features
from vqa_models.training.regions import GEOMETRY, box_geometry
from vqa_models.training.settings import TrainingSettings, VisionSettings
from vqa_models.training.task import Batch, Vocabulary
from vqa_models.training.words import PAD
from vqa_models.vqa.classifier import Classifier, ClassifierConfig
from vqa_models.vqa.networks import SMALL, Presets, attend


class LcgnConfig(ClassifierConfig):
    vision: VisionSettings = VisionSettings(
        backbone="timm/resnet101.a1_in1k", size=448, layout="regions", max_regions=100
    )
    training: TrainingSettings = TrainingSettings(epochs=25, batch_size=128, learning_rate=3e-4)
    answers: int = Field(default=3129, ge=2)
    longest_question: int = Field(default=30, ge=1)
    embedding: int = Field(default=300, ge=1)
    hidden: int = Field(default=512, ge=2, multiple_of=2)
    dropout: float = Field(default=0.15, ge=0, lt=1)
    rounds: int = Field(default=4, ge=1)


class Messages(nn.Module):
    """One round: a command decides which regions listen to which, and what is said."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.local, self.context = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)
        self.roles = nn.Linear(3 * hidden, 3 * hidden)
        self.gates = nn.Linear(hidden, 2 * hidden)
        self.update = nn.Linear(2 * hidden, hidden)
        self.drop = nn.Dropout(dropout)

    def forward(self, local: Tensor, context: Tensor, command: Tensor, present: Tensor) -> Tensor:
        product = self.local(self.drop(local)) * self.context(self.drop(context))
        listener, speaker, said = self.roles(torch.cat([local, context, product], 2)).chunk(3, 2)
        speaker_gate, said_gate = self.gates(command)[:, None].chunk(2, 2)
        edges = listener @ (speaker * speaker_gate).transpose(1, 2) / local.shape[2] ** 0.5
        heard = edges.masked_fill(~present[:, None], -torch.inf).softmax(2) @ (said * said_gate)
        updated: Tensor = self.update(torch.cat([context, heard], 2))
        return updated


class Lcgn(Classifier):
    """Regions pass messages under the question's commands, and one last attention reads the answer."""

    Config = LcgnConfig
    presets: ClassVar[Presets] = {"paper": {}, "small": SMALL | {"vision.max_regions": 12, "rounds": 2}}

    def __init__(self, config: LcgnConfig, vocabulary: Vocabulary, features: Features) -> None:
        super().__init__(config, vocabulary, features)
        hidden = config.hidden
        self.embed = nn.Embedding(len(self.words), config.embedding, padding_idx=PAD)
        self.recur = nn.LSTM(config.embedding, hidden // 2, batch_first=True, bidirectional=True)
        self.topics = nn.Sequential(
            nn.Linear(hidden, hidden), nn.ELU(), nn.Linear(hidden, config.rounds * hidden)
        )
        self.word_relevance = nn.Linear(hidden, 1, bias=False)
        self.look, self.place = nn.Linear(features.width, hidden), nn.Linear(GEOMETRY, hidden)
        self.start = nn.Parameter(torch.randn(hidden))
        self.messages = Messages(hidden, config.dropout)
        self.combine = nn.Linear(2 * hidden, hidden)
        self.sought, self.relevance = nn.Linear(hidden, hidden), nn.Linear(hidden, 1, bias=False)
        self.asked = nn.Linear(hidden, hidden)
        self.drop = nn.Dropout(config.dropout)
        self.classify = nn.Sequential(
            self.drop,
            nn.Linear(3 * hidden, hidden),
            nn.ELU(),
            self.drop,
            nn.Linear(hidden, len(self.answers)),
        )

    def scores(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        question, commands = self._read(batch["words"])
        local = self.look(self.standardise(batch["vectors"])) + self.place(box_geometry(batch["boxes"]))
        context = self.start.expand_as(local)
        for command in commands.unbind(1):
            context = self.messages(local, context, command, batch["present"])
        nodes = self.combine(torch.cat([local, context], 2))
        weights = attend(self.relevance(nodes * self.sought(question)[:, None]), batch)
        found, asked = (weights[:, None] @ nodes)[:, 0], self.asked(question)
        return self.classify(torch.cat([found, asked, found * asked], 1)), weights

    def _read(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """The question's vector, and a command for each round, which is an attention over its words."""
        real = words != PAD
        packed = pack_padded_sequence(self.drop(self.embed(words)), real.sum(1).cpu(), True, False)
        outputs, (ends, _) = self.recur(packed)
        states, question = pad_packed_sequence(outputs, batch_first=True)[0], torch.cat(list(ends), 1)
        topics = self.topics(question).unflatten(1, (self.config.rounds, -1))
        logits = (topics * self.word_relevance.weight) @ states.transpose(1, 2)
        return question, logits.masked_fill(~real[:, None], -torch.inf).softmax(2) @ states
