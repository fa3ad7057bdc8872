"""The worker processes in which a build's heavy calls run.

Each has a pool to itself, since a pool breaks for good when one of its workers dies.
"""

import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Protocol, TypeVar, cast

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from perturb.core.errors import RunError
from perturb.core.settings import Compute

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Report = Callable[[int], None]

WORKER_BYTES = 3 * 2**30
GPU_WORKER_BYTES = 7 * 2**30  # Enough for a diffusion inpainter beside the other models.
_MOST_ON_A_GPU = 8
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
# After a kill, the pool's tracker frees its semaphores, and would call them leaked on the user's terminal.
_QUIET_TRACKER = "ignore:resource_tracker"
# The pool would take a model that is loaded late for a leak, restart the worker, and so load it again.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(sys.maxsize)}
# glibc would hand each large array back to the system, and fault its pages in again for the next.
_KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
_to_parent: list[Connection] = []


class WorkerDiedError(RunError):
    """The process that held a call ended before it answered. The runner is still usable."""


class Call(Protocol[T_co]):
    """Picklable work that reports how many of its items are done, starting with 0."""

    @property
    def uses_models(self) -> bool: ...

    def __call__(self, report: Report) -> T_co: ...


class Runner(Protocol):
    workers: int

    def run(self, call: Call[T], on_progress: Report) -> T:
        """Run a call elsewhere and wait for it. Up to `workers` threads may do so at once."""

    def close(self) -> None:
        """End every worker, busy or not."""


class ProcessRunner:
    """Workers start when first needed and last until `close`, so each loads its models once."""

    def __init__(self, workers: int, threads: int) -> None:
        self.workers = workers
        if _QUIET_TRACKER not in sys.warnoptions:  # Read only by the interpreters that pools start.
            sys.warnoptions.append(_QUIET_TRACKER)
        self._environment = thread_variables(threads) | _NO_RESTARTS | _KEPT_MEMORY | {"PYTHONSAFEPATH": "1"}
        self._idle: queue.LifoQueue[_Worker | None] = queue.LifoQueue()
        for _ in range(workers):
            self._idle.put(None)
        self._started: list[_Worker] = []
        self._closed, self._guard = False, threading.Lock()

    def run(self, call: Callable[[Report], T], on_progress: Report) -> T:
        worker = self._idle.get()
        try:
            with self._guard:
                if self._closed:
                    raise RunError("The run was stopped.")
                if worker is None:
                    self._started.append(worker := _Worker(self._environment))
                future = worker.pool.submit(_run_here, call)
            future.add_done_callback(worker.note_end)
            for position in iter(worker.near.recv, None):
                on_progress(position)
            return cast(T, future.result())
        except BrokenProcessPool as error:
            worker = None
            raise WorkerDiedError("A worker died.") from error
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        with self._guard:
            self._closed = True
        for worker in self._started:
            worker.pool.shutdown(kill_workers=True)


class _Worker:
    """A pool of one process, and a pipe that brings its progress and closes when this process dies."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.near, self._far = Pipe()
        self.pool = ProcessPoolExecutor(1, initializer=_start_here, initargs=(self._far,), env=environment)

    def note_end(self, _future: object) -> None:
        self._far.send(None)


def _start_here(pipe: Connection) -> None:
    def end_with_parent() -> None:
        pipe.poll(None)
        os._exit(0)

    os.setsid()  # Keeps Ctrl-C from it: the parent ends it, without a traceback.
    os.dup2(2, 1)  # What a library prints is no part of the command's output.
    _to_parent.append(pipe)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_here(call: Callable[[Report], T]) -> T:
    try:
        return call(_to_parent[0].send)
    except Exception as error:
        raise portable(error) from None


def portable(error: Exception) -> Exception:
    """A copy that survives pickling, with its traceback as a note."""
    copy: Exception
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RunError(f"{type(error).__name__}: {error}")
    copy.add_note("In the worker:\n" + "".join(traceback.format_exception(error)))
    return copy


def thread_variables(threads: int) -> dict[str, str]:
    return dict.fromkeys(_THREAD_VARIABLES, str(threads))


def process_runner(compute: Compute) -> ProcessRunner:
    return ProcessRunner(compute.workers or default_workers(compute), compute.threads)


def default_workers(compute: Compute) -> int:
    """As many as the cores and the free memory allow. On a GPU, as many as it has room for, too."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory: int = psutil.virtual_memory().available
    if quota := _container_limit("cpu.max"):
        cores = min(cores, quota[0] // quota[1])
    if ceiling := _container_limit("memory.max"):
        memory = min(memory, ceiling[0])
    return max(1, min(cores // compute.threads, memory // WORKER_BYTES, *_room_on_gpu(compute.device)))


def _room_on_gpu(name: str) -> list[int]:
    """Several workers share one, so that some keep it busy while the others decode, fill and encode."""
    if name == "cpu":
        return []
    import torch

    from perturb.vision.devices import resolve_device

    if (device := resolve_device(name)).type != "cuda":
        return [] if device.type == "cpu" else [1]
    return [torch.cuda.get_device_properties(device).total_memory // GPU_WORKER_BYTES, _MOST_ON_A_GPU]


def _container_limit(name: str) -> list[int] | None:
    try:
        return [int(word) for word in Path("/sys/fs/cgroup", name).read_text().split()]
    except (OSError, ValueError):
        return None
