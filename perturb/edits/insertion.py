"""The insertion: one more of what is counted, the thing said to be absent, or an unrelated object."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from perturb.banks.bank import Cutout
from perturb.banks.vetting import is_whole
from perturb.core.records import Instance, Objects
from perturb.core.rejects import Reason, Refusal
from perturb.core.splits import SplitInfo
from perturb.edits.shared.canvas import Canvas, Pasted, Picture
from perturb.edits.shared.edit import (
    Edit,
    Effect,
    Label,
    Perturbation,
    PhotoContext,
    Probe,
    Variant,
    count_label,
)
from perturb.edits.shared.grounding import Grounding, confirm, confirm_in_part, probe_subjects
from perturb.edits.shared.inspector import Check, Inspector
from perturb.edits.shared.newcomers import bearing, is_minor, is_unrelated
from perturb.edits.shared.places import SKY, AnyPlaces, LastPlaces, Place, Places
from perturb.edits.shared.sites import counted_instances, every_instance, is_countable, is_held
from perturb.imaging import overlay
from perturb.imaging.shapes import instance_mask
from perturb.language import probe_wording
from perturb.language.claims import SCENE, Ask, Claims, Mention
from perturb.vision.layout import Layout

_MAX_COUNT = 6  # Past this, people's own counts start to differ.
_MAX_ENLARGEMENT = 1.6
_DONORS_TRIED = 4
_SPARE_CLASSES = 3
_SPARE_DONORS = 2


class Insertion(Perturbation):
    """The control pastes a patch of the surface itself in the same place."""

    info = SplitInfo("Adding an object", "which other objects are there", "control_patch")
    needs, in_dialogs, changes_answers, probe_priority = "donors", True, True, 3

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        return self._plan(claims, photo, Places)

    def _plan(self, claims: Claims, photo: PhotoContext, finder: type[Places]) -> list[Variant] | Refusal:
        if isinstance(found := photo.plan(confirm, claims), Refusal):
            return found
        limit = photo.recipe.variants.insertions
        places, label = finder(photo, found.objects), _new_label(claims, photo.layout)
        changing = (
            [] if isinstance(label, Refusal) else list(islice(_answering(claims, places, photo), limit))
        )
        unrelated = _unrelated(claims, found, places, photo)
        variants = [edit.variant(label, found.objects) for edit in changing if isinstance(label, Label)]
        variants += (edit.variant(None, found.objects) for edit in islice(unrelated, 1))
        return variants or Refusal(Reason.NO_ROOM if photo.picker.bank.cutouts else Reason.NO_DONOR)

    def spares(self, claims: Claims, photo: PhotoContext) -> Iterator[Variant]:
        """Other donors and classes, and at last a guessed place, which looks worse and is just as true."""
        if isinstance(found := photo.plan(confirm_in_part, claims), Refusal):
            return
        label, kept = _new_label(claims, photo.layout), bearing(claims, found, photo.layout)
        near, last = Places(photo, kept), LastPlaces(photo, kept)
        if isinstance(label, Label) and not found.lost:
            for places in (near, AnyPlaces(photo, kept, any_class=True), last):
                edits = islice(_answering(claims, places, photo, people=True), _SPARE_DONORS)
                yield from (edit.variant(label, found.objects) for edit in edits)
        for places in (near, AnyPlaces(photo, kept), last):
            edits = islice(_unrelated(claims, found, places, photo), _SPARE_CLASSES)
            yield from (edit.variant(None, found.objects) for edit in edits)

    def own_probes(self, photo: PhotoContext) -> Iterator[Probe]:
        """Whether a newcomer is there, and the count of a single object, which other probes leave out."""
        layout, lexicon = photo.layout, photo.layout.lexicon
        yield from self._newcomers(photo, Places, 1)
        single = (name for name in probe_subjects(layout, photo.recipe.classes) if _is_single(name, layout))
        for name in islice(single, 1):
            claims, wordings = _probed(Ask.COUNT, name, count=1), probe_wording.how_many(name, lexicon)
            yield from self._probe(f"count-{name}", wordings, count_label(1).answers, claims, photo, Places)

    def spare_probes(self, photo: PhotoContext) -> Iterator[Probe]:
        """The newcomer's place and size are guessed, which looks worse and is just as true."""
        return self._newcomers(photo, AnyPlaces, _SPARE_CLASSES)

    def _newcomers(self, photo: PhotoContext, finder: type[Places], most: int) -> Iterator[Probe]:
        layout, lexicon = photo.layout, photo.layout.lexicon
        named = set(map(lexicon.class_of, photo.recipe.classes))
        absent = [name for name in _classes(photo) if layout.is_absent(name) and (name in named or not named)]
        for edit in islice(_one_of_each(absent, finder(photo, ()), photo), most):
            claims, wordings = (
                _probed(Ask.EXISTENCE, edit.name, denied=True),
                probe_wording.is_there(edit.name, lexicon),
            )
            yield from self._probe(f"new-{edit.name}", wordings, ("no",), claims, photo, finder)

    def _probe(
        self,
        key: str,
        wordings: list[str],
        answers: tuple[str, ...],
        claims: Claims,
        photo: PhotoContext,
        finder: type[Places],
    ) -> Iterator[Probe]:
        """An unrelated newcomer is among its pictures, so that a paste alone does not give the answer."""
        variants = self._plan(claims, photo, finder)
        if not isinstance(variants, Refusal) and any(variant.label for variant in variants):
            yield Probe(key, wordings, answers, claims, variants)


@dataclass(frozen=True)
class Insert(Edit):
    """A cut-out, or a copy of one of the photo's own objects, is put in a free place.

    `true_colours` leaves its brightness alone. A `patch` is the control: the seam and the shadow alone.
    """

    source: Cutout | Instance
    place: Place
    true_colours: bool = False
    patch: bool = False

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def kind(self) -> str:
        return "patch" if self.patch else "insert"

    @property
    def effect(self) -> Effect:
        effect = Effect(may_add=frozenset(), keeps_setting=True, keeps_looks=True)
        if self.patch:
            return effect
        own = (self.source,) if isinstance(self.source, Instance) else ()
        return replace(
            effect, objects=own, adds=self.name, may_add=frozenset([self.name]), added_box=self.place.box_xyxy
        )

    def columns(self) -> Mapping[str, Any]:
        if self.patch:
            return {}
        lent = (
            {"donor_id": self.source.id, "license": self.source.license}
            if isinstance(self.source, Cutout)
            else {}
        )
        return {"donor_class": self.name, **lent}

    def variant(self, label: Label | None, kept: Objects) -> Variant:
        return Variant(self, label, kept, replace(self, patch=True))

    def paint(self, canvas: Canvas) -> Picture:
        x0, y0, x1, y1 = map(int, self.place.box_xyxy)
        if isinstance(self.source, Cutout):
            sprite = overlay.resized(canvas.bank.pixels(self.source), (x1 - x0, y1 - y0))
            sprite = canvas.matched(
                sprite, None if self.true_colours else self.source.brightness, self.place.neighbour
            )
        else:
            sprite = overlay.resized(
                overlay.cut_out(canvas.photo, canvas.mask(self.source)), (x1 - x0, y1 - y0)
            )
            if canvas.layout.lexicon.is_a(
                self.name, "animal"
            ):  # It looks less stamped, and bears no writing.
                sprite = sprite[:, ::-1]
        image = canvas.photo.copy()
        if self.place.surface not in (SKY, None):
            overlay.cast_shadow(image, sprite[..., 3], (x0, y0))
        if self.patch:  # Upside down, so that no ghost of the object shows.
            sprite = np.dstack([canvas.photo[y0:y1, x0:x1][:, ::-1], sprite[::-1, :, 3]])
        opacity = overlay.paste(image, sprite, (x0, y0), np.zeros(image.shape[:2], np.bool_))
        pasted = Pasted(self.name, self.place.box_xyxy, opacity > 0.5, int(np.count_nonzero(opacity > 0.5)))
        return Picture(
            image, (opacity > 0) | (image != canvas.photo).any(axis=2), [] if self.patch else [pasted]
        )

    def checks(self, picture: Picture, inspector: Inspector) -> Iterable[Check]:
        return () if self.patch else inspector.pasted(picture)

    def objection(self, claims: Claims, in_context: Claims, photo: PhotoContext) -> Refusal | None:
        if self.patch or is_unrelated(self.name, claims, photo.layout):
            return None
        return Refusal(Reason.NO_NEW_LABEL, f"a {self.name} could change the answer")


def insertions(
    name: str,
    places: Places,
    photo: PhotoContext,
    colours: frozenset[str] = frozenset(),
    *,
    plain: bool = False,
) -> Iterator[Insert]:
    """Each of a few donors of the class, in the first place where it fits without growing blurred.

    With `plain`, the place must show nothing but an even surface.
    """
    viewed = min(1.0, 640 / max(photo.layout.size_wh))  # Viewers see a large photo scaled down.
    for donor in photo.picker.any_size(name, colours)[:_DONORS_TRIED]:
        for place in places.for_class(name, donor.size_wh):
            sharp = viewed * (place.box_xyxy[2] - place.box_xyxy[0]) <= _MAX_ENLARGEMENT * donor.size_wh[0]
            if sharp and (not plain or photo.details.is_plain(place.box_xyxy)):
                yield Insert(donor, place, bool(colours))
                break


def _new_label(claims: Claims, layout: Layout) -> Label | Refusal:
    """Only where the words ask nothing of a newcomer but its class, its colour and what it stands on."""
    lexicon, name = layout.lexicon, claims.target.name
    counts = claims.ask is Ask.COUNT and claims.count is not None and claims.count < _MAX_COUNT
    if not (counts or (claims.ask is Ask.EXISTENCE and claims.denied)) or claims.needs_looks:
        return Refusal(Reason.NO_NEW_LABEL)
    if {mention.name for mention in claims.others} != claims.places or claims.located != bool(claims.places):
        return Refusal(Reason.NO_NEW_LABEL)
    if not claims.count:
        if layout.matching(name) or layout.unmasked(name, layout.thresholds.likely):
            return Refusal(Reason.OBJECTS_CONTRADICT)  # Then the question means only some of them.
        return count_label(1) if counts else Label.changed("yes")
    if isinstance(counted := counted_instances(claims, layout), Refusal):
        return counted
    if any(one.crowd or one.name in lexicon.entries.uncountable for one in counted):
        return Refusal(Reason.OBJECTS_CONTRADICT)
    return count_label(claims.count + 1)


def _answering(
    claims: Claims, places: Places, photo: PhotoContext, *, people: bool = False
) -> Iterator[Insert]:
    """A copy of a counted object has the photo's own light and viewpoint, so it comes before a donor.

    With `people`, a person may be copied too, though twins look less real.
    """
    layout, lexicon = photo.layout, photo.layout.lexicon
    counted = sorted(layout.matching(claims.target.name), key=lambda one: -layout.share(one))
    copies = (
        Insert(one, place)
        for one in counted
        if _can_copy(one, layout)
        for place in islice(places.for_copy(one), 1)
    )
    # Only a copy of a puppy is surely a puppy.
    names = [one.name for one in counted] or [*_classes(photo), *lexicon.detected]
    fitting = (
        name for name in dict.fromkeys(names) if name != "person" and lexicon.is_a(name, claims.target.name)
    )
    donors = (edit for name in fitting for edit in insertions(name, places, photo, claims.colours))
    for edit in chain(copies, donors):
        named = lexicon.entries.surface_names.get(edit.place.surface or "", ())
        # Only a neighbour that is counted shows that this is the very field or table that is meant.
        meant = edit.place.surface == SKY or edit.place.neighbour in counted
        if (people or edit.name != "person") and all(place in named and meant for place in claims.places):
            yield edit


def _can_copy(instance: Instance, layout: Layout) -> bool:
    whole = is_whole(instance, instance_mask(instance, layout.size_wh), layout)
    return whole and not is_held(instance, layout) and not layout.lexicon.is_support(instance.name)


def _unrelated(claims: Claims, found: Grounding, places: Places, photo: PhotoContext) -> Iterator[Insert]:
    """Where a thing that matters has no known place, the newcomer may cover only an even surface."""
    surfaces = {SCENE}.union(*photo.layout.lexicon.entries.surface_names.values())
    unplaced = bool(found.lost or set(found.scenery) - surfaces or claims.rests_on_unnamed)
    for name in _classes(photo):
        if is_unrelated(name, claims, photo.layout):
            edits = insertions(name, places, photo, plain=unplaced)
            yield from islice((one for one in edits if is_minor(one.place.box_xyxy, claims, photo.layout)), 1)


def _classes(photo: PhotoContext) -> list[str]:
    """Those that can be added, with the likes of the photo's own things first."""
    lexicon = photo.layout.lexicon
    names = {name for sizes in lexicon.entries.surfaces.values() for name in sizes} - {"person"}
    fellows = {other for one in photo.layout.instances for other in lexicon.swaps_for(one.name)}
    return sorted(names, key=lambda name: (name not in fellows, photo.picker.draw(name)))


def _one_of_each(names: Iterable[str], places: Places, photo: PhotoContext) -> Iterator[Insert]:
    return (edit for name in names for edit in islice(insertions(name, places, photo), 1))


def _is_single(name: str, layout: Layout) -> bool:
    found = every_instance(name, layout)
    if name == "person" or isinstance(found, Refusal) or len(found) != 1 or layout.may_have_more(name):
        return False
    return is_countable(found[0], layout)


def _probed(ask: Ask, name: str, *, denied: bool = False, count: int | None = None) -> Claims:
    return Claims(
        ask=ask, target=Mention(name), denied=denied, count=count, needs_looks=False, needs_others=False
    )
