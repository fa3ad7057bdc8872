"""The flow of a schedule: build a dated version, evaluate, report, and move `latest` if all is well."""

import re
from contextlib import ExitStack, suppress
from dataclasses import asdict
from typing import Annotated, Any

from prefect import flow, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled
from pydantic import Field

import perturb
from perturb.core.errors import InputError, RunError
from perturb.core.recipes import load_recipe
from perturb.core.settings import Recipe
from perturb.evaluation.evaluating import evaluate
from perturb.evaluation.recording import OtherRunError
from perturb.evaluation.specs import backend_of
from perturb.metrics.checking import check, read_thresholds
from perturb.metrics.gates import rows_per_photo, yield_drops
from perturb.metrics.headline import OVER_BLIND
from perturb.metrics.score import score
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.store.lock import BusyError, locked
from perturb.store.succession import begin_version, inherit_predictions
from perturb.store.versions import latest_version, point_latest, version_name
from perturb.store.workspace import RowsWouldChangeError
from perturb_flows.building import build
from perturb_flows.schedule_options import check_options

_SCHEDULE = ".schedule"


@flow(name="perturb-scheduled", persist_result=False, retries=0)
def scheduled_run(
    recipe: str,
    out: str,
    overrides: dict[str, Any] | None = None,
    models: dict[str, str] | None = None,
    model_settings: dict[str, Any] | None = None,
    evaluate_limit: Annotated[int | None, Field(ge=1)] = None,
    baseline: str | None = None,
    max_yield_drop: Annotated[float | None, Field(ge=0, le=100)] = None,
    retries: Annotated[int, Field(ge=0)] = 2,
    retry_delay: Annotated[float, Field(ge=0)] = 60,
    minimum: dict[str, float | str] | None = None,
    maximum: dict[str, float | str] | None = None,
) -> str | State[None]:
    """Build a dated version of a dataset, evaluate the models on it and write its report.

    Args:
        recipe: A YAML file or a shipped name. It is read anew at each run.
        out: The folder or s3:// URL that holds the versions and `latest`.
        overrides: Keys of the recipe, as `--set` takes them.
        models: Each model's name and its SPEC.
        model_settings: As `perturb evaluate --set` takes them.
        evaluate_limit: Ask about this many photos.
        baseline: Fail when another of the models is clearly behind this one, as `perturb check` judges.
        max_yield_drop: Fail when a split's rows per photo fall by more than this percentage from `latest`.
        retries: Further attempts at a step that fails. Each resumes the one before.
        retry_delay: Seconds between attempts.
        minimum: Fail when a model other than the baseline is below one of these, such as follows.
        maximum: The same for upper bounds, such as distracted.
    """
    root, models = Folder(out), models or {}
    check_options(root, models, model_settings or {}, baseline, minimum, maximum)
    with ExitStack() as held:
        # Prefect's own limit would stay taken after a power cut. This lock ends with its process.
        try:
            held.enter_context(locked(root / _SCHEDULE))
        except BusyError:
            return Cancelled(message=f"An earlier run is still writing to {root}.")
        # The same for every attempt at this run, so that each resumes the last.
        version = version_name(flow_run.get_scheduled_start_time())
        options: dict[str, Any] = {
            "retries": retries,
            "retry_delay_seconds": retry_delay,
            "retry_condition_fn": _may_pass,
            "cache_policy": NO_CACHE,
            "persist_result": False,
        }
        folder: str = task(name="build", **options)(_build)(root.url, version, load_recipe(recipe, overrides))
        _leave_yield(Dataset.open(folder), version)
        for name, spec in models.items():
            ask = task(name=f"evaluate-{name}", **options)(_evaluate)
            ask(root.url, version, name, spec, evaluate_limit, model_settings)
            if OVER_BLIND in read_thresholds(minimum) | read_thresholds(maximum):
                ask(root.url, version, f"{name}-blind", spec, evaluate_limit, model_settings, blind=True)
        if models:
            _leave_table(
                "scores", [asdict(one) for one in score(folder, list(models))], f"Scores on {version}"
            )
        task(name="report", **options)(_report)(folder)

        latest = latest_version(root)
        faults = []
        if latest and max_yield_drop is not None:
            before, now = (Dataset.open(root / name).manifest.counts for name in (latest, version))
            faults += yield_drops(before, now, max_yield_drop)
        for name in (name for name in models if name != baseline and (baseline or minimum or maximum)):
            checked = check(folder, name, baseline=baseline, minimum=minimum, maximum=maximum)
            (root / version).write(f"report/check-{name}.md", checked.markdown.encode())
            faults += checked.faults
        if faults:
            raise RunError("\n".join([*faults, f"{folder} is kept, and `latest` was not moved to it."]))
        if not latest or latest < version:
            point_latest(root, version)
        return folder


def _build(out: str, version: str, recipe: Recipe) -> str:
    folder = begin_version(Folder(out), version).url
    with suppress(RowsWouldChangeError):
        return build(recipe, folder).folder.url
    # The old rows stay in the version that they came from.
    return build(recipe, folder, overwrite=True).folder.url


def _evaluate(
    out: str,
    version: str,
    name: str,
    spec: str,
    limit: int | None,
    settings: dict[str, Any] | None,
    blind: bool = False,
) -> None:
    root = Folder(out)
    if backend_of(spec)[0].weights_are_known:
        inherit_predictions(root, version, name)
    folder = (root / version).url
    try:
        done = evaluate(folder, spec, name=name, limit=limit, settings=settings, blind=blind)
    except OtherRunError:
        done = evaluate(folder, spec, name=name, limit=limit, settings=settings, blind=blind, overwrite=True)
    if done.errors:
        raise RunError(
            f"{name} failed on {done.errors} of {done.rows} rows. The last error: {done.last_error}"
        )


def _report(folder: str) -> None:
    perturb.report(folder)


def _may_pass(_task: Any, _task_run: Any, state: Any) -> bool:
    """Bad input is as bad a minute later."""
    return not isinstance(state.result(raise_on_failure=False), InputError)


def _leave_yield(dataset: Dataset, version: str) -> None:
    counts = dataset.manifest.counts
    rates = rows_per_photo(counts)
    totals = {str(split): sum(counts.rows[split].values()) for split in dataset.splits}
    rows = [{"split": one, "rows": totals[one], "rows_per_photo": round(rates[one], 3)} for one in totals]
    _leave_table("yield", rows, f"Rows from {counts.photos:,} photos in {version}")
    rejects = [{"reason": reason, "rejects": n} for reason, n in sorted(counts.rejects.items())]
    _leave_table("rejects", rejects, f"Rejects in {version}")


def _leave_table(what: str, rows: list[dict[str, Any]], description: str) -> None:
    """Artifacts of one key form a history in Prefect, so each deployment has keys of its own."""
    key = re.sub(r"[^a-z0-9]+", "-", f"{deployment.name or 'perturb'}-{what}".lower()).strip("-")
    create_table_artifact(rows, key=key, description=description)
