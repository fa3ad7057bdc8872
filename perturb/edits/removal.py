"""Removals: of objects that have nothing to do with a question, and of those that it depends on."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

import numpy as np

from perturb.core.records import WHOLE_BACKGROUND, Instance, Objects
from perturb.core.rejects import Reason, Refusal
from perturb.core.settings import Limits
from perturb.core.splits import Split, SplitInfo
from perturb.edits.shared.canvas import FILL_ATTEMPTS, Canvas, Picture, PlainFill
from perturb.edits.shared.decoy import decoy_site
from perturb.edits.shared.edit import (
    UNANSWERABLE,
    Edit,
    Effect,
    Label,
    Perturbation,
    PhotoContext,
    Variant,
    count_label,
)
from perturb.edits.shared.grounding import confirm, ground, hosts, involved
from perturb.edits.shared.inspector import Check, Inspector
from perturb.edits.shared.plausibility import Flaws, best_first
from perturb.edits.shared.sites import (
    Site,
    broadest_found,
    counted_instances,
    every_instance,
    find_site,
    is_held,
)
from perturb.imaging.shapes import grown, share_covered
from perturb.language.claims import Ask, Claims
from perturb.vision.layout import Layout

_BRUSHING = 0.03
_GLARING_HOLE = 0.12  # Of the photo.
_JOINED = 0.7  # The least plausibility of a removal that is made along with another.


class BackgroundRemoval(Perturbation):
    """First as many unrelated objects as can go together, then single ones."""

    info = SplitInfo("Removing unrelated objects", "unrelated objects", Split.CONTROL_INPAINT)
    in_dialogs, probe_priority = True, 2

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        if isinstance(singles := photo.plan(plan_background_removals, claims), Refusal):
            return singles
        first, *rest = _best_first(singles, photo)
        clean = [one.site for one in rest if Remove.of(one.site, photo).flaws.plausibility >= _JOINED]
        site = together(first.site, clean, photo.layout, photo.recipe.limits)
        return _variants(list(dict.fromkeys([Removal(site, first.kept), first, *rest])), photo)


class ForegroundRemoval(Perturbation):
    """What the question is about goes, and the answer changes or is lost."""

    info = SplitInfo(
        "Removing what is asked about", "the evidence", Split.CONTROL_INPAINT, removes_evidence=True
    )
    probe_priority = 5

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        removals = photo.plan(plan_foreground_removals, claims)
        return removals if isinstance(removals, Refusal) else _variants(_best_first(removals, photo), photo)

    def probes(
        self, claims: Claims, photo: PhotoContext, planned: Mapping[str, Variant]
    ) -> Sequence[Variant]:
        """The subject and an unrelated object both go, so that its hole is seen with either answer."""
        subject, other = planned.get(Split.FOREGROUND_REMOVAL), planned.get(Split.BACKGROUND_REMOVAL)
        if not (subject and other):
            return ()
        own, more = (cast(Remove, variant.edit).site for variant in (subject, other))
        site = together(own, [more], photo.layout, photo.recipe.limits)
        return () if site == own else _variants([Removal(site, subject.kept, subject.label)], photo)


@dataclass(frozen=True)
class Remove(Edit):
    """The site is inpainted, or gets a plain `fill`. A `decoy` is the control: a hole where no object is.

    On a scene graph, `whole` takes all the background, and `exact` may change no pixel of what is kept.
    `traces` are the shadows and reflections that go with the site.
    """

    site: Site
    decoy: bool = False
    whole: bool = False
    fill: PlainFill | None = None
    exact: bool = False
    traces: Objects = ()
    flaws: Flaws = field(default=Flaws(), compare=False)
    attempt: int = field(default=0, compare=False)

    @classmethod
    def of(cls, site: Site, photo: PhotoContext) -> Self:
        traces = photo.details.traces(site.removed)
        flaws = photo.once((hole_flaws, site), lambda: hole_flaws((*site.removed, *traces), photo))
        return cls(site, traces=traces, flaws=flaws)

    @property
    def plausibility(self) -> float | None:
        return None if self.decoy or self.flaws == Flaws() else self.flaws.plausibility

    @property
    def kind(self) -> str:
        kind = "decoy_hole" if self.decoy else WHOLE_BACKGROUND if self.whole else "remove"
        return f"{kind}_{self.fill}" if self.fill else kind

    @property
    def effect(self) -> Effect:
        return Effect(self.site.targets, self.site.removed, keeps_setting=True, keeps_looks=True)

    def columns(self) -> Mapping[str, Any]:
        return {} if self.decoy else self.site.columns()

    def control(self, kept: Objects, photo: PhotoContext) -> "Remove | None":
        """A hole of the same shape, clear of `kept`, where the photo has room for one."""
        holes = [
            (one, *(t for t in self.traces if t == photo.details.trace(one))) for one in self.site.targets
        ]
        site = photo.recipe.controls and decoy_site(holes, kept, photo)
        return replace(self, site=site, decoy=True, whole=False, traces=()) if site else None

    def paint(self, canvas: Canvas) -> Picture:
        emptied = canvas.emptied((*self.site.removed, *self.traces), self.fill, self.attempt)
        return Picture(emptied.image, emptied.hole)

    def checks(self, picture: Picture, inspector: Inspector) -> Iterator[Check]:
        return inspector.hole(
            self.site, self.fill, decoy=self.decoy, traces=self.traces, attempt=self.attempt
        )

    def refilled(self) -> "Remove | None":
        is_last = self.fill or self.attempt + 1 == FILL_ATTEMPTS
        return None if is_last else replace(self, attempt=self.attempt + 1)

    def kept_checks(self, picture: Picture, inspector: Inspector, kept: Objects) -> Iterator[Check]:
        yield from inspector.intact(kept, picture, () if self.decoy else self.site.removed)
        if self.exact:
            painted = int(np.count_nonzero(inspector.canvas.union(kept) & picture.mask))
            yield Check("foreground_painted", painted, not painted, Reason.KEPT_DAMAGED)

    def objection(self, claims: Claims, in_context: Claims, photo: PhotoContext) -> Refusal | None:
        if isinstance(singles := photo.plan(plan_background_removals, in_context), Refusal):
            return singles
        spare = {instance for single in singles for instance in single.site.removed}
        return (
            None if self.decoy or spare.issuperset(self.site.removed) else Refusal(Reason.NOTHING_TO_REMOVE)
        )


@dataclass(frozen=True, slots=True)
class Removal:
    """Objects that can go, those that must stay, and the new label if there is one."""

    site: Site
    kept: Objects
    label: Label | None = None


def _best_first(removals: list[Removal], photo: PhotoContext) -> list[Removal]:
    drawn = sorted(removals, key=lambda removal: photo.picker.draw(removal.site.targets[0].id))
    return best_first(drawn, lambda removal: Remove.of(removal.site, photo).flaws)


def hole_flaws(removed: Objects, photo: PhotoContext) -> Flaws:
    """A fill shows by its size, and most where it must continue things and walls rather than open ground."""
    layout, scenery = photo.layout, photo.details.scenery
    hole = layout.union(removed)
    size = math.sqrt(float(hole.mean()) / _GLARING_HOLE)
    if scenery is None:
        return Flaws(fill=size)
    rim = scenery.rim(grown(hole, 3)) + 1e-9
    things, walls = (float(np.average(scenery.share(one), weights=rim)) for one in ("thing", "upright"))
    return Flaws(fill=size * (0.4 + walls + 1.5 * things), scraps=things)


def _variants(removals: list[Removal], photo: PhotoContext) -> list[Variant]:
    variants = []
    for one in removals[: photo.recipe.variants.removals]:
        edit, spared = Remove.of(one.site, photo), (*one.kept, *(one.site.targets if one.label else ()))
        variants.append(Variant(edit, one.label, one.kept, edit.control(spared, photo), spared))
    return variants


def plan_background_removals(claims: Claims, layout: Layout, limits: Limits) -> list[Removal] | Refusal:
    """One removal for each object that has nothing to do with the question, and touches nothing that has."""
    if claims.rests_on_unnamed:
        return Refusal(Reason.ASKS_ABOUT_SETTING, "any object could be the evidence")
    if isinstance(found := confirm(claims, layout, limits), Refusal):
        return found
    related = involved(claims, layout.lexicon)
    needed = tuple(dict.fromkeys([*found.objects, *(i for i in layout.instances if i.name in related)]))
    vicinity = grown(layout.union(found.objects), 3)
    area = (limits.min_area, limits.max_hole_area / 2)
    removals = []
    for instance in layout.instances:
        if instance in needed or (layout.mask(instance) & vicinity).any():
            continue
        site = find_site((instance,), needed, layout, area)
        if isinstance(site, Site) and not is_held(instance, layout):
            removals.append(Removal(site, found.objects))
    return removals or Refusal(Reason.NOTHING_TO_REMOVE)


def together(first: Site, rest: list[Site], layout: Layout, limits: Limits) -> Site:
    """`first`, with as many of the rest as keep the hole small enough."""
    total = first
    for site in rest:
        if set(site.removed).isdisjoint(total.removed):
            joined = Site((*total.targets, *site.targets), (*total.attached, *site.attached))
            total = joined if layout.share_of(joined.removed) <= limits.max_hole_area else total
    return total


def plan_foreground_removals(claims: Claims, layout: Layout, limits: Limits) -> list[Removal] | Refusal:
    """Existence turns to "no", a count drops by one, and anything else about the object loses its answer."""
    if claims.ask is Ask.OTHER:
        return Refusal(Reason.UNKNOWN_FORM)
    if not claims.target_is_present or claims.points_at_target or claims.options:
        return Refusal(Reason.NO_NEW_LABEL)
    if claims.ask is Ask.COUNT:
        return _one_fewer(claims, layout, limits)
    name = claims.target.name
    if (
        claims.ask is not Ask.EXISTENCE
        and not layout.matching(name)
        and (owners := hosts(name, claims, layout))
    ):
        name = owners[0].name
    if claims.ask is Ask.IDENTITY and name == claims.target.name:
        if claims.kind not in layout.lexicon.entries.probed:
            return Refusal(Reason.NO_NEW_LABEL, "something else could become the answer")
        name = claims.kind or name
    if claims.ask in (Ask.ATTRIBUTE, Ask.RELATION) and (claims.yes_or_no or not claims.target.definite):
        return Refusal(Reason.NO_NEW_LABEL, '"no" would be a fair answer too')
    targets = every_instance(broadest_found(name, layout), layout)
    if isinstance(targets, Refusal):
        return targets
    if alike := set(layout.resembling(targets[0].name)) - set(targets):
        return Refusal(Reason.UNMARKED_INSTANCE, f"a {min(i.name for i in alike)} could be taken for it")
    if any(layout.may_have_more(target.name) for target in targets):
        return Refusal(Reason.UNMARKED_INSTANCE, name)
    if any(is_held(target, layout) for target in targets):
        return Refusal(Reason.OCCLUDED, "it is held")
    site = find_site(targets, (), layout, (limits.min_area, limits.max_hole_area))
    if isinstance(site, Refusal):
        return site
    if claims.ask is not Ask.EXISTENCE:
        return [Removal(site, (), UNANSWERABLE)]
    others = ground(claims.others, claims, layout)
    if others.lost or set(others.masked) & set(site.removed):
        return Refusal(Reason.MENTION_NOT_FOUND, ", ".join(others.lost))
    return [Removal(site, others.objects, Label.changed("no"))]


def _one_fewer(claims: Claims, layout: Layout, limits: Limits) -> list[Removal] | Refusal:
    counted = counted_instances(claims, layout)
    if isinstance(counted, Refusal):
        return counted
    if len(counted) != claims.count or any(instance.crowd for instance in counted):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"{len(counted)} found")
    if not claims.witnessed and layout.may_have_more(counted[0].name):
        return Refusal(Reason.UNMARKED_INSTANCE, counted[0].name)
    if min(map(layout.share, counted)) < limits.min_area / 2:
        return Refusal(Reason.TOO_SMALL)
    others = ground(claims.others, claims, layout)
    if others.lost:
        return Refusal(Reason.MENTION_NOT_FOUND, ", ".join(others.lost))
    removals = []
    for instance in counted:
        rest = tuple(other for other in counted if other != instance)
        site = find_site(
            (instance,), (*rest, *others.masked), layout, (limits.min_area, limits.max_hole_area)
        )
        # Where counted objects overlap, the one behind would be left with a part missing.
        if isinstance(site, Site) and not any(_overlap(instance, other, layout) for other in rest):
            removals.append(Removal(site, (*rest, *others.objects), count_label(len(rest))))
    return removals or Refusal(Reason.OCCLUDED)


def _overlap(one: Instance, other: Instance, layout: Layout) -> bool:
    """People who only brush each other, as in a group photo, do not."""
    if other not in layout.touching(one):
        return False
    return one.name != "person" or share_covered(layout.hull(other), layout.mask(one)) > _BRUSHING
