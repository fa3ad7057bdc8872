"""One photo, from its file to its rows: perceive, plan, paint, check, encode."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import get_args

from perturb.banks.bank import Bank
from perturb.banks.vetted import VettedBank
from perturb.core.errors import BadPhotoError
from perturb.core.records import Expect, Photo, Question
from perturb.core.registry import MASKERS
from perturb.core.rejects import Reason, Reject
from perturb.core.settings import InpainterSettings, Recipe
from perturb.core.splits import is_control
from perturb.edits.shared.canvas import Canvas, Picture, PlainFill
from perturb.edits.shared.edit import Edit, PhotoContext
from perturb.edits.shared.inspector import Check, Inspector
from perturb.edits.shared.picker import Picker
from perturb.imaging import looks
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.encode import encode_image, encode_mask
from perturb.pipeline.components import Components
from perturb.pipeline.perceive import perceive
from perturb.pipeline.rows import Encoded, RowWriter
from perturb.planning.balance import is_outdone, most_plausible, trimmed
from perturb.planning.masking import MaskedPlanner
from perturb.planning.rows import PlannedRow
from perturb.sources.images import load_photo
from perturb.store.folder import Folder
from perturb.store.schema import Row
from perturb.vision.details import SeenDetails
from perturb.vision.inpainters.remove import Filled, Inpainter, load_inpainter, remove

_SECOND_TRIES = 20
_OF_THE_FILL = (Reason.BAD_FILL, Reason.STILL_DETECTED)


@dataclass
class PhotoResult:
    """One photo's rows and rejects, and the seconds that each stage took."""

    rows: list[Row] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """Time spent in a stage within this one counts for the inner stage alone."""
        start, counted = time.perf_counter(), sum(self.seconds.values())
        yield
        inner = sum(self.seconds.values()) - counted
        self.seconds[stage] = self.seconds.get(stage, 0.0) + time.perf_counter() - start - inner


