"""Serve the scheduled flow as a Prefect deployment."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from perturb.core.errors import InputError, RunError
from perturb.core.reader_spec import model_of
from perturb.core.recipes import load_recipe, shipped_recipes
from perturb.evaluation.specs import load_model
from perturb.evaluation.text_model import TextModel
from perturb.metrics.checking import Thresholds
from perturb.store.folder import Folder
from perturb_flows.schedule_options import check_options


def schedule(
    recipe: str | os.PathLike[str],
    out: str | os.PathLike[str],
    cron: str,
    *,
    overrides: Mapping[str, Any] | None = None,
    models: Mapping[str, str] | None = None,
    model_settings: Mapping[str, Any] | None = None,
    evaluate_limit: int | None = None,
    baseline: str | None = None,
    max_yield_drop: float | None = None,
    retries: int = 2,
    retry_delay: float = 60,
    timezone: str = "UTC",
    name: str | None = None,
    minimum: Thresholds | None = None,
    maximum: Thresholds | None = None,
) -> None:
    """Build, evaluate and report at the times of `cron`, until interrupted. `models` maps names to specs.

    A run that falls due while another is going is cancelled.
    """
    from perturb_flows.scheduled import scheduled_run

    root, resolved = Folder(out), load_recipe(recipe, overrides)
    check_options(root, models or {}, model_settings or {}, baseline, minimum, maximum)
    _times(cron, timezone)
    if not (resolved.inputs.questions or resolved.inputs.images):
        raise InputError("There is nothing to read. Give the recipe `inputs`, or pass --set questions=FILE.")
    _check_models(models or {}, model_settings or {})
    if model_of(resolved.reader) and not resolved.reader.startswith("file:"):
        TextModel(resolved)  # It too should fail now if it is mistyped.
    parameters = {
        "recipe": recipe if recipe in shipped_recipes() else str(Path(recipe).expanduser().absolute()),
        "out": root.url,
        "overrides": dict(overrides or {}),
        "models": dict(models or {}),
        "model_settings": dict(model_settings or {}),
        "evaluate_limit": evaluate_limit,
        "baseline": baseline,
        "minimum": dict(minimum or {}),
        "maximum": dict(maximum or {}),
        "max_yield_drop": max_yield_drop,
        "retries": retries,
        "retry_delay": retry_delay,
    }
    serve(scheduled_run, name or resolved.name, cron, timezone, parameters)


def serve(flow: Any, name: str, cron: str, timezone: str, parameters: dict[str, Any]) -> None:
    """Run a flow that has the parameter `out` at the times of `cron`, until interrupted."""
    from prefect.types.entrypoint import EntrypointType

    times = _times(cron, timezone)
    _check_server()
    print(
        f"Serving {flow.name}/{name} at '{cron}' ({timezone}), into {parameters['out']}. Ctrl-C pauses it.\n"
        f"For a run now: prefect deployment run '{flow.name}/{name}'",
        file=sys.stderr,
    )
    flow.serve(
        name=name,
        schedule=times,
        parameters=parameters,
        entrypoint_type=EntrypointType.MODULE_PATH,
        print_starting_message=False,
    )


def _times(cron: str, timezone: str) -> Any:
    from zoneinfo import ZoneInfo

    from prefect.schedules import Cron

    try:
        ZoneInfo(timezone)
    except (KeyError, ValueError, OSError) as error:
        raise InputError(f"There is no time zone {timezone!r}. Name one like Europe/Paris.") from error
    try:
        return Cron(cron, timezone=timezone)
    except ValueError as error:
        raise InputError(
            f"{cron!r} is no cron expression. Give five fields in quotes, such as '0 3 * * *'."
        ) from error


def _check_models(models: Mapping[str, str], settings: Mapping[str, Any]) -> None:
    """A mistyped spec should fail now, and not in the night. A file of answers may come later."""
    from perturb.evaluation.settings import model_settings

    for spec in models.values():
        if not spec.startswith("file:"):
            load_model(spec, model_settings(settings))


def _check_server() -> None:
    from prefect import get_client
    from prefect.settings import get_current_settings

    if not (url := get_current_settings().api.url):
        raise InputError(
            "A schedule needs a Prefect server that lasts. Run `prefect server start`, "
            "and set PREFECT_API_URL=http://127.0.0.1:4200/api."
        )
    client = get_client(sync_client=True)
    with client:
        if error := client.api_healthcheck():
            raise RunError(
                f"No Prefect server answers at {url} ({error}). Start it, or mend PREFECT_API_URL."
            )
