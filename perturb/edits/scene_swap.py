"""The scene swap: the objects that a question depends on stay, and everything else is replaced."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from perturb.banks.bank import Scene
from perturb.core.records import Objects
from perturb.core.rejects import Reason, Refusal
from perturb.core.settings import Limits
from perturb.core.splits import Split, SplitInfo
from perturb.edits.shared.canvas import Canvas, Picture
from perturb.edits.shared.edit import Edit, Effect, Perturbation, PhotoContext, Variant
from perturb.edits.shared.grounding import ground
from perturb.edits.shared.inspector import MIN_CONTRAST, Check, Inspector
from perturb.imaging import looks, overlay
from perturb.imaging.measures import edge_contrast
from perturb.imaging.shapes import share_covered, wholeness
from perturb.language.claims import Ask, Claims
from perturb.vision.layout import Layout

_MAX_KEPT_AREA = 0.75
_SUBJECT_AREA = 3  # In minimum areas: out of its context, a thing must be larger to be recognised.


class Robustness(Perturbation):
    """Another scene. The control puts the objects back on their own, inpainted and at the same resolution."""

    info = SplitInfo("Replacing the scene", "the scene", Split.CONTROL_SCENE)
    needs, in_dialogs, probe_priority = "scenes", True, 1

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        if isinstance(plan := photo.plan(plan_scene_swap, claims), Refusal):
            return plan
        # A small scene is blurred by its enlargement, so only scenes of about one size share a control.
        controls: dict[int, Edit] = {}
        variants = []
        for scene in photo.picker.scenes(plan.rivals, quiet=plan.quiet):
            size = round(2 * math.log2(min(1, _detail(scene, photo.layout))))
            control = controls.setdefault(size, SwapScene(plan.keep, scene, own=True))
            variants.append(Variant(SwapScene(plan.keep, scene), None, plan.needed, control))
        return variants or Refusal(Reason.NO_SCENE)


@dataclass(frozen=True)
class SwapScene(Edit):
    """Everything but `keep` becomes the scene. The control, `own`, only borrows the scene's resolution."""

    keep: Objects
    scene: Scene
    own: bool = False

    @property
    def kind(self) -> str:
        return "own_scene" if self.own else "swap_scene"

    @property
    def effect(self) -> Effect:
        hole, may_add = (self.keep, frozenset[str]()) if self.own else ((), frozenset(self.scene.shows))
        return Effect(self.keep, hole, self.keep, may_add=may_add, keeps_setting=self.own, keeps_looks=True)

    def columns(self) -> Mapping[str, Any]:
        cells = {"scene_id": self.scene.id, "scene_class": self.scene.category, "license": self.scene.license}
        return {} if self.own else cells

    def paint(self, canvas: Canvas) -> Picture:
        """The scene is matched to the objects, so that their own colours never change."""
        size_wh = canvas.layout.size_wh
        if self.own:
            side = max(1, round(_detail(self.scene, canvas.layout) * max(size_wh)))
            backdrop = overlay.resized(overlay.shrunk_to(canvas.emptied(self.keep).image, side), size_wh)
        else:
            backdrop = overlay.cover(canvas.bank.pixels(self.scene), size_wh)
            backdrop = looks.relit(backdrop, looks.brightness(backdrop), canvas.brightness)
        if canvas.greyscale:
            backdrop = looks.to_greyscale(backdrop)
        opacity = canvas.opacity(self.keep)
        return Picture(overlay.blend(canvas.photo, backdrop, opacity), opacity < 1)

    def checks(self, picture: Picture, inspector: Inspector) -> Iterator[Check]:
        contrast = edge_contrast(picture.image, inspector.canvas.union(self.keep))
        yield Check("edge_contrast", contrast, self.own or contrast >= MIN_CONTRAST, Reason.NOT_VISIBLE)

    def kept_checks(self, picture: Picture, inspector: Inspector, kept: Objects) -> Iterator[Check]:
        if largest := {one.name: one for one in sorted(kept, key=inspector.canvas.layout.share)}:
            score = min(inspector.score_out_of_context(self.keep, one) for one in largest.values())
            yield Check("kept_score", score, score >= inspector.thresholds.visible, Reason.NOT_VISIBLE)

    def objection(self, claims: Claims, in_context: Claims, photo: PhotoContext) -> Refusal | None:
        if isinstance(plan := photo.plan(plan_scene_swap, in_context), Refusal):
            return plan
        for mention in in_context.present:
            # "Three dogs", "the dogs" and "other people" each take more than one mask.
            if 0 < len(photo.layout.matching(mention.name)) < max(mention.at_least, 1 + mention.plural):
                return Refusal(Reason.UNMARKED_INSTANCE, mention.name)
        if not set(plan.keep) <= set(self.keep):
            return Refusal(Reason.KEPT_DAMAGED)
        clashes = (plan.quiet and self.scene.busy) or not plan.rivals.isdisjoint(self.scene.shows)
        return Refusal(Reason.NO_SCENE) if clashes and not self.own else None


