"""The dialog models' settings, with the paper's sizes as defaults. docs/dialog.md explains each key."""

from typing import Any, Literal

from pydantic import Field, model_validator

from vqa_models.training.settings import TaskConfig, TrainingSettings, VisionSettings


class DialogConfig(TaskConfig):
    training: TrainingSettings = TrainingSettings(
        epochs=10, batch_size=32, patience=2, validation_share=0.036
    )
    vision: VisionSettings = VisionSettings(backbone="timm/vgg16.tv_in1k", layout="pooled")
    inputs: Literal["Q", "QI", "QH", "QIH"] = "QIH"
    hidden_layers: int = Field(default=2, ge=1, le=2)
    shared_embeddings: bool = True
    embedding: int = Field(default=128, ge=1)
    hidden: int = Field(default=512, ge=1)
    context_hidden: int = Field(default=128, ge=1)
    fusion: int | None = Field(default=None, ge=2)
    rounds: int = Field(default=10, ge=2)
    longest_sentence: int = Field(default=20, ge=1)
    longest_caption: int = Field(default=40, ge=1)
    min_word_count: int = Field(default=5, ge=1)
    punctuation: bool = False
    answers: int = Field(default=1000, ge=2)
    dropout: float = Field(default=0.0, ge=0, lt=1)
    standardise_image: bool = False
    word_match: bool = False
    word_vectors: str | None = None
    matching_start: bool = False
    wrong_options: int | None = Field(default=None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _read_no_photo_without_image_input(cls, values: Any) -> Any:
        if isinstance(values, dict) and "I" not in str(values.get("inputs", "I")):
            return {**values, "vision": {**dict(values.get("vision", {})), "layout": "blind"}}
        return values


class HistoryConfig(DialogConfig):
    """For the encoders that are about nothing else."""

    inputs: Literal["QH", "QIH"] = "QIH"


SMALL = {
    "vision.backbone": "timm/resnet18.a1_in1k",
    "embedding": 32,
    "hidden": 64,
    "context_hidden": 32,
    "fusion": 128,
    "min_word_count": 2,
    "standardise_image": True,
    "word_match": True,
    "training.epochs": 12,
    "training.patience": 12,
    "training.learning_rate": 3e-3,
    "training.schedule": "cosine",
    "training.validation_share": 0.1,
}
