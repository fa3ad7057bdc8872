"""The scheduled flow: called here with the toy builder, then fired by a real Prefect server."""

import itertools
import subprocess
from datetime import UTC, datetime

import httpx
import pytest
import yaml
from prefect.exceptions import CancelledRun

from perturb.core.errors import InputError, RunError
from perturb.evaluation.specs import named_models
from perturb.pipeline import building
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.store.verify import verify
from perturb.store.versions import dated_versions, latest_version
from perturb_flows import schedule
from perturb_flows.runtime import prefect_session
from tests.clusters import BIN, CHECKOUT, prefect_server, started, wait_for
from tests.drawn_photos import write_drawn_inputs
from tests.toy_build import InlineRunner, ToyStages, work_done, write_inputs

RIGHT, WRONG = "python:tests.colour_world:guesser", "python:tests.drawn_photos:errs"


class Nights:
    """Each `run` is a day after the last."""

    def __init__(self, inputs, out):
        self.inputs, self.root = inputs, Folder(out)
        self.recipe = write_inputs(inputs, 4)

    def run(self, **options):
        from perturb_flows.scheduled import scheduled_run

        with prefect_session():
            return scheduled_run(
                str(self.recipe), self.root.url, **{"retries": 0, "retry_delay": 0, **options}
            )

    def built(self):
        return sorted(name for name, _ in work_done(self.inputs))


@pytest.fixture
def nights(tmp_path, monkeypatch):
    from prefect.runtime import flow_run

    days = (datetime(2030, 1, day, tzinfo=UTC) for day in itertools.count(1))
    monkeypatch.setattr(flow_run, "get_scheduled_start_time", lambda: next(days))
    monkeypatch.setattr("perturb_flows.scheduled._report", lambda folder: None)
    monkeypatch.setattr(building, "Stages", ToyStages)
    monkeypatch.setattr(building, "process_runner", lambda compute: InlineRunner())
    return Nights(tmp_path / "in", tmp_path / "out")


@pytest.mark.integration
@pytest.mark.parametrize("store", ["disk", "s3"])
def test_a_version_pays_for_what_changed_and_leaves_the_earlier_ones(nights, store, request):
    if store == "s3":
        nights.root = Folder(request.getfixturevalue("s3_url"))
    first = nights.run()
    write_inputs(nights.inputs, 5)
    second = nights.run(models={"right": RIGHT})
    assert nights.built() == ["p0", "p1", "p2", "p3", "p4"]
    third = nights.run(overrides={"seed": 1})
    assert len(nights.built()) == 5 and Dataset.open(nights.root).folder.url == third
    assert [Dataset.open(at).manifest.counts.total_rows for at in (first, second, third)] == [8, 10, 10]
    assert [verify(at) for at in (first, second, third)] == [[], [], []]


@pytest.mark.integration
def test_a_retry_and_the_next_run_resume_a_failed_build(nights):
    (nights.inputs / "fail-p3").touch()
    with pytest.raises(RunError, match="p3"):
        nights.run(retries=1)
    assert nights.built() == ["p0", "p1", "p2", "p2", "p3", "p3"] and latest_version(nights.root) is None
    (nights.inputs / "fail-p3").unlink()
    nights.run()
    assert nights.built() == ["p2", "p3"] and latest_version(nights.root) == "2030-01-02T000000Z"


@pytest.mark.integration
def test_a_drop_in_yield_or_a_worse_model_fails_the_run_and_holds_latest(nights):
    models = {"right": RIGHT, "wrong": WRONG}
    write_inputs(nights.inputs, 8)
    nights.run(models=models, baseline="wrong", max_yield_drop=10)
    with pytest.raises(RunError, match=r"wrong misses 'accuracy no worse than `right`': -100.0"):
        nights.run(models=models, baseline="right")
    with pytest.raises(RunError, match=r"^wrong misses 'accuracy at least 50'"):
        nights.run(models=models, minimum={"accuracy": 50})
    questions = nights.inputs / "questions.csv"
    questions.write_text(questions.read_text().replace("dog", "cow", 2))
    with pytest.raises(RunError, match=r"robustness fell by 25.0%"):
        nights.run(max_yield_drop=10)
    assert latest_version(nights.root) == "2030-01-01T000000Z" and len(dated_versions(nights.root)) == 4


@pytest.mark.integration
def test_answers_carry_over_only_while_the_weights_are_the_same(nights, monkeypatch):
    from perturb.evaluation import evaluating
    from perturb.evaluation.python_model import PythonModel

    asked, weights = [], ["1"]

    def model(image, question):
        asked.append(question)
        return "dog"

    monkeypatch.setattr(evaluating, "load_model", lambda *_: PythonModel(model, weights[0]))
    for revision, spec, rows in (("1", "hf:m", 8), ("1", "hf:m", 0), ("2", "hf:m", 8), ("2", "openai:m", 8)):
        weights[0] = revision
        asked.clear()
        nights.run(models={"m": spec})
        assert len(asked) == rows


