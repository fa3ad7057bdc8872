"""Trimming the rows that passed their checks, so that none stands without its counterpart."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from perturb.core.records import Expect, Origin
from perturb.core.splits import is_control
from perturb.planning.rows import PlannedRow, perturbation

Kind = tuple[str | None, str, Expect]
_POOR, _FLAWLESS = 0.4, 0.95


def trimmed(rows: Sequence[PlannedRow], splits: Collection[str]) -> list[PlannedRow]:
    """One question's rows: a probe's are balanced, and a control stays only with an edit to control.

    `splits` are those that were asked for. An edit of another one is there as a control.
    """
    edited = _without_spare([row for row in rows if not is_control(row.split)], splits)
    if edited and edited[0].question.origin is Origin.PROBE:
        edited = _without_spare(_balanced(edited), splits)
    return edited + [row for row in rows if any(one.is_controlled_by(row) for one in edited)]


def is_outdone(plausibility: float | None, best: float | None, ratio: float) -> bool:
    """By the odds, since the score is crowded at both ends.

    Past `_FLAWLESS` there is nothing to choose. Under `_POOR`, one picture is enough.
    """
    if plausibility is None or best is None:
        return False
    own, its = (min(one, _FLAWLESS) / (1 - min(one, _FLAWLESS)) for one in (plausibility, best))
    return own < (its if ratio and best < _POOR else ratio * its)


def most_plausible(
    questions: list[list[PlannedRow]], splits: Collection[str], ratio: float
) -> list[list[PlannedRow]]:
    """Each question's trimmed rows, without those far less plausible than the best of their kind.

    An asked question's rows compete with each other. A probe's compete with those of all the photo's probes.
    A poor row stays if a probe would lose its last row with it, or its balance would cost a best one.
    """
    questions, best = list(questions), _best(chain(*questions))
    poor = [
        (row.edit.plausibility or 0, at, row)
        for at, rows in enumerate(questions)
        for row in rows
        if is_outdone(row.edit.plausibility, best.get(_kind(row)), ratio)
    ]
    for _, at, row in sorted(poor, key=lambda one: one[0]):
        fewer = trimmed([other for other in questions[at] if other is not row], splits)
        if fewer and _best(chain(fewer, *questions[:at], *questions[at + 1 :])) == best:
            questions[at] = fewer
    return questions


def _kind(row: PlannedRow) -> Kind:
    """What a row competes in. A probe's row with no score competes with none, so it is not given up."""
    shared = row.question.origin is Origin.PROBE and row.edit.plausibility is not None
    return None if shared else row.question.id, row.split, row.label.expect


def _best(rows: Iterable[PlannedRow]) -> dict[Kind, float]:
    best: dict[Kind, float] = {}
    for row in rows:
        if not is_control(row.split):
            best[_kind(row)] = max(best.get(_kind(row), 0.0), row.edit.plausibility or 0.0)
    return best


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
