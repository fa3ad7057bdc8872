"""`perturb audit`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import perturb
from perturb.core.errors import InputError
from perturb.core.meter import meter
from perturb.core.phrases import counted
from perturb_flows.cli import options
from perturb_flows.cli.options import as_json_text, comma_separated, flag, keys_and_values, option, warn

if TYPE_CHECKING:
    from perturb.auditing.result import Audit


def audit(
    dataset: options.BuiltDataset,
    judge: Annotated[str | None, option("SPEC", "hf:ID, openai:MODEL@URL or python:MODULE:NAME.")] = None,
    rows: Annotated[int | None, option("N", "The size of the sample. Default: 200.", min=1)] = None,
    all_rows: Annotated[bool, flag("--all", "Judge every row, and not a sample.")] = False,
    ids: Annotated[str | None, option("FILE", "Judge exactly these rows: one id a line.")] = None,
    split: options.Splits = None,
    seed: Annotated[int | None, option("N", "Draws the sample. Default: 0.")] = None,
    name: Annotated[str | None, option("TEXT", "What the reviews call it. Default: from SPEC.")] = None,
    settings: options.ModelSettings = None,
    overwrite: Annotated[bool, flag("--overwrite", "Replace the verdicts under this name.")] = False,
    withdraw: Annotated[str | None, option("NAME", "Delete this judge's verdicts, and stop.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Have a model judge whether the labels hold. A stopped audit resumes where it was."""
    from perturb.auditing import auditing
    from perturb.auditing.id_file import read_ids

    if withdraw is not None and judge is None:
        auditing.withdraw(dataset, withdraw)
        print(f"The verdicts of {withdraw} are deleted. Write the report again, if you have one.")
        return
    if judge is None or withdraw is not None:
        raise InputError("Give either --judge SPEC, such as --judge hf:ID, or --withdraw NAME.")
    done = perturb.audit(
        dataset,
        judge,
        rows=rows,
        all_rows=all_rows,
        ids=None if ids is None else read_ids(ids),
        splits=comma_separated(split),
        seed=seed,
        name=name,
        settings=keys_and_values(settings),
        overwrite=overwrite,
        warn=warn,
        meter=meter,
    )
    if as_json:
        print(as_json_text(done))
        return
    print(done, "", *_remarks(done), sep="\n")
    print("`score`, the report and --skip-flagged now use these verdicts. To withdraw them:")
    print(f"  {auditing.withdraw_command(dataset, done.name)}")


def _remarks(done: "Audit") -> Iterator[str]:
    if done.reused:
        yield f"{done.reused:,} of the {counted(len(done.rows), 'row')} came from an earlier run."
    if done.input_tokens or done.output_tokens:
        yield f"Tokens used: {done.input_tokens:,} in and {done.output_tokens:,} out, thinking included."
    if errors := [row.error for row in done.rows if row.error]:
        yield f"{len(errors):,} failed: run again to retry them. The last error: {errors[-1]}"
    if done.warnings:
        yield f"Read the {counted(len(done.warnings), 'warning')} above before you trust these figures."
