"""The user's questions, given back with what became of each and what the models replied."""

import json
import math
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perturb.core.phrases import counted
from perturb.core.records import Origin
from perturb.core.remedies import REMEDIES
from perturb.core.splits import Split, is_edit
from perturb.replies.wrappers import final_text
from perturb.reporting.results import Answers, Results
from perturb.reporting.tables import Cell, Table
from perturb.reporting.words import clipped
from perturb.store.asked import meaning_of
from perturb.store.lookup import QUESTION_KEY, same_question

_ABOUT_ROW = {"image_id": "image", "source_id": "question_id", "id": "row_id"} | {
    name: name for name in ("split", "origin", "expect", "question", "answer")
}


def coverage(results: Results) -> str:
    """How much of what the user brought the result rests on."""
    asked, photos = results.asked, counted(results.dataset.manifest.counts.photos, "photo")
    originals = results.rows.filter(pc.field("split") == str(Split.ORIGINAL))
    probed = originals.filter(pc.field("origin") == str(Origin.PROBE))["image_id"]
    probes = len(probed)
    if asked:
        edited = sum(bool(one.edits) for one in asked)
        said = f"Of your {counted(len(asked), 'question')} on {photos}, {edited:,} got an edited photo."
        if unscored := sum(one.answer is None for one in asked):
            said += f" {unscored:,} could not be scored."
        said += f" The tool wrote {probes:,} more of its own, called probes." if probes else ""
    else:
        about = f"{len(probed.unique()):,} of your {photos}"
        said = f"The tool wrote {counted(probes, 'question')} of its own, called probes, about {about}."
    replied = max((one.replied for one in results.summary.standings), default=0)
    if 0 < replied < results.rows.num_rows:
        said += (
            f" Of {results.rows.num_rows:,} possible rows (a picture and a question), {replied:,} were asked."
        )
    return said


def question_table(results: Results) -> Table:
    rows = results.rows.select(["split", "question", "answer"]).combine_chunks()
    keys = pa.table(
        {key: pa.array([getattr(one, key) for one in results.asked], pa.string()) for key in QUESTION_KEY}
    )
    asked_at = same_question(results.rows, keys).fill_null(-1).to_numpy()
    order = np.argsort(asked_at, kind="stable")
    starts = np.searchsorted(asked_at[order], np.arange(len(results.asked) + 1))

    def replies(question: int) -> Iterator[Cell]:
        own = {
            at: {name: rows[name][at].as_py() for name in rows.column_names}
            for at in order[starts[question] : starts[question + 1]].tolist()
        }
        original = next((at for at in own if own[at]["split"] == Split.ORIGINAL), None)

        def edit(at: int) -> str:
            """Without its new wording, the label of a reworded question would look false."""
            split, words = own[at]["split"], own[at]["question"]
            reworded = original is not None and words != own[original]["question"]
            return f'{split}, asked as "{words}"' if reworded else str(split)

        for answers in map(results.answers.__getitem__, results.sighted):
            yield from (
                [None] * 2 if original is None else (_said(answers, original), _right(answers, original))
            )
            after = (
                f"{edit(at)}: {said} ({_judged(_right(answers, at), own[at]['answer'])})"
                for at in own
                if is_edit(own[at]["split"]) and (said := _said(answers, at))
            )
            yield "; ".join(after) or None

    own = [json.loads(one.user_columns or "{}") for one in results.asked]
    names = list(dict.fromkeys(name for cells in own for name in cells))
    table: list[list[Cell]] = [
        [
            *(one.image_id, one.source_id, one.question, one.answer, *map(cells.get, names)),
            *(", ".join(one.edits) or None, one.reason, meaning_of(one.reason) or None, one.detail or None),
            REMEDIES.get(one.reason or ""),
            *replies(at),
        ]
        for at, (one, cells) in enumerate(zip(results.asked, own, strict=True))
    ]
    first, last = (
        ["image", "question_id", "question", "answer"],
        ["edits", "reason", "why", "detail", "what_to_do"],
    )
    last += [f"{model}_{what}" for model in results.sighted for what in ("reply", "right", "after_edits")]
    return Table("questions", "Your questions", [*first, *_apart(names, [*first, *last]), *last], table)


def reply_table(results: Results) -> Table:
    rows = results.rows.select([*_ABOUT_ROW, "user_columns"]).to_pylist()
    own = [json.loads(row.pop("user_columns") or "{}") for row in rows]
    names = list(dict.fromkeys(name for cells in own for name in cells))
    table: list[list[Cell]] = [
        [model, *rows[at].values(), raw, _right(answers, at), *map(own[at].get, names)]
        for model, answers in results.answers.items()
        for at, raw in enumerate(answers.raw.to_pylist())
        if raw is not None
    ]
    header = ["model", *_ABOUT_ROW.values(), "reply", "right"]
    return Table("replies", "Replies", [*header, *_apart(names, header)], table)


def _apart(names: Sequence[str], ours: Sequence[str]) -> list[str]:
    return [f"your_{name}" if name in ours else name for name in names]


def _said(answers: Answers, at: int) -> str | None:
    return clipped(final_text(answers.raw[at].as_py() or "")) or None


def _right(answers: Answers, at: int) -> bool | None:
    return None if math.isnan(answers.correct[at]) else bool(answers.correct[at])


def _judged(right: bool | None, label: str | None) -> str:
    return (
        "nothing is left to answer from" if right is None else "right" if right else f"wrong, it is {label}"
    )
