"""The scores of each model that has answered a dataset, and the difference between two of them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass

from perturb.core.errors import InputError
from perturb.core.records import Expect, Origin
from perturb.core.splits import GRE_SPLITS, Split, SplitInfo, in_split_order, is_edit
from perturb.metrics import headline, measures, ranking
from perturb.metrics.graded import Graded, Status, rows_having
from perturb.metrics.grading import grade
from perturb.metrics.headline import ACCURACY, ALL, DISTRACTED, FOLLOWS
from perturb.metrics.human import Finding, Reviewed
from perturb.metrics.intervals import Estimate, PerQuestion, estimate
from perturb.metrics.measures import Measure, Variants
from perturb.metrics.reach import outside_vocabulary
from perturb.metrics.runs import GradedModel, models_of
from perturb.store.dataset import Dataset
from perturb.store.reviews import flagged_ids

ALL_GRE = "gre"
"""The `split` of a score that spans generalizability, robustness and extensibility."""

RANDOMISED = "randomized_objects"
"""The `split` of a region model's answers to the originals with its features replaced by noise."""

COUNTS = {"missing": Status.MISSING, "errors": Status.ERROR, "unparsed": Status.UNPARSED}


@dataclass(frozen=True, slots=True)
class Score:
    """A rate in percent over `n` questions with its 95% interval, or one of `COUNTS` among `n` rows."""

    model: str
    split: str
    origin: str
    metric: str
    value: float
    low: float | None
    high: float | None
    n: int
    photos: int


def score(
    dataset_dir: str | os.PathLike[str], names: Sequence[str] | None = None, *, skip_flagged: bool = False
) -> list[Score]:
    """Score the named models, or all, and any reviews. docs/metrics.md defines each metric."""
    dataset = Dataset.open(dataset_dir)
    left_out = flagged_ids(dataset) if skip_flagged else frozenset()
    reviewed = Reviewed(dataset, left_out)
    models = models_of(dataset, names, left_out, required=not reviewed.reviews)
    return score_models(dataset, models, reviewed)


def score_models(dataset: Dataset, models: Iterable[GradedModel], reviewed: Reviewed) -> list[Score]:
    scores = []
    for model in models:
        scores += score_rows(model, dataset.manifest.edits)
        scores += _rates(reviewed.gaps(model.name, model.rows))
        if model.run and model.run.answer_vocabulary:
            replied = {row.id for row in model.rows if row.replied}
            scores += _rates(outside_vocabulary(dataset, model.name, model.run.answer_vocabulary, replied))
    return scores + _rates(reviewed.findings())


def score_rows(graded: GradedModel, edits: Mapping[str, SplitInfo]) -> list[Score]:
    """Score any selection of graded rows. Paired metrics need the `original` and control rows among them."""
    model = graded.name
    scores = headline_scores(model, headline.headlines(graded.rows, edits))
    return scores + [one for origin in Origin for one in _scores_of(origin, graded, edits)]


def _scores_of(origin: Origin, graded: GradedModel, edits: Mapping[str, SplitInfo]) -> Iterator[Score]:
    model, by_split = graded.name, _by_split(graded.rows, origin)
    splits = _replied(by_split)
    for split, variants in splits.items():
        for metric, values in _measures(split, edits.get(split), splits, graded.may_abstain):
            yield from rate(model, split, origin, metric, values)
        over_blind = measures.accuracy_gap(variants, _one_split(graded.blind, origin, split))
        yield from rate(model, split, origin, "minus_blind", over_blind)
        yield from _mean_rank(model, split, origin, variants)
        yield from _counts(model, split, origin, by_split[split])
    randomised = _one_split(graded.random, origin, Split.ORIGINAL)
    for metric, values in _randomised(randomised, splits.get(Split.ORIGINAL, {})):
        yield from rate(model, RANDOMISED, origin, metric, values)
    parts = [measures.accuracy(splits.get(split, {})) for split in GRE_SPLITS]
    yield from rate(model, ALL_GRE, origin, "gre", *parts)
    yield from rate(model, ALL_GRE, origin, "gre_shared", *_on_shared_questions(parts))


