"""Train any of the papers' models into a checkpoint folder."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
from safetensors.torch import save

from perturb.core.errors import InputError
from perturb.core.hashing import digest
from perturb.core.meter import meter
from perturb.core.records import Photo
from perturb.core.settings import Limits, flattened
from perturb.store.folder import Folder
from perturb.vision.devices import use_threads
from vqa_models import checkpoints
from vqa_models.checkpoints import TASKS, WEIGHTS_FILE, Card
from vqa_models.training.data import hold_out
from vqa_models.training.features import Features
from vqa_models.training.loop import CURVES_FILE, Loop, seed_torch, start_accelerator
from vqa_models.training.settings import MachineSettings, TaskConfig, configured
from vqa_models.training.state import STATE_FILE
from vqa_models.training.task import Task

_FILES = (WEIGHTS_FILE, STATE_FILE, CURVES_FILE, checkpoints.VOCABULARY_FILE, checkpoints.CONFIG_FILE)


class OtherTrainingError(InputError):
    """The folder holds a checkpoint of other settings or examples."""


@dataclass(frozen=True, slots=True)
class Training:
    """`measures` are those of the kept epoch, on the validation examples where there are any."""

    folder: str
    examples: int
    validation_examples: int
    epochs: int
    best_epoch: int
    measures: Mapping[str, float]


def train(
    model: str,
    out: str | os.PathLike[str],
    photos: Sequence[Photo],
    *,
    validation: Sequence[Photo] | None = None,
    preset: str = "paper",
    settings: Mapping[str, object] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Training:
    """Resumes a stopped run, and leaves a finished one as it is. `settings` has dotted keys.

    Without `validation`, a share of the photos is held out.
    """
    config, machine = resolve_settings(model, preset, settings or {})
    kind: type[Task] = TASKS[model]
    _check_folder(out := Path(out))
    if machine.threads:
        use_threads(machine.threads)
    accelerator = start_accelerator(machine, idle_parameters=kind.has_idle_parameters)
    silent = quiet or not accelerator.is_main_process

    def say(line: str) -> None:
        if not silent:
            print(line, file=sys.stderr, flush=True)

    def bar(
        label: str, total: int, done: int, unit: str = "steps"
    ) -> AbstractContextManager[Callable[[int], None]]:
        return nullcontext(lambda _: None) if silent else meter(label, total, unit, done=done, quiet=True)

    if validation is None:
        photos, validation = hold_out(photos, config.training.validation_share)
    features = Features(config.vision, accelerator.device, machine.cache)
    pictures = list(dict.fromkeys(photo.image for photo in (*photos, *validation)))
    # Each process starts at its own place, and finds the others' work in the cache.
    start = len(pictures) * accelerator.process_index // accelerator.num_processes
    with bar("Features", len(pictures), 0, "pictures") as advance:
        unusable = features.prepare(pictures[start:] + pictures[:start], advance)
    if unusable:
        problem = f"{len(unusable)} of {len(pictures)} pictures cannot be used. The first: "
        problem += next(iter(unusable.values()))
        if len(unusable) > Limits().failure_budget * len(pictures):
            raise InputError(problem)
        say(f"{problem} Training goes on without them.")
    usable = [[photo for photo in part if photo.image not in unusable] for part in (photos, validation)]
    examples, held_out = (kind.examples_of(config, part) if part else [] for part in usable)
    if not examples:
        raise InputError(f"There is nothing for {model} to learn from. Give {kind.learns_from}.")

    card = Card(
        model=model,
        config=config.model_dump(mode="json"),
        revisions=features.revisions,
        data=digest(
            [[_fingerprint(photo, features) for photo in part] for part in usable],
            *kind.digests_of(config, [*examples, *held_out]),
        ),
        examples=len(examples),
        validation_examples=len(held_out),
    )
    if not overwrite and checkpoints.is_checkpoint(out):
        _check_same_run(out, checkpoints.read_card(out), card, kind.Config())
        if (out / WEIGHTS_FILE).exists():
            say(f"{out} is already trained.")
            return _result(out, card, kind.watch)
    vocabulary = kind.vocabulary_of(config, examples)
    seed_torch(config.training.seed, "weights")
    task = kind(config, vocabulary, features)
    for more in task.other_features:  # A loader is a forked process, which cannot use CUDA.
        with bar("More features", len(pictures), 0, "pictures") as advance:
            more.prepare(pictures[start:] + pictures[:start], advance)
    task.initialise(examples)
    with accelerator.main_process_first():
        if accelerator.is_main_process:
            for name in _FILES if overwrite else ():
                (out / name).unlink(missing_ok=True)
            checkpoints.write_card(out, card, vocabulary)
    weights, _ = Loop(task, out, accelerator, machine).run(examples, held_out, bar, say)
    if accelerator.is_main_process:
        Folder(out).write(WEIGHTS_FILE, save(weights))
        (out / STATE_FILE).unlink()
    accelerator.wait_for_everyone()
    return _result(out, card, kind.watch)


def resolve_settings(
    model: str, preset: str, settings: Mapping[str, object]
) -> tuple[TaskConfig, MachineSettings]:
    kind = TASKS[model]
    if preset not in kind.presets:
        raise InputError(f"{model} has no preset {preset!r}. Choose from: {', '.join(kind.presets)}.")
    local = {key.removeprefix("machine."): one for key, one in settings.items() if key.startswith("machine.")}
    rest = {key: one for key, one in settings.items() if not key.startswith("machine.")}
    return configured(kind.Config, {**kind.presets[preset], **rest}), configured(MachineSettings, local)


def _fingerprint(photo: Photo, features: Features) -> str:
    objects = [(one.name, one.box_xyxy, one.attributes, one.relations) for one in photo.instances or ()]
    return digest(photo.id, features.picture_hash(photo.image), photo.questions, objects)


def _check_folder(out: Path) -> None:
    taken = out.exists() and (not out.is_dir() or any(not one.name.startswith(".") for one in out.iterdir()))
    if taken and not checkpoints.is_checkpoint(out):
        raise InputError(f"{out} exists and is not a checkpoint. Give --out a new or empty folder.")


def _check_same_run(out: Path, earlier: Card, card: Card, defaults: TaskConfig) -> None:
    """A setting that is newer than the checkpoint had its default."""
    usual = flattened(defaults.model_dump(mode="json"))
    before, now = ({"model": one.model, **usual, **flattened(one.config)} for one in (earlier, card))
    changes = [f"{key} was {before.get(key)}" for key in now if before.get(key) != now[key]][:3]
    changes += ["the examples were others"] * (earlier.data != card.data)
    changes += ["the backbone or detector was another"] * (earlier.revisions != card.revisions)
    if changes:
        raise OtherTrainingError(
            f"{out} holds another run: {'; '.join(changes)}. "
            "Give another --out, or replace it with --overwrite."
        )


def _result(out: Path, card: Card, watch: str) -> Training:
    part = "validation" if card.validation_examples else "train"
    epochs: dict[int, dict[str, float]] = {}
    for row in pq.read_table(out / CURVES_FILE).to_pylist():
        if row["part"] == part:
            epochs.setdefault(row["epoch"], {})[row["metric"]] = row["value"]
    best = max(epochs)
    if card.validation_examples:
        best = (min if watch == "loss" else max)(epochs, key=lambda epoch: epochs[epoch][watch])
    return Training(str(out), card.examples, card.validation_examples, max(epochs), best, epochs[best])
