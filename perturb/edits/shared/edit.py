"""What an edit is. A `Perturbation` plans the `Edit`s of one split, and each `Edit` paints one picture."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, TypeVar

from num2words import num2words

from perturb.banks.bank import Cutout, Scene
from perturb.core.records import Box, Expect, Instance, Objects, Question
from perturb.core.rejects import Reason, Refusal
from perturb.core.settings import Limits, Recipe
from perturb.core.splits import SplitInfo
from perturb.edits.shared.canvas import Canvas, Picture
from perturb.edits.shared.inspector import Check, Inspector
from perturb.edits.shared.picker import Picker
from perturb.language.claims import Claims
from perturb.vision.details import Details
from perturb.vision.layout import Layout

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Label:
    answer: str | None
    answers: tuple[str, ...]
    expect: Expect

    @classmethod
    def same(cls, question: Question) -> "Label":
        return cls(question.answer, question.answers, Expect.SAME)

    @classmethod
    def changed(cls, *accepted: str) -> "Label":
        return cls(accepted[0], accepted, Expect.CHANGED)


def count_label(count: int) -> Label:
    return Label.changed(str(count), num2words(count), *(["none"] if count == 0 else []))


UNANSWERABLE = Label(None, (), Expect.UNANSWERABLE)


@dataclass(frozen=True)
class PhotoContext:
    """What a plan may know of a photo: its objects, what the bank has for it, the recipe, and `details`."""

    layout: Layout
    picker: Picker
    recipe: Recipe
    details: Details = field(default_factory=Details)
    _plans: dict[object, Any] = field(default_factory=dict, init=False)

    def plan(self, rule: Callable[[Claims, Layout, Limits], T], claims: Claims) -> T:
        """What `rule` makes of these claims, worked out once however many rounds or edits ask."""
        return self.once((rule, claims), lambda: rule(claims, self.layout, self.recipe.limits))

    def once(self, key: object, work: Callable[[], T]) -> T:
        if key not in self._plans:
            self._plans[key] = work()
        result: T = self._plans[key]
        return result


@dataclass(frozen=True, slots=True)
class Effect:
    """What an edit does to a photo, for probes, dialogs and scene graphs. Each default is the safe one."""

    objects: Objects = ()  # Those that it works from.
    hole: Objects = ()  # Those whose place is inpainted.
    only_keeps: Objects | None = None  # Everything else goes.
    adds: str | None = None  # A class that is surely there afterwards.
    may_add: frozenset[str] | None = None  # All the classes that it could bring in. None is unknown.
    keeps_setting: bool = False
    keeps_looks: bool = False  # Of every object that stays.
    mirrors: bool = False
    new_colour: str | None = None  # That of the `objects`.
    added_box: Box | None = None  # Where `adds` stands, if it replaces nothing.


@dataclass(frozen=True)
class Edit(ABC):
    """One picture, as a frozen dataclass. Equal edits are painted and checked once."""

    @property
    @abstractmethod
    def kind(self) -> str:
        """The row's `edit_kind`."""

    @property
    def effect(self) -> Effect:
        return Effect()

    @property
    def plausibility(self) -> float | None:
        """How likely it is to pass for a photo, from 0 to 1. Of a question's edits, the best are kept."""
        return None

    @abstractmethod
    def paint(self, canvas: Canvas) -> Picture: ...

    def checks(self, picture: Picture, inspector: Inspector) -> Iterable[Check]:
        """Cheapest first: they are read until one fails."""
        return ()

    def refilled(self) -> "Edit | None":
        """The same edit with another fill, to paint where this one's fails its checks."""
        return None

    def kept_checks(self, picture: Picture, inspector: Inspector, kept: Objects) -> Iterable[Check]:
        """The checks of the objects that one row's label needs."""
        return inspector.intact(kept, picture)

    def columns(self) -> Mapping[str, Any]:
        """Cells of its rows, by column. A `license` is added to the photo's."""
        return {}

    def params(self) -> str:
        """Its fields as JSON. They are stored, and with `kind` they make the row's id."""
        return json.dumps(self, default=_stated)

    def objection(self, claims: Claims, in_context: Claims, photo: PhotoContext) -> Refusal | None:
        """Why something said in a dialog might not stay true. `in_context` has all that was named so far."""
        return Refusal(Reason.CONTEXT_IN_DOUBT)


@dataclass(frozen=True, slots=True)
class Variant:
    """One edited row, as planned. Without a `label` the answer stays. `kept` are the objects that it needs.

    `control` has the same artefacts and changes no answer. It may need more, as `control_kept`.
    `reworded` is the question as this picture needs it, where its text or options must change.
    """

    edit: Edit
    label: Label | None = None
    kept: Objects = ()
    control: Edit | None = None
    control_kept: Objects = ()
    reworded: Question | None = None


@dataclass(frozen=True, slots=True)
class Probe:
    """A question that an edit writes, with its `answers` before the edit. `key` is unique in the photo."""

    key: str
    wordings: Sequence[str]
    answers: tuple[str, ...]
    claims: Claims
    variants: Sequence[Variant]


class Perturbation(ABC):
    """One split: when its edit is safe for a question, and what the answer is then."""

    info: ClassVar[SplitInfo]
    needs: ClassVar[Literal["donors", "scenes"] | None] = None  # From the bank.
    in_dialogs: ClassVar[bool] = False  # Its edits have an `objection`.
    changes_answers: ClassVar[bool] = False  # In a dialog, it may change the last round's answer.
    segments: ClassVar[bool] = False  # It asks `details` for outlines, which takes the segmenter.
    edits_target: ClassVar[bool] = False  # It keeps the answer and yet changes the object asked about.
    probe_priority: ClassVar[int] = 0  # Where a probe has too many rows of one answer, the lowest gives way.

    @abstractmethod
    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        """The variants for one question, asked or probe. It touches no pixels."""

    def plan_words(
        self, question: Question, claims: Claims | None, photo: PhotoContext
    ) -> Sequence[Variant] | Refusal | None:
        """For an edit that needs the very words. A question that the reader refused has no claims."""
        return self.plan(claims, photo) if claims else None

    def spares(self, claims: Claims, photo: PhotoContext) -> Iterable[Variant]:
        """Poorer variants, tried in turn on an asked question that has no edit, or no new answer."""
        return ()

    def own_probes(self, photo: PhotoContext) -> Iterable[Probe]:
        """Questions that this edit writes for the photo."""
        return ()

    def spare_probes(self, photo: PhotoContext) -> Iterable[Probe]:
        """Poorer ones, tried in turn on a photo that has no questions and would get no changed answer."""
        return ()

    def probes(
        self, claims: Claims, photo: PhotoContext, planned: Mapping[str, Variant]
    ) -> Sequence[Variant]:
        """More variants for the probe "Is there a ...?". `planned` has the last one of each split."""
        return ()


def _stated(value: Any) -> object:
    """A field at its default is left out, so that adding one changes no id."""
    if isinstance(value, Instance):
        return {"id": value.id, "class": value.name, "box": value.box_xyxy}
    if isinstance(value, Cutout | Scene):
        return {"id": value.id, "file": value.file}
    if isinstance(value, frozenset):
        return sorted(value)
    stated = (f for f in fields(value) if f.compare and getattr(value, f.name) != f.default)
    return {f.name: getattr(value, f.name) for f in stated}
