"""From planned rows and their encoded pictures to the dataset's rows."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

from perturb.core.hashing import digest, draw, sha256
from perturb.core.reader_spec import reader_name
from perturb.core.records import Expect, GroundedBy, Origin, Photo, Question, are_votes
from perturb.core.settings import Recipe
from perturb.core.splits import Split
from perturb.edits.shared.edit import Edit, Label
from perturb.planning.rows import Boxes, PlannedRow
from perturb.replies.words import normalise
from perturb.store.schema import Row


@dataclass(frozen=True, slots=True)
class Encoded:
    image: bytes
    mask: bytes | None = None
    edited_area: float = 0.0


@dataclass(frozen=True)
class RowWriter:
    """Writes one photo's rows. Ids come from its content, the question, the edit and the seed alone."""

    photo: Photo
    photo_sha256: str
    seed: int
    read_by: str | None = None

    @classmethod
    def of(cls, photo: Photo, photo_sha256: str, recipe: Recipe) -> Self:
        reader = "program" if recipe.inputs.scene_graphs else reader_name(recipe.reader)
        return cls(photo, photo_sha256, recipe.seed, None if recipe.planner == "paper" else reader)

    def original(self, planned: PlannedRow, picture: Encoded) -> Row:
        return _with_boxes(
            self._described(self.unedited(planned.question, picture), planned), planned.original_boxes
        )

    def unedited(self, question: Question, picture: Encoded) -> Row:
        return self._row(question, Split.ORIGINAL, Label.same(question), None, picture)

    def edited(self, planned: PlannedRow, picture: Encoded, checks: tuple[tuple[str, float], ...]) -> Row:
        cells = dict(planned.edit.columns())
        lent = cells.get("license")
        cells["license"] = _licenses(self.photo.license, *(lent if isinstance(lent, tuple) else [lent]))
        cells["plausibility"] = planned.edit.plausibility
        cells["kept_classes"] = tuple(sorted({instance.name for instance in planned.kept}))
        row = self._row(
            planned.reworded or planned.question, planned.split, planned.label, planned.edit, picture
        )
        return _with_boxes(replace(self._described(row, planned), checks=checks, **cells), planned.boxes)

    def _row(self, question: Question, split: str, label: Label, edit: Edit | None, picture: Encoded) -> Row:
        kind, params = (edit.kind, edit.params()) if edit else (None, None)
        edit_id = digest(self.photo_sha256, kind and [kind, params])[:24]
        options = _options(question, label)
        return Row(
            id=digest(edit_id, question.id, question.text, split, self.seed)[:24],
            edit_id=edit_id,
            edit_kind=kind,
            edit_params=params,
            source_id=question.id,
            image_id=self.photo.id,
            split=split,
            origin=question.origin,
            grounded_by=GroundedBy.DETECTOR if self.photo.instances is None else GroundedBy.ANNOTATION,
            question=question.text,
            answer=label.answer,
            answers=label.answers,
            source_answer=question.answer,
            expect=label.expect,
            image=picture.image,
            mask=picture.mask,
            image_sha256=sha256(picture.image),
            edited_area=picture.edited_area,
            license=_licenses(self.photo.license),
            options=options or None,
            answer_index=_index(options, label),
            program=json.dumps(question.program) if question.program else None,
            structural_type=question.structural_type,
            semantic_type=question.semantic_type,
            user_columns=question.user_columns,
            caption=question.caption,
            voted=question.origin is Origin.ASKED
            and label.expect is Expect.SAME
            and are_votes(label.answers, question.voted),
            history=question.history if question.caption is not None else None,
        )

    def _described(self, row: Row, planned: PlannedRow) -> Row:
        detected = any(instance.score is not None for instance in planned.edit.effect.objects)
        grounded_by = GroundedBy.DETECTOR if detected else row.grounded_by
        # A mirroring may be planned from the words alone. In a dialog, what came before was still read.
        was_read = row.origin is Origin.ASKED and (planned.question_type or row.caption is not None)
        return replace(
            row,
            read_by=self.read_by if was_read else None,
            grounded_by=grounded_by,
            target_class=planned.target_class,
            question_type=planned.question_type,
        )


def _with_boxes(row: Row, boxes: Boxes | None) -> Row:
    cells = {f"{role}_boxes": own for role, own in asdict(boxes).items()} if boxes else {}
    return replace(row, **cells)


def _licenses(*stated: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, stated)))


def _options(question: Question, label: Label) -> tuple[str, ...]:
    """A changed label is among the options once. The old answer keeps its letter, as the lure.

    So a model that always picks one letter is never right both before and after an edit.
    """
    options = list(question.options)
    if not options or label.expect is not Expect.CHANGED or label.answer is None:
        return question.options
    right = _index(options, label)
    # A dialog's options say one thing in many ways: "blue", "it is blue", "yes, I think so".
    said = [f" {normalise(answer)} " for answer in label.answers]
    rivals = [
        at
        for at, option in enumerate(options)
        if at != right and option != question.answer
        if any(
            one == f" {normalise(option)} "
            or (question.caption is not None and one in f" {normalise(option)} ")
            for one in said
        )
    ]
    if right is None:
        wrong = (
            rivals or [at for at, option in enumerate(options) if option != question.answer] or [len(options)]
        )
        right = wrong[int(draw(question.id, label.answer) * len(wrong))]
        options[right : right + 1] = [label.answer]
    # The last options fill the gaps, so that the others keep their places.
    for at in sorted(set(rivals) - {right}, reverse=True):
        options[at] = options[-1]
        options.pop()
    return tuple(options)


def _index(options: Sequence[str], label: Label) -> int | None:
    """A new label may be there in other words: "Three" for 3."""
    if label.answer in options:
        return options.index(label.answer)
    plain = list(map(normalise, options)) if label.expect is Expect.CHANGED else []
    return next((plain.index(one) for one in map(normalise, label.answers) if one in plain), None)
