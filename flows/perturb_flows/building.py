"""The build flow: stock the bank, make one shard a task, publish."""

import math
import os
import queue
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import Any, TypeVar

from perturb.errors import RunError
from perturb.hashing import digest
from perturb.recipes import load_recipe
from perturb.settings import Recipe
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.store.identity import output_settings, photo_digest
from perturb.store.manifest import FORMAT, FORMAT_VERSION, Provenance
from perturb.store.publish import publish
from perturb.store.shards import Shard
from perturb.store.workspace import Workspace, check_destination, open_workspace
from perturb_flows.jobs import BankCall, ShardCall, run_to_the_end
from perturb_flows.meter import meter
from perturb_flows.runners import Runner, process_runner
from perturb_flows.runtime import prefect_session, start_server
from perturb_flows.stages import Stages

T = TypeVar("T")

# A small build is cut into this many tasks, whatever the number of workers.
SMALL_BUILD_TASKS = 32
MAX_SHARD_PHOTOS = 64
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
    with `overwrite`.
    """
    return run_build(load_recipe(recipe, overrides), Folder(out), Stages(), overwrite=overwrite)


def run_build(recipe: Recipe, folder: Folder, stages: Stages, *, overwrite: bool = False) -> Dataset:
    check_destination(folder, recipe, overwrite=overwrite)
    run = _Build(recipe, stages)
    with open_workspace(folder, recipe, overwrite=overwrite) as workspace:
        return run.complete(workspace)


class _Build:
    def __init__(self, recipe: Recipe, stages: Stages) -> None:
        self.recipe = recipe
        self.stages = stages
        self.seconds: dict[str, float] = {}
        with self._timed("read_inputs"):
            self.source = stages.read(recipe)
        self.photos = self.source.photos
        stages.check(recipe, self.photos)
        self.digests: dict[str, str] = {}
        self.revisions: dict[str, str] = {}
        self.bank_digest = ""
        self.shards: list[Shard] = []

    def complete(self, workspace: Workspace) -> Dataset:
        if not workspace.published:
            start_server()
        with self._timed("read_inputs"), meter("Reading", len(self.photos), "photos", quiet=True) as advance:
            for photo in self.photos:
                self.digests[photo.id] = photo_digest(photo)
                advance(1)
        workspace.check_photos(self.digests)
        self.revisions = {FORMAT: version(FORMAT), **self.stages.model_revisions(self.recipe, self.photos)}
        workspace.check_revisions(self.revisions)
        if frozen := workspace.frozen_bank(self.recipe):
            self._take_up(workspace, frozen)
        if not frozen or self._photos_done() < len(self.photos):
            self._run_flow(workspace)
        return self._publish(workspace)

    def _run_flow(self, workspace: Workspace) -> None:
        start_server()
        self.stages.download_models(self.recipe, self.photos)
        runner = process_runner(self.recipe.compute)
        from prefect import flow
        from prefect.task_runners import ThreadPoolTaskRunner

        # The parameters are for Prefect's record. Photos and models stay out of its reach.
        def build_flow(recipe: str, out: str) -> None:
            with closing(runner):
                if not self.bank_digest:
                    self._take_up(workspace, self._stock_bank(workspace, runner))
                self._make_shards(workspace, runner)

        threads: Any = ThreadPoolTaskRunner(max_workers=runner.workers)
        with prefect_session():
            decorate = flow(name="perturb-build", task_runner=threads, persist_result=False, retries=0)
            decorate(build_flow)(self.recipe.name, workspace.folder.url)

    def _stock_bank(self, workspace: Workspace, runner: Runner) -> str:
        with self._timed("bank"):
            jobs = self.stages.bank_jobs(self.recipe, self.photos)
            groups = _chunks(jobs, math.ceil(len(jobs) / SMALL_BUILD_TASKS))
            calls = [BankCall(self.stages, self.recipe, group) for group in groups]
            with meter("Stocking the bank", len(jobs), "jobs") as advance:
                results = dict(_run_tasks("stock-bank", runner, calls, advance))
            stocked = chain.from_iterable(results.pop(index) for index in range(len(calls)))
            bank_digest = self.stages.freeze_bank(stocked, workspace.new_bank_folder(), self.recipe)
        workspace.keep_new_bank(bank_digest)
        return bank_digest

    def _take_up(self, workspace: Workspace, bank_digest: str) -> None:
        self.bank_digest = bank_digest
        self.shards = workspace.finished_shards(self._build_key(), self.revisions, self.digests)
        self._check_failure_budget()

    def _make_shards(self, workspace: Workspace, runner: Runner) -> None:
        done = {photo.id for shard in self.shards for photo in shard.photos}
        waiting = [(photo, self.digests[photo.id]) for photo in self.photos if photo.id not in done]
        size = min(MAX_SHARD_PHOTOS, math.ceil(len(self.photos) / SMALL_BUILD_TASKS))
        out, bank = workspace.folder.url, workspace.bank_folder(self.bank_digest).url
        calls = [
            ShardCall(self.stages, self.recipe, out, bank, self._build_key(), self.revisions, photos)
            for photos in _chunks(waiting, self.recipe.compute.shard_photos or size)
        ]
        with meter("Editing", len(self.photos), "photos", done=len(done)) as advance:
            for _, shard in _run_tasks("build-shard", runner, calls, advance):
                self.shards.append(shard)
                self._check_failure_budget()

    def _publish(self, workspace: Workspace) -> Dataset:
        position = {photo.id: index for index, photo in enumerate(self.photos)}
        shards = sorted(self.shards, key=lambda shard: position[shard.photos[0].id])
        provenance = Provenance(
            recipe=self.recipe.model_dump(mode="json"),
            input_sha256=dict(self.source.input_sha256),
            model_revisions=dict(chain.from_iterable(shard.model_revisions.items() for shard in shards)),
            bank_digest=self.bank_digest,
            libraries={name: version(name) for name in _LIBRARIES},
        )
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
        bad = [photo for shard in self.shards for photo in shard.photos if photo.problem is not None]
        budget = self.recipe.limits.failure_budget
        if len(bad) > max(1, budget * len(self.photos)):
            examples = "".join(f"\n  {photo.id}: {photo.problem}" for photo in bad[:3])
            raise RunError(
                f"{len(bad):,} of {len(self.photos):,} photos cannot be used so far, which is over the "
                f"failure budget of {budget * 100:g}%. Mend them, or raise limits.failure_budget.{examples}"
            )

    def _build_key(self) -> str:
        return digest(FORMAT_VERSION, output_settings(self.recipe.model_dump(mode="json")), self.bank_digest)

    def _photos_done(self) -> int:
        return sum(len(shard.photos) for shard in self.shards)

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = self.seconds.get(stage, 0) + time.perf_counter() - start


def _run_tasks(
    name: str, runner: Runner, calls: Sequence[BankCall | ShardCall], advance: Callable[[int], None]
) -> Iterator[tuple[int, Any]]:
    """One Prefect task a call. Yields each call's index and result as it ends, and queues none ahead."""
    from prefect import task
    from prefect.cache_policies import NO_CACHE

    @task(name=name, task_run_name=name + "-{index}", cache_policy=NO_CACHE, persist_result=False, retries=0)
    def run(index: int) -> None:
        results[index] = run_to_the_end(runner, calls[index], advance)

    results: dict[int, Any] = {}
    ended: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()

    def note_end(index: int, future: Any) -> None:
        ended.put((index, future))

    for step in range(len(calls) + runner.workers):
        if step >= runner.workers:
            index, future = ended.get()
            future.result()
            yield index, results.pop(index)
        if step < len(calls):
            run.submit(step).add_done_callback(partial(note_end, step))


def _chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), max(1, size))]
