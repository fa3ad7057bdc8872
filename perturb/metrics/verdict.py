"""What the headlines say, in sentences: which model is ahead, or that the photos cannot tell."""

from collections.abc import Mapping, Sequence

from perturb.core.phrases import counted, joined
from perturb.metrics.graded import Graded
from perturb.metrics.headline import ACCURACY, DISTRACTED, FOLLOWS, Edits, gaps
from perturb.metrics.intervals import Estimate
from perturb.metrics.standings import Standing

FEWEST_PHOTOS = 10
"""Below this, a resampled interval is itself too uncertain to call anything a finding."""

NEGLIGIBLE_POINTS = 5

# An interval must be this much narrower than a gap for four tries in five to show the gap.
_MARGIN = 1.43
_NEARLY_ALL = 0.9
_BETTER = {
    FOLLOWS: "follows changes in the picture more often (by {})",
    DISTRACTED: "is less distracted by changes that do not matter (by {})",
    ACCURACY: "answers more of the unedited questions rightly (by {})",
}
_TOPICS = {FOLLOWS: "following changes", DISTRACTED: "being distracted", ACCURACY: "plain accuracy"}


def verdict(standings: Sequence[Standing], rows: Mapping[str, Sequence[Graded]], edits: Edits) -> list[str]:
    """The leader against each other model, or one model's own result. `rows` is by model."""
    ranked = in_order(standings)
    if len(ranked) == 1:
        sentences = [] if ranked[0].unmoved_by else [_alone(ranked[0])]
    else:
        sentences = [_pair(ranked[0], other, rows, edits) for other in ranked[1:]]
    return sentences + [
        f"{one.name} never changed its answer when an edit changed the right one "
        f"({counted(one.unmoved_by, 'edit')}), just as if it had not looked."
        for one in ranked
        if one.unmoved_by
    ]


def in_order(standings: Sequence[Standing]) -> list[Standing]:
    """Best first. A model that answered only some rows may have had the easy ones, so it comes last."""
    most = max((one.replied for one in standings), default=0)

    def place(one: Standing) -> tuple[bool, list[float]]:
        values = [-one.figures[key].value if key in one.figures else 0 for key in (FOLLOWS, ACCURACY)]
        return one.replied < _NEARLY_ALL * most, values

    return sorted(standings, key=place)


def _alone(model: Standing) -> str:
    follows, distracted = model.figures.get(FOLLOWS), model.figures.get(DISTRACTED)
    if follows:
        said = (
            f"{model.name} follows {follows.value:.0f}% of the edits that change the right answer "
            f"(between {follows.low:.0f}% and {follows.high:.0f}%, on {counted(follows.photos, 'photo')})."
        )
    else:
        said = f"{model.name} met no edit that changes the right answer, so nothing shows whether it looks."
    if distracted and (distracted.low or 0) > 0:
        said += f" Changes that should not matter cost it {distracted.value:.0f} points of accuracy."
    return said


def _pair(first: Standing, second: Standing, rows: Mapping[str, Sequence[Graded]], edits: Edits) -> str:
    both = f"{first.name} and {second.name}"
    if not (found := gaps(rows[first.name], rows[second.name], edits)):
        return f"{both} cannot be compared: they have not answered the same rows."
    leads: dict[str, list[str]] = {first.name: [], second.name: []}
    for metric, gap in found.items():
        better = gap.side * (-1 if metric == DISTRACTED else 1)
        winner = first if better > 0 else second
        # Nothing distracts a model that does not look, and that is no merit.
        if better and not (metric == DISTRACTED and winner.unmoved_by):
            leads[winner.name].append(_BETTER[metric].format(counted(round(100 * abs(gap.value)), "point")))
    if all(leads.values()):
        each = (f"{name} {joined(own, 'and')}" for name, own in leads.items())
        return f"Each leads on something: {', while '.join(each)}."
    for name, other in ((first.name, second.name), (second.name, first.name)):
        if leads[name]:
            said = f"{name} is ahead of {other}: it {joined(leads[name], 'and')}."
            # A lead in accuracy alone is easily taken for a lead in looking.
            if FOLLOWS in found and not found[FOLLOWS].side:
                said += " Neither is clearly better at following changes in the picture."
            return said
    photos = len({a.image_id for a, b in zip(rows[first.name], rows[second.name], strict=True) if _met(a, b)})
    if photos >= FEWEST_PHOTOS and _alike(rows[first.name], rows[second.name]):
        return f"{both} are level: they are right and wrong on the same rows of {photos:,} photos."
    if not (open_gaps := {key: gap for key, gap in found.items() if not (gap.side or _negligible(gap))}):
        topics = joined([_TOPICS[key] for key, gap in found.items() if not gap.side], "and")
        close = f"within {NEGLIGIBLE_POINTS} points on {topics}" if topics else "neither has a real lead"
        return f"{both} are level: {close}."
    metric, gap = next(iter(open_gaps.items()))
    return (
        f"There are too few photos to tell {both} apart. "
        f"About {_photos_needed(gap, photos):,}, and not {photos:,}, would settle it for {_TOPICS[metric]}."
    )


def _met(first: Graded, second: Graded) -> bool:
    return first.replied and second.replied


def _alike(first: Sequence[Graded], second: Sequence[Graded]) -> bool:
    return all(a.credit == b.credit for a, b in zip(first, second, strict=True) if _met(a, b))


def _negligible(gap: Estimate) -> bool:
    return 100 * max(abs(gap.low or 0), abs(gap.high or 0)) <= NEGLIGIBLE_POINTS


def _photos_needed(gap: Estimate, photos: int) -> int:
    """To show a gap of this size, or a negligible one. An interval narrows with the root of the photos."""
    spread = max(gap.value - (gap.low or 0), (gap.high or 0) - gap.value)
    wanted = max(abs(gap.value), NEGLIGIBLE_POINTS / 100) / _MARGIN
    return round(float(f"{photos * max(2, (spread / wanted) ** 2):.2g}"))
