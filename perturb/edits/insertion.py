"""The insertion: one more of what is counted, the thing said to be absent, or an unrelated object."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice, takewhile
from typing import Any, Self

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
from perturb.edits.shared.pasting import Placing, outline_at, shade_under, sprite_for
from perturb.edits.shared.places import SKY, AnyPlaces, CoveringPlaces, LastPlaces, Place, Places
from perturb.edits.shared.plausibility import Flaws, best_first
from perturb.edits.shared.sites import counted_instances, every_instance, is_countable, is_held
from perturb.edits.shared.spots import flaws_at
from perturb.edits.shared.stand_ins import MIN_SUPPORT, can_mirror
from perturb.imaging import overlay
from perturb.imaging.boxes import viewing_scale
from perturb.imaging.shapes import instance_mask
from perturb.language import probe_wording
from perturb.language.claims import SCENE, Ask, Claims, Mention
from perturb.vision.layout import Layout

_MAX_COUNT = 6  # Past this, people's own counts start to differ.
_MAX_ENLARGEMENT = 1.6
_DONORS_TRIED = 12
_MIN_PLAUSIBILITY = 0.62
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
        least = _MIN_PLAUSIBILITY if finder is Places else 0.0  # Poorer ones are left for the second tries.
        variants: list[Variant] = []
        if isinstance(label, Label):
            changing = _vetted(_answering(claims, places, photo), photo, least)
            variants += (edit.variant(label, found.objects) for edit in islice(changing, limit))
        unrelated = _vetted(_unrelated(claims, found, places, photo), photo, least)
        variants += (edit.variant(None, found.objects) for edit in islice(unrelated, 1))
        return variants or Refusal(Reason.NO_ROOM if photo.picker.bank.cutouts else Reason.NO_DONOR)

    def spares(self, claims: Claims, photo: PhotoContext) -> Iterator[Variant]:
        """Other donors and classes, and at last a guessed place, which looks worse and is just as true."""
        if isinstance(found := photo.plan(confirm_in_part, claims), Refusal):
            return
        label, kept = _new_label(claims, photo.layout), bearing(claims, found, photo.layout)
        near, last = Places(photo, kept), (LastPlaces(photo, kept), CoveringPlaces(photo, kept))
        if isinstance(label, Label) and not found.lost:
            for places in (near, AnyPlaces(photo, kept, any_class=True), *last):
                edits = _vetted(_answering(claims, places, photo, people=True), photo)
                yield from (edit.variant(label, found.objects) for edit in islice(edits, _SPARE_DONORS))
        for places in (near, AnyPlaces(photo, kept), *last):
            edits = _vetted(_unrelated(claims, found, places, photo), photo, one_a_class=True)
            yield from (edit.variant(None, found.objects) for edit in islice(edits, _SPARE_CLASSES))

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

    `true_colours` leaves its colours nearly alone. A `patch` is the control: the seam and the shadow alone.
    """

    source: Cutout | Instance
    place: Place
    true_colours: bool = False
    patch: bool = False
    flaws: Flaws = field(default=Flaws(), compare=False)
    support: tuple[float, ...] = field(default=(), compare=False)

    @classmethod
    def of(
        cls,
        source: Cutout | Instance,
        place: Place,
        places: Places,
        photo: PhotoContext,
        *,
        true_colours: bool = False,
    ) -> Self:
        flaws = flaws_at(source, place.box_xyxy, photo, places.spots)
        under = photo.details.appearance(Instance("", "", place.box_xyxy)).support
        return cls(source, place, true_colours, flaws=flaws, support=under)

    @property
    def plausibility(self) -> float | None:
        return None if self.patch else self.flaws.plausibility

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
        # A copy looks less stamped in a mirror.
        mirrored = isinstance(self.source, Instance) and can_mirror(self.name, canvas.layout.lexicon)
        placing = Placing(self.place.box_xyxy, self.place.neighbour, mirrored, self.true_colours)
        sprite, image = sprite_for(self.source, placing, canvas), canvas.photo.copy()
        if self.support or self.place.surface not in (SKY, None):
            shade_under(image, outline_at(sprite, self.place.box_xyxy, image.shape), self.support)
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


def insertions(name: str, places: Places, photo: PhotoContext) -> Iterator[Insert]:
    """A few donors of the class, each in its best place. The best is first."""
    return _vetted(_candidates(name, places, photo), photo)


