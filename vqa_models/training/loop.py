"""The training loop. The order of examples and the noise of each step follow from the seed and the step
alone, so a run that is stopped and resumed ends with the same weights."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from torch.utils.data import DataLoader

from perturb.core.errors import InputError, RunError
from perturb.core.hashing import digest
from perturb.store.folder import Folder
from perturb.store.parquet import parquet_bytes
from perturb.vision.devices import resolve_device
from vqa_models.training.settings import MachineSettings, TrainingSettings
from vqa_models.training.state import STATE_FILE, Progress, Weights, load_state, save_state, weights_of
from vqa_models.training.task import Batch, Task

CURVES_FILE = "curves.parquet"
Meter = Callable[[str, int, int], AbstractContextManager[Callable[[int], None]]]
"""From a label, a total and the part already done to a function that advances."""


def start_accelerator(machine: MachineSettings, *, idle_parameters: bool) -> Accelerator:
    on_gpu = machine.device == "auto" and resolve_device("auto").type == "cuda"
    automatic = (
        ("bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16") if on_gpu else "no"
    )
    precision = {"auto": automatic, "float32": "no", "float16": "fp16", "bfloat16": "bf16"}[machine.precision]
    if precision == "fp16" and not on_gpu:
        raise InputError("float16 training needs a GPU. Set machine.precision to bfloat16 or float32.")
    if not torch.distributed.is_initialized():
        # Accelerate would hold a second run in this process to the first one's device and precision.
        AcceleratorState._reset_state(reset_partial_state=True)
    handler = DistributedDataParallelKwargs(find_unused_parameters=idle_parameters)
    return Accelerator(cpu=not on_gpu, mixed_precision=precision, kwargs_handlers=[handler])


def seed_torch(*parts: object) -> None:
    seed = int(digest(*parts)[:15], 16)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)


class Loop:
    def __init__(self, task: Task, out: Path, accelerator: Accelerator, machine: MachineSettings) -> None:
        self._task, self._out, self._accelerator, self._machine = task, out, accelerator, machine
        self._how: TrainingSettings = task.config.training
        self._progress = Progress()
        self._best: Weights = {}
        self._saved_at = time.monotonic()
        task.to(accelerator.device)
        groups = [{"params": list(group), "factor": factor} for group, factor in task.parameter_groups()]
        optimizer = torch.optim.AdamW(
            groups, betas=task.adam_betas, weight_decay=self._how.weight_decay, fused=True
        )
        if (out / STATE_FILE).exists():
            self._best, self._progress = load_state(out, task, optimizer)
        if accelerator.scaler and self._progress.scaler:
            accelerator.scaler.load_state_dict(self._progress.scaler)
        self._network, self._optimizer = accelerator.prepare(task, optimizer)

    def run(
        self, examples: Sequence[Any], validation: Sequence[Any], meter: Meter, say: Callable[[str], None]
    ) -> tuple[Weights, Progress]:
        """The weights of the best epoch; of the last, where there is nothing to validate on."""
        progress, how = self._progress, self._how
        if progress.epoch or progress.step:
            say(f"Resuming at epoch {progress.epoch + 1}, step {progress.step}.")
        while progress.epoch < how.epochs and progress.epoch - progress.best_epoch < how.patience:
            with self._kernels():
                measured = {"train": self._train_epoch(examples, meter)}
                if validation:
                    measured["validation"] = self._validate(validation)
            self._end_epoch(measured)
            parts = (
                f"{part} " + ", ".join(f"{name} {value:.4g}" for name, value in values.items())
                for part, values in measured.items()
            )
            say(f"Epoch {progress.epoch} of {how.epochs}: {'; '.join(parts)}")
        return self._best, progress

    def _kernels(self) -> AbstractContextManager[Any]:
        """oneDNN's LSTM fails in bfloat16 on processors that lack the instructions."""
        if self._accelerator.mixed_precision == "no":
            return nullcontext()
        return torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)

    def _train_epoch(self, examples: Sequence[Any], meter: Meter) -> dict[str, float]:
        progress, how, accelerator = self._progress, self._how, self._accelerator
        seed_torch(how.seed, "order", progress.epoch)
        batches = [part.tolist() for part in torch.randperm(len(examples)).split(how.batch_size)]
        self._network.train()
        with meter(f"Epoch {progress.epoch + 1}", len(batches), progress.step) as advance:
            for batch, share, size in self._shares(examples, batches[progress.step :]):
                self._set_rate((progress.epoch + progress.step / len(batches)) / how.epochs)
                seed_torch(how.seed, progress.epoch, progress.step, accelerator.process_index)
                measures = self._network(batch)
                values = self._means(measures, share)
                if not math.isfinite(values["loss"]):
                    raise RunError(
                        f"The loss became {values['loss']} in epoch {progress.epoch + 1}. Lower "
                        "training.learning_rate or set machine.precision=float32, and use --overwrite."
                    )
                accelerator.backward(measures["loss"] * share * accelerator.num_processes)
                accelerator.clip_grad_norm_(self._task.parameters(), how.clip)
                self._optimizer.step()
                self._optimizer.zero_grad()
                progress.sums = {
                    name: progress.sums.get(name, 0) + one * size for name, one in values.items()
                }
                progress.step, progress.seen = progress.step + 1, progress.seen + size
                if time.monotonic() - self._saved_at >= self._machine.save_every_s:
                    self._save()
                advance(1)
        return {name: total / progress.seen for name, total in progress.sums.items()}

    @torch.no_grad()
    def _validate(self, examples: Sequence[Any]) -> dict[str, float]:
        self._network.eval()
        seed_torch(self._how.seed, "validation")
        batches = [part.tolist() for part in torch.arange(len(examples)).split(self._how.batch_size)]
        means: dict[str, float] = {}
        for batch, share, size in self._shares(examples, batches):
            for name, value in self._means(self._network(batch), share).items():
                means[name] = means.get(name, 0) + value * size / len(examples)
        return means

    def _shares(
        self, examples: Sequence[Any], batches: list[list[int]]
    ) -> Iterator[tuple[Batch, float, int]]:
        """This process's part of each batch, its weight, and the size of the whole batch.

        A process that is left without examples still takes the step, on one that weighs nothing.
        """
        mine = [
            batch[self._accelerator.process_index :: self._accelerator.num_processes] for batch in batches
        ]
        loader: DataLoader[Any] = DataLoader(
            examples,  # type: ignore[arg-type]
            batch_sampler=[part or batch[:1] for part, batch in zip(mine, batches, strict=True)],
            collate_fn=self._task.collate,
            num_workers=self._machine.loaders,
        )
        for collated, part, batch in zip(loader, mine, batches, strict=True):
            yield self._task.on_device(collated), len(part) / len(batch), len(batch)

    def _means(self, measures: Mapping[str, torch.Tensor], share: float) -> dict[str, float]:
        values = torch.stack([one.detach().float() for one in measures.values()]) * share
        return dict(zip(measures, self._accelerator.reduce(values, "sum").tolist(), strict=True))

    def _set_rate(self, done: float) -> None:
        decay = (1 + math.cos(math.pi * done)) / 2 if self._how.schedule == "cosine" else 1
        for group in self._optimizer.param_groups:
            group["lr"] = self._how.learning_rate * group["factor"] * decay

    def _end_epoch(self, measured: Mapping[str, Mapping[str, float]]) -> None:
        progress, watch = self._progress, self._task.watch
        progress.epoch, progress.step, progress.seen, progress.sums = progress.epoch + 1, 0, 0, {}
        progress.curves += [
            {"epoch": progress.epoch, "part": part, "metric": name, "value": value}
            for part, values in measured.items()
            for name, value in values.items()
        ]
        value, best = measured.get("validation", {}).get(watch), progress.best_value
        if value is None or best is None or (value < best if watch == "loss" else value > best):
            self._best = weights_of(self._task)
            progress.best_epoch, progress.best_value = progress.epoch, value
        self._save()

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        if not self._accelerator.is_main_process:
            return
        if self._accelerator.scaler:
            self._progress.scaler = self._accelerator.scaler.state_dict()
        save_state(self._out, self._task, self._optimizer, self._best, self._progress)
        if self._progress.curves:
            Folder(self._out).write(CURVES_FILE, parquet_bytes(pa.Table.from_pylist(self._progress.curves)))