class PhotoBuilder(Components):
    """Makes one photo's rows when called. A worker keeps one, and so loads each model once."""

    def __init__(self, recipe: Recipe, bank: Folder) -> None:
        super().__init__(recipe)
        self.bank = stock = Bank.open(bank)
        if self.planner.checked:
            self.bank = VettedBank(bank, stock.cutouts, stock.scenes, self)
        self._masker = MASKERS[recipe.masker.backend].load(recipe) if recipe.masker.model else None

    def __call__(self, photo: Photo) -> PhotoResult:
        try:
            return self._build(photo)
        except BadPhotoError as error:  # From its file, or from an inpainter that cannot fill it.
            whole = Reject(photo.id, photo.id, None, Reason.BAD_PHOTO, str(error))
            each = [replace(whole, source_id=question.id).about(question) for question in photo.questions]
            return PhotoResult(rejects=each or [whole])

    def _build(self, photo: Photo) -> PhotoResult:
        result, recipe, masker = PhotoResult(), self.recipe, self._masker
        with result.timing("read"):
            loaded = load_photo(photo, recipe.limits.max_pixels)
        photo, image = replace(photo, instances=loaded.instances), loaded.rgb
        planner = MaskedPlanner(recipe, self.lexicon, masker, image) if masker else self.planner
        with result.timing("perceive"):
            layout = perceive(image, photo, planner.wanted(photo), self)
        with result.timing("plan"):
            own = recipe.seed, photo.id, loaded.sha256, layout.size_wh, looks.is_greyscale(image)
            picker = Picker(self.bank, recipe.variants, *own, fitted=planner.checked)
            details = SeenDetails(image, layout, lambda: self.segmenter, self.classes_like, self.scenery)
            context = PhotoContext(layout, picker, recipe, details)
            plans = list(dict.fromkeys(planner.plan(photo, context)))
        has_scenes = bool(recipe.inputs.scenes) or any(map(picker.is_lent, self.bank.scenes))
        result.rejects = [with_true_reason(plan, has_scenes) for plan in plans if isinstance(plan, Reject)]

        def fill(image: Rgb, mask: Mask, protect: Mask, avoid: Mask, plain: PlainFill | None) -> Filled:
            with result.timing("inpaint"):
                inpainter = self._inpainter(plain)
                return remove(image, mask, inpainter, recipe.inpainter, protect=protect, avoid=avoid)

        writer = RowWriter.of(photo, loaded.sha256, recipe)
        planned = [plan for plan in plans if isinstance(plan, PlannedRow)]
        canvas = Canvas(image, layout, self.bank, fill, self.refined)
        passed = self._render(planned, canvas, writer, result)
        for question in photo.questions:
            tries = planner.second_tries(question, photo, context)
            passed |= self._try_again(question, tries, passed, canvas, writer, result)
        _finish(passed, image, recipe, writer, result)
        for spare in () if _changes_an_answer(result) else planner.spares(photo, context):
            if spare and spare[0].question.id not in {row.source_id for row in result.rows}:
                _finish(self._render(spare, canvas, writer, result), image, recipe, writer, result)
            if _changes_an_answer(result):
                result.rejects = [one for one in result.rejects if one.reason is not Reason.NO_SUBJECT]
                break
        asked = {question.id: question for question in photo.questions}
        result.rejects = [r.about(asked[r.source_id]) if r.source_id in asked else r for r in result.rejects]
        return result

    def _try_again(
        self,
        question: Question,
        tries: Iterable[list[PlannedRow]],
        passed: dict[PlannedRow, Row],
        canvas: Canvas,
        writer: RowWriter,
        result: PhotoResult,
    ) -> dict[PlannedRow, Row]:
        """The first spare edit that passes, if it gives the question something that it lacks."""
        own = [row for row in passed if row.question == question and not is_control(row.split)]
        if any(row.label.expect is Expect.CHANGED for row in own):
            return {}
        is_served = any(row.label.expect is Expect.SAME and not row.edit.effect.mirrors for row in own)
        wanted = takewhile(lambda rows: not is_served or rows[0].label.expect is Expect.CHANGED, tries)
        rejects = list(result.rejects)
        for rows in islice(wanted, _SECOND_TRIES):
            made = self._render(rows, canvas, writer, result)
            if rows[0] in made:
                result.rejects = [
                    r for r in rejects if (r.source_id, r.split) != (question.id, rows[0].split)
                ]
                return made
        result.rejects = rejects
        return {}

    def _inpainter(self, plain: PlainFill | None) -> Inpainter:
        if plain:
            return load_inpainter(InpainterSettings(backend=plain), self.recipe.compute)
        return self._own_inpainter

    @cached_property
    def _own_inpainter(self) -> Inpainter:
        """Kept, since loading it checks its weights on disk."""
        return load_inpainter(self.recipe.inpainter, self.recipe.compute)

    def _render(
        self, planned: list[PlannedRow], canvas: Canvas, writer: RowWriter, result: PhotoResult
    ) -> dict[PlannedRow, Row]:
        """The rows that pass their checks, in the plan's order. Each picture is painted and encoded once."""
        by_edit: dict[Edit, list[PlannedRow]] = defaultdict(list)
        for row in planned:
            by_edit[row.edit].append(row)
        inspector, plain = None, self.recipe.inpainter.backend in get_args(PlainFill)
        if planned and self.planner.checked:
            inspector = Inspector(canvas, self.detector, plain_fill=plain)
        passed: dict[PlannedRow, Row] = {}
        for edit in sorted(by_edit, key=lambda edit: _turn(by_edit[edit])):
            ratio = self.recipe.variants.min_plausibility_ratio
            if not (rows := [row for row in by_edit[edit] if _is_wanted(row, passed, ratio)]):
                continue
            (picture, checks), encoded = _painted(edit, rows, canvas, inspector, result), None
            for row, made in checks.items():
                if made and not (last := made[-1]).passed:
                    result.rejects.append(
                        _reject(row, writer.photo, last.reason, f"{last.name} {last.value:.2f}")
                    )
                    continue
                with result.timing("encode"):
                    encoded = encoded or _encoded(picture.image, picture.mask, self.recipe)
                    passed[row] = writer.edited(
                        row, encoded, tuple((c.name, round(c.value, 4)) for c in made)
                    )
        return {row: passed[row] for row in planned if row in passed}


