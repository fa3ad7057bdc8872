"""A trained model as a folder: config.json, vocabulary.json and model.safetensors. Nothing is unpickled."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from perturb.core.errors import InputError, first_problem
from perturb.core.hashing import digest
from perturb.core.registry import Registry
from perturb.evaluation.protocol import Reply, Request
from perturb.evaluation.settings import ModelSettings
from perturb.store.folder import Folder
from perturb.vision.weights import model_revision

if TYPE_CHECKING:
    from vqa_models.training.task import Task, Vocabulary

CONFIG_FILE, VOCABULARY_FILE, WEIGHTS_FILE = "config.json", "vocabulary.json", "model.safetensors"
_MARK = "vqa_perturb_checkpoint"
TASKS = Registry(
    "trainable_models",
    {
        "savqa": "vqa_models.vqa.networks:StackedAttention",
        "bottom-up": "vqa_models.vqa.networks:BottomUp",
        "cnn-lstm": "vqa_models.vqa.networks:CnnLstm",
        "lcgn": "vqa_models.vqa.lcgn:Lcgn",
        "mmn": "vqa_models.vqa.mmn:Mmn",
        "lxmert": "vqa_models.vqa.lxmert:Lxmert",
        "grm": "vqa_models.grm.machine:Machine",
        "grm-programs": "vqa_models.grm.programmer:Programmer",
        "edgeconnect": "vqa_models.edgeconnect.task:Inpainting",
        "vqs": "vqa_models.vqs.task:Masking",
        "dialog": "vqa_models.dialog.task:Answerer",
        "dialog-late-fusion": "vqa_models.dialog.baselines.late_fusion:LateFusion",
        "dialog-hierarchical": "vqa_models.dialog.baselines.hierarchical:Hierarchical",
        "dialog-memory": "vqa_models.dialog.baselines.memory:MemoryNetwork",
        "dialog-question": "vqa_models.dialog.task:Questioner",
    },
)


class Card(BaseModel):
    """config.json. `data` is a digest of the examples, and `revisions` names the frozen networks."""

    vqa_perturb_checkpoint: Literal[1] = 1
    model: str
    config: dict[str, Any]
    revisions: dict[str, str]
    data: str
    examples: int
    validation_examples: int


def is_checkpoint(folder: str | os.PathLike[str]) -> bool:
    try:
        return _MARK.encode() in Path(folder, CONFIG_FILE).read_bytes()
    except OSError:
        return False


def read_card(folder: Path) -> Card:
    card: Card = _read(folder / CONFIG_FILE, Card)
    return card


def write_card(folder: Path, card: Card, vocabulary: "Vocabulary") -> None:
    Folder(folder).write(CONFIG_FILE, card.model_dump_json(indent=2).encode())
    Folder(folder).write(VOCABULARY_FILE, json.dumps(vocabulary, ensure_ascii=False).encode())


def load_task(
    location: str | os.PathLike[str], device: str = "auto", region_files: str | None = None
) -> "Task":
    """The trained network, in eval mode. `region_files` stands in for its `vision.files`."""
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    from perturb.vision.devices import quiet_libraries, resolve_device
    from vqa_models.training.features import Features

    folder = Path(location)
    card = read_card(folder)
    kind: type[Task] = TASKS[card.model]
    where = resolve_device(device)
    try:
        config = kind.Config.model_validate(card.config)
    except ValidationError as error:
        raise _unfit(folder / CONFIG_FILE, error) from error
    if config.vision.layout == "regions":
        quiet_libraries()
    features = Features(
        config.vision.model_copy(update={"files": region_files or config.vision.files}), where
    )
    if features.revisions != card.revisions:
        raise InputError(
            f"{folder} was trained on features from {card.revisions}, but its vision settings now give "
            f"{features.revisions}. Point them at a folder of those weights, or train it again."
        )
    try:
        task = kind(config, _read_vocabulary(folder), features)
        task.load_state_dict(load_file(_weights(folder)))
    except (KeyError, RuntimeError, SafetensorError) as error:
        detail = " ".join(str(error).split())[:200]
        raise InputError(
            f"{folder}: the weights, config and vocabulary do not belong together ({detail}). "
            "Copy the whole folder again."
        ) from error
    return task.to(where).eval()


class CheckpointModel:
    """A checkpoint as a model under test."""

    reads_prompts = False

    def __init__(self, location: str, settings: ModelSettings) -> None:
        self._folder, self._settings = Path(location), settings
        card, vocabulary = read_card(self._folder), _read_vocabulary(self._folder)
        self.batch_size = settings.batch_size if "batch_size" in settings.model_fields_set else 64
        self.answer_vocabulary = vocabulary.get("answers")
        self.identity: Mapping[str, Any] = {
            "checkpoint": card.model,
            "weights": digest(model_revision(str(_weights(self._folder))), card.config, vocabulary),
            "attention": settings.attention,
            **({"region_files": settings.region_files} if settings.region_files else {}),
        }
        vision = card.config.get("vision", {})
        self.takes_region_requests = vision.get("layout") == "regions"
        if settings.region_files and not vision.get("files"):
            raise InputError(f"{location} was not trained on feature files. Leave out region_files.")

    @cached_property
    def _task(self) -> "Task":
        from perturb.vision.devices import use_threads

        if self._settings.threads:
            use_threads(self._settings.threads)
        return load_task(self._folder, self._settings.device, self._settings.region_files)

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        import torch

        task = self._task
        with torch.no_grad():
            replies = task.answer(requests)
        return replies if self._settings.attention else [replace(one, attention=None) for one in replies]


def _weights(folder: Path) -> Path:
    if not (folder / WEIGHTS_FILE).is_file():
        raise InputError(
            f"{folder} has no {WEIGHTS_FILE}: its training did not finish. Resume it with `perturb train`."
        )
    return folder / WEIGHTS_FILE


def _read_vocabulary(folder: Path) -> dict[str, list[str]]:
    vocabulary: dict[str, list[str]] = _read(folder / VOCABULARY_FILE, dict[str, list[str]])
    return vocabulary


def _read(path: Path, kind: Any) -> Any:
    try:
        return TypeAdapter(kind).validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). Give a folder that `perturb train` wrote."
        ) from error
    except ValidationError as error:
        raise _unfit(path, error) from error


def _unfit(path: Path, error: ValidationError) -> InputError:
    return InputError(
        f"{path} is damaged, or from a newer version ({first_problem(error)}). "
        "Copy the folder again, or upgrade vqa-perturb."
    )
