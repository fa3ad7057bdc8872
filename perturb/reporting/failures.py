"""The few mistakes that say most about a model, for the top of the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from perturb.core.hashing import draw
from perturb.core.records import Expect, Origin
from perturb.core.splits import Split, is_edit
from perturb.metrics.graded import Graded
from perturb.replies.wrappers import final_text
from perturb.reporting.thumbnails import row_thumbnail
from perturb.reporting.words import clipped
from perturb.store.dataset import Dataset
from perturb.store.lookup import locate, read_at

SHOWN = 3
_KINDS = ("Missed the change", "Misread the change", "Was thrown by a change", "Wrong without any edit")


class Mistake(NamedTuple):
    """`kind` is a place in `_KINDS`. `before` is None for a mistake on an unedited photo."""

    kind: int
    before: Graded | None
    wrong: Graded


@dataclass(frozen=True)
class Shown:
    picture: str
    question: str
    said: str
    label: str
    right: bool


@dataclass(frozen=True)
class Failure:
    """`sides` is the photo before and after the edit, or the unedited one alone."""

    title: str
    edit: str
    sides: list[Shown]


def telling_mistakes(rows: Sequence[Graded]) -> list[Mistake]:
    """Each on a photo of its own, and after as many kinds of edit as there are."""
    right = {row.question: row for row in rows if row.split == Split.ORIGINAL and row.correct}
    failed_control = {id_ for row in rows if row.correct is False for id_ in row.control_of}
    found = []
    for row in (row for row in rows if row.correct is False):
        if row.split == Split.ORIGINAL:
            found.append(Mistake(3, None, row))
        elif is_edit(row.split) and (before := right.get(row.question)):
            if row.expect == Expect.CHANGED:
                found.append(Mistake(0 if row.gives_source_answer else 1, before, row))
            elif row.id not in failed_control:  # Or the marks of editing could be to blame.
                found.append(Mistake(2, before, row))
    # A large edit is one that the reader can see in a small picture.
    found.sort(key=lambda one: (one.wrong.origin != Origin.ASKED, -one.wrong.edited_area, draw(one.wrong.id)))
    chosen: list[Mistake] = []
    while found and len(chosen) < SHOWN:
        used = Counter(one.wrong.split for one in chosen)
        chosen.append(min(found, key=lambda one: (one.before is None, used[one.wrong.split], one.kind)))
        found = [one for one in found if one.wrong.image_id != chosen[-1].wrong.image_id]
    return chosen


def illustrated(dataset: Dataset, mistakes: Sequence[Mistake]) -> list[Failure]:
    ids = {row.id for one in mistakes for row in (one.before, one.wrong) if row}
    stored = read_at(dataset, locate(dataset, ids).values(), ["id", "question", "answer", "image"])
    cells = {row["id"]: row for row in stored}

    def shown(row: Graded) -> Shown:
        own, said = cells[row.id], final_text(row.raw or "")
        texts = (clipped(own["question"], 140), clipped(said, 60), clipped(own["answer"], 60))
        question, said, label = (text or "" for text in texts)
        return Shown(row_thumbnail(dataset, own)[0], question, said, label, bool(row.correct))

    edits = dataset.manifest.edits
    return [
        Failure(
            _KINDS[one.kind],
            edits[one.wrong.split].title.lower() if one.wrong.split in edits else "",
            [shown(row) for row in (one.before, one.wrong) if row],
        )
        for one in mistakes
    ]
