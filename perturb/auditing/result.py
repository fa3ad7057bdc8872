"""What an audit found, and how it is printed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from perturb.auditing.choosing import Row
from perturb.core.splits import Split, in_split_order
from perturb.metrics.human import ALL_EDITED
from perturb.metrics.intervals import estimate
from perturb.metrics.labels import AcceptedAnswers
from perturb.metrics.summary import wrapped
from perturb.metrics.synonyms import Synonyms
from perturb.metrics.tables import aligned
from perturb.replies.options import OPTION_LETTERS
from perturb.replies.reading import read_answer, wordings
from perturb.replies.words import ABSTAINED
from perturb.store.reviews import ReviewerKind
from perturb.store.verdicts import Verdict

_TITLES = {Split.ORIGINAL: "original (unedited)", ALL_EDITED: "all edited rows"}
_LEGEND = (
    "valid: the judge says that the label holds. In percent, with [95% intervals] over photos. "
    "agreed: its own answer, given before it saw the label, was the label."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgedRow:
    """`answer` and `note` are the judge's two replies. `valid` is None without a verdict.

    `answered_right` is None where the answer cannot be graded, and `accepts_decoy` without a wrong label.
    """

    id: str
    split: str
    image_id: str
    question: str
    label: str
    answer: str | None
    note: str | None
    valid: bool | None
    error: str | None
    answered_right: bool | None
    accepts_decoy: bool | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Validity:
    """Counts of one split's rows. `percent` is `valid` over `judged`, and lies in `low`..`high` (95%)."""

    split: str
    judged: int
    valid: int
    percent: float | None
    low: float | None
    high: float | None
    answered_right: int
    unreadable: int
    errors: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Audit:
    """`splits` runs from `original` to the total, `edited`. Of the `rows`, `reused` were judged before."""

    name: str
    labelled_by: ReviewerKind = ReviewerKind.MODEL
    splits: Sequence[Validity]
    warnings: Sequence[str]
    reused: int
    input_tokens: int
    output_tokens: int
    rows: Sequence[JudgedRow]

    def __str__(self) -> str:
        header = ["split", "judged", "valid", "valid %", "agreed", "unreadable", "errors"]
        table = aligned([header, *map(_cells, self.splits)])
        title = f"Verdicts of {self.name}. They are model-labelled: no person checked them."
        return "\n\n".join([title, "\n".join(table), wrapped([_LEGEND])])


def judged_row(verdict: Verdict, row: Row, synonyms: Synonyms) -> JudgedRow:
    return JudgedRow(
        **{column: row[column] for column in ("id", "split", "image_id", "question")},
        label=verdict.label,
        answer=verdict.answer,
        note=verdict.note,
        valid=verdict.valid,
        error=verdict.error,
        answered_right=_is_right(verdict.answer, row, synonyms) if verdict.answer else None,
        accepts_decoy=verdict.accepts_decoy,
    )


def by_split(rows: Sequence[JudgedRow]) -> list[Validity]:
    groups: Mapping[str, list[JudgedRow]] = defaultdict(list)
    for row in rows:
        groups[row.split].append(row)
    edited = [row for row in rows if row.split != Split.ORIGINAL]
    found = [_validity(split, groups[split]) for split in in_split_order(groups)]
    return [*found, _validity(ALL_EDITED, edited)] if edited else found


def _is_right(answer: str, row: Row, synonyms: Synonyms) -> bool | None:
    if len(row["options"] or ()) > len(OPTION_LETTERS):
        return None  # Of a dialog's hundred candidates, even a good judge often picks a rewording.
    if accepted := AcceptedAnswers.of(row, synonyms):
        return accepted.accepts(wordings(answer, row["question"], row["options"]))
    return read_answer(answer, row["question"], row["options"]) == ABSTAINED


def _validity(split: str, rows: Sequence[JudgedRow]) -> Validity:
    judged = [row for row in rows if row.valid is not None]
    found = estimate({(row.image_id, row.id): float(bool(row.valid)) for row in judged})
    shares = (found.value, found.low, found.high) if found else (None, None, None)
    percent, low, high = (None if share is None else 100 * share for share in shares)
    errors = sum(bool(row.error) for row in rows)
    return Validity(
        split=split,
        judged=len(judged),
        valid=sum(bool(row.valid) for row in judged),
        percent=percent,
        low=low,
        high=high,
        answered_right=sum(bool(row.answered_right) for row in judged),
        unreadable=len(rows) - len(judged) - errors,
        errors=errors,
    )


def _cells(one: Validity) -> list[str]:
    share = "-" if one.percent is None else f"{one.percent:.1f}"
    if one.low is not None:
        share += f" [{one.low:.0f}, {one.high:.0f}]"
    counts = [
        f"{count:,}" for count in (one.judged, one.valid, one.answered_right, one.unreadable, one.errors)
    ]
    return [_TITLES.get(one.split, one.split), *counts[:2], share, *counts[2:]]
