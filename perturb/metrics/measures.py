"""Each metric as a value for each question, so that a question's variants are averaged first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from perturb.core.records import WHOLE_BACKGROUND, Expect
from perturb.core.splits import SplitInfo, is_control
from perturb.metrics.graded import Graded, QuestionKey, Status
from perturb.metrics.intervals import PerQuestion
from perturb.metrics.ranking import Place, Places, reciprocal_ranks
from perturb.replies.words import normalise
from perturb.replies.wrappers import final_text

Variants = Mapping[QuestionKey, Sequence[Graded]]
"""The rows of one split that have a reply, by question."""

Measure = tuple[str, PerQuestion]

_BEAF = {
    ("yes", "no"): "beaf_true_understanding",
    ("no", "yes"): "beaf_ignorance",
    ("yes", "yes"): "beaf_stubborn_yes",
    ("no", "no"): "beaf_stubborn_no",
}
_BEAF_OTHER = "beaf_other"
_FPVG = {
    (True, True): "fpvg_grounded_right",
    (True, False): "fpvg_grounded_wrong",
    (False, True): "fpvg_ungrounded_right",
    (False, False): "fpvg_ungrounded_wrong",
}


def by_question(rows: Iterable[Graded]) -> Variants:
    variants = defaultdict(list)
    for row in rows:
        if row.replied:
            variants[row.question].append(row)
    return dict(variants)


def where(variants: Variants, keep: Callable[[Graded], object]) -> Variants:
    return {key: kept for key, rows in variants.items() if (kept := list(filter(keep, rows)))}


def mean_of(variants: Variants, value: Callable[[Graded], float | None]) -> PerQuestion:
    """Rows whose value is None stay out."""
    return {
        key: fmean(values)
        for key, rows in variants.items()
        if (values := [one for one in map(value, rows) if one is not None])
    }


def minus(first: PerQuestion, second: PerQuestion) -> PerQuestion:
    return {key: value - second[key] for key, value in first.items() if key in second}


def accuracy(variants: Variants) -> PerQuestion:
    return mean_of(variants, lambda row: row.credit)


def abstains(variants: Variants) -> PerQuestion:
    return mean_of(variants, lambda row: row.status == Status.ABSTAINED)


def gives_source_answer(variants: Variants) -> PerQuestion:
    return mean_of(variants, lambda row: row.gives_source_answer)


def places(variants: Variants) -> Places:
    ranked = where(variants, lambda row: row.rank).items()
    return {key: [Place.around(row.rank or 0, row.tied or 1) for row in rows] for key, rows in ranked}


def mrr_gap(first: Variants, second: Variants) -> PerQuestion:
    return minus(reciprocal_ranks(places(first)), reciprocal_ranks(places(second)))


def paired_accuracy(first: Variants, second: Variants) -> tuple[PerQuestion, PerQuestion]:
    """Both accuracies on the questions that both have, by one rule.

    Human votes give partial credit and a list of synonyms does not. Where a question has one of each, both
    sides are scored right or wrong, or the difference would partly measure the kind of label.
    """
    first, second = (where(side, lambda row: row.credit is not None) for side in (first, second))
    shared = [key for key in first if key in second]
    mixed = {key for key in shared if not all(row.voted for row in (*first[key], *second[key]))}

    def scored(side: Variants) -> PerQuestion:
        rows = {key: side[key] for key in shared}
        return mean_of(rows, lambda row: row.correct if row.question in mixed else row.credit)

    return scored(first), scored(second)


def accuracy_gap(first: Variants, second: Variants) -> PerQuestion:
    """Two models' difference in accuracy, row by row."""
    theirs = {row.id: row.credit for rows in second.values() for row in rows if row.credit is not None}
    shared = where(first, lambda row: row.id in theirs)
    return mean_of(shared, lambda row: (row.credit or 0.0) - theirs[row.id])


def controlled(
    edit: SplitInfo | None, rows: Variants, splits: Mapping[str, Variants]
) -> tuple[Variants, Variants]:
    """Some of a split's rows, and what they are measured against."""
    if not (edit and edit.control):
        return {}, {}
    controls = splits.get(edit.control, {})
    return with_own_controls(rows, controls) if is_control(edit.control) else (rows, controls)


def with_own_controls(edited: Variants, controls: Variants) -> tuple[Variants, Variants]:
    """The edited rows whose control was answered, and that control for each of them."""
    own = {id_: control for rows in controls.values() for control in rows for id_ in control.control_of}
    paired = where(edited, lambda row: row.id in own)
    return paired, {key: [own[row.id] for row in rows] for key, rows in paired.items()}


def flips(after: PerQuestion, original: Variants) -> Iterator[Measure]:
    """`after` is the share of each question's variants that count as correct."""
    before = {key: original[key][0].correct for key in after if key in original}
    yield "correct_to_incorrect", {key: 1 - after[key] for key, correct in before.items() if correct}
    yield "incorrect_to_correct", {key: after[key] for key, correct in before.items() if not correct}


def pair_accuracy(edited: Variants, original: Variants) -> PerQuestion:
    """Right both before the edit and after one that changed the answer.

    One reply to both never is, though three votes in ten would let it pass on the original.
    """
    changed = where(edited, lambda row: row.expect == Expect.CHANGED and row.question in original)

    def both(row: Graded) -> bool:
        before = original[row.question][0]
        return bool(row.correct and before.correct) and not same_reply(row, before)

    return mean_of(changed, both)


def grounding(variants: Variants) -> Iterator[Measure]:
    yield "grounding_ap", mean_of(variants, lambda row: row.grounding_ap)
    yield "grounding_ap_right", mean_of(variants, lambda row: row.grounding_ap if row.correct else None)
    wrong = where(variants, lambda row: row.correct is False)
    yield "grounding_ap_wrong", mean_of(wrong, lambda row: row.grounding_ap)


def fpvg_shares(original: Variants, background: Variants, foreground: Variants) -> Iterator[Measure]:
    """Well grounded: the reply holds without the background, and changes without the foreground."""
    relevant = where(background, lambda row: (row.edit_kind or "").startswith(WHOLE_BACKGROUND))
    outcomes = {}
    for key in relevant:
        if key in original and key in foreground:
            first = original[key][0]
            holds = all(_reply(row) == _reply(first) for row in relevant[key])
            changes = all(_reply(row) != _reply(first) for row in foreground[key])
            outcomes[key] = holds and changes, bool(first.correct)
    for outcome, share in _FPVG.items():
        yield share, {key: float(found == outcome) for key, found in outcomes.items()}


def same_reply(first: Graded, second: Graded) -> bool:
    """One letter is one reply, though an edit may have put another option under it."""
    return first.raw == second.raw or _reply(first) == _reply(second)


def _reply(row: Graded) -> str:
    return normalise(row.prediction or final_text(row.raw or ""))


def beaf_shares(removed: Variants, original: Variants) -> Iterator[Measure]:
    """What a model says to "is there an X" before and after X is removed. The shares add up to one."""
    asked = where(
        removed,
        lambda row: (
            row.question_type == "existence"
            and row.expect == Expect.CHANGED
            and normalise(row.source_answer) == "yes"
            and row.question in original
        ),
    )
    outcomes = {
        key: [
            _BEAF.get((original[key][0].prediction or "", row.prediction or ""), _BEAF_OTHER) for row in rows
        ]
        for key, rows in asked.items()
    }
    for share in (*_BEAF.values(), _BEAF_OTHER):
        yield share, {key: found.count(share) / len(found) for key, found in outcomes.items()}
