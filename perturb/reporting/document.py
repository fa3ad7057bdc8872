"""Write a dataset's report."""

import json
import os
from collections.abc import Iterable
from dataclasses import astuple, fields
from pathlib import Path

import pyarrow.compute as pc
import yaml

from perturb.core.errors import needing_space
from perturb.core.splits import Split, is_control
from perturb.metrics.flags import whose_flags
from perturb.metrics.score import Score
from perturb.reporting import figures, words
from perturb.reporting.breakdowns import breakdown_table, breakdowns
from perturb.reporting.charts import Chart, chart, series_styles
from perturb.reporting.failures import illustrated
from perturb.reporting.findings import findings, overview, validity
from perturb.reporting.gallery import gallery
from perturb.reporting.health import STAGES, health, review_tables
from perturb.reporting.pages import render_page
from perturb.reporting.questions import coverage, question_table
from perturb.reporting.results import Results, by_thinnest_split, gather
from perturb.reporting.tables import FORMATS, Table
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder

PAGE_BYTES = 18_000_000
PAGE = "index.html"
DEFAULT_TITLES = ("Does the model look at the picture?", "Which model looks at the picture?")


def report(
    dataset_dir: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    skip_flagged: bool = False,
    title: str | None = None,
) -> Path | str:
    """Write index.html and tables/ in `out`, or DIR/report. Gives the page's path, or its URL in a store."""
    dataset = Dataset.open(dataset_dir)
    folder = dataset.folder / "report" if out is None else Folder(out)
    return write_report(gather(dataset, skip_flagged=skip_flagged), folder, title)


def write_report(results: Results, folder: Folder, title: str | None) -> Path | str:
    page, tables = _compose(results, title)
    filled = {table.name: table for table in tables if table.rows}
    with needing_space(f"writing the report in {folder}"):
        for name in {table.name for table in tables} | {figure.name for figure in figures.ALL}:
            for suffix, write in FORMATS.items():
                if name in filled:
                    folder.write(f"tables/{name}.{suffix}", write(filled[name]).encode())
                else:
                    folder.remove(f"tables/{name}.{suffix}")
        folder.write(PAGE, page.encode())
    return Path(folder.path(PAGE)) if folder.is_local else f"{folder}/{PAGE}"


def _compose(results: Results, title: str | None) -> tuple[str, list[Table]]:
    manifest, scores = results.dataset.manifest, by_thinnest_split(results.scores)
    styles = series_styles(list(results.answers), results.sighted)
    splits = figures.split_order(manifest.edits)

    def charts(wanted: Iterable[figures.Figure], of: list[Score]) -> list[Chart]:
        return [drawn for figure in wanted if (drawn := chart(figure, of, styles, splits))]

    has_controls = any(map(is_control, manifest.splits))
    effects = figures.EFFECTS if has_controls else figures.CHANGES
    score_charts = charts([figures.HEADLINES, effects, *figures.SCORES], scores)
    score_charts += charts([figures.COMPARISON], by_thinnest_split(results.comparisons))
    review_charts = charts(figures.REVIEW, scores)
    groups, checkup = list(breakdowns(results)), health(results.dataset, results.asked)
    reviewers, flags = review_tables(results)
    values = {
        "manifest": manifest,
        "title": title or DEFAULT_TITLES[len(results.sighted) > 1],
        "summary": results.summary,
        "coverage": coverage(results),
        "failures": {name: illustrated(results.dataset, own) for name, own in results.mistakes.items()},
        "own_groups": results.own_groups,
        "asked": len(results.asked),
        "recipe": yaml.safe_dump(manifest.recipe, sort_keys=False, allow_unicode=True),
        "runs": {
            name: json.dumps(answers.run.model_dump(), indent=2, ensure_ascii=False)
            for name, answers in results.answers.items()
        },
        "summaries": [
            (one.name, overview(one.name, scores), findings(one.name, scores, manifest.edits, one.unmoved_by))
            for one in results.summary.standings
        ],
        "validity": validity(scores),
        "styles": styles,
        "score_charts": score_charts,
        "review_charts": review_charts,
        "breakdowns": groups,
        "health": checkup,
        "stages": STAGES,
        "reviewers": reviewers,
        "flags": flags,
        "left_out": len(results.left_out),
        "whose_flags": whose_flags(results.dataset.folder, results.reviews) if results.left_out else [],
        "photos": pc.count_distinct(results.rows["image_id"]).as_py(),
        "edited_rows": results.rows.filter(pc.field("split") != str(Split.ORIGINAL)).num_rows,
        "words": words,
        "split_title": figures.split_title,
    }
    # The gallery gets whatever room the rest of the page leaves.
    rest = len(render_page("report", gallery={"cases": []}, **values).encode())
    page = render_page("report", gallery=gallery(results, PAGE_BYTES - rest), **values)

    every_score = [astuple(one) for one in results.scores + results.comparisons]
    return page, [
        Table("scores", "Every score", [field.name for field in fields(Score)], every_score),
        *(drawn.table for drawn in score_charts + review_charts),
        *(breakdown_table(groups), *checkup.tables(), reviewers, flags),
        *(question_table(results), results.own_groups),
    ]
