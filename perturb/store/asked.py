"""What became of each question that the user asked: its edits, or the one reason why it has none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow.compute as pc

from perturb.core.records import PROBE_PREFIX, Origin
from perturb.core.rejects import Reason
from perturb.core.splits import Split, in_split_order, is_edit
from perturb.store.dataset import Dataset

_COLUMNS = ("image_id", "source_id", "split", "origin", "question", "source_answer", "user_columns")
_REASONS = {str(reason): reason for reason in Reason}
_LACKING_INPUT = (Reason.NO_SCENES_GIVEN, Reason.NO_DONOR)
# These say only that one edit does not suit the question, which is so for some edit of every question.
_BESIDE_THE_POINT = (
    *(Reason.ANSWER_NAMES_NO_CLASS, Reason.NO_NEW_LABEL, Reason.NOTHING_TO_REMOVE),
    *(Reason.NO_PLAIN_COLOUR, Reason.NEEDS_OLD_LOOKS),
)


@dataclass(frozen=True, slots=True)
class Asked:
    """It has `edits` or a `reason`. `answer` is None where the question has no row."""

    image_id: str
    source_id: str
    question: str | None
    answer: str | None
    user_columns: str | None
    edits: tuple[str, ...]
    reason: str | None
    detail: str


def asked_questions(dataset: Dataset) -> list[Asked]:
    """By photo."""
    rows, rejects = defaultdict(list), defaultdict(list)
    for row in dataset.table(_COLUMNS).filter(pc.field("origin") == str(Origin.ASKED)).to_pylist():
        rows[row["image_id"], row["source_id"]].append(row)
    for one in dataset.rejects().filter(~pc.starts_with(pc.field("source_id"), PROBE_PREFIX)).to_pylist():
        # A photo without questions is refused under its own id.
        if one["question"] or one["source_id"] != one["image_id"]:
            rejects[one["image_id"], one["source_id"]].append(one)
    keys = sorted(rows | rejects, key=lambda key: key[0])
    return [_asked(key, rows.get(key, ()), rejects.get(key, ())) for key in keys]


def questions_lost(questions: Iterable[Asked]) -> list[tuple[str, int]]:
    """Each reason with the number of questions that it left without an edit, the largest first."""
    lost = Counter(one.reason for one in questions if one.reason)
    return sorted(lost.items(), key=lambda item: (-item[1], item[0]))


def meaning_of(reason: str | None) -> str:
    """Empty for a reason that this release does not know."""
    return _REASONS[reason].meaning if reason in _REASONS else ""


def _asked(
    key: tuple[str, str], rows: Sequence[Mapping[str, Any]], rejects: Sequence[Mapping[str, Any]]
) -> Asked:
    first = next((row for row in rows if row["split"] == Split.ORIGINAL), [*rows, *rejects][0])
    edits = tuple(in_split_order(row["split"] for row in rows if is_edit(row["split"])))
    reason, detail = _main_reason(rejects) if rejects and not edits else (None, "")
    cells = first["question"], first.get("source_answer"), first["user_columns"]
    return Asked(*key, *cells, edits, reason, detail)


def _main_reason(rejects: Sequence[Mapping[str, Any]]) -> tuple[str, str]:
    """That which stopped the most edits, or else the edit that came nearest to being made."""
    edits_stopped = Counter(reason for reason, _ in {(one["reason"], one["split"]) for one in rejects})

    def weight(reject: Mapping[str, Any]) -> tuple[bool, bool, int, bool, bool]:
        reason = reject["reason"]
        painted = reason in _REASONS and _REASONS[reason].stage in ("render", "check")
        whole, telling = reject["split"] is None, reason not in _BESIDE_THE_POINT
        whole |= reason == Reason.DISPUTED_ANSWER  # An edit was ready, and nothing else stopped it.
        return whole, telling, edits_stopped[reason], reason in _LACKING_INPUT, painted

    main = max(rejects, key=weight)
    return main["reason"], main["detail"] or ""
