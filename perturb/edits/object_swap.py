"""The object swap: what a question is about becomes another of its class, or one of another class."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from perturb.banks.bank import Cutout
from perturb.core.records import Box, Objects
from perturb.core.rejects import Reason, Refusal
from perturb.core.settings import Limits
from perturb.core.splits import Split, SplitInfo
from perturb.edits.shared.canvas import FILL_ATTEMPTS, Canvas, Pasted, Picture
from perturb.edits.shared.edit import Edit, Effect, Label, Perturbation, PhotoContext, Variant, count_label
from perturb.edits.shared.grounding import ground
from perturb.edits.shared.inspector import Check, Inspector
from perturb.edits.shared.pasting import Placing, outline_at, shade_under, sprite_for
from perturb.edits.shared.sites import Site, broadest_found, every_instance, find_site
from perturb.edits.shared.stand_ins import Cast, casts, flaws_of, new_casts, stands_free
from perturb.imaging import overlay
from perturb.imaging.arrays import Rgba
from perturb.imaging.boxes import box_area, stand_in
from perturb.imaging.shapes import inscribed_box
from perturb.language.claims import Ask, Claims, Mention
from perturb.language.lexicon import Lexicon
from perturb.vision.layout import Layout

_MAX_AREA = 0.75  # The donor covers most of the hole, so it may be far larger than a bare one.
_MINOR_RIVAL = 0.1  # Beside the target, another of the kind this small is not what is asked about.
_REPASTE_SCALE = 0.92
_MIN_SHOWN = 0.75
_MIN_STRANGER = 0.25  # The plausibility that a thing of quite another sort needs.


class Generalizability(Perturbation):
    """Another object of the same class. The control pastes the old one back."""

    info = SplitInfo("Swapping in another of its class", "the particular object", Split.CONTROL_REPASTE)
    needs, in_dialogs, edits_target, probe_priority = "donors", True, True, 4

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        if isinstance(plan := photo.plan(plan_replacement, claims), Refusal):
            return plan
        return [
            Variant(
                Replace.by(cast, plan.site, photo, claims.colours),
                None,
                plan.kept,
                Replace.by((), plan.site, photo),
            )
            for cast in casts(plan.site, plan.name, photo, claims.colours)
        ] or Refusal(Reason.NO_DONOR, " ".join([*sorted(claims.colours), plan.name]))


class Extensibility(Perturbation):
    """An object of another class, which becomes the answer. Its control is a swap within the class."""

    info = SplitInfo("Swapping in another class", "the class that it expects", Split.GENERALIZABILITY)
    needs, probe_priority = "donors", 3

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        if claims.ask is not Ask.IDENTITY:
            return Refusal(Reason.ANSWER_NAMES_NO_CLASS)
        if isinstance(plan := photo.plan(plan_replacement, claims), Refusal):
            return plan
        names, count = new_classes(claims, plan.name, photo.layout), len(plan.site.targets)
        return [
            Variant(
                Replace.by(cast, plan.site, photo, claims.colours),
                new_label(claims, cast[0].donor.name, count, photo.layout.lexicon),
                plan.kept,
            )
            for cast in new_casts(plan.site, names, photo, claims.colours)
        ] or Refusal(Reason.NO_DONOR)

    def probes(
        self, claims: Claims, photo: PhotoContext, planned: Mapping[str, Variant]
    ) -> Sequence[Variant]:
        return _none_left(claims, Label.changed("no"), photo)

    def spares(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant]:
        """With all of the class gone, "yes" turns to "no" and a count to 0, whatever else the words ask."""
        if claims.ask not in (Ask.EXISTENCE, Ask.COUNT) or claims.target.name == "object":
            return ()
        label = count_label(0) if claims.ask is Ask.COUNT else Label.changed("no")
        target = Mention(broadest_found(claims.target.name, photo.layout))
        return _none_left(replace(claims, target=target, needs_looks=False), label, photo)


def _none_left(claims: Claims, label: Label, photo: PhotoContext) -> list[Variant]:
    """The subject becomes something that nobody would take for it."""
    layout, plan = photo.layout, photo.plan(plan_replacement, claims)
    if isinstance(plan, Refusal):
        return []
    asked = dict.fromkeys([plan.name, claims.target.name])
    if any(layout.resembling(name) != plan.site.targets or layout.may_have_more(name) for name in asked):
        return []
    usual = names = new_classes(claims, plan.name, layout)
    if all(stands_free(target, photo) for target in plan.site.targets):
        # No label names the newcomer, so it may be of any class that suits the place well.
        names |= _addable(photo.picker.classes, plan.name, layout)
    names = names.difference(*map(layout.lexicon.related, asked))
    found = new_casts(plan.site, names, photo, least=lambda name: 0.0 if name in usual else _MIN_STRANGER)
    return [Variant(Replace.by(cast, plan.site, photo), label, plan.kept) for cast in found]


@dataclass(frozen=True)
class Replace(Edit):
    """Each target becomes its stand-in in `cast`. With no donor it is pasted back itself, as the control.

    `donor` is the first of the cast. `true_colours` leaves their colours nearly alone.
    `inscribed` is the GRE paper's paste: the one donor, as it is, within each outline.
    """

    site: Site
    donor: Cutout | None
    true_colours: bool = False
    inscribed: bool = False
    cast: Cast = ()
    supports: tuple[tuple[float, ...], ...] = field(default=(), compare=False)  # Under each target.
    traces: Objects = field(default=(), compare=False)  # A fork-shaped shadow would still be a fork.
    attempt: int = field(default=0, compare=False)

    @classmethod
    def by(cls, cast: Cast, site: Site, photo: PhotoContext, colours: frozenset[str] = frozenset()) -> Self:
        supports = tuple(photo.details.appearance(target).support for target in site.targets)
        donor, traces = cast[0].donor if cast else None, photo.details.traces(site.removed)
        return cls(site, donor, bool(colours), cast=cast, supports=supports, traces=traces)

    @property
    def plausibility(self) -> float | None:
        return flaws_of(self.cast).plausibility if self.cast else None

    @property
    def kind(self) -> str:
        return "replace" if self.donor else "repaste"

    @property
    def effect(self) -> Effect:
        adds = self.donor.name if self.donor else None
        may_add = frozenset([adds] if adds else [])
        return Effect(self.site.targets, self.site.removed, adds=adds, may_add=may_add, keeps_setting=True)

    def columns(self) -> Mapping[str, Any]:
        if not (donor := self.donor):
            return {}
        licenses = tuple(one.donor.license for one in self.cast) or donor.license
        cells = {"donor_class": donor.name, "donor_id": donor.id, "license": licenses}
        return self.site.columns() | cells

    def paint(self, canvas: Canvas) -> Picture:
        emptied = canvas.emptied((*self.site.removed, *self.traces), None, self.attempt)
        image, changed = emptied.image.copy(), emptied.hole.copy()
        in_front = canvas.union(self.site.in_front) & ~emptied.hole
        pasted: list[Pasted] = []
        for index, target in sorted(enumerate(self.site.targets), key=lambda pair: pair[1].box_xyxy[3]):
            if (placed := self._sprite(canvas, index)) is None:
                continue
            sprite, box = placed
            if self.supports and target.box_xyxy[3] < canvas.layout.size_wh[1] - 2:
                shade_under(image, outline_at(sprite, box, image.shape), self.supports[index], in_front)
            opacity = overlay.paste(image, sprite, (int(box[0]), int(box[1])), in_front)
            changed |= opacity > 0
            for behind in pasted:
                behind.shown[opacity > 0.5] = False
            name = self.donor.name if self.donor else target.name
            pasted.append(Pasted(name, box, opacity > 0.5, int(np.count_nonzero(sprite[..., 3] > 127))))
        return Picture(image, changed | (image != canvas.photo).any(axis=2), pasted)

    def _sprite(self, canvas: Canvas, index: int) -> tuple[Rgba, Box] | None:
        target = self.site.targets[index]
        if self.cast:
            one = self.cast[index]
            placing = Placing(one.box_xyxy, target, one.mirrored, self.true_colours)
            return sprite_for(one.donor, placing, canvas), one.box_xyxy
        if self.donor:
            if (box := inscribed_box(canvas.mask(target), self.donor.size_wh)) is None:
                return None
            size_wh = int(box[2] - box[0]), int(box[3] - box[1])
            return overlay.feathered(overlay.resized(canvas.bank.pixels(self.donor), size_wh)), box
        x0, y0, x1, y1 = target.box_xyxy
        inset_x, inset_y = (1 - _REPASTE_SCALE) * (x1 - x0) / 2, (1 - _REPASTE_SCALE) * (y1 - y0)
        size_wh = max(1, round(x1 - x0)), max(1, round(y1 - y0))
        box = stand_in((x0 + inset_x, y0 + inset_y, x1 - inset_x, y1), size_wh, canvas.layout.size_wh)
        return sprite_for(target, Placing(box, target), canvas), box

    def checks(self, picture: Picture, inspector: Inspector) -> Iterator[Check]:
        same_class = not self.donor or all(one.name == self.donor.name for one in self.site.targets)
        yield from inspector.hole(
            self.site, class_stays=same_class, covered=picture, traces=self.traces, attempt=self.attempt
        )
        shown = min((int(np.count_nonzero(p.shown)) / max(1, p.area) for p in picture.pasted), default=0.0)
        complete = len(picture.pasted) == len(self.site.targets)
        yield Check("pasted_shown", shown, complete and shown >= _MIN_SHOWN, Reason.NOT_VISIBLE)
        yield from inspector.pasted(picture)

    def refilled(self) -> "Replace | None":
        return None if self.attempt + 1 == FILL_ATTEMPTS else replace(self, attempt=self.attempt + 1)

    def kept_checks(self, picture: Picture, inspector: Inspector, kept: Objects) -> Iterator[Check]:
        return inspector.intact(kept, picture, self.site.removed)

    def objection(self, claims: Claims, in_context: Claims, photo: PhotoContext) -> Refusal | None:
        """A claim that touches the replaced class must be about it, and be true of the new object too."""
        lexicon = photo.layout.lexicon
        removed = {instance.name for instance in self.site.removed}

        def touches(name: str) -> bool:
            kinds = lexicon.related(name) | lexicon.members_of_any(lexicon.hosts_of(name))
            return not removed.isdisjoint(kinds)

        if any(mention.pronoun for mention in claims.present) and touches("animal"):
            return Refusal(Reason.NEEDS_OLD_LOOKS)
        if not any(map(touches, claims.names)):
            return None
        if any(touches(mention.name) for mention in claims.others) or any(map(touches, claims.maybe)):
            return Refusal(Reason.NEEDS_OLD_LOOKS)
        plan = photo.plan(plan_replacement, claims)
        if isinstance(plan, Refusal):
            return plan
        in_colour = all(claims.colours <= set(one.donor.colours) for one in self.cast)
        return None if plan.site == self.site and in_colour else Refusal(Reason.NEEDS_OLD_LOOKS)


@dataclass(frozen=True, slots=True)
class Replacement:
    """Where a new object can go, and what must stay round it."""

    site: Site
    kept: Objects

    @property
    def name(self) -> str:
        return self.site.targets[0].name


def plan_replacement(claims: Claims, layout: Layout, limits: Limits) -> Replacement | Refusal:
    """Replace every instance or none, and only where the answer does not hang on the old one's looks."""
    if claims.needs_looks or layout.lexicon.may_be(claims.target.name, "person"):
        return Refusal(Reason.NEEDS_OLD_LOOKS)
    if not claims.target_is_present:
        return Refusal(Reason.MENTION_NOT_FOUND, claims.target.name)
    targets = every_instance(claims.target.name, layout)
    if isinstance(targets, Refusal):
        return targets
    if len({target.name for target in targets}) > 1 or claims.count not in (None, len(targets)):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"{len(targets)} found")
    if min(map(layout.share, targets)) < limits.min_area / 2:
        return Refusal(Reason.TOO_SMALL)
    others = ground(claims.others, claims, layout)
    if others.lost:
        return Refusal(Reason.MENTION_NOT_FOUND, ", ".join(others.lost))
    if rival := _rival(claims, targets, others.masked, layout):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"a {rival} could be the answer too")
    site = find_site(targets, others.masked, layout, (limits.min_area, _MAX_AREA))
    return site if isinstance(site, Refusal) else Replacement(site, others.objects)