def compare(
    dataset_dir: str | os.PathLike[str], name_a: str, name_b: str, *, skip_flagged: bool = False
) -> list[Score]:
    """A minus B, in the headlines and accuracy, on the rows that both answered. `missing` counts the rest."""
    dataset = Dataset.open(dataset_dir)
    left_out = flagged_ids(dataset) if skip_flagged else frozenset()
    rows_a, rows_b = grade(dataset, name_a, left_out), grade(dataset, name_b, left_out)
    if not (scores := compare_rows(f"{name_a} - {name_b}", rows_a, rows_b, dataset.manifest.edits)):
        raise InputError(
            f"{name_a} and {name_b} have answered no row of {dataset.folder} in common. "
            "Evaluate both with the same --limit, --split and --origin."
        )
    return scores


def follows_by_split(dataset_dir: str | os.PathLike[str], name_a: str, name_b: str) -> list[Score]:
    """A minus B in `follows`, for each split and origin. `compare` gives it only over all of them."""
    dataset, scores = Dataset.open(dataset_dir), []
    graded = [grade(dataset, name, frozenset()) for name in (name_a, name_b)]
    for origin in Origin:
        for split in filter(is_edit, dataset.splits):
            first, second = (
                measures.pair_accuracy(
                    _one_split(rows, origin, split), _one_split(rows, origin, Split.ORIGINAL)
                )
                for rows in graded
            )
            gaps = measures.minus(first, second)
            scores += rate(f"{name_a} - {name_b}", split, origin, FOLLOWS, gaps, signed=True)
    return scores


def compare_rows(
    model: str, rows_a: Sequence[Graded], rows_b: Sequence[Graded], edits: Mapping[str, SplitInfo]
) -> list[Score]:
    """Nothing, when no row has a reply from both."""
    if not any(a.replied and b.replied for a, b in zip(rows_a, rows_b, strict=True)):
        return []
    leads = headline.gaps(rows_a, rows_b, edits)
    scores = headline_scores(model, {metric: one for metric, one in leads.items() if metric != ACCURACY})
    for origin in Origin:
        gaps = {}
        for split in in_split_order({row.split for row in rows_having(rows_a, "origin", origin)}):
            rows = list(rows_having(rows_having(rows_a, "split", split), "origin", origin))
            gaps[split], mrr, missing = _split_gaps(rows, _one_split(rows_b, origin, split))
            scores += rate(model, split, origin, "accuracy", gaps[split], signed=True)
            scores += rate(model, split, origin, "mrr", mrr, signed=True)
            scores.append(_count(model, split, origin, "missing", missing, rows))
        parts = [gaps.get(split, {}) for split in GRE_SPLITS]
        scores += rate(model, ALL_GRE, origin, "gre", *parts, signed=True)
        scores += rate(model, ALL_GRE, origin, "gre_shared", *_on_shared_questions(parts), signed=True)
    return scores


def _split_gaps(rows: Sequence[Graded], other: Variants) -> tuple[PerQuestion, PerQuestion, int]:
    """In accuracy and in MRR, and how many of the rows one side or both did not answer."""
    own = measures.by_question(rows)
    both = {row.id for its in other.values() for row in its} & {row.id for row in rows if row.replied}
    ranked = (measures.where(side, lambda row: row.rank and row.id in both) for side in (own, other))
    return measures.accuracy_gap(own, other), measures.mrr_gap(*ranked), len(rows) - len(both)


def _measures(
    split: str, edit: SplitInfo | None, splits: Mapping[str, Variants], may_abstain: bool
) -> Iterator[Measure]:
    rows, original = splits[split], splits.get(Split.ORIGINAL, {})
    yield "accuracy", measures.accuracy(rows)
    yield from ranking.rank_rates(measures.places(rows))
    yield from measures.grounding(rows)
    if split == Split.ORIGINAL:
        background, foreground = (
            splits.get(one, {}) for one in (Split.BACKGROUND_REMOVAL, Split.FOREGROUND_REMOVAL)
        )
        yield from measures.fpvg_shares(rows, background, foreground)
        if may_abstain:
            yield "abstains", measures.abstains(rows)
        return
    after, before = measures.paired_accuracy(rows, original)
    yield "original_accuracy", before
    yield "minus_original", measures.minus(after, before)
    answerable = measures.where(rows, lambda row: row.credit is not None)
    yield (
        "minus_control",
        measures.minus(*measures.paired_accuracy(*measures.controlled(edit, answerable, splits))),
    )
    yield "mrr_minus_control", measures.mrr_gap(*measures.controlled(edit, answerable, splits))

    if edit and edit.removes_evidence:
        gone = measures.where(rows, lambda row: row.expect != Expect.SAME)
        yield from measures.flips(measures.gives_source_answer(gone), original)
        repeats = map(measures.gives_source_answer, measures.controlled(edit, gone, splits))
        yield "source_answer_minus_control", measures.minus(*repeats)
        yield from measures.beaf_shares(rows, original)
    else:
        yield from measures.flips(measures.mean_of(rows, lambda row: row.correct), original)
    pairs = measures.pair_accuracy(rows, original)
    yield "pair_accuracy", pairs
    yield FOLLOWS, pairs
    yield DISTRACTED, headline.distracted(edit, rows, splits)
    changed = measures.where(rows, lambda row: row.expect == Expect.CHANGED)
    yield "repeats_source", measures.gives_source_answer(changed)
    yield (
        "usual_colour",
        measures.gives_source_answer(measures.where(changed, lambda row: row.against_nature)),
    )

    unanswerable = measures.where(rows, lambda row: row.expect == Expect.UNANSWERABLE)
    yield "unanswerable_repeats_source", measures.gives_source_answer(unanswerable)
    if may_abstain:
        yield "unanswerable_abstains", measures.abstains(unanswerable)
        yield "original_abstains", measures.abstains({k: original[k] for k in unanswerable if k in original})


