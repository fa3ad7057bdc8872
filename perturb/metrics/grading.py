"""Each row of a dataset beside what one model answered."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from perturb.core.errors import InputError
from perturb.core.records import WHOLE_BACKGROUND
from perturb.core.splits import Split
from perturb.metrics.controls import unstated_links
from perturb.metrics.graded import Graded, GradedRows, Status
from perturb.metrics.grounding import average_precision
from perturb.metrics.labels import LABEL_COLUMNS, AcceptedAnswers
from perturb.metrics.ranking import Place
from perturb.metrics.synonyms import Synonyms
from perturb.replies.reading import read_answer, wordings
from perturb.replies.words import ABSTAINED
from perturb.replies.wrappers import final_text
from perturb.store.dataset import Dataset
from perturb.store.lookup import QUESTION_KEY, same_question
from perturb.store.predictions import Predictions, prediction_names

_COPIED = ("id", "source_id", "image_id", "split", "origin", "expect", "question_type", "source_answer")
_DESCRIBING = (
    "user_columns",
    "structural_type",
    "semantic_type",
    "edit_kind",
    "edited_area",
    "against_nature",
)
_OBJECTS = ("target_class", "removed_boxes", "referred_boxes", "grounded_boxes")
_LINKING = ("image_sha256", "control_of")
_DEFAULTS: dict[str, Any] = {field.name: field.default for field in fields(Graded)}


def graded_table(dataset_dir: str | os.PathLike[str], name: str) -> pa.Table:
    """One record for each row of the dataset, with the columns of `Graded`."""
    return grade(Dataset.open(dataset_dir), name).table()


def grade(dataset: Dataset, name: str, left_out: Collection[str] = ()) -> GradedRows:
    if name not in (names := prediction_names(dataset.folder)):
        remedy = f"Choose from: {', '.join(names)}." if names else "Run `perturb evaluate` first."
        raise InputError(f"{dataset.folder} has no predictions named {name!r}. {remedy}")
    synonyms, links = Synonyms(dataset.manifest.synonyms), unstated_links(dataset)

    def graded(row: dict[str, Any], reply: dict[str, Any], original: dict[str, Any] | None) -> dict[str, Any]:
        cells = _DEFAULTS | {column: row[column] for column in (*_COPIED, *_DESCRIBING)}
        cells["removed_class"] = _removed_class(row)
        cells["control_of"] = row["control_of"] or links.get(row["id"], ())
        # An answer about another picture, left by an earlier build, is no answer to this row.
        if reply["image_sha256"] != row["image_sha256"]:
            return cells | {"status": Status.MISSING}
        # Release 0.1 stored blank replies, and those cut off while thinking, as answers.
        if not final_text(reply["raw"] or ""):
            return cells | {"status": Status.ERROR}
        cells["grounding_ap"] = _grounding(reply["attention"], row)
        source = AcceptedAnswers.of(original, synonyms) if original else None
        return cells | _judge(reply["raw"], row, source, synonyms) | _place(reply["ranks"], row)

    return GradedRows.of(
        [graded(*one) for one in batch if one[0]["id"] not in left_out] for batch in _joined(dataset, name)
    )


def _joined(dataset: Dataset, name: str) -> Iterator[Iterator[tuple[Any, Any, Any]]]:
    """Batches of rows, each with its reply and its original's label. A missing reply has only nulls."""
    replies = Predictions(dataset.folder, name).table(["id", "image_sha256", "raw", "ranks", "attention"])
    reply_of = pc.index_in(dataset.table(["id"])["id"], replies["id"].combine_chunks())
    replies = replies.drop(["id"]).combine_chunks()
    originals = dataset.table([*QUESTION_KEY, *LABEL_COLUMNS], [Split.ORIGINAL]).combine_chunks()
    original_of = same_question(dataset.table(QUESTION_KEY), originals)
    start = 0
    for batch in dataset.batches([*_COPIED, *_DESCRIBING, *_OBJECTS, *LABEL_COLUMNS, *_LINKING]):
        span, start = slice(start, start + len(batch)), start + len(batch)
        before = (one if one["expect"] else None for one in originals.take(original_of[span]).to_pylist())
        yield zip(batch.to_pylist(), replies.take(reply_of[span]).to_pylist(), before, strict=True)


def credit_for(raw: str, row: Mapping[str, Any], synonyms: Synonyms) -> float | None:
    """What these words would earn a model on this row."""
    label = AcceptedAnswers.of(row, synonyms)
    return label.credit(wordings(raw, row["question"], row["options"])) if label else None


def _judge(
    raw: str, row: Mapping[str, Any], source: AcceptedAnswers | None, synonyms: Synonyms
) -> dict[str, Any]:
    label = AcceptedAnswers.of(row, synonyms)
    source = source or AcceptedAnswers.exactly(row["source_answer"], row["question"], synonyms)
    prediction = read_answer(raw, row["question"], row["options"])
    said = wordings(raw, row["question"], row["options"])
    if label and prediction in (None, ABSTAINED) and label.credit(said):
        prediction = max(said, key=lambda text: label.credit([text]))
    statuses = {None: Status.UNPARSED, ABSTAINED: Status.ABSTAINED}
    return {
        "status": statuses.get(prediction, Status.ANSWERED),
        "raw": raw,
        "prediction": prediction,
        "voted": label is not None and label.voted,
        "credit": label.credit(said) if label else None,
        "correct": label.accepts(said) if label else None,
        "gives_source_answer": source.accepts(said),
    }


def _removed_class(row: Mapping[str, Any]) -> str | None:
    """A scene graph boxes an object's parts too, so there the kind of edit tells, and elsewhere the count."""
    kind = row["edit_kind"] or ""
    if not kind.startswith("remove") or kind.startswith(WHOLE_BACKGROUND):
        return None
    single = row["referred_boxes"] is not None or len(row["removed_boxes"] or ()) == 1
    return row["target_class"] if single else None


def _grounding(attention: list[dict[str, Any]] | None, row: Mapping[str, Any]) -> float | None:
    if attention is None:
        return None
    weighted = [(one["box_xyxy"], one["weight"]) for one in attention]
    return average_precision(weighted, row["grounded_boxes"] or ())


def _place(ranks: list[float] | None, row: Mapping[str, Any]) -> dict[str, Any]:
    if not ranks or row["answer_index"] is None:
        return {}
    place = Place.of(ranks, row["answer_index"])
    return {"rank": place.rank, "tied": place.tied}