def new_classes(claims: Claims, old: str, layout: Layout) -> frozenset[str]:
    """The classes that would satisfy the question in the old one's place, and are not in the photo."""
    lexicon = layout.lexicon
    if claims.options:
        names = lexicon.members_of_any(claims.options)
    elif claims.kind is None or (claims.kind == "object" and not claims.colours):
        names = lexicon.swaps_for(old)
    else:  # "The green thing" points at any object of that colour.
        names = lexicon.members(claims.kind)
    for place in claims.places & lexicon.entries.habitats.keys():
        names &= lexicon.members_of_any(lexicon.entries.habitats[place])
    return _addable(names, old, layout)


def _addable(names: Iterable[str], old: str, layout: Layout) -> frozenset[str]:
    lexicon = layout.lexicon
    return frozenset(
        name
        for name in set(names).intersection(lexicon.detected)
        if not lexicon.may_be(name, old) and not lexicon.is_support(name) and _is_new(name, old, layout)
    )


def new_label(claims: Claims, name: str, instances: int, lexicon: Lexicon) -> Label:
    plural = claims.plural and instances > 1
    listed = sorted(option for option in claims.options if lexicon.is_a(name, option))
    words = [word for each in (*listed, name) for word in lexicon.accepted(each, plural=plural)]
    return Label.changed(*dict.fromkeys(words))


def _is_new(name: str, old: str, layout: Layout) -> bool:
    """The old objects are about to go, so what they resemble does not count."""
    return all(i.name == old for i in layout.resembling(name)) and not layout.unmasked(name, 0.0)


def _rival(claims: Claims, targets: Objects, mentioned: Objects, layout: Layout) -> str | None:
    """Another thing of the asked kind, which may draw the answer once the familiar one is gone."""
    if claims.ask is not Ask.IDENTITY or claims.kind in (None, "object"):
        return None
    kind = claims.kind or ""
    known = [i for i in layout.matching(kind) if i not in (*targets, *mentioned)]
    boxes = [(i.name, i.box_xyxy) for i in known] + [
        (d.name, d.box_xyxy) for d in layout.unmasked(kind, layout.thresholds.likely)
    ]
    largest = max(box_area(target.box_xyxy) for target in targets)
    return next((name for name, box in boxes if box_area(box) > _MINOR_RIVAL * largest), None)
