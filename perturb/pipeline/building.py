"""The build flow: stock the bank, make one shard a task, publish."""

import math
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import distributions
from itertools import chain, islice
from typing import Any, TypeVar

from perturb.core.errors import RunError, needing_space
from perturb.core.hashing import digest
from perturb.core.meter import meter
from perturb.core.recipes import load_recipe
from perturb.core.settings import Recipe
from perturb.language.lexicon_files import added_synonyms
from perturb.pipeline.dispatch import Dispatcher, in_order
from perturb.pipeline.fingerprints import code_revision, fingerprints
from perturb.pipeline.jobs import BankCall, ShardCall
from perturb.pipeline.preflight import read_inputs
from perturb.pipeline.readings import with_readings
from perturb.pipeline.runners import Runner, process_runner
from perturb.pipeline.stages import Stages
from perturb.planning.rows import planned_splits
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.store.identity import ARITHMETIC, output_settings
from perturb.store.manifest import FORMAT, FORMAT_VERSION, Provenance
from perturb.store.publish import publish
from perturb.store.shards import Shard
from perturb.store.workspace import Workspace, check_destination, open_workspace

T = TypeVar("T")

# A small build is cut into this many tasks, whatever the number of workers.
SMALL_BUILD_TASKS = 32
MAX_TASK_ITEMS = 64
_NOT_MODELS = {FORMAT, "lexicon", "gqa_lexicon", ARITHMETIC}
_LIBRARIES = ("numpy", "opencv-python-headless", "pillow", "pyarrow", "torch", "transformers")


def build(
    recipe: str | os.PathLike[str] | Recipe,
    out: str | os.PathLike[str],
    overrides: Mapping[str, Any] | None = None,
    *,
    overwrite: bool = False,
) -> Dataset:
    """Build a dataset in `out`, or resume or extend the one that is there.

    `recipe` and `overrides` are as `load_recipe` takes them. Published rows are dropped or changed only
    with `overwrite`. It needs no Prefect server: `perturb_flows.build` is the same as a flow.
    """
    return run_build(load_recipe(recipe, overrides), Folder(out), Dispatcher(), overwrite=overwrite)


def run_build(recipe: Recipe, folder: Folder, dispatcher: Dispatcher, *, overwrite: bool = False) -> Dataset:
    check_destination(folder, recipe, overwrite=overwrite)
    run = _Build(recipe, dispatcher)
    with (
        needing_space(f"building {folder}", "the same command resumes"),
        open_workspace(folder, recipe, overwrite=overwrite) as workspace,
    ):
        return run.complete(workspace)