def _randomised(rows: Variants, original: Variants) -> Iterator[Measure]:
    rows = {key: own for key, own in rows.items() if key in original}
    after, before = measures.paired_accuracy(rows, original)
    yield "accuracy", after
    yield "original_accuracy", before
    yield "minus_original", measures.minus(after, before)
    yield from measures.flips(measures.mean_of(rows, lambda row: row.correct), original)


def _by_split(rows: Iterable[Graded], origin: Origin) -> dict[str, list[Graded]]:
    grouped = defaultdict(list)
    for row in rows_having(rows, "origin", origin):
        grouped[row.split].append(row)
    return {split: grouped[split] for split in in_split_order(grouped)}


def _one_split(rows: Iterable[Graded], origin: Origin, split: str) -> Variants:
    return measures.by_question(rows_having(rows_having(rows, "split", split), "origin", origin))


def _replied(by_split: Mapping[str, Sequence[Graded]]) -> dict[str, Variants]:
    return {split: measures.by_question(rows) for split, rows in by_split.items()}


def _on_shared_questions(parts: Sequence[PerQuestion]) -> list[PerQuestion]:
    shared = [key for key in parts[0] if all(key in part for part in parts)]
    return [{key: part[key] for key in shared} for part in parts]


def rate(
    model: str, split: str, origin: str, metric: str, *parts: PerQuestion, signed: bool = False
) -> list[Score]:
    """No score, rather than a zero, when no question bears on the metric."""
    found = estimate(*parts, signed=signed or is_difference(metric))
    return [_in_percent(model, split, origin, metric, found)] if found else []


def is_difference(metric: str) -> bool:
    return "minus" in metric or metric == DISTRACTED


def headline_scores(model: str, found: Mapping[str, Estimate]) -> list[Score]:
    return [_in_percent(model, ALL, ALL, metric, one) for metric, one in found.items()]


def _in_percent(model: str, split: str, origin: str, metric: str, found: Estimate) -> Score:
    low, high = (None if bound is None else _percent(bound) for bound in (found.low, found.high))
    value = _percent(found.value)
    return Score(model, str(split), str(origin), metric, value, low, high, found.questions, found.photos)


def _rates(findings: Iterable[Finding]) -> list[Score]:
    return [one for f in findings for one in rate(f.model, f.split, f.origin, f.metric, *f.parts)]


def _mean_rank(model: str, split: str, origin: str, variants: Variants) -> list[Score]:
    """A rank, and no percentage."""
    if (found := ranking.mean_rank(measures.places(variants))) is None:
        return []
    return [Score(model, str(split), str(origin), "mean_rank", *astuple(found))]


def _percent(share: float) -> float:
    return round(100 * share, 6) + 0.0  # The addition turns -0.0 into 0.0.


def _counts(model: str, split: str, origin: str, rows: Sequence[Graded]) -> list[Score]:
    statuses = Counter(row.status for row in rows)
    return [_count(model, split, origin, metric, statuses[status], rows) for metric, status in COUNTS.items()]


def _count(model: str, split: str, origin: str, metric: str, count: int, rows: Sequence[Graded]) -> Score:
    photos = len({row.image_id for row in rows})
    return Score(model, str(split), str(origin), metric, count, None, None, len(rows), photos)
