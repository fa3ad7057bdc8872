"""`perturb objects`."""

from typing import Annotated

import typer

from perturb_flows.cli import build_flags as flags
from perturb_flows.cli.options import option


def objects(
    context: typer.Context,
    out: Annotated[str, option("DIR", "A new folder for the pictures and the COCO file.")],
    images: flags.Images = None,
    questions: flags.Questions = None,
    answers: flags.Answers = None,
    instances: flags.Instances = None,
    masks: flags.Masks = None,
    lexicon: flags.Lexicon = None,
    classes: flags.Classes = None,
    limit: flags.Limit = None,
    device: flags.Device = None,
    precision: flags.Precision = None,
    settings: flags.Settings = None,
) -> None:
    """Show the objects that a build finds in each photo."""
    from perturb.pipeline.found_objects import COCO_FILE, show_objects
    from perturb.store.folder import Folder

    for line in show_objects(flags.recipe_from({"recipe": "all", **context.params}), Folder(out)):
        print(line, flush=True)
    print(f"\nThe pictures are in {out}. To correct them, edit {COCO_FILE} and give it as --instances.")
