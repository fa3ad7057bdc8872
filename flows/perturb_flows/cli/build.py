"""`perturb build`."""

from typing import Annotated

import typer

import perturb_flows
from perturb.core.errors import InputError
from perturb_flows.cli import build_flags as flags
from perturb_flows.cli.options import argument, flag, option


def build(
    context: typer.Context,
    recipe: Annotated[str, argument("RECIPE", "A YAML file, or a shipped name such as gre or gre-paper.")],
    out: Annotated[str | None, option("DIR", "The dataset's folder. Required, except in a dry run.")] = None,
    questions: flags.Questions = None,
    answers: flags.Answers = None,
    images: flags.Images = None,
    instances: flags.Instances = None,
    scene_graphs: flags.SceneGraphs = None,
    programs: flags.Programs = None,
    masks: flags.Masks = None,
    objects: flags.Objects = None,
    scenes: flags.Scenes = None,
    lexicon: flags.Lexicon = None,
    classes: flags.Classes = None,
    reader: flags.Reader = None,
    limit: flags.Limit = None,
    seed: flags.Seed = None,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    image_format: flags.ImageFormat = None,
    device: flags.Device = None,
    precision: flags.Precision = None,
    settings: flags.Settings = None,
    overwrite: Annotated[bool, flag("--overwrite", "Allow published rows to change.")] = False,
    dry_run: flags.DryRun = False,
) -> None:
    """Build a dataset of edited photos. The same command resumes a stopped build."""
    resolved = flags.recipe_from(context.params)
    if dry_run:
        from perturb.pipeline.dry_run import dry_run_text

        print(dry_run_text(resolved))
    elif out:
        from perturb.pipeline.summary import build_summary

        try:
            dataset = perturb_flows.build(resolved, out, overwrite=overwrite)
        except KeyboardInterrupt:
            typer.echo("Stopped. Finished shards are kept, and the same command resumes.", err=True)
            raise
        print(build_summary(dataset))
    else:
        raise InputError("Give --out a folder for the dataset, or pass --dry-run.")
