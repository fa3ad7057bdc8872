"""A real Prefect server and a real Ray cluster, on loopback, that send nothing anywhere."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from tests.servers import free_ports

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).parents[1]
RAY_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this keeps Ray to 127.0.0.1 on every system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}


def wait_for(condition, *alive, seconds=300, every=0.2):
    """The condition's first true value, as long as the processes last."""
    patience = time.monotonic() + seconds
    while not (value := condition()):
        assert all(process.poll() is None for process in alive), "a process ended"
        assert time.monotonic() < patience, "it never happened"
        time.sleep(every)
    return value


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        if process.poll() is None:
            top = psutil.Process(process.pid)
            for member in [top, *top.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
    process.wait()


@contextmanager
def started(command, log, environment, cwd=CHECKOUT):
    with log.open("wb") as stream:
        process = subprocess.Popen(
            list(map(str, command)), env=environment, cwd=cwd, stdout=stream, stderr=subprocess.STDOUT
        )
    try:
        yield process
    except BaseException:
        print(f"{log.name}:\n{log.read_text()[-4000:]}")
        raise
    finally:
        kill_tree(process)


@contextmanager
def prefect_server(home):
    """Yields the environment of its clients."""
    (port,) = free_ports(1)
    url = f"http://127.0.0.1:{port}/api"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")} | {
        "DO_NOT_TRACK": "1",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": url,
        "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        "PREFECT_SERVER_DATABASE_CONNECTION_TIMEOUT": "60",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "3",
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_RUNNER_POLL_FREQUENCY": "2",
        "PREFECT_WORKER_QUERY_SECONDS": "2",
    }

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    command = [BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", port]
    with started(command, home / "server.log", environment, cwd=home) as server:
        wait_for(is_ready, server)
        yield environment


@contextmanager
def ray_node(home, name, environment, *, port, head=False, gpus=0):
    """One CPU. `port` is the head's. `home` needs a short path, since Ray's sockets go in it."""
    environment = {**environment, **RAY_ENVIRONMENT, "HOME": str(home), "PYTHONPATH": str(CHECKOUT)}
    log = home / f"{name}.log"
    with started(
        [sys.executable, "-m", "tests.ray_node", port, int(head), gpus], log, environment, home
    ) as node:
        wait_for(lambda: "The node is up" in log.read_text(), node)
        yield node
