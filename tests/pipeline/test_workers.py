"""Real worker processes, and real signals sent to processes that the tests start."""

import os
import random
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import perturb
from perturb.core.errors import InputError
from perturb.core.settings import Compute
from perturb.pipeline import runners
from perturb.store.dataset import Dataset
from perturb.store.verify import verify
from tests.toy_build import describe_worker, refuse, with_toys, work_done, write_inputs


def build(recipe, out, **overrides):
    return with_toys(perturb.build, recipe, out, overrides)


def start_command(recipe, out, *flags):
    command = [sys.executable, "-m", "tests.toy_build", "build", recipe, "--out", out, *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **pipes)


def wait_until(condition, command):
    while not condition():
        assert command.poll() is None, command.communicate()
        time.sleep(0.01)


def assert_all_end(processes):
    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    patience = time.monotonic() + 60
    while any(map(is_running, processes)):
        assert time.monotonic() < patience
        time.sleep(0.02)


def test_a_worker_is_kept_has_its_threads_and_hands_errors_back():
    runner = runners.ProcessRunner(workers=1, threads=3)
    reports = []
    try:
        pid, threads = runner.run(describe_worker, reports.append)
        with pytest.raises(InputError, match="no good"):
            runner.run(partial(refuse, "no good"), reports.append)
        assert runner.run(describe_worker, reports.append)[0] == pid != os.getpid()
    finally:
        runner.close()
    assert (threads, reports, psutil.pid_exists(pid)) == ("3", [7, 7], False)


def test_a_worker_is_kept_when_it_loads_a_model_after_its_first_call():
    def load_model(report):
        sys.loaded_model = b"x" * 400_000_000
        time.sleep(1.1)  # The pool looks at a worker's memory once a second at most.

    runner = runners.ProcessRunner(workers=1, threads=1)
    try:
        pid, _ = runner.run(describe_worker, print)
        runner.run(load_model, print)
        assert runner.run(describe_worker, print)[0] == pid
    finally:
        runner.close()


@pytest.mark.parametrize(
    ("cpu_max", "gib", "threads", "workers"), [(4, 64, 1, 4), (4, 64, 2, 2), (4, 1, 1, 1)]
)
def test_default_workers_follow_cores_and_memory(monkeypatch, cpu_max, gib, threads, workers):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: type("Memory", (), {"available": 2**40}))
    limits = {"cpu.max": [cpu_max * 100, 100], "memory.max": [gib * 2**30]}
    monkeypatch.setattr(runners, "_container_limit", limits.get)
    assert runners.default_workers(Compute(device="cpu", threads=threads)) == workers


@pytest.mark.parametrize(("gpu_gib", "cores", "workers"), [(4, 16, 1), (24, 16, 3), (80, 16, 8), (80, 2, 2)])
def test_workers_share_a_gpu_as_far_as_its_memory_goes(monkeypatch, gpu_gib, cores, workers):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2**40))
    monkeypatch.setattr(runners, "_container_limit", lambda _: None)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr(
        "torch.cuda.get_device_properties", lambda _: SimpleNamespace(total_memory=gpu_gib << 30)
    )
    assert runners.default_workers(Compute()) == workers


def test_two_workers_of_which_one_dies_write_the_same_files_as_one(tmp_path):
    recipe = write_inputs(tmp_path, 6)
    alone = build(recipe, tmp_path / "one")
    assert len({pid for _, pid in work_done(tmp_path)}) == 1
    (tmp_path / "die-p3").write_text("1")
    assert build(recipe, tmp_path / "two", workers=2).manifest.files == alone.manifest.files
    assert [name for name, _ in work_done(tmp_path)].count("p3") == 2


@pytest.mark.integration
def test_a_photo_that_kills_every_worker_is_a_reject_until_the_next_build(tmp_path):
    recipe = write_inputs(tmp_path, 2)
    (tmp_path / "die-p1").write_text("3")
    counts = build(recipe, tmp_path / "out").manifest.counts
    assert (counts.bad_photos, counts.total_rows) == (1, 2)
    counts = build(recipe, tmp_path / "out").manifest.counts
    assert (counts.bad_photos, counts.total_rows) == (0, 4)


@pytest.mark.integration
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_stopped_command_leaves_no_process_and_resumes(tmp_path, stop):
    recipe = write_inputs(tmp_path, 4)
    unbroken = build(recipe, tmp_path / "unbroken")
    work_done(tmp_path)
    (tmp_path / "hold-p3").touch()
    command = start_command(recipe, tmp_path / "out")
    try:
        wait_until(lambda: "p3" in (tmp_path / "built.log").read_text(), command)
        children = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(stop)
        _, errors = command.communicate(timeout=120)
    finally:
        command.kill()
    # The worker, Prefect's server, and the pool's trackers of semaphores.
    assert len(children) >= 2 and command.returncode != 0
    said = [line for line in errors.splitlines() if line]
    assert [line for line in said if not line.startswith(("Stocking", "Editing", "Stopped"))] == []
    assert_all_end(children)

    (tmp_path / "hold-p3").unlink()
    work_done(tmp_path)
    assert build(recipe, tmp_path / "out", workers=2).manifest.files == unbroken.manifest.files
    assert [name for name, _ in work_done(tmp_path)] == ["p2", "p3"]


@pytest.mark.integration
def test_twenty_kills_at_random_moments_lose_and_duplicate_nothing(tmp_path, monkeypatch):
    from perturb_flows.runtime import _temporary_server

    recipe, out, draws = write_inputs(tmp_path, 250), tmp_path / "out", random.Random(0)
    unbroken = build(recipe, tmp_path / "unbroken")
    monkeypatch.setenv("PREFECT_API_URL", _temporary_server().url)
    for _ in range(20):
        work_done(tmp_path)
        command = start_command(recipe, out, "--workers", str(draws.randint(1, 2)))
        photos = draws.randint(1, 8)
        try:
            wait_until(lambda n=photos: (tmp_path / "built.log").read_text().count("\n") >= n, command)
            time.sleep(draws.uniform(0, 0.02))
        finally:
            command.kill()
            command.communicate()
        assert not (out / "manifest.json").exists()
    command = start_command(recipe, out)
    assert "500 rows" in command.communicate()[0] and command.returncode == 0
    assert len(work_done(tmp_path)) < 250
    assert Dataset.open(out).manifest.files == unbroken.manifest.files and verify(out) == []
