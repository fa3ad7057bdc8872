"""What `perturb train --set` can set. docs/train.md explains each key."""

import difflib
from collections.abc import Mapping
from typing import Literal, TypeVar

from pydantic import Field, ValidationError

from perturb.core.errors import InputError, refused_setting
from perturb.core.settings import Precision, Section, flattened, in_sections


class TrainingSettings(Section):
    epochs: int = Field(default=30, ge=1)
    batch_size: int = Field(default=100, ge=1)
    learning_rate: float = Field(default=1e-3, gt=0)
    weight_decay: float = Field(default=0.0, ge=0)
    schedule: Literal["constant", "cosine"] = "constant"
    clip: float = Field(default=5.0, gt=0)
    patience: int = Field(default=5, ge=1)
    validation_share: float = Field(default=0.1, ge=0, lt=1)
    seed: int = 0


class VisionSettings(Section):
    backbone: str = "timm/resnet18.a1_in1k"
    size: int = Field(default=224, ge=32, multiple_of=8)
    stage: int = -1
    layout: Literal["grid", "pooled", "regions", "blind"] = "grid"
    detector: str = "google/owlvit-base-patch32"
    detector_size: int = Field(default=640, ge=64)
    classes: tuple[str, ...] = ()
    max_regions: int = Field(default=36, ge=1)
    files: str | None = None


class TaskConfig(Section):
    """All that decides a checkpoint's weights besides the data. A model adds its own fields."""

    training: TrainingSettings = TrainingSettings()
    vision: VisionSettings = VisionSettings()


class MachineSettings(Section):
    """Where to run, set as `machine.KEY`. A stopped run may resume with other values."""

    device: Literal["auto", "cpu"] = "auto"
    precision: Precision = "auto"
    threads: int | None = Field(default=None, ge=1)
    loaders: int = Field(default=0, ge=0)
    save_every_s: float = Field(default=300, ge=0)
    cache: str | None = None


S = TypeVar("S", bound=Section)


def configured(kind: type[S], values: Mapping[str, object]) -> S:
    """The defaults, with `values` over them. Keys are dotted, such as `training.epochs`."""
    defaults, given = flattened(kind().model_dump()), dict(values)
    for key, value in values.items():
        if key not in defaults:
            close = [one for one in defaults if one.endswith(f".{key}")]
            close = close or difflib.get_close_matches(key, defaults) or list(defaults)
            raise InputError(f"{key!r} is not a setting of this model. Choose from: {', '.join(close)}.")
        if isinstance(defaults[key], tuple) and isinstance(value, str):
            given[key] = [item.strip() for item in value.split(",") if item.strip()]
    try:
        return kind.model_validate(in_sections(defaults | given))
    except ValidationError as error:
        raise InputError("The setting {}={} is not allowed. {}.".format(*refused_setting(error))) from None