def _candidates(
    name: str,
    places: Places,
    photo: PhotoContext,
    colours: frozenset[str] = frozenset(),
    *,
    plain: bool = False,
    beside: bool = False,
) -> list[Insert]:
    """Donors that are not yet vetted, each in its best place where it does not grow blurred.

    With `plain`, the place must show nothing but an even surface. With `beside`, it is next to a neighbour.
    """
    most = _MAX_ENLARGEMENT / viewing_scale(photo.layout.size_wh)

    def fits(donor: Cutout, place: Place) -> bool:
        sharp = place.box_xyxy[2] - place.box_xyxy[0] <= most * donor.size_wh[0]
        return sharp and (not plain or photo.details.is_plain(place.box_xyxy))

    def best(donor: Cutout) -> Insert | None:
        finds = () if beside else places.for_donor(donor, most), places.for_class(name, donor.size_wh)
        found = (place for own in finds for place in islice(filter(partial(fits, donor), own), 1))
        edits = (Insert.of(donor, place, places, photo, true_colours=bool(colours)) for place in found)
        return next((one for one in edits if places.guesses or 1 - one.flaws.support >= MIN_SUPPORT), None)

    return photo.once(
        (_candidates, name, places.key, colours, plain, beside),
        lambda: list(
            filter(None, map(best, islice(photo.picker.candidate_donors(None, name, colours), _DONORS_TRIED)))
        ),
    )


def _vetted(
    edits: Iterable[Insert], photo: PhotoContext, least: float = 0.0, *, one_a_class: bool = False
) -> Iterator[Insert]:
    """The best first, down to the `least` plausibility. A donor is vetted only when its turn comes."""
    taken: set[str] = set()
    for edit in takewhile(lambda one: one.flaws.plausibility >= least, _best_first(edits)):
        if one_a_class and edit.name in taken:
            continue
        if isinstance(edit.source, Instance) or photo.picker.bank.is_recognised(edit.source):
            taken.add(edit.name)
            yield edit


def _best_first(edits: Iterable[Insert]) -> list[Insert]:
    return best_first(edits, lambda edit: edit.flaws)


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
    """Donors, and copies of the counted objects, which have the photo's own light and viewpoint.

    With `people`, a person may be copied too, though twins look less real.
    """
    layout, lexicon = photo.layout, photo.layout.lexicon
    counted = sorted(layout.matching(claims.target.name), key=lambda one: -layout.share(one))
    copies = (
        Insert.of(one, place, places, photo)
        for one in counted
        if _can_copy(one, layout)
        for place in islice(places.for_copy(one), 1)
    )
    # Only a copy of a puppy is surely a puppy.
    names = [one.name for one in counted] or [*_classes(photo), *lexicon.detected]
    fitting = (
        name for name in dict.fromkeys(names) if name != "person" and lexicon.is_a(name, claims.target.name)
    )
    donors = (
        edit
        for name in fitting
        for edit in _candidates(name, places, photo, claims.colours, beside=bool(claims.places))
    )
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
    names = (name for name in _classes(photo) if is_unrelated(name, claims, photo.layout))
    edits = (edit for name in names for edit in _candidates(name, places, photo, plain=unplaced))
    return (edit for edit in edits if is_minor(edit.place.box_xyxy, claims, photo.layout))


def _classes(photo: PhotoContext) -> list[str]:
    """Those that can be added, with the likes of the photo's own things first."""
    lexicon = photo.layout.lexicon
    names = {name for sizes in lexicon.entries.surfaces.values() for name in sizes} - {"person"}
    fellows = {other for one in photo.layout.instances for other in lexicon.swaps_for(one.name)}
    return sorted(names, key=lambda name: (name not in fellows, photo.picker.draw(name)))


def _one_of_each(names: Iterable[str], places: Places, photo: PhotoContext) -> Iterator[Insert]:
    edits = (edit for name in names for edit in _candidates(name, places, photo))
    return _vetted(edits, photo, one_a_class=True)


def _is_single(name: str, layout: Layout) -> bool:
    found = every_instance(name, layout)
    if name == "person" or isinstance(found, Refusal) or len(found) != 1 or layout.may_have_more(name):
        return False
    return is_countable(found[0], layout)


def _probed(ask: Ask, name: str, *, denied: bool = False, count: int | None = None) -> Claims:
    return Claims(
        ask=ask, target=Mention(name), denied=denied, count=count, needs_looks=False, needs_others=False
    )
