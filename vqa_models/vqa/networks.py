"""The three VQA networks. The defaults are the published sizes."""

from collections.abc import Mapping
from typing import ClassVar

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from vqa_models.training.features import Features
from vqa_models.training.settings import TrainingSettings, VisionSettings
from vqa_models.training.task import Batch, Vocabulary
from vqa_models.training.words import PAD
from vqa_models.vqa.classifier import Classifier, ClassifierConfig

Presets = Mapping[str, Mapping[str, object]]
SMALL = {
    "embedding": 32,
    "hidden": 64,
    "dropout": 0.1,
    "vision.backbone": "timm/resnet18.a1_in1k",
    "vision.size": 224,
    "vision.stage": -1,
    "training.epochs": 12,
    "training.batch_size": 64,
    "training.learning_rate": 4e-3,
    "training.schedule": "cosine",
    "training.patience": 12,
}


class RestrainedConfig(ClassifierConfig):
    """With a few thousand photos, a network tells them apart by their features and learns them by heart."""

    embedding_dropout: float = Field(default=0.0, ge=0, lt=1)
    feature_dropout: float = Field(default=0.0, ge=0, lt=1)
    feature_scale: float = Field(default=1.0, gt=0)


class Restrained(Classifier):
    def picture(self, vectors: Tensor) -> Tensor:
        """Questions x boxes x features. A dropped feature goes from all of a picture's boxes at once."""
        scale = torch.full_like(vectors[:, :1], self.config.feature_scale)
        kept: Tensor = self.standardise(vectors)
        return kept * functional.dropout(scale, self.config.feature_dropout, self.training)


class QuestionEncoder(nn.Module):
    """The recurrent state after a question's last word."""

    def __init__(
        self, words: int, config: RestrainedConfig, cell: type[nn.LSTM | nn.GRU], layers: int = 1
    ) -> None:
        super().__init__()
        self.embed = nn.Embedding(words, config.embedding, padding_idx=PAD)
        self.drop = nn.Dropout(config.embedding_dropout)
        self.recur = cell(config.embedding, config.hidden, layers, batch_first=True)

    def forward(self, words: Tensor) -> Tensor:
        states: Tensor = self.recur(self.drop(self.embed(words)))[0]
        return states[torch.arange(len(words)), (words != PAD).sum(1) - 1]


def attend(logits: Tensor, batch: Batch) -> Tensor:
    return logits.squeeze(-1).masked_fill(~batch["present"], -torch.inf).softmax(1)


class StackedAttentionConfig(RestrainedConfig):
    vision: VisionSettings = VisionSettings(backbone="timm/vgg16.tv_in1k", size=448)
    attention: int = Field(default=512, ge=1)
    hops: int = Field(default=2, ge=1)


