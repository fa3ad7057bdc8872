"""What to reproduce, and from what."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal

import yaml
from pydantic import Field

from perturb.core.settings import Inputs, Section

Paper = Literal["gre", "grm", "dialog"]


class Plan(Section):
    """docs/reproduce.md explains each field. Without any files, the data is the official or the synthetic."""

    paper: Paper
    preset: Literal["small", "paper"] = "small"
    train: Inputs = Inputs()
    test: Inputs = Inputs()
    dense: str | None = None
    glove: str | None = None
    datasets: tuple[str, ...] = ()
    models: dict[str, str] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)
    overrides: dict[str, Any] = Field(default_factory=dict)
    model_settings: dict[str, Any] = Field(default_factory=dict)
    limit: int | None = Field(default=None, ge=2)
    augment: int | None = Field(default=None, ge=0)
    downloads: str = "inputs"
    mirror: str | None = None

    @property
    def has_files(self) -> bool:
        return bool(self.datasets) or (self.train, self.test) != (Inputs(), Inputs())


class Published(Section):
    """A paper's entry in papers.yaml. `figures` are by table, row and column."""

    title: str
    downloads: list[str]
    takes: str
    differs: list[str]
    figures: dict[str, dict[str, dict[str, float]]]


@cache
def published(paper: Paper) -> Published:
    return Published(**yaml.safe_load(files("perturb_data").joinpath("papers.yaml").read_bytes())[paper])
