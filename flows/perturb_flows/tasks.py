"""A build as Prefect sees it: one flow, whose tasks each wait in a thread for one call in a worker.

Only names and indices are parameters. Prefect would hash, copy and keep photos and models.
"""

import queue
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from perturb_flows.jobs import BankCall, ShardCall, run_to_the_end
from perturb_flows.runners import Runner
from perturb_flows.runtime import prefect_session


def run_flow(steps: Callable[[], None], runner: Runner, *, recipe: str, out: str) -> None:
    """Run `steps` as the flow. The runner closes first, so that a stopped flow waits for no task."""
    from prefect import flow
    from prefect.task_runners import ThreadPoolTaskRunner

    threads: Any = ThreadPoolTaskRunner(max_workers=runner.workers)

    @flow(name="perturb-build", task_runner=threads, persist_result=False, retries=0)
    def build_flow(recipe: str, out: str) -> None:
        with closing(runner):
            steps()

    with prefect_session():
        build_flow(recipe, out)


def run_tasks(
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
