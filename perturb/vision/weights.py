"""Which weights a model's name stands for, found without loading them, and loading each model once."""

import json
import re
import time
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from perturb.core.errors import InputError
from perturb.core.hashing import digest, file_sha256
from perturb.core.settings import Compute, Section

SYNTHETIC = "synthetic"
"""The detector and the segmenter of the synthetic world, which have no weights."""

_CLOCK_TICK_NS = 20_000_000
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_WEIGHT_SUFFIXES = (".pth", ".pt", ".onnx", ".ckpt", ".safetensors", ".bin")
_CONFIG = "config.json"
# A transformers model has the first, a diffusers pipeline the second.
_INDEX_FILES = (_CONFIG, "model_index.json")


def made_once(part: Any, settings: Section, compute: Compute) -> Any:
    """One detector, segmenter or inpainter a process, whatever the settings that do not touch its model."""
    return _made(
        part, settings, Compute(device=compute.device, precision=compute.precision, threads=compute.threads)
    )


@cache
def _made(part: Any, settings: Section, compute: Compute) -> Any:
    return part(settings, compute)


def model_revision(model: str) -> str:
    """The content hash of a local file or folder, or the commit of a hub id.

    A hub model that is in the cache keeps its cached commit, so this works offline.
    Pass the commit on as `revision` to load exactly these weights.
    """
    if model == SYNTHETIC:
        return "1"
    path = local_weights(model)
    if path is None:
        return _cached_commit(model) or _fetch_commit(model)
    try:
        return _hash_folder(path) if path.is_dir() else _hash_file(path)
    except OSError as error:
        raise InputError(f"{model}: cannot be read ({error.strerror}). Check its permissions.") from error


def local_weights(model: str) -> Path | None:
    """The file or folder that `model` names, or None for a hub id."""
    path = Path(model).expanduser()
    if model and path.exists():
        return path
    if model.endswith(_WEIGHT_SUFFIXES) or not _HUB_ID.fullmatch(model):
        raise InputError(f"{model!r}: no such file or folder. Give the path of the weights, or a hub id.")
    return None


def pretrained_source(model: str) -> tuple[str, str | None]:
    """The name and `revision` with which `from_pretrained` loads what `model_revision` reports."""
    path = local_weights(model)
    return (model, model_revision(model)) if path is None else (str(path), None)


def model_config(model: str) -> dict[str, Any]:
    """A transformers model's config.json, read without the seconds that importing transformers takes."""
    from huggingface_hub import hf_hub_download

    folder, revision = pretrained_source(model)
    try:
        path = hf_hub_download(model, _CONFIG, revision=revision) if revision else Path(folder) / _CONFIG
        return dict(json.loads(Path(path).read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{model} has no readable {_CONFIG}. Give a hub id, or a folder that transformers saved."
        ) from error


def _hash_file(path: Path) -> str:
    """Once a process, while the file stays as it is: every job of a build asks, and weights are large."""
    status = path.stat()
    # A file that is written twice within one tick of the disk's clock keeps its time.
    settled = time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS
    version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (_hash_version if settled else _hash_version.__wrapped__)(path.resolve(), version)


@lru_cache(maxsize=1024)
def _hash_version(path: Path, _version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return file_sha256(file)


def _hash_folder(folder: Path) -> str:
    """Hidden files are left out: git and the hub client keep their own changing records there."""
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    shown = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not shown:
        raise InputError(f"{folder}: the folder is empty. Give the folder that holds the model's files.")
    return digest({name.as_posix(): _hash_file(folder / name) for name in shown})


def _cached_commit(model: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        found = [try_to_load_from_cache(model, name) for name in _INDEX_FILES]
    except HFValidationError as error:
        raise InputError(f"{model!r} is neither a path nor a hub id. Check its spelling.") from error
    return next((Path(path).parent.name for path in found if isinstance(path, str)), None)


def _fetch_commit(model: str) -> str:
    """Download the model's small index file: the cache files it under its commit."""
    from huggingface_hub import hf_hub_download

    failures = []
    for name in _INDEX_FILES:
        try:
            return Path(hf_hub_download(model, name)).parent.name
        except Exception as error:  # The hub's errors and its HTTP client's share no base class.
            failures.append(error)
    raise InputError(
        f"{model}: not a local path, not in the cache, and the hub did not serve it "
        f"({type(failures[0]).__name__}). Check the name and the network, run `hf auth login` if the model "
        "is gated, or give a local folder."
    ) from failures[0]
