"""A real S3 server on loopback: SeaweedFS's `weed`, found on PATH.

conftest.py imports the fixtures, so that all tests share one server.
"""

import json
import os
import shutil
import socket
import subprocess
import time
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pytest

ACCESS_KEY, SECRET_KEY = "perturb-test", "perturb-test-secret"
_PORTS = [
    f"-{service}.port{kind}" for service in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
]


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@dataclass(frozen=True)
class S3Server:
    endpoint: str

    @property
    def environment(self):
        """Points every client at this server, and none at the user's files or a metadata service."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ENDPOINT_URL_S3": self.endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_SESSION_TOKEN": "",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    @contextmanager
    def in_environment(self):
        """`s3://` URLs lead here, in this process and in those that it starts."""
        import s3fs

        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("AWS_PROFILE", raising=False)
            for name, value in self.environment.items():
                patch.setenv(name, value)
            s3fs.S3FileSystem.clear_instance_cache()
            try:
                yield s3fs.S3FileSystem()
            finally:
                s3fs.S3FileSystem.clear_instance_cache()


@contextmanager
def running_s3(folder):
    """Yields once a file can be stored. `folder` is a Path for the data and the log."""
    identity = {
        "name": "tests",
        "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
        "actions": ["Admin", "Read", "Write", "List", "Tagging"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = dict(zip(_PORTS, free_ports(len(_PORTS)), strict=True))
    command = [
        *("weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-master.raftHashicorp"),
        *("-volume.max=200", "-volume.minFreeSpace=0", "-volume.preStopSeconds=0"),
        *("-s3", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0", f"-s3.config={folder / 's3.json'}"),
        *(f"{flag}={port}" for flag, port in ports.items()),
    ]
    server, log = S3Server(f"http://127.0.0.1:{ports['-s3.port']}"), folder / "weed.log"
    with log.open("wb") as stream:
        process = subprocess.Popen(command, cwd=folder, stdout=stream, stderr=subprocess.STDOUT)
    try:
        _wait_until_it_stores(server, ports["-s3.port"], process, log)
        yield server
    finally:
        process.kill()
        process.wait()


def _wait_until_it_stores(server, port, process, log):
    deadline = time.monotonic() + 180
    while process.poll() is None and time.monotonic() < deadline:
        try:
            socket.create_connection(("127.0.0.1", port), timeout=5).close()
            with server.in_environment() as fs:
                fs.makedirs("tests", exist_ok=True)
                fs.pipe_file("tests/ready", b"ready")
            return
        except OSError:
            time.sleep(0.25)
    raise RuntimeError(f"weed did not start:\n{log.read_text()[-3000:]}")


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    pytest.importorskip("s3fs", reason="s3fs is absent: pip install 'vqa-perturb[s3]'")
    if not shutil.which("weed"):
        pytest.skip("`weed` is not on PATH: install conda-forge's seaweedfs, as .ci/run does")
    with running_s3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def s3_url(s3_server):
    """An empty prefix, `s3://tests/...`, with the environment set to reach it."""
    with s3_server.in_environment():
        yield f"s3://tests/{uuid.uuid4().hex[:12]}"
