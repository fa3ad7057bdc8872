"""What a build would make, from text and annotations alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, fields
from functools import partial

from perturb.core.records import Photo
from perturb.core.rejects import Reason, Reject
from perturb.core.settings import Recipe
from perturb.core.splits import Split
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.picker import UnlimitedPicker
from perturb.pipeline.components import Components
from perturb.pipeline.perceive import known_layout
from perturb.pipeline.photo import with_true_reason
from perturb.pipeline.runners import process_runner
from perturb.planning.balance import trimmed
from perturb.planning.rows import PlannedRow

_ASSUMED_SIZE = (640, 480)
_PHOTOS_A_CALL = 1000


@dataclass
class Forecast:
    """Rows assume a bank that has every donor, and pictures that pass every check."""

    rows: Counter[str] = field(default_factory=Counter)
    rejects: Counter[Reason] = field(default_factory=Counter)
    unknown_words: Counter[str] = field(default_factory=Counter)
    photos_needing_detector: int = 0
    questions: int = 0
    pictures: int = 0
    holes: int = 0


def forecast(recipe: Recipe, photos: Sequence[Photo]) -> Forecast:
    """A large set is shared out among worker processes."""
    has_scenes = bool(recipe.inputs.scenes) or len(photos) > 1
    if len(photos) <= _PHOTOS_A_CALL:
        return _forecast(recipe, photos, has_scenes)
    runner, total = process_runner(recipe.compute.model_copy(update={"device": "cpu"})), Forecast()

    def part(start: int) -> Forecast:
        call = partial(_forecast, recipe, photos[start : start + _PHOTOS_A_CALL], has_scenes)
        return runner.run(call, lambda _: None)

    with ThreadPoolExecutor(runner.workers) as threads, closing(runner):
        for one in threads.map(part, range(0, len(photos), _PHOTOS_A_CALL)):
            total = Forecast(*(getattr(total, f.name) + getattr(one, f.name) for f in fields(Forecast)))
    return total


def _forecast(recipe: Recipe, photos: Sequence[Photo], has_scenes: bool, _report: object = None) -> Forecast:
    parts, total = Components(recipe), Forecast()
    picker = UnlimitedPicker(recipe.variants, has_scenes=has_scenes)
    for photo in photos:
        total.questions += len(photo.questions)
        unseen = photo.instances is None
        total.photos_needing_detector += unseen and bool(parts.planner.wanted(photo))
        layout = known_layout(photo, photo.size_wh or _ASSUMED_SIZE, parts)
        by_question: dict[str, list[PlannedRow]] = defaultdict(list)
        for plan in dict.fromkeys(parts.planner.plan(photo, PhotoContext(layout, picker, recipe))):
            if isinstance(plan, PlannedRow):
                by_question[plan.question.id].append(plan)
            elif not (unseen and _depends_on_objects(plan)):
                total.rejects[with_true_reason(plan, has_scenes).reason] += 1
                total.unknown_words.update(plan.detail.split() if plan.reason is Reason.UNKNOWN_WORD else ())
        rows = [row for planned in by_question.values() for row in trimmed(planned, recipe.splits)]
        total.rows.update(row.split for row in rows)
        unedited = photo.questions if recipe.originals == "all" else ()
        total.rows[Split.ORIGINAL] += len({one.id for one in (*unedited, *(row.question for row in rows))})
        edits = {row.edit for row in rows}
        total.pictures += len(edits)
        total.holes += len({edit.effect.hole for edit in edits} - {()})
    return total


def _depends_on_objects(reject: Reject) -> bool:
    return reject.reason in (Reason.MENTION_NOT_FOUND, Reason.NOTHING_TO_REMOVE, Reason.NO_SUBJECT)