@pytest.mark.integration
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cron": "nightly"}, "no cron expression"),
        ({"timezone": "Mars/Olympus"}, "no time zone"),
        ({"models": {"a": RIGHT}, "baseline": "b"}, "baseline b must be one of"),
        ({"models": {"a": "vilt"}}, "names no model"),
        ({}, "prefect server start"),
    ],
)
def test_a_bad_schedule_is_refused_at_once(tmp_path, options, message):
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: None}), pytest.raises(InputError, match=message):
        schedule(write_inputs(tmp_path, 1), tmp_path / "out", **{"cron": "0 3 * * *", **options})


def test_models_are_named_by_their_specs_unless_told():
    given = ["old=hf:org/m", "hf:org/m", "openai:gpt@http://127.0.0.1/v1?key=1"]
    assert named_models(given) == {"old": "hf:org/m", "m": "hf:org/m", "gpt": given[2]}
    with pytest.raises(InputError, match="Two models are named m"):
        named_models(["hf:a/m", "hf:b/m"])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The environment of its clients."""
    with prefect_server(tmp_path_factory.mktemp("prefect")) as environment:
        yield environment


def listed(server, what, **filters):
    reply = httpx.post(
        f"{server['PREFECT_API_URL']}/{what}/filter", json=filters, trust_env=False, timeout=60
    )
    return reply.raise_for_status().json()


def ended_runs(server, deployment):
    states = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
    runs = listed(server, "flow_runs", deployments={"name": {"any_": [deployment]}}, flow_runs=states)
    return [run["state"]["type"] for run in runs]


@pytest.mark.integration
def test_a_scheduled_run_fires_and_completes(server, tmp_path):
    recipe, out = write_drawn_inputs(tmp_path / "in", 4), tmp_path / "out"
    command = [BIN / "perturb", "schedule", recipe, "--cron", "* * * * *", "--out", out, "--name", "minutely"]
    command += ["--model", "python:tests.drawn_photos:looks", "--model", f"old={WRONG}", "--baseline", "old"]
    with started(command, tmp_path / "schedule.log", server) as serving:
        assert wait_for(lambda: ended_runs(server, "minutely"), serving, seconds=480, every=2) == [
            "COMPLETED"
        ]
        serving.terminate()
        serving.wait(timeout=120)
    dataset = Dataset.open(out / "latest")
    assert verify(out) == [] and dataset.folder.exists("report/index.html")
    artifacts = {one["key"]: yaml.safe_load(one["data"]) for one in listed(server, "artifacts")}
    assert sum(row["rows"] for row in artifacts["minutely-yield"]) == dataset.manifest.counts.total_rows
    gre = {row["model"]: row["value"] for row in artifacts["minutely-scores"] if row["metric"] == "gre"}
    assert gre == {"looks": 100, "old": 0}
    (deployment,) = listed(server, "deployments", deployments={"name": {"any_": ["minutely"]}})
    assert deployment["global_concurrency_limit"] is None  # A crash would leave its slot taken.
    assert deployment["paused"] or not deployment["schedules"][0]["active"]


@pytest.mark.integration
def test_prefect_yaml_deploys_to_a_work_pool_whose_worker_runs_it(server, tmp_path):
    recipe, out = write_drawn_inputs(tmp_path / "in", 2), tmp_path / "out"
    environment = server | {"PERTURB_RECIPE": str(recipe), "PERTURB_OUT": str(out)}
    for arguments in (
        ["work-pool", "create", "perturb", "--type", "process"],
        ["--no-prompt", "deploy", "--all", "--prefect-file", CHECKOUT / "flows/prefect.yaml"],
        ["deployment", "run", "perturb-scheduled/nightly"],
    ):
        subprocess.run([BIN / "prefect", *arguments], env=environment, cwd=tmp_path, check=True)
    command = [BIN / "prefect", "worker", "start", "--pool", "perturb"]
    with started(command, tmp_path / "worker.log", server, cwd=tmp_path) as worker:
        assert wait_for(lambda: ended_runs(server, "nightly"), worker, seconds=480, every=2)[0] == "COMPLETED"
    assert verify(out) == []


@pytest.mark.integration
def test_a_run_is_cancelled_while_another_lives_and_not_after_that_one_is_killed(nights):
    script = "from perturb.store.lock import *\nwith locked(Folder(os.sys.argv[1])): input('held\\n')"
    command = [BIN / "python", "-c", script, f"{nights.root}/.schedule"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as earlier:
        earlier.stdout.readline()
        with pytest.raises(CancelledRun, match="still writing"):
            nights.run()
        assert not nights.built() and not dated_versions(nights.root)
        earlier.kill()
    assert nights.run().endswith(latest_version(nights.root))
