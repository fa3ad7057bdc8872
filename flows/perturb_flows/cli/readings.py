"""`perturb readings`."""

import json
from typing import Annotated

import typer

from perturb.core.errors import InputError
from perturb_flows.cli import build_flags as flags
from perturb_flows.cli.options import flag


def readings(
    questions: flags.Questions = None,
    answers: flags.Answers = None,
    images: flags.Images = None,
    limit: flags.Limit = None,
    prompt: Annotated[bool, flag("--prompt", "Print what a language model is told instead.")] = False,
) -> None:
    """List the questions to read, as the lines of a --reader file."""
    from perturb.core.recipes import load_recipe
    from perturb.language.record_prompt import instructions
    from perturb.pipeline.readings import distinct_pairs
    from perturb.sources.photos import read_photos

    if prompt:
        typer.echo(instructions().encode())
        return
    if not questions:
        raise InputError("Give --questions a file, or pass --prompt.")
    recipe = load_recipe(
        "all", {"questions": questions, "answers": answers, "images": images, "limit": limit}
    )
    # As bytes, so that the file is UTF-8 whatever the console's encoding.
    for question, answer in distinct_pairs(read_photos(recipe.inputs, limit, pictures=False).photos):
        typer.echo(json.dumps({"question": question, "answer": answer}, ensure_ascii=False).encode())
