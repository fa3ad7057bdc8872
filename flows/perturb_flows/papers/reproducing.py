"""The flow that takes a paper from its data to its report, once or on a schedule."""

import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from prefect.states import Cancelled
from pydantic import ValidationError

import perturb
from perturb.core.errors import InputError, needing_space, refused_setting
from perturb.evaluation.settings import model_settings
from perturb.evaluation.specs import load_model
from perturb.sources.files import is_url
from perturb.store.folder import Folder
from perturb.store.lock import BusyError, locked
from perturb.store.manifest import MANIFEST
from perturb.store.predictions import check_name
from perturb.store.versions import point_latest, version_name
from perturb.vision.devices import resolve_device
from perturb_flows.papers.data import check_files, forecast_text, is_synthetic, with_files
from perturb_flows.papers.plan import Plan, published
from perturb_flows.papers.study import Study
from perturb_flows.papers.tables import Reproduction
from perturb_flows.runtime import prefect_session
from perturb_flows.scheduling import serve
from vqa_models.training.running import resolve_settings


def reproduce(
    paper: str, out: str | os.PathLike[str], *, overwrite: bool = False, **options: Any
) -> Reproduction:
    """Build, train, evaluate and report for the paper `gre`, `grm` or `dialog`. The same call resumes.

    docs/reproduce.md lists the `options`. With `overwrite`, what no longer matches them is replaced.
    """
    plan, done = checked_plan(paper, out, options), []
    print(forecast_text(plan), file=sys.stderr, flush=True)
    _check_device(plan)

    @flow(name="perturb-reproduce", flow_run_name=paper, persist_result=False)
    def run() -> None:
        done.append(_reproduce(plan, Path(out), overwrite=overwrite))

    with prefect_session():
        run()
    return done[0]


def schedule_reproduction(
    paper: str, out: str | os.PathLike[str], cron: str, timezone: str, **options: Any
) -> None:
    plan = checked_plan(paper, out, options)
    print(forecast_text(plan), file=sys.stderr, flush=True)
    _check_device(plan)
    parameters = {"plan": plan.model_dump(mode="json"), "out": str(Path(out).absolute())}
    serve(scheduled_reproduction, paper, cron, timezone, parameters)


@flow(name="perturb-reproduce-scheduled", persist_result=False)
def scheduled_reproduction(plan: Plan, out: str) -> str | State[None]:
    """Reproduce a paper in a dated folder under `out`, and point `latest` at it."""
    version = version_name(flow_run.get_scheduled_start_time())
    with ExitStack() as held:
        try:
            held.enter_context(locked(Folder(out) / ".schedule"))
        except BusyError:
            return Cancelled(message=f"An earlier run is still writing to {out}.")
        # Each run trains anew, so a --dataset's earlier answers are another model's.
        folder = _reproduce(plan, Path(out, version), overwrite=True).folder
        point_latest(Folder(out), version)
        return folder


def checked_plan(paper: str, out: str | os.PathLike[str], options: dict[str, Any]) -> Plan:
    """A mistake should not show only after hours of training."""
    try:
        plan = Plan.model_validate({"paper": paper, **options})
    except ValidationError as error:
        raise InputError("{}={} is not allowed. {}.".format(*refused_setting(error))) from None
    if is_url(str(out)) or Path(out).is_file() or Path(out, MANIFEST).exists():
        raise InputError(f"{out} is a URL, a file or a dataset. Give --out a local folder of its own.")
    check_files(plan)
    models = import_module(f"perturb_flows.papers.{plan.paper}").TRAINED
    for key, value in plan.settings.items():
        only, _, name = key.rpartition(":")
        if only and only not in models:
            raise InputError(f"--set {key}: this paper trains no {only}. Choose from: {', '.join(models)}.")
        for model in [only] if only else models:
            resolve_settings(model, plan.preset, {name: value})
    perturb.load_recipe("all", plan.overrides)
    for name, spec in plan.models.items():
        check_name(name)
        load_model(spec, model_settings(plan.model_settings))
    return plan


def _check_device(plan: Plan) -> None:
    on_purpose = plan.settings.get("machine.device") == "cpu"
    if plan.preset == "paper" and not on_purpose and resolve_device("auto").type != "cuda":
        raise InputError(
            "The `paper` preset needs a CUDA GPU, and there is none. Use --preset small, or add "
            "--set machine.device=cpu if you have weeks."
        )


def _reproduce(plan: Plan, out: Path, *, overwrite: bool) -> Reproduction:
    paper, synthetic = published(plan.paper), is_synthetic(plan)
    comparable = _comparable(plan)
    with needing_space(f"writing to {out}", "the same command resumes"), locked(Folder(out)):
        study = Study(plan, out, synthetic=synthetic, overwrite=overwrite)
        study.plan = study.step("get the data", lambda: with_files(plan))
        tables = [
            replace(table, paper=paper.figures.get(table.title, {}))
            for table in import_module(f"perturb_flows.papers.{plan.paper}").run(study)
            if table.rows
        ]
        reports = {
            title: study.step(f"report on {title}", partial(_linked_report, location, out))
            for title, location in study.tested.items()
        }
        differs = [*study.notes, *paper.differs]
        found = Reproduction(paper.title, str(out), synthetic, comparable, differs, tables, reports)
        found.write()
    return found


def _comparable(plan: Plan) -> str:
    within = (
        "Our own rows can be compared with each other: they are on the same questions, with 95% intervals."
    )
    if is_synthetic(plan):
        return "SYNTHETIC: these figures are about a rendered world. None can be compared with the paper's."
    if plan.preset == "small":
        return f"No figure can be compared with the paper's, whose networks are far larger. {within}"
    if plan.has_files or plan.limit:
        return f"The networks have the paper's sizes, but the data may not be its data. {within}"
    return (
        f"The networks have the paper's sizes and the official data, but for what is listed below. {within}"
    )


def _linked_report(dataset: str, out: Path) -> str:
    """The link is relative, so that the folder can be moved."""
    report = str(perturb.report(dataset))
    return report if is_url(report) else Path(os.path.relpath(report, out)).as_posix()
