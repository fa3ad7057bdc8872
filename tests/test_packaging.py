"""The Dockerfile's install steps, replayed outside the checkout, and the package that they leave."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from perturb.core.splits import Split
from perturb.store.dataset import Dataset
from tests.clusters import CHECKOUT

pytestmark = pytest.mark.integration

# PyTorch and what it alone needs are gigabytes, so the new environment borrows them.
BORROWED = ("torch*", "functorch", "nvidia*", "cuda*", "triton*", "sympy*", "mpmath*", "networkx*")
PACKAGES = ("perturb", "vqa_models", "perturb_flows", "perturb_data")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def tool(name):
    return shutil.which(name) or pytest.skip(f"`{name}` is not on PATH: install it as .ci/run does")


def copy_context(target):
    """What .dockerignore lets through."""
    target.mkdir()
    for name in re.findall(r"^!(.+)$", (CHECKOUT / ".dockerignore").read_text(), re.MULTILINE):
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(CHECKOUT / name, target)


def replay_build_stage(root, environment):
    """Each RUN of the first stage as it is written, with /opt moved under `root`."""
    stage = (CHECKOUT / "Dockerfile").read_text().split("\nFROM ")[1].replace("\\\n", "")
    for word, rest in re.findall(r"^(ENV|RUN) (.+)$", stage.replace("/opt/", f"{root}/opt/"), re.MULTILINE):
        if word == "ENV":
            environment = dict(pair.split("=") for pair in rest.split()) | environment
        else:
            run("sh", "-c", rest, cwd=root / "src", env=environment)
    return environment


def installed_files(site):
    found = (path for package in PACKAGES for path in (site / package).rglob("*"))
    return {path: path.read_bytes() for path in found if path.is_file() and path.suffix != ".pyc"}


def test_the_dockerfile_passes_its_linter():
    assert run(tool("dockerfile-utils"), "lint", CHECKOUT / "Dockerfile") == ""


def test_the_compose_file_is_valid_and_publishes_on_loopback_alone(tmp_path):
    given = {"POSTGRES_PASSWORD": "p", "PERTURB_TOKEN": "t", "PERTURB_INPUTS": str(tmp_path)}
    config = run(tool("docker-compose"), "config", "--format=json", cwd=CHECKOUT, env=os.environ | given)
    services = json.loads(config)["services"]
    assert set(services) == {"postgres", "prefect", "worker", "downloads"}
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", ())} == {"127.0.0.1"}


def test_the_demo_runs_from_a_wheel_and_from_a_git_url(tmp_path):
    source, home, borrowed = tmp_path / "src", tmp_path / "opt/perturb", tmp_path / "borrowed"
    copy_context(source)
    (tmp_path / "excluded.txt").write_text("torch\ntorchvision\n")
    environment = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")
    }
    environment |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DEVICE": "cuda",
        "UV_EXCLUDE": str(tmp_path / "excluded.txt"),
        "UV_COMPILE_BYTECODE": "0",
    }
    environment = replay_build_stage(tmp_path, environment)
    (site,) = home.glob("lib/*/site-packages")
    borrowed.mkdir()
    for path in (path for pattern in BORROWED for path in Path(sysconfig.get_path("purelib")).glob(pattern)):
        (borrowed / path.name).symlink_to(path)
    (site / "borrowed.pth").write_text(str(borrowed))
    environment["PATH"] = f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"
    elsewhere = {"cwd": tmp_path / "opt", "env": environment}

    assert "smolvlm follows" in run(home / "bin/perturb", "demo", **elsewhere)
    dataset, from_wheel = Dataset.open(tmp_path / "opt/out/demo"), installed_files(site)
    assert all(dataset.manifest.parts(Split(s)) for s in ("generalizability", "robustness"))
    # The demo's donors are a cup and a motorcycle, and neither belongs in another class's place.
    assert not dataset.manifest.parts(Split.EXTENSIBILITY)
    assert dataset.folder.exists("report/index.html") and dataset.folder.names("predictions")

    shutil.copy(CHECKOUT / ".gitignore", source)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in (("init",), ("add", "."), (*author, "commit", "--message=All")):
        run("git", *arguments, cwd=source)
    uv = (tmp_path / "opt/uv/bin/uv", "pip")
    run(*uv, "uninstall", "vqa-perturb", **elsewhere)
    run(*uv, "install", "--no-deps", f"git+{source.as_uri()}", **elsewhere)
    # The files are the same, so this run may take up the rows and answers of the first.
    assert installed_files(site) == from_wheel
    assert "smolvlm follows" in run(home / "bin/perturb", "demo", **elsewhere)