class _Build:
    """One run: it reads the inputs, fills the bank, makes the shards that are missing, and publishes."""

    def __init__(self, recipe: Recipe, dispatcher: Dispatcher) -> None:
        self.recipe, self.dispatcher, self.stages = recipe, dispatcher, Stages()
        self.seconds: dict[str, float] = {}
        with self._timed("read_inputs"):
            self.source = read_inputs(recipe)
        _tell(self.source.notices)
        self.photos = self.source.photos
        self.stages.check(recipe, self.photos)
        self.digests: dict[str, str] = {}
        self.problems: dict[str, str] = {}
        self.revisions: dict[str, str] = {}
        self.bank_digest = ""
        self.shards: list[Shard] = []

    def complete(self, workspace: Workspace) -> Dataset:
        with self._timed("read_inputs"):
            self.photos, notices = with_readings(self.recipe, self.photos)
        _tell(notices)
        if not workspace.published:
            self.dispatcher.expect_work()
        with self._timed("read_inputs"), meter("Reading", len(self.photos), "photos", quiet=True) as advance:
            for photo_id, (photo_digest, problem) in fingerprints(self.photos):
                self.digests[photo_id] = photo_digest
                if problem:
                    self.problems[photo_id] = problem
                advance(1)
        workspace.check_photos(self.digests)
        self._check_failure_budget()
        self.revisions = {
            FORMAT: code_revision(self.recipe),
            **self.stages.model_revisions(self.recipe, self.photos),
        }
        workspace.check_revisions(self.revisions)
        if frozen := workspace.frozen_bank(self.recipe):
            self._use_bank(workspace, frozen)
        else:
            workspace.check_bank_sources(self._bank_sources)
        if not frozen or self._photos_done() < len(self.photos):
            self._run_workers(workspace)
        return self._publish(workspace)

    def _run_workers(self, workspace: Workspace) -> None:
        self.dispatcher.expect_work()
        if self.recipe.compute.ray:
            runner = self.dispatcher.ray_runner(
                self.recipe.compute, self._shared(workspace), uses_models=bool(self._models())
            )
        else:
            self.stages.download_models(self.recipe, self.photos)
            runner = process_runner(self.recipe.compute)

        def steps() -> None:
            if not self.bank_digest:
                self._use_bank(workspace, self._stock_bank(workspace, runner))
            self._make_shards(workspace, runner)

        self.dispatcher.run(steps, runner, recipe=self.recipe.name, out=workspace.folder.url)

    @cached_property
    def _bank_jobs(self) -> Sequence[Any]:
        with self._timed("bank"):
            return self.stages.bank_jobs(self.recipe, self.photos)

    @cached_property
    def _bank_sources(self) -> str:
        return digest(set(map(self.stages.bank_job_name, self._bank_jobs)))

    def _stock_bank(self, workspace: Workspace, runner: Runner) -> str:
        jobs = self._bank_jobs
        with self._timed("bank"):
            stock_key = digest(self._settings(), self.revisions, [digest(job) for job in jobs])
            if stocked_before := workspace.unpublished_bank(stock_key):
                return stocked_before
            perceives = bool(self._models() - {self.recipe.inpainter.model, self.recipe.masker.model})
            groups = _chunks(jobs, _task_size(len(jobs)))
            calls = [BankCall(self.stages, self.recipe, group, perceives) for group in groups]
            with meter("Stocking the bank", len(jobs), "jobs") as advance:
                stocked = chain.from_iterable(
                    in_order(self.dispatcher.results("stock-bank", runner, calls, advance))
                )
                bank_digest = self.stages.freeze_bank(stocked, workspace.new_bank_folder(), self.recipe)
        workspace.keep_new_bank(bank_digest, stock_key, self._bank_sources)
        return bank_digest

    def _use_bank(self, workspace: Workspace, bank_digest: str) -> None:
        self.bank_digest = bank_digest
        self._add_shards(workspace.finished_shards(self._build_key(), self.revisions, self.digests))

    def _add_shards(self, shards: list[Shard]) -> None:
        self.shards += shards
        built = (photo for shard in shards for photo in shard.photos)
        self.problems |= {photo.id: photo.problem for photo in built if photo.problem is not None}
        self._check_failure_budget()

    def _make_shards(self, workspace: Workspace, runner: Runner) -> None:
        done = {photo.id for shard in self.shards for photo in shard.photos}
        waiting = ((photo, self.digests[photo.id]) for photo in self.photos if photo.id not in done)
        size = self.recipe.compute.shard_photos or _task_size(len(self.photos))
        out, bank = workspace.folder.url, workspace.bank_folder(self.bank_digest).url
        key, uses_models = self._build_key(), bool(self._models())
        calls = (
            ShardCall(self.stages, self.recipe, out, bank, key, self.revisions, photos, uses_models)
            for photos in _chunks(waiting, size)
        )
        with meter("Editing", len(self.photos), "photos", done=len(done)) as advance:
            for _, shard in self.dispatcher.results("build-shard", runner, calls, advance):
                self._add_shards([shard])

    def _publish(self, workspace: Workspace) -> Dataset:
        position = {photo_id: index for index, photo_id in enumerate(self.digests)}
        shards = sorted(self.shards, key=lambda shard: position[shard.photos[0].id])
        provenance = Provenance(
            recipe=self.recipe.model_dump(mode="json"),
            input_sha256=dict(self.source.input_sha256),
            model_revisions=dict(chain.from_iterable(shard.model_revisions.items() for shard in shards)),
            bank_digest=self.bank_digest,
            synonyms=added_synonyms(self.recipe.inputs.lexicon),
            edits={name: one.info for name, one in planned_splits(self.recipe).items()},
            libraries={name: found.version for name in _LIBRARIES for found in distributions(name=name)},
        )
        workspace.confirm_lock()
        workspace.close_bank(self.bank_digest)
        manifest = publish(
            workspace.folder,
            shards,
            provenance,
            input_rejects=self.source.rejects,
            seconds=self.seconds,
            previous=workspace.published,
        )
        workspace.drop_other_banks(self.bank_digest)
        return Dataset(workspace.folder, manifest)

    def _check_failure_budget(self) -> None:
        bad, budget = self.problems, self.recipe.limits.failure_budget
        if len(bad) > max(1, budget * len(self.photos)):
            examples = "".join(f"\n  {photo_id}: {bad[photo_id]}" for photo_id in list(bad)[:3])
            raise RunError(
                f"{len(bad):,} of {len(self.photos):,} photos cannot be used, which is over the "
                f"failure budget of {budget * 100:g}%. Mend them, or raise limits.failure_budget.{examples}"
            )

    def _build_key(self) -> str:
        return digest(FORMAT_VERSION, self._settings(), self.bank_digest)

    def _settings(self) -> dict[str, Any]:
        return output_settings(self.recipe.model_dump(mode="json"))

    def _models(self) -> set[str]:
        return set(self.revisions) - _NOT_MODELS

    def _shared(self, workspace: Workspace) -> list[str]:
        """What workers read and write, beside the photos."""
        inputs = self.recipe.inputs
        return [workspace.folder.url, *inputs.objects, *inputs.scenes, *inputs.lexicon]

    def _photos_done(self) -> int:
        return sum(len(shard.photos) for shard in self.shards)

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = self.seconds.get(stage, 0) + time.perf_counter() - start


def _tell(notices: Sequence[str]) -> None:
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)


def _task_size(items: int) -> int:
    return min(MAX_TASK_ITEMS, math.ceil(items / SMALL_BUILD_TASKS))


def _chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk
