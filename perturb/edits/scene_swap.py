"""The scene swap: the objects that a question depends on stay, and everything else is replaced."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from perturb.banks.bank import Scene
from perturb.core.records import Box, Instance, Objects
from perturb.core.rejects import Reason, Refusal
from perturb.core.settings import Limits
from perturb.core.splits import Split, SplitInfo
from perturb.edits.shared.backdrops import Backdrop, backdrops, standing
from perturb.edits.shared.canvas import Canvas, Picture
from perturb.edits.shared.edit import Edit, Effect, Perturbation, PhotoContext, Variant
from perturb.edits.shared.grounding import ground
from perturb.edits.shared.inspector import MIN_CONTRAST, Check, Inspector
from perturb.edits.shared.pasting import shade_under
from perturb.edits.shared.plausibility import Flaws
from perturb.edits.shared.sites import is_held, sits_on
from perturb.imaging import lens, light, looks, overlay
from perturb.imaging.arrays import Rgb
from perturb.imaging.measures import edge_contrast
from perturb.imaging.shapes import grown, share_covered, wholeness
from perturb.language.claims import Ask, Claims
from perturb.vision.layout import Layout
from perturb.vision.scenery import SURFACES

_MAX_KEPT_AREA = 0.75
_LENS = 0.7
_DEFOCUS = 0.009  # Of the long side, behind a thing that fills the frame. More would hide the kind of scene.
_GLOW = 0.002
_MIN_WHOLE = 0.8
_SUBJECT_AREA = 3  # In minimum areas: out of its context, a thing must be larger to be recognised.


class Robustness(Perturbation):
    """Another scene. The control puts the objects back on their own, inpainted and at the same resolution."""

    info = SplitInfo("Replacing the scene", "the scene", Split.CONTROL_SCENE)
    needs, in_dialogs, probe_priority = "scenes", True, 1

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        if isinstance(plan := photo.plan(plan_scene_swap, claims), Refusal):
            return plan
        if scrap := photo.once((_scrap, plan.keep), lambda: _scrap(plan.keep, photo)):
            return Refusal(Reason.OCCLUDED, scrap.name)
        found = {one.scene.id: one for one in backdrops(plan.keep, photo)}
        shaded = tuple(
            (one, photo.details.appearance(one).support) for one in standing(plan.keep, photo.layout)
        )
        # A small scene is blurred by its enlargement, so only scenes of about one size share a control.
        controls: dict[int, Edit] = {}
        variants = []
        for scene in photo.picker.few((one.scene for one in found.values()), plan.rivals, quiet=plan.quiet):
            one = found[scene.id]
            edit = SwapScene(plan.keep, scene, crop=one.crop, flaws=one.flaws, standing=shaded)
            size = round(2 * math.log2(max(1, one.enlargement(photo.layout.size_wh))))
            variants.append(
                Variant(edit, None, plan.needed, controls.setdefault(size, replace(edit, own=True)))
            )
        return variants or Refusal(Reason.NO_SCENE)


@dataclass(frozen=True)
class SwapScene(Edit):
    """Everything but `keep` becomes the scene. The control, `own`, only borrows the scene's resolution.

    Without a `crop`, it is the GRE paper's paste: along the outlines as drawn, on the middle of the scene.
    `standing` are the kept objects that cast a shadow, each with what it stands on.
    """

    keep: Objects
    scene: Scene
    own: bool = False
    crop: Box | None = None
    flaws: Flaws = field(default=Flaws(), compare=False)
    standing: tuple[tuple[Instance, tuple[float, ...]], ...] = field(default=(), compare=False)

    @property
    def plausibility(self) -> float | None:
        return self.flaws.plausibility if self.crop and not self.own else None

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
        if self.crop is None:
            return self._plainly(canvas)
        matte, backdrop = canvas.matte(self.keep), self._backdrop(canvas, self.crop)
        behind = matte[..., 3] == 0
        if not self.own:
            backdrop = lens.graded(backdrop, canvas.photo, behind)
        backdrop = self._focused(backdrop, canvas.layout)
        backdrop = looks.softened(
            backdrop, *(looks.sharpness(one, behind) for one in (backdrop, canvas.photo))
        )
        backdrop = light.grained(backdrop, light.grain_of(backdrop), canvas.grain)
        backdrop = looks.to_greyscale(backdrop) if canvas.greyscale else backdrop.copy()
        for one, support in self.standing:
            shade_under(backdrop, canvas.mask(one) & (matte[..., 3] > 127), support)
        opacity = lens.wrapped((matte[..., 3] / 255).astype(np.float32), _GLOW * max(behind.shape))
        image = overlay.blend(np.ascontiguousarray(matte[..., :3]), backdrop, opacity)
        return Picture(image, (opacity < 1) | (image != canvas.photo).any(axis=2))

    def _focused(self, backdrop: Rgb, layout: Layout) -> Rgb:
        """The larger a thing is in the frame, the nearer it is, and the less is in focus behind it."""
        main = max(self.keep, key=layout.share)
        stands = any(
            one == main and support and SURFACES[int(np.argmax(support))] != "sky"
            for one, support in self.standing
        )
        sigma = _DEFOCUS * max(layout.size_wh) * math.sqrt(layout.share(main))
        return lens.defocused(backdrop, sigma, main.box_xyxy[3] if stands else None)

    def _backdrop(self, canvas: Canvas, crop: Box) -> Rgb:
        size_wh = canvas.layout.size_wh
        enlargement = Backdrop(self.scene, crop).enlargement(size_wh)
        if self.own:
            small = overlay.shrunk_to(
                canvas.emptied(self.keep).image, max(1, round(max(size_wh) / enlargement))
            )
        else:
            x0, y0, x1, y1 = np.multiply(crop, self.scene.size_wh * 2)
            small = canvas.bank.pixels(self.scene)[int(y0) : math.ceil(y1), int(x0) : math.ceil(x1)]
            small = light.relit(small, self.scene.light, canvas.light)
        backdrop = overlay.resized(small, size_wh)
        # Enlarged pixels look like a fault of the file, and a smooth blur like a lens out of focus.
        blur = _LENS * (enlargement - 1)
        return np.asarray(cv2.GaussianBlur(backdrop, (0, 0), blur), np.uint8) if blur > 0.3 else backdrop

    def _plainly(self, canvas: Canvas) -> Picture:
        backdrop = overlay.cover(canvas.bank.pixels(self.scene), canvas.layout.size_wh)
        backdrop = looks.relit(backdrop, looks.brightness(backdrop), canvas.brightness)
        backdrop = looks.to_greyscale(backdrop) if canvas.greyscale else backdrop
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


def _scrap(keep: Objects, photo: PhotoContext) -> Instance | None:
    """The main thing, if what hid a part of it would go: behind a table or in water, a person is a half."""
    layout = photo.layout
    main = max(keep, key=layout.share)
    company = layout.union(one for one in keep if one == main or one in layout.touching(main))
    if wholeness(grown(company, 1)) < _MIN_WHOLE:
        return main
    support = dict(zip(SURFACES, photo.details.appearance(main).support, strict=False))
    sunk = support.get("table", 0) + support.get("water", 0) * (len(keep) == 1) > 0.4
    return main if main.name == "person" and main in standing(keep, layout) and sunk else None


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
        if layout.wholeness(largest) < 0.6:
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
    """Add what is joined to the objects, and what is joined to that: a racket, its player and her hat."""
    kept, waiting = set(needed), list(needed)
    while waiting:
        instance = waiting.pop()
        joined = [
            one for one in layout.touching(instance) if one not in kept and _is_joined(one, instance, layout)
        ]
        kept.update(joined)
        waiting += joined
    return tuple(instance for instance in layout.instances if instance in kept)


def _is_joined(other: Instance, instance: Instance, layout: Layout) -> bool:
    """Whether one carries, holds or rides the other, or `other` would leave a bite if it went."""
    entries = layout.lexicon.entries
    for person, thing in ((instance, other), (other, instance)):
        in_hand = is_held(thing, layout) and layout.share(thing) < layout.share(person)
        borne = layout.lexicon.is_a(thing.name, *entries.carried, *entries.ridden) or in_hand
        if person.name == "person" and not person.crowd and (borne or sits_on(person, thing, layout)):
            return True
    return layout.lies_within(other, instance) or (
        other in layout.in_front_of(instance)
        and share_covered(layout.hull(instance), layout.mask(other)) > 0.1
    )
