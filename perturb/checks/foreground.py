"""A removal that was planned on a scene graph may change no pixel of what it keeps."""

from collections.abc import Iterator

import numpy as np

from perturb.checks.inspector import Check
from perturb.edits.plan import PlannedRow, RemoveRegions
from perturb.rejects import Reason
from perturb.render.painter import Painter, Picture


def untouched(row: PlannedRow, picture: Picture, painter: Painter) -> Iterator[Check]:
    if isinstance(row.edit, RemoveRegions) and row.label.answer == row.question.answer:
        painted = int(np.count_nonzero(painter.union(row.kept) & picture.mask))
        yield Check("foreground_painted", painted, not painted, Reason.KEPT_DAMAGED)
