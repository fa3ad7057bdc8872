"""Handing a build's calls to its workers. `perturb_flows` has the subclass that does so as Prefect tasks."""

import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from perturb.core.errors import InputError
from perturb.core.settings import Compute
from perturb.pipeline.jobs import BankCall, ShardCall, run_to_the_end
from perturb.pipeline.runners import Runner

T = TypeVar("T")


class Dispatcher:
    """Waits for each call in a thread of its own."""

    def expect_work(self) -> None:
        """Start whatever is slow to start. It may be called again."""

    def ray_runner(self, compute: Compute, paths: Sequence[str], *, uses_models: bool) -> Runner:
        raise InputError("A build on Ray runs as a Prefect flow. Call perturb_flows.build, or unset `ray`.")

    def run(self, steps: Callable[[], None], runner: Runner, *, recipe: str, out: str) -> None:
        """Run `steps`, which call `results`. The runner closes first, so that a stop waits for no call."""
        with ThreadPoolExecutor(runner.workers) as self._threads, closing(runner):
            steps()

    def submit(self, name: str, index: int, work: Callable[[], None]) -> Any:
        """Returns a future."""
        return self._threads.submit(work)

    def results(
        self, name: str, runner: Runner, calls: Iterable[BankCall | ShardCall], advance: Callable[[int], None]
    ) -> Iterator[tuple[int, Any]]:
        """Each call's index and result as it ends. None is queued ahead, so a failure stops the rest."""
        results: dict[int, Any] = {}  # Kept out of the futures, which Prefect would hold to the flow's end.
        ended: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()

        def work(index: int, call: BankCall | ShardCall) -> None:
            results[index] = run_to_the_end(runner, call, advance)

        def start(count: int) -> int:
            started = 0
            for index, call in islice(waiting, count):
                future = self.submit(name, index, partial(work, index, call))
                future.add_done_callback(partial(lambda index, done: ended.put((index, done)), index))
                started += 1
            return started

        waiting = enumerate(calls)
        running = start(runner.workers)
        while running:
            index, future = ended.get()
            future.result()
            yield index, results.pop(index)
            running += start(1) - 1


def in_order(results: Iterable[tuple[int, T]]) -> Iterator[T]:
    """Each result as soon as those before it have come."""
    early: dict[int, T] = {}
    due = 0
    for index, result in results:
        early[index] = result
        while due in early:
            yield early.pop(due)
            due += 1
