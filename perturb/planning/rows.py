"""What every planner shares: its base class, and the step from an edit's variants to planned rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from perturb.core.records import Box, Expect, Objects, Photo, Question
from perturb.core.registry import EDITS
from perturb.core.rejects import Reason, Refusal, Reject
from perturb.core.settings import Recipe
from perturb.core.splits import is_control
from perturb.edits.shared.edit import Edit, Label, Perturbation, PhotoContext, Variant
from perturb.language.claims import SCENE, Claims
from perturb.language.lexicon import Lexicon
from perturb.language.sides import has_side
from perturb.vision.layout import Layout


@cache
def perturbation(split: str) -> Perturbation:
    made: Perturbation = EDITS[split]()
    return made


def planned_splits(recipe: Recipe) -> dict[str, Perturbation]:
    """The recipe's splits, and any other edit that one of them is measured against."""
    controls = (perturbation(split).info.control for split in recipe.splits if recipe.controls)
    names = [*recipe.splits, *(name for name in controls if name and not is_control(name))]
    return {name: perturbation(name) for name in names}


@dataclass(frozen=True, slots=True)
class Boxes:
    """The edit at object level: a scene graph's boxes, by what the edit and the program make of them."""

    kept: tuple[Box, ...]
    removed: tuple[Box, ...]
    referred: tuple[Box, ...]
    grounded: tuple[Box, ...]


@dataclass(frozen=True, slots=True)
class PlannedRow:
    """A row that is yet to be painted and checked. `kept` are the objects that its label needs.

    `control` is the edit of the control row that has this row's artefacts, where one could be planned.
    `reworded` stands in for the question in this row alone.
    """

    question: Question
    split: str
    edit: Edit
    label: Label
    target_class: str | None = None
    kept: Objects = ()
    question_type: str | None = None
    boxes: Boxes | None = None
    original_boxes: Boxes | None = None
    control: Edit | None = None
    reworded: Question | None = None

    def is_controlled_by(self, other: "PlannedRow") -> bool:
        return is_control(other.split) and other.edit == self.control


class Planner(ABC):
    """Turns one photo's questions into planned rows and rejects."""

    checked = True  # Whether the bank is vetted and the pictures are checked.

    def __init__(self, recipe: Recipe, lexicon: Lexicon) -> None:
        self.recipe, self.lexicon = recipe, lexicon

    @abstractmethod
    def wanted(self, photo: Photo) -> frozenset[str]:
        """The things to find in this photo. With none, it is not looked at."""

    @abstractmethod
    def plan(self, photo: Photo, context: PhotoContext) -> Iterator[PlannedRow | Reject]: ...

    def second_tries(
        self, question: Question, photo: Photo, context: PhotoContext
    ) -> Iterable[list[PlannedRow]]:
        """Poorer edits of an asked question, each with its control. New answers come first."""
        return ()

    def spares(self, photo: Photo, context: PhotoContext) -> Iterable[list[PlannedRow]]:
        """More probes, each with its rows, for a photo on which no answer could be changed."""
        return ()

    def _asks_for_sides(self, photo: Photo) -> bool:
        """Such a question is mirrored without the reader, and a second, unmarked dog must still stop that."""
        return "mirror" in self.recipe.splits and any(has_side(one.text) for one in photo.questions)

    def _searched_for(self, understood: Iterable[Claims]) -> frozenset[str]:
        """The classes that every photo is searched for, and any others that these claims mention."""
        lexicon = self.lexicon
        mentioned = {mention.name for claims in understood for mention in (claims.target, *claims.others)}
        extra = {name for name in mentioned if not (lexicon.is_detected(name) or lexicon.is_scenery(name))}
        return frozenset({*lexicon.detected, *extra} - {"object"})


def plan_split(
    split: str, question: Question, claims: Claims, photo: PhotoContext
) -> list[PlannedRow] | Refusal:
    variants = perturbation(split).plan_words(question, claims, photo) or Refusal(Reason.NO_NEW_LABEL)
    return variants if isinstance(variants, Refusal) else as_rows(split, variants, question, claims, photo)


def spare_rows(
    question: Question, claims: Claims, splits: Sequence[str], photo: PhotoContext
) -> Iterator[list[PlannedRow]]:
    for split in splits:
        for variant in perturbation(split).spares(claims, photo):
            yield as_rows(split, [variant], question, claims, photo)


def from_words(question: Question, photo: PhotoContext, split: str) -> list[PlannedRow]:
    """What an edit can make of a question that the reader refused."""
    variants = perturbation(split).plan_words(question, None, photo) or ()
    return [] if isinstance(variants, Refusal) else as_rows(split, variants, question, None, photo)


def plan_unread(
    question: Question,
    refusal: Refusal,
    photo_id: str,
    splits: Sequence[str],
    plan: Callable[[str], list[PlannedRow]],
) -> Iterator[PlannedRow | Reject]:
    """A question that gets no row at all has one reject for every split at once."""
    planned = {split: plan(split) for split in splits}
    yield from (row for rows in planned.values() for row in rows)
    refused = [split for split, rows in planned.items() if not rows]
    for place in [None] if len(refused) == len(splits) else refused:
        yield Reject(question.id, photo_id, place, refusal.reason, refusal.detail)


def as_rows(
    split: str, variants: Sequence[Variant], question: Question, claims: Claims | None, photo: PhotoContext
) -> list[PlannedRow]:
    """The edited rows, and then what they are measured against."""
    same, against = Label.same(question), perturbation(split).info.control or ""
    about, ask = (target_class(claims, photo.layout), claims.ask.value) if claims else (None, None)
    pairs = []
    for one in variants:
        row = PlannedRow(question, split, one.edit, one.label or same, about, one.kept, ask)
        row = replace(row, reworded=one.reworded if one.reworded != question else None)
        kept = one.control_kept or one.kept
        control = PlannedRow(question, against, one.control, same, about, kept, ask) if one.control else None
        pairs.append((row, control if is_control(against) else None))
    rows = with_controls(pairs, photo.recipe)
    if rows and claims and against in planned_splits(photo.recipe).keys() - photo.recipe.splits:
        others = plan_split(against, question, claims, photo)
        rows += [] if isinstance(others, Refusal) else others
    return rows


def target_class(claims: Claims, layout: Layout) -> str | None:
    """The class in the photo that the question's word stands for: `person` for "man"."""
    if claims.target.name == SCENE:
        return None
    found = layout.matching(claims.target.name)
    return max(found, key=layout.share).name if found else claims.target.name


def with_new_label(rows: Sequence[PlannedRow]) -> list[PlannedRow]:
    """The rows whose edit changes the answer or takes it away, and then their controls."""
    edited = [row for row in rows if row.label.expect is not Expect.SAME]
    return edited + [row for row in rows if any(one.is_controlled_by(row) for one in edited)]


def with_controls(pairs: Sequence[tuple[PlannedRow, PlannedRow | None]], recipe: Recipe) -> list[PlannedRow]:
    """The edited rows, each tied to the control beside it, and then those controls."""
    if not recipe.controls:
        return [row for row, _ in pairs]
    rows = [replace(row, control=control.edit) if control else row for row, control in pairs]
    return rows + list(dict.fromkeys(control for _, control in pairs if control))
