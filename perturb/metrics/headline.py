"""The two measures to read first, `follows` and `distracted`, and two models' differences in them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from perturb.core.records import Expect, Origin
from perturb.core.splits import Split, SplitInfo, is_edit
from perturb.metrics import measures
from perturb.metrics.graded import Graded, rows_having
from perturb.metrics.intervals import TAIL, Estimate, PerQuestion
from perturb.metrics.measures import Variants
from perturb.metrics.weighted import weighted_difference, weighted_rate

ALL = "all"
"""The `split` and the `origin` of a headline."""

FOLLOWS, DISTRACTED, ACCURACY, OVER_BLIND = "follows", "distracted", "accuracy", "minus_blind"

Edits = Mapping[str, SplitInfo]


def distracted(edit: SplitInfo | None, rows: Variants, splits: Mapping[str, Variants]) -> PerQuestion:
    """Accuracy on the control minus that on the edit, where the edit keeps the answer."""
    kept = measures.where(rows, lambda row: row.expect == Expect.SAME)
    edited, control = measures.paired_accuracy(*measures.controlled(edit, kept, splits))
    return measures.minus(control, edited)


def headlines(rows: Iterable[Graded], edits: Edits) -> dict[str, Estimate]:
    """Each headline that some row bears on."""
    kinds = _by_kind(_by_split(rows), edits)
    found = {FOLLOWS: weighted_rate(kinds[FOLLOWS]), DISTRACTED: weighted_difference(kinds[DISTRACTED])}
    return {metric: one for metric, one in found.items() if one}


def gaps(
    first: Sequence[Graded], second: Sequence[Graded], edits: Edits, tail: float = TAIL
) -> dict[str, Estimate]:
    """The first model minus the second, in the headlines and plain accuracy, on rows that both answered."""
    sides = [_on_shared_rows(first, second, edits), _on_shared_rows(second, first, edits)]
    found = {
        metric: weighted_difference(map(measures.minus, kinds, sides[1][metric]), tail)
        for metric, kinds in sides[0].items()
    }
    return {metric: one for metric, one in found.items() if one}


def _on_shared_rows(
    rows: Sequence[Graded], others: Sequence[Graded], edits: Edits
) -> dict[str, list[PerQuestion]]:
    shared = {row.id for row in others if row.replied}
    splits = _by_split(row for row in rows if row.id in shared)
    shared.clear()
    return _by_kind(splits, edits) | {ACCURACY: [measures.accuracy(unedited(splits.get(Split.ORIGINAL, {})))]}


def unedited(original: Variants) -> Variants:
    """What plain accuracy is over: the user's own questions, or the probes where there are none."""
    return measures.where(original, lambda row: row.origin == Origin.ASKED) or original


def unmoved_by(rows: Sequence[Graded]) -> int:
    """How many edits changed or took away the answer, if the reply changed after none. Otherwise 0."""
    before = {row.question: row for row in rows_having(rows, "split", Split.ORIGINAL) if row.replied}
    after = [row for row in rows if row.replied and row.expect != Expect.SAME and row.question in before]
    return len(after) if all(measures.same_reply(row, before[row.question]) for row in after) else 0


def _by_split(rows: Iterable[Graded]) -> dict[str, Variants]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.split].append(row)
    return {split: measures.by_question(grouped[split]) for split in sorted(grouped)}


def _by_kind(splits: Mapping[str, Variants], edits: Edits) -> dict[str, list[PerQuestion]]:
    edited, original = list(filter(is_edit, splits)), splits.get(Split.ORIGINAL, {})
    return {
        FOLLOWS: [measures.pair_accuracy(splits[split], original) for split in edited],
        DISTRACTED: [distracted(edits.get(split), splits[split], splits) for split in edited],
    }
