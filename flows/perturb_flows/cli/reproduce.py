"""`perturb reproduce`."""

from typing import Annotated, Any

import typer

from perturb_flows.cli import build_flags as flags
from perturb_flows.cli import options
from perturb_flows.cli.options import argument, flag, keys_and_values, option

Learned = Annotated[str | None, option("PATH", "The same, to learn from.")]
_ROLES = ("questions", "answers", "images", "instances", "scene_graphs")


def reproduce(
    context: typer.Context,
    paper: Annotated[str, argument("PAPER", "gre, grm or dialog.")],
    out: Annotated[str, option("DIR", "The folder for the datasets, the models and the report.")],
    preset: Annotated[
        str, option("NAME", "`small` for a CPU, or `paper` for official data and a GPU.")
    ] = "small",
    questions: Annotated[
        str | None, option("FILE", "The questions to test on, as for `perturb build`.")
    ] = None,
    answers: flags.Answers = None,
    images: flags.Images = None,
    instances: flags.Instances = None,
    scene_graphs: flags.SceneGraphs = None,
    train_questions: Learned = None,
    train_answers: Learned = None,
    train_images: Learned = None,
    train_instances: Learned = None,
    train_scene_graphs: Learned = None,
    objects: flags.Objects = None,
    scenes: flags.Scenes = None,
    dataset: Annotated[list[str] | None, option("DIR", "Also test on a built dataset. Repeatable.")] = None,
    dense: Annotated[str | None, option("FILE", "The test dialogs' dense annotations, for NDCG.")] = None,
    glove: Annotated[str | None, option("FILE", "GloVe vectors, to find similar rounds.")] = None,
    model: Annotated[
        list[str] | None, option("[NAME=]SPEC", "Another model for the tables. Repeatable.")
    ] = None,
    model_set: options.ModelSet = None,
    settings: Annotated[
        list[str] | None,
        option("[MODEL:]KEY=VALUE", "A training setting, such as training.epochs=4.", "--set"),
    ] = None,
    build_set: Annotated[list[str] | None, option("KEY=VALUE", "A key of the builds' recipe.")] = None,
    limit: Annotated[int | None, option("N", "Use this many photos of each input.")] = None,
    augment: Annotated[int | None, option("N", "For gre: edit this many training photos, or 0.")] = None,
    downloads: Annotated[str, option("DIR", "Where the official data goes.")] = "inputs",
    mirror: Annotated[str | None, option("URL", "As for `perturb fetch`.")] = None,
    cron: Annotated[
        str | None, option("EXPR", "Run at these times, such as '0 3 * * 6', until stopped.")
    ] = None,
    timezone: Annotated[str, option("ZONE", "The time zone of --cron.")] = "UTC",
    overwrite: Annotated[bool, flag("--overwrite", "Replace what no longer matches the flags.")] = False,
    dry_run: Annotated[
        bool, flag("--dry-run", "Say what it would download and take; write nothing.")
    ] = False,
) -> None:
    """Build, train, evaluate and report for one of the papers. The same command resumes."""
    from perturb.core.recipes import parse_setting
    from perturb.evaluation.specs import named_models
    from perturb_flows.papers import data, reproducing

    given: dict[str, Any] = {
        "train": {role: context.params[f"train_{role}"] for role in _ROLES},
        "test": {role: context.params[role] for role in _ROLES}
        | {"objects": objects or (), "scenes": scenes or ()},
        "datasets": dataset or (),
        "models": named_models(model or ()),
        "model_settings": keys_and_values(model_set),
        "settings": keys_and_values(settings),
        "overrides": dict(map(parse_setting, build_set or ())),
        **{
            key: context.params[key]
            for key in ("preset", "dense", "glove", "limit", "augment", "downloads", "mirror")
        },
    }
    if dry_run:
        print(data.forecast_text(reproducing.checked_plan(paper, out, given)))
    elif cron:
        reproducing.schedule_reproduction(paper, out, cron, timezone, **given)
    else:
        print(reproducing.reproduce(paper, out, overwrite=overwrite, **given))
