"""Build, ask each model with and without the pictures, score, and write the report."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from perturb.core.errors import InputError, RunError
from perturb.core.phrases import counted
from perturb.core.recipes import load_recipe
from perturb.core.settings import Recipe
from perturb.evaluation.answer_file import AnswerFile
from perturb.evaluation.choosing import choose_rows
from perturb.evaluation.evaluating import Evaluation, as_model, check_holds_conversations, run_name
from perturb.evaluation.progress import evaluate_with_progress
from perturb.evaluation.prompts import resolve_prompt
from perturb.evaluation.protocol import Model
from perturb.evaluation.recording import OtherRunError
from perturb.evaluation.settings import model_settings
from perturb.evaluation.specs import named_models
from perturb.pipeline.building import build
from perturb.reporting.document import write_report
from perturb.reporting.results import gather
from perturb.running.in_memory import as_inputs
from perturb.running.result import Result
from perturb.store.dataset import Dataset
from perturb.store.predictions import check_name

AnyModel = str | Model | Callable[..., object]


def run(
    images: Any = None,
    questions: Any = None,
    *,
    models: AnyModel | Iterable[AnyModel] | Mapping[str, AnyModel],
    out: str | os.PathLike[str],
    recipe: str | os.PathLike[str] | Recipe = "all",
    overrides: Mapping[str, Any] | None = None,
    reader: str | None = None,
    max_rows: int | None = None,
    prompt: str = "short",
    conversation: bool = False,
    settings: Mapping[str, object] | None = None,
    title: str | None = None,
    overwrite: bool = False,
    builder: Callable[..., Dataset] = build,
) -> Result:
    """From photos to a verdict. The same call resumes, and a further model costs only that model.

    `images` is a folder, PIL images, or a dict of them by name. `questions` is a file, a DataFrame,
    a `datasets.Dataset` or a list of dicts. A model is a spec or a function; a dict gives them names.
    `overrides` sets keys of the recipe, and `settings` those of the models. `reader` is a spec, as `--reader`
    takes it. With `overwrite`, rows and answers that no longer match are replaced. `builder` may be
    `perturb_flows.build`, to run as a flow.
    """
    template, how = resolve_prompt(prompt), model_settings(settings or {})
    named = named_models(models, partial(run_name, template=template, how=how, conversation=conversation))
    if not named:
        raise InputError("There is no model to test. Give --model SPEC.")
    if max_rows is not None and max_rows < 1:
        raise InputError(f"--max-rows {max_rows} leaves no rows. Give a few hundred, or leave it out.")
    # A mistyped model should not cost a build.
    files = set()
    for name, model in named.items():
        check_name(f"{name}-blind")
        loaded = as_model(model, how)
        if conversation:
            check_holds_conversations(loaded, name)
        if isinstance(loaded, AnswerFile):
            files.add(name)
        del loaded

    with tempfile.TemporaryDirectory(prefix="perturb-inputs-") as scratch:
        inputs = as_inputs(images, questions, Path(scratch)) | ({"reader": reader} if reader else {})
        dataset = builder(load_recipe(recipe, {**(overrides or {}), **inputs}), out, overwrite=overwrite)
    if not (total := dataset.manifest.counts.total_rows):
        raise RunError(
            "No question could be written about these photos, so there is nothing to ask. "
            "Give your own with --questions, or name what the photos show with --classes."
        )
    rows = len(choose_rows(dataset, None, None, None, max_rows))
    _say(
        f"{counted(len(named), 'model')} will be asked {rows:,} of the dataset's {counted(total, 'row')}, "
        f"with the picture and then without. Earlier answers are reused; --max-rows asks fewer."
    )

    ask = partial(_ask, dataset, overwrite, prompt=prompt, settings=settings, max_rows=max_rows)
    notes = []
    for name, model in named.items():
        if error := ask(model, name=name, conversation=conversation).last_error:
            notes.append(f"The last error of {name}: {error:.200}")
        if name in files:
            continue
        try:
            ask(model, name=f"{name}-blind", blind=True)
        except OtherRunError:
            raise
        except (InputError, RunError) as refusal:
            cause = " ".join(str(refusal).split())
            notes.append(f"{name} has no gain over blind, as it needs a picture: {cause:.200}")
    results = gather(dataset, skip_flagged=False)
    return Result(results, write_report(results, dataset.folder / "report", title), notes)


def _ask(dataset: Dataset, overwrite: bool, model: AnyModel, **options: Any) -> Evaluation:
    """Even with `overwrite`, answers that still hold are not paid for again."""
    with suppress(*([OtherRunError] if overwrite else [])):
        return evaluate_with_progress(dataset.folder.url, model, **options)
    return evaluate_with_progress(dataset.folder.url, model, overwrite=True, **options)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
