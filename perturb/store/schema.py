"""The rows of a dataset, and the one Arrow schema that all its splits share."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import pyarrow as pa

from perturb.core.records import Box, Expect, GroundedBy, Origin, Turn
from perturb.core.rejects import Reject


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """One picture, one question and its label. docs/dataset.md explains each column."""

    id: str
    edit_id: str
    source_id: str
    image_id: str
    split: str
    origin: Origin
    grounded_by: GroundedBy
    question: str
    answer: str | None
    answers: tuple[str, ...]
    source_answer: str
    expect: Expect
    image: bytes
    mask: bytes | None
    image_sha256: str
    target_class: str | None = None
    donor_class: str | None = None
    donor_id: str | None = None
    scene_id: str | None = None
    scene_class: str | None = None
    kept_classes: tuple[str, ...] = ()
    removed_classes: tuple[str, ...] = ()
    edit_kind: str | None = None
    edited_area: float = 0.0
    checks: tuple[tuple[str, float], ...] = ()
    license: tuple[str, ...] = ()
    question_type: str | None = None
    options: tuple[str, ...] | None = None
    answer_index: int | None = None
    program: str | None = None
    structural_type: str | None = None
    semantic_type: str | None = None
    kept_boxes: tuple[Box, ...] | None = None
    removed_boxes: tuple[Box, ...] | None = None
    referred_boxes: tuple[Box, ...] | None = None
    grounded_boxes: tuple[Box, ...] | None = None
    caption: str | None = None
    history: tuple[Turn, ...] | None = None
    voted: bool | None = None
    control_of: tuple[str, ...] | None = None
    edit_params: str | None = None
    old_colour: str | None = None
    new_colour: str | None = None
    against_nature: bool | None = None
    user_columns: str | None = None
    read_by: str | None = None
    plausibility: float | None = None


IMAGE_COLUMNS = ("image", "mask")
BOXES = pa.list_(pa.list_(pa.float32()))
_IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
_STRINGS = pa.list_(pa.string())
_NOT_STRINGS = {
    **dict.fromkeys(IMAGE_COLUMNS, _IMAGE),
    **dict.fromkeys(
        ("answers", "kept_classes", "removed_classes", "license", "options", "control_of"), _STRINGS
    ),
    **dict.fromkeys(("kept_boxes", "removed_boxes", "referred_boxes", "grounded_boxes"), BOXES),
    **dict.fromkeys(("edited_area", "plausibility"), pa.float64()),
    **dict.fromkeys(("voted", "against_nature"), pa.bool_()),
    "answer_index": pa.int32(),
    "checks": pa.list_(pa.struct([("name", pa.string()), ("value", pa.float64())])),
    "history": pa.list_(pa.struct([("question", pa.string()), ("answer", pa.string())])),
}

# `datasets` decodes only the columns that this metadata calls images, and infers the rest.
_FEATURES = {"info": {"features": {name: {"_type": "Image"} for name in IMAGE_COLUMNS}}}

ROW_SCHEMA = pa.schema(
    [(field.name, _NOT_STRINGS.get(field.name, pa.string())) for field in fields(Row)],
    metadata={"huggingface": json.dumps(_FEATURES)},
)
REJECT_SCHEMA = pa.schema([(field.name, pa.string()) for field in fields(Reject)])


def rows_table(rows: Sequence[Row]) -> pa.Table:
    return pa.Table.from_pylist([_cells(row) for row in rows], ROW_SCHEMA)


def rejects_table(rejects: Sequence[Reject]) -> pa.Table:
    cells = [{name: getattr(reject, name) for name in REJECT_SCHEMA.names} for reject in rejects]
    return pa.Table.from_pylist(cells, REJECT_SCHEMA)


def _cells(row: Row) -> dict[str, Any]:
    cells = {name: getattr(row, name) for name in ROW_SCHEMA.names}
    for name in IMAGE_COLUMNS:
        if cells[name] is not None:
            cells[name] = {"bytes": cells[name], "path": None}
    if row.history is not None:
        cells["history"] = [(turn.question, turn.answer) for turn in row.history]
    return cells
