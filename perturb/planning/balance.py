"""Trimming the rows that passed their checks, so that none stands without its counterpart."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from perturb.core.records import Expect, Origin
from perturb.core.splits import is_control
from perturb.planning.rows import PlannedRow, perturbation


def trimmed(rows: Sequence[PlannedRow], splits: Collection[str]) -> list[PlannedRow]:
    """One question's rows: a probe's are balanced, and a control stays only with an edit to control.

    `splits` are those that were asked for. An edit of another one is there as a control.
    """
    edited = _without_spare([row for row in rows if not is_control(row.split)], splits)
    if edited and edited[0].question.origin is Origin.PROBE:
        edited = _without_spare(_balanced(edited), splits)
    return edited + [row for row in rows if any(one.is_controlled_by(row) for one in edited)]


def most_plausible(rows: list[PlannedRow], splits: Collection[str], ratio: float) -> list[PlannedRow]:
    """Trimmed rows, without those far less plausible than the best of their split and kind of label.

    A poor row stays if a probe's balance would otherwise cost it all its rows of some split.
    """
    best: dict[tuple[str, Expect], float] = defaultdict(float)
    for row in rows:
        best[row.split, row.label.expect] = max(best[row.split, row.label.expect], row.edit.plausibility or 0)
    poor = [
        row
        for row in rows
        if row.edit.plausibility is not None
        and row.edit.plausibility < ratio * best[row.split, row.label.expect]
    ]
    for row in sorted(poor, key=lambda row: row.edit.plausibility or 0):
        fewer = trimmed([other for other in rows if other != row], splits)
        if _kinds(fewer) == _kinds(rows):
            rows = fewer
    return rows


def _kinds(rows: list[PlannedRow]) -> set[tuple[str, Expect]]:
    return {(row.split, row.label.expect) for row in rows if not is_control(row.split)}


def _without_spare(rows: list[PlannedRow], splits: Collection[str]) -> list[PlannedRow]:
    wanted = {*splits, *(perturbation(row.split).info.control for row in rows)}
    return [row for row in rows if row.split in wanted]


def _balanced(rows: list[PlannedRow]) -> list[PlannedRow]:
    """No answer may hold over half the rows, the original's included, or the text would give it away."""
    while rows:
        answers = Counter([rows[0].question.answer, *(row.label.answer for row in rows)])
        commonest, count = answers.most_common(1)[0]
        if 2 * count <= answers.total():
            break
        splits = Counter(row.split for row in rows if row.label.answer == commonest)
        fullest = max(splits, key=lambda split: (splits[split], -perturbation(split).probe_priority))
        rows.pop(
            max(i for i, row in enumerate(rows) if (row.split, row.label.answer) == (fullest, commonest))
        )
    return rows
