"""The commands that read a model's answers: `score`, `compare` and `report`."""

import sys
from typing import Annotated

import perturb
from perturb.core.errors import InputError
from perturb.core.phrases import counted
from perturb_flows.cli.options import AsJson, BuiltDataset, SkipFlagged, Title, as_json_text, flag, option


def score(
    dataset: BuiltDataset,
    name: Annotated[list[str] | None, option("NAME", "Only this model. Repeatable.", "--name")] = None,
    as_json: AsJson = False,
    skip_flagged: SkipFlagged = False,
    by: Annotated[
        str | None,
        option(
            "GROUP", "A column of your table, or structural_type, semantic_type, removed_area, removed_class."
        ),
    ] = None,
    flips: Annotated[bool, flag("--flips", "List the single objects whose removal flips an answer.")] = False,
    full: Annotated[bool, flag("--full", "Show every measure for every split.")] = False,
) -> None:
    """Show the models side by side, with the verdict."""
    from perturb.metrics.breakdown import Grouping
    from perturb.metrics.breakdown_tables import format_flips, format_group_headlines, format_groups
    from perturb.metrics.summary import summary_of
    from perturb.metrics.tables import format_scores

    if flips and by:
        raise InputError("--flips lists rows, and --by groups scores. Give one of them.")
    if skip_flagged:
        say_what_is_skipped(dataset)
    if flips:
        flipped = perturb.list_flips(dataset, name, skip_flagged=skip_flagged)
        print(as_json_text(flipped) if as_json else format_flips(flipped))
    elif by:
        grouped = perturb.score_by(dataset, by, name, skip_flagged=skip_flagged)
        as_text = format_groups if full or by in tuple(Grouping) else format_group_headlines
        print(as_json_text(grouped) if as_json else as_text(grouped, by))
    elif not (as_json or full) and (short := summary_of(dataset, name, skip_flagged=skip_flagged)).standings:
        print(short, *_validity(dataset), "For every measure and split, add --full.", sep="\n\n")
    else:
        scores = perturb.score(dataset, name, skip_flagged=skip_flagged)
        print(as_json_text(scores) if as_json else format_scores(scores))


def compare(
    dataset: BuiltDataset,
    name_a: str,
    name_b: str,
    as_json: AsJson = False,
    skip_flagged: SkipFlagged = False,
) -> None:
    """Show A minus B, on the rows that both answered."""
    from perturb.metrics.summary import summary_of, wrapped
    from perturb.metrics.tables import format_comparison

    scores = perturb.compare(dataset, name_a, name_b, skip_flagged=skip_flagged)
    if skip_flagged:
        say_what_is_skipped(dataset)
    if as_json:
        print(as_json_text(scores))
    else:
        verdict = summary_of(dataset, [name_a, name_b], skip_flagged=skip_flagged).verdict
        print(f"{format_comparison(scores)}\n\n{wrapped(verdict)}")


def report(
    dataset: BuiltDataset,
    out: Annotated[str | None, option("DIR", "Where to write. Default: DIR/report.")] = None,
    skip_flagged: SkipFlagged = False,
    title: Title = None,
) -> None:
    """Write one page that shows where each model fails, and its tables as CSV, Markdown and LaTeX."""
    print(perturb.report(dataset, out, skip_flagged=skip_flagged, title=title))


def say_what_is_skipped(location: str) -> None:
    from perturb.metrics.flags import whose_flags
    from perturb.store.reviews import read_reviews, with_their_edits

    dataset = perturb.Dataset.open(location)
    reviews = read_reviews(dataset)
    left_out = with_their_edits(dataset, {one.id for one in reviews if one.invalid_reason})
    said = f"Left out after review: {counted(len(left_out), 'row')}."
    print(said, *whose_flags(dataset.folder, reviews), file=sys.stderr)


def _validity(location: str) -> list[str]:
    """What reviewers found, if there are any."""
    from perturb.metrics.human import Reviewed
    from perturb.metrics.score import score_models
    from perturb.metrics.summary import wrapped
    from perturb.reporting.findings import validity

    dataset = perturb.Dataset.open(location)
    reviewed = Reviewed(dataset)
    return [wrapped([validity(score_models(dataset, [], reviewed))])] if reviewed.reviews else []
