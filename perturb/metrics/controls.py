"""Which edited rows each control row belongs to."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow.compute as pc

from perturb.core.splits import Split, is_control
from perturb.store.dataset import Dataset
from perturb.store.lookup import rows_with

_COLUMNS = ("id", "image_id", "source_id", "split", "edited_area", "control_of")
# A decoy has its removal's shape at 0.7 to 1 of its sides, and a margin that no frame or neighbour trims.
_DECOY_AREAS = (0.45, 1.6)


def control_links(dataset: Dataset) -> dict[str, tuple[str, ...]]:
    """The ids of each control row's edits, by its own id."""
    batches = dataset.batches(["id", "control_of"], filter(is_control, dataset.splits))
    stated = {row["id"]: tuple(row["control_of"] or ()) for batch in batches for row in batch.to_pylist()}
    return stated | unstated_links(dataset)


def unstated_links(dataset: Dataset) -> dict[str, tuple[str, ...]]:
    """Those of the control rows that name no edit themselves, as in release 0.1."""
    controls = dataset.table(["source_id", "control_of"], filter(is_control, dataset.splits))
    silent = controls.filter(pc.equal(pc.list_value_length(controls["control_of"]).fill_null(0), 0))
    by_question = defaultdict(list)
    for row in rows_with(dataset, _COLUMNS, set(silent["source_id"].to_pylist()), by="source_id"):
        by_question[row["image_id"], row["source_id"]].append(row)
    return {
        control["id"]: tuple(row["id"] for row in rows if _could_control(control, row, dataset))
        for rows in by_question.values()
        for control in rows
        if is_control(control["split"]) and not control["control_of"]
    }


def _could_control(control: Mapping[str, Any], row: Mapping[str, Any], dataset: Dataset) -> bool:
    """A hole controls removals of about its size."""
    if not (edit := dataset.manifest.edits.get(row["split"])) or edit.control != control["split"]:
        return False
    low, high = (share * row["edited_area"] for share in _DECOY_AREAS)
    return bool(control["split"] != Split.CONTROL_INPAINT or low <= control["edited_area"] <= high)
