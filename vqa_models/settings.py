"""How a model is run. docs/evaluate.md explains each key."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field, ValidationError

from perturb.errors import InputError
from perturb.settings import Precision, Section


class ModelSettings(Section):
    batch_size: int = Field(default=8, ge=1)
    max_new_tokens: int = Field(default=16, ge=1)
    device: str = "auto"
    precision: Precision = "auto"
    threads: int | None = Field(default=None, ge=1)
    image_splitting: bool = False
    options: Literal["auto", "listed", "likelihood"] = "auto"
    concurrency: int = Field(default=8, ge=1)
    retries: int = Field(default=5, ge=0)
    timeout: float = Field(default=120, gt=0)
    api_key_env: str = "OPENAI_API_KEY"
    attention: bool = False
    revision: str | None = None
    regions: Literal["drop", "random"] | None = None
    region_files: str | None = None


def model_settings(values: Mapping[str, object]) -> ModelSettings:
    try:
        return ModelSettings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            known = ", ".join(ModelSettings.model_fields)
            raise InputError(f"{key!r} is not a model setting. Choose from: {known}.") from None
        raise InputError(f"Model setting {key}={problem['input']}: {problem['msg']}.") from None