@dataclass(frozen=True, slots=True)
class Keeping:
    """`keep` is `needed` and what is joined to it. A scene may show no `rivals`; if `quiet`, no object."""

    needed: Objects
    keep: Objects
    rivals: frozenset[str]
    quiet: bool


def plan_scene_swap(claims: Claims, layout: Layout, limits: Limits) -> Keeping | Refusal:
    """Keep what the question depends on, and replace everything else."""
    lexicon = layout.lexicon
    if claims.needs_surroundings:
        return Refusal(Reason.ASKS_ABOUT_SETTING)
    found = ground(claims.present, claims, layout)
    if found.unmasked or not found.masked:
        return Refusal(Reason.MENTION_NOT_FOUND, found.unmasked or claims.target.name)
    if unvetted := _cannot_vet(claims, layout):
        return Refusal(Reason.NO_SCENE, f"scenes are not searched for {unvetted}")
    if doubt := _doubt(claims, found.masked, layout, limits):
        return doubt
    needed = tuple(
        dict.fromkeys([*found.masked, *(i for name in sorted(claims.names) for i in layout.matching(name))])
    )
    keep = _with_neighbours(needed, layout)
    if layout.share_of(keep) > _MAX_KEPT_AREA or any(instance.crowd for instance in keep):
        return Refusal(Reason.TOO_LARGE)
    if rough := next((instance for instance in keep if instance.rough), None):
        return Refusal(Reason.NO_OUTLINE, rough.name)
    rivals = frozenset().union(*map(lexicon.related, claims.names | {i.name for i in needed}))
    open_ended = claims.ask is Ask.IDENTITY and claims.kind in (None, "object")
    return Keeping(needed, keep, rivals, quiet=open_ended or claims.points_at_target)


def _detail(scene: Scene, layout: Layout) -> float:
    return min(own / side for own, side in zip(scene.size_wh, layout.size_wh, strict=True))


def _cannot_vet(claims: Claims, layout: Layout) -> str | None:
    """A thing that must stay absent, and that a scene could bring in unnoticed."""
    lexicon = layout.lexicon
    absent = set(claims.maybe if claims.denied else ())
    if not claims.target_is_present:
        absent.add(claims.target.name)

    def searched(name: str) -> bool:
        return lexicon.is_detected(name) and layout.can_find(name)

    return min((name for name in absent if not (searched(name) or _worn(name, layout))), default=None)


def _worn(name: str, layout: Layout) -> bool:
    return any(layout.lexicon.is_a(name, *things) for things in layout.lexicon.entries.worn.values())


def _doubt(claims: Claims, masked: Objects, layout: Layout, limits: Limits) -> Refusal | None:
    for name in sorted({instance.name for instance in masked}):
        largest = max((i for i in masked if i.name == name), key=layout.share)
        if layout.share(largest) < limits.min_area:
            return Refusal(Reason.TOO_SMALL, name)
        if wholeness(layout.mask(largest)) < 0.6:
            return Refusal(Reason.OCCLUDED, name)
    if max(map(layout.share, masked)) < _SUBJECT_AREA * limits.min_area:
        return Refusal(Reason.TOO_SMALL)
    for mention in claims.present:
        if layout.matching(mention.name) and layout.unmasked(mention.name, layout.thresholds.likely):
            return Refusal(Reason.UNMARKED_INSTANCE, mention.name)
    if claims.count:
        counted = layout.matching(claims.target.name)
        if len(counted) != claims.count:
            return Refusal(Reason.OBJECTS_CONTRADICT, f"{len(counted)} found")
        if min(map(layout.share, counted)) < limits.min_area:
            return Refusal(Reason.TOO_SMALL, claims.target.name)
    return None


def _with_neighbours(needed: Objects, layout: Layout) -> Objects:
    """Add what the objects carry or ride, and what would leave a bite in them if it went."""
    joined = (*layout.lexicon.entries.carried, *layout.lexicon.entries.ridden)
    neighbours = [
        other
        for instance in needed
        for other in layout.touching(instance)
        if (instance.name == "person" and layout.lexicon.is_a(other.name, *joined))
        or layout.lies_within(other, instance)
        or (
            other in layout.in_front_of(instance)
            and share_covered(layout.hull(instance), layout.mask(other)) > 0.1
        )
    ]
    return tuple(instance for instance in layout.instances if instance in {*needed, *neighbours})
