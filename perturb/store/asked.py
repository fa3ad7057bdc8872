"""What became of each question that the user asked: its edits, or the one reason why it has none."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perturb.core.records import PROBE_PREFIX, Origin
from perturb.core.rejects import Reason
from perturb.core.splits import in_split_order, is_edit
from perturb.store.dataset import TEXT_BATCH_ROWS, Dataset, reject_batches
from perturb.store.lookup import QUESTION_KEY, same_question

_COLUMNS = ("image_id", "source_id", "split", "origin", "question", "source_answer", "user_columns")
_KEY = itemgetter(*QUESTION_KEY)
_NOT_A_PROBE = ~pc.starts_with(pc.field("source_id"), PROBE_PREFIX)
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
    found: dict[tuple[str, str], Asked] = {}
    for batch in dataset.batches(_COLUMNS):  # The originals come first.
        for row in batch.filter(pc.field("origin") == str(Origin.ASKED)).to_pylist():
            key = row["image_id"], row["source_id"]
            one = found[key] = found.get(key) or _asked(row)
            if is_edit(row["split"]) and row["split"] not in one.edits:
                found[key] = replace(one, edits=_with_edit(one.edits, row["split"]))
    for key, rejects in _rejects_by_question(dataset):
        if not (one := found.get(key) or _asked(rejects[0])).edits:
            reason, detail = _main_reason(rejects)
            found[key] = replace(one, reason=reason, detail=detail)
    return sorted(found.values(), key=lambda one: one.image_id)


def questions_lost(questions: Iterable[Asked]) -> list[tuple[str, int]]:
    """Each reason with the number of questions that it left without an edit, the largest first."""
    return _largest_first(Counter(one.reason for one in questions if one.reason))


def questions_lost_in_build(dataset: Dataset) -> list[tuple[str, int]]:
    """The same without holding the questions. It counts on a build writing a photo's rejects together."""
    batches = dataset.batches(QUESTION_KEY, filter(is_edit, dataset.splits))
    keys = (
        key for batch in batches for key in set(zip(*(one.to_pylist() for one in batch.columns), strict=True))
    )
    edited, lost = np.sort(np.fromiter(map(hash, keys), np.int64)), Counter[str]()
    rejects = _question_rejects(batch.filter(_NOT_A_PROBE) for batch in reject_batches(dataset))
    for _, of_photo in groupby(rejects, itemgetter("image_id")):
        for key, own in groupby(sorted(of_photo, key=_KEY), _KEY):
            if edited.searchsorted(hash(key)) == edited.searchsorted(hash(key), "right"):
                lost[_main_reason(list(own))[0]] += 1
    return _largest_first(lost)


def _largest_first(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def meaning_of(reason: str | None) -> str:
    """Empty for a reason that this release does not know."""
    return _REASONS[reason].meaning if reason in _REASONS else ""


def _rejects_by_question(dataset: Dataset) -> Iterator[tuple[tuple[str, str], list[dict[str, Any]]]]:
    rejects = dataset.rejects().filter(_NOT_A_PROBE)
    batches = rejects.take(pc.sort_indices(same_question(rejects, rejects))).to_batches(TEXT_BATCH_ROWS)
    return ((key, list(own)) for key, own in groupby(_question_rejects(batches), _KEY))


def _question_rejects(batches: Iterable[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
    records = (one for batch in batches for one in batch.to_pylist())
    # A photo without questions is refused under its own id.
    return (one for one in records if one["question"] or one["source_id"] != one["image_id"])


def _asked(first: Mapping[str, Any]) -> Asked:
    cells = first["question"], first.get("source_answer"), first["user_columns"]
    return Asked(first["image_id"], first["source_id"], *cells, (), None, "")


@cache
def _with_edit(edits: tuple[str, ...], split: str) -> tuple[str, ...]:
    return tuple(in_split_order([*edits, split]))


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
