"""`perturb run` and `perturb check`."""

from typing import Annotated

import typer

import perturb
import perturb_flows
from perturb_flows.cli import build_flags as flags
from perturb_flows.cli import options
from perturb_flows.cli.options import argument, flag, keys_and_values, option
from perturb_flows.cli.results import say_what_is_skipped

CHECK_FAILED = 3


def run(
    context: typer.Context,
    model: Annotated[
        list[str], option("[NAME=]SPEC", "hf:ID, openai:MODEL@URL or python:MODULE:NAME. Repeatable.")
    ],
    out: Annotated[str, option("DIR", "The folder for the dataset, the answers and the report.")],
    images: flags.Images = None,
    questions: flags.Questions = None,
    max_rows: options.MaxRows = None,
    title: options.Title = None,
    prompt: options.Prompt = "short",
    conversation: options.Conversation = False,
    model_set: options.ModelSet = None,
    recipe: Annotated[str, option("NAME", "A shipped recipe, or a YAML file.")] = "all",
    answers: flags.Answers = None,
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
    overwrite: Annotated[bool, flag("--overwrite", "Replace rows and answers that no longer match.")] = False,
    dry_run: flags.DryRun = False,
) -> None:
    """Go from photos to a verdict on one or more models. The same command resumes."""
    resolved = flags.recipe_from(context.params)
    if dry_run:
        from perturb.pipeline.dry_run import dry_run_text

        print(dry_run_text(resolved))
        return
    hardware = {key: value for key, value in (("device", device), ("precision", precision)) if value}
    try:
        result = perturb.run(
            models=model,
            out=out,
            recipe=resolved,
            max_rows=max_rows,
            prompt=prompt,
            conversation=conversation,
            settings=hardware | keys_and_values(model_set),
            title=title,
            overwrite=overwrite,
            builder=perturb_flows.build,
        )
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished work is kept, and the same command resumes.", err=True)
        raise
    print(result)


def check(
    dataset: options.BuiltDataset,
    name: Annotated[str, argument("NAME", "A model that has answered it.")],
    baseline: Annotated[str | None, option("OTHER", "Fail when NAME is clearly behind this model.")] = None,
    minimum: options.Minimum = None,
    maximum: options.Maximum = None,
    summary: Annotated[
        str | None, option("FILE", "Where to write the Markdown. Default: DIR/report/check-NAME.md.")
    ] = None,
    skip_flagged: options.SkipFlagged = False,
) -> None:
    """Exit 3 when a model misses a threshold or is behind its baseline."""
    from pathlib import Path

    checked = perturb.check(
        dataset,
        name,
        baseline=baseline,
        minimum=options.thresholds("--min", minimum),
        maximum=options.thresholds("--max", maximum),
        skip_flagged=skip_flagged,
    )
    if skip_flagged:
        say_what_is_skipped(dataset)
    print(checked.markdown, end="")
    if summary:
        Path(summary).parent.mkdir(parents=True, exist_ok=True)
        Path(summary).write_text(checked.markdown, encoding="utf-8")
    else:
        perturb.Dataset.open(dataset).folder.write(f"report/check-{name}.md", checked.markdown.encode())
    if not checked:
        raise typer.Exit(CHECK_FAILED)