def with_true_reason(reject: Reject, has_scenes: bool) -> Reject:
    """Planners find no scene that suits, without knowing that there were none to look at."""
    lacking = reject.reason is Reason.NO_SCENE and not has_scenes
    return replace(reject, reason=Reason.NO_SCENES_GIVEN) if lacking else reject


def _changes_an_answer(result: PhotoResult) -> bool:
    return any(row.expect is Expect.CHANGED for row in result.rows)


def _turn(rows: list[PlannedRow]) -> tuple[bool, float]:
    """The best edits are painted first and controls last, so that what would be dropped is never painted."""
    return all(is_control(row.split) for row in rows), -(rows[0].edit.plausibility or 0)


def _is_wanted(row: PlannedRow, passed: Iterable[PlannedRow], ratio: float) -> bool:
    """A poor row with a new answer may yet be needed to balance a probe."""
    own = (one for one in passed if one.question.id == row.question.id)
    if is_control(row.split):
        return any(one.is_controlled_by(row) for one in own)
    return row.label.expect is not Expect.SAME or not any(
        is_outdone(row.edit.plausibility, one.edit.plausibility, ratio)
        for one in own
        if (one.split, one.label.expect) == (row.split, Expect.SAME)
    )


def _painted(
    edit: Edit, rows: list[PlannedRow], canvas: Canvas, inspector: Inspector | None, result: PhotoResult
) -> tuple[Picture, dict[PlannedRow, list[Check]]]:
    """The picture and each row's checks. A fill that fails is made again, as often as the edit allows."""
    with result.timing("paint"):
        picture = edit.paint(canvas)
    if inspector is None:
        return picture, {row: [] for row in rows}
    with result.timing("check"):
        shared = _until_failure(edit.checks(picture, inspector))
        if any(not one.passed and one.reason in _OF_THE_FILL for one in shared) and (
            again := edit.refilled()
        ):
            return _painted(again, rows, canvas, inspector, result)
        return picture, {
            row: _until_failure(shared, edit.kept_checks(picture, inspector, row.kept)) for row in rows
        }


def _finish(
    passed: dict[PlannedRow, Row], image: Rgb, recipe: Recipe, writer: RowWriter, result: PhotoResult
) -> None:
    by_question: dict[str, list[PlannedRow]] = defaultdict(list)
    for row in passed:
        by_question[row.question.id].append(row)

    @cache
    def original() -> Encoded:
        with result.timing("encode"):
            return _encoded(image, None, recipe)

    balanced = [trimmed(rows, recipe.splits) for rows in by_question.values()]
    best = most_plausible(balanced, recipe.splits, recipe.variants.min_plausibility_ratio)
    for rows, even, kept in zip(by_question.values(), balanced, best, strict=True):
        if kept:
            result.rows += [
                writer.original(kept[0], original()),
                *(_linked(row, kept, passed) for row in kept),
            ]
        dropped = (row for row in rows if row not in even and row.split in recipe.splits)
        result.rejects += [_reject(row, writer.photo, Reason.UNBALANCED_PROBE) for row in dropped]
    if recipe.originals == "all":
        edited = {row.source_id for row in result.rows}
        result.rows += [
            writer.unedited(one, original()) for one in writer.photo.questions if one.id not in edited
        ]


def _linked(row: PlannedRow, rows: list[PlannedRow], passed: dict[PlannedRow, Row]) -> Row:
    """A control names the rows that it belongs to."""
    ids = tuple(passed[one].id for one in rows if one.is_controlled_by(row))
    return replace(passed[row], control_of=ids or None)


def _until_failure(*groups: Iterable[Check]) -> list[Check]:
    made = []
    for group in groups:
        for check in group:
            made.append(check)
            if not check.passed:
                return made
    return made


def _encoded(image: Rgb, mask: Mask | None, recipe: Recipe) -> Encoded:
    content = encode_image(image, recipe.image_format, recipe.jpeg_quality)
    if mask is None:
        return Encoded(content)
    return Encoded(content, encode_mask(mask), round(float(mask.mean()), 5))


def _reject(row: PlannedRow, photo: Photo, reason: Reason, detail: str = "") -> Reject:
    return Reject(row.question.id, photo.id, row.split, reason, detail, row.target_class).about(row.question)