class StackedAttention(Restrained):
    """Yang et al. 2016: each hop attends over the grid, and adds what it finds to the query."""

    Config = StackedAttentionConfig
    presets: ClassVar[Presets] = {"paper": {}, "small": SMALL | {"attention": 32}}

    def __init__(self, config: StackedAttentionConfig, vocabulary: Vocabulary, features: Features) -> None:
        super().__init__(config, vocabulary, features)
        hidden, hops = config.hidden, range(config.hops)
        self.question = QuestionEncoder(len(self.words), config, nn.LSTM)
        self.project = nn.Linear(features.width, hidden)
        self.keys = nn.ModuleList(nn.Linear(hidden, config.attention, bias=False) for _ in hops)
        self.queries = nn.ModuleList(nn.Linear(hidden, config.attention) for _ in hops)
        self.relevance = nn.ModuleList(nn.Linear(config.attention, 1) for _ in hops)
        self.classify = nn.Sequential(
            nn.Linear(hidden, 2 * hidden),
            nn.ReLU(),
            nn.Dropout(config.dropout),
            nn.Linear(2 * hidden, len(self.answers)),
        )

    def scores(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        cells = torch.tanh(self.project(self.picture(batch["vectors"])))
        query, weights = self.question(batch["words"]), None
        for keys, queries, relevance in zip(self.keys, self.queries, self.relevance, strict=True):
            weights = attend(relevance(torch.tanh(keys(cells) + queries(query)[:, None])), batch)
            query = query + (weights[:, None] @ cells)[:, 0]
        return self.classify(query), weights


class GatedTanh(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.both = nn.Linear(inputs, 2 * outputs)

    def forward(self, vectors: Tensor) -> Tensor:
        value, gate = self.both(vectors).chunk(2, dim=-1)
        return torch.tanh(value) * torch.sigmoid(gate)


class BottomUpConfig(RestrainedConfig):
    vision: VisionSettings = VisionSettings(backbone="timm/resnet101.a1_in1k", size=448, layout="regions")
    training: TrainingSettings = TrainingSettings(batch_size=512)
    answers: int = Field(default=3129, ge=2)
    longest_question: int = Field(default=14, ge=1)
    embedding: int = Field(default=300, ge=1)
    hidden: int = Field(default=512, ge=1)
    dropout: float = Field(default=0.2, ge=0, lt=1)


class BottomUp(Restrained):
    """Anderson et al. 2018: one attention over detected regions, and a sigmoid for each answer."""

    Config = BottomUpConfig
    presets: ClassVar[Presets] = {"paper": {}, "small": SMALL | {"vision.max_regions": 12}}

    def __init__(self, config: BottomUpConfig, vocabulary: Vocabulary, features: Features) -> None:
        super().__init__(config, vocabulary, features)
        hidden = config.hidden
        self.question = QuestionEncoder(len(self.words), config, nn.GRU)
        self.relevance = nn.Sequential(GatedTanh(features.width + hidden, hidden), nn.Linear(hidden, 1))
        self.asked, self.seen = GatedTanh(hidden, hidden), GatedTanh(features.width, hidden)
        last = nn.Linear(hidden, len(self.answers))
        # Nearly every answer is wrong. Starting there spares the first epochs from learning only that.
        nn.init.constant_(last.bias, -float(torch.tensor(len(self.answers)).log()))
        self.classify = nn.Sequential(GatedTanh(hidden, hidden), nn.Dropout(config.dropout), last)

    def scores(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        regions, question = self.picture(batch["vectors"]), self.question(batch["words"])
        pairs = torch.cat([regions, question[:, None].expand(-1, regions.shape[1], -1)], dim=-1)
        weights = attend(self.relevance(pairs), batch)
        return self.classify(self.asked(question) * self.seen((weights[:, None] @ regions)[:, 0])), weights

    def loss(self, scores: Tensor, credit: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(scores, credit, reduction="sum") / len(scores)


class CnnLstmConfig(RestrainedConfig):
    vision: VisionSettings = VisionSettings(backbone="timm/vgg16.tv_in1k", layout="pooled")
    embedding: int = Field(default=300, ge=1)
    hidden: int = Field(default=512, ge=1)
    layers: int = Field(default=2, ge=1)


class CnnLstm(Restrained):
    """Antol et al. 2015: the product of one vector for the question and one for the picture."""

    Config = CnnLstmConfig
    presets: ClassVar[Presets] = {"paper": {}, "small": SMALL | {"layers": 1}}

    def __init__(self, config: CnnLstmConfig, vocabulary: Vocabulary, features: Features) -> None:
        super().__init__(config, vocabulary, features)
        joint = 2 * config.hidden
        self.question = QuestionEncoder(len(self.words), config, nn.LSTM, config.layers)
        self.asked, self.seen = nn.Linear(config.hidden, joint), nn.Linear(features.width, joint)
        self.classify = nn.Sequential(
            nn.Dropout(config.dropout),
            nn.Linear(joint, joint),
            nn.Tanh(),
            nn.Dropout(config.dropout),
            nn.Linear(joint, len(self.answers)),
        )

    def scores(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        mean = batch["vectors"].sum(1) / batch["present"].sum(1, keepdim=True)
        picture = self.picture(mean[:, None])[:, 0]
        return self.classify(
            self.asked(self.question(batch["words"])).tanh() * self.seen(picture).tanh()
        ), None
