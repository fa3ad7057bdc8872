"""Choosing the donors that take the place of a photo's objects, and how each stands there."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import cv2
import numpy as np

from perturb.banks.bank import Cutout
from perturb.core.records import Box, Instance
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.plausibility import Flaws, best_first, blur, each_flaw, unlikeness
from perturb.edits.shared.sites import Site, is_held
from perturb.imaging.boxes import box_area, stand_in, viewing_scale
from perturb.language.lexicon import Lexicon
from perturb.vision.appearance import SHAPE_SIDE, Appearance
from perturb.vision.scenery import LEVEL, SUITS, SURFACES, TRAITS, suitability

MIN_SUPPORT = 0.3
_MOST_COMPARED = 24  # Of a class. The seed draws them, so photos do not all take the same donor.
_GROWTH = (0.8, 1.2)  # A smaller donor bares the fill, and a larger one hides the neighbours.
_MAX_SIZE_ERROR = 1.8  # In doublings.
# A thing of quite another sort is less expected there, and a wrong size is noticed sooner.
_STRANGER, _STRANGER_SIZE_ERROR = 0.2, 0.8
_GLARING_FILL = 0.06  # Of the photo.


@dataclass(frozen=True, slots=True)
class StandIn:
    donor: Cutout
    box_xyxy: Box
    mirrored: bool = False
    flaws: Flaws = field(default=Flaws(), compare=False)


Cast = tuple[StandIn, ...]
"""One for each of a site's targets, and no donor twice."""


def casts(site: Site, name: str, photo: PhotoContext, colours: frozenset[str] = frozenset()) -> list[Cast]:
    """The best few of one class. The largest target has the first choice."""
    return photo.once((casts, site, name, colours), lambda: _casts(site, name, photo, colours))


def _casts(site: Site, name: str, photo: PhotoContext, colours: frozenset[str]) -> list[Cast]:
    order = _largest_first(site, photo)

    def vetted(target: Instance, used: set[str]) -> Iterator[StandIn]:
        unused = (one for one in _ranked(site, target, name, photo, colours) if one.donor.id not in used)
        return (one for one in unused if photo.picker.bank.is_recognised(one.donor))

    found = []
    for lead in islice(vetted(order[0], set()), photo.recipe.variants.donors):
        chosen = {order[0]: lead}
        for target in order[1:]:
            if spare := next(vetted(target, {one.donor.id for one in chosen.values()}), None):
                chosen[target] = spare
        if len(chosen) == len(order):
            found.append(tuple(chosen[target] for target in site.targets))
    return best_first(found, flaws_of)


def new_casts(
    site: Site,
    names: frozenset[str],
    photo: PhotoContext,
    colours: frozenset[str] = frozenset(),
    least: Callable[[str], float] = lambda _: 0.0,
) -> list[Cast]:
    """From the few classes among `names` that suit the place best. Each needs its `least` plausibility."""
    lead, most = _largest_first(site, photo)[0], photo.recipe.variants.donor_classes
    others = sorted(names - {site.targets[0].name}, key=photo.picker.draw)
    hopes = [one for name in others for one in _ranked(site, lead, name, photo, colours)[:1]]
    found: list[list[Cast]] = []
    # No cast is better than its class's best candidate, so most classes need never be vetted.
    for hope in best_first(hopes, lambda one: one.flaws):
        name, at_best = hope.donor.name, hope.flaws.plausibility
        if len(found) == most and at_best <= flaws_of(found[-1][0]).plausibility:
            break
        own = casts(site, name, photo, colours) if at_best >= least(name) else []
        if own and flaws_of(own[0]).plausibility >= least(name):
            found = best_first([*found, own], lambda own: flaws_of(own[0]))[:most]
    return best_first((cast for own in found for cast in own), flaws_of)


def _largest_first(site: Site, photo: PhotoContext) -> list[Instance]:
    return sorted(site.targets, key=photo.layout.share)[::-1]


def _ranked(
    site: Site, target: Instance, name: str, photo: PhotoContext, colours: frozenset[str]
) -> list[StandIn]:
    """A class's candidates for one of the site's targets, the best first and not yet vetted."""

    def rank() -> list[StandIn]:
        donors = islice(photo.picker.candidate_donors(site, name, colours), _MOST_COMPARED)
        return best_first(
            filter(None, (_stand_in(one, target, photo) for one in donors)), lambda one: one.flaws
        )

    return photo.once((_ranked, site, target, name, colours), rank)


def flaws_of(cast: Cast) -> Flaws:
    """A picture is as poor as its poorest part, and its fills and pastes add up."""
    if len(cast) == 1:
        return cast[0].flaws
    worst = Flaws(*map(max, *(each_flaw(one.flaws) for one in cast)))
    return replace(
        worst, fill=sum(one.flaws.fill for one in cast), paste=sum(one.flaws.paste for one in cast)
    )


def can_mirror(name: str, lexicon: Lexicon) -> bool:
    """These seldom bear writing."""
    return lexicon.is_a(name, "animal", "fruit", "vegetable", "bike", "seat")


def stands_free(target: Instance, photo: PhotoContext) -> bool:
    """It rests on something level and nobody is using it, so a thing of another sort could be there."""
    layout, support = photo.layout, photo.details.appearance(target).support
    used = (*layout.lexicon.entries.carried, *layout.lexicon.entries.ridden)
    in_use = is_held(target, layout) or (
        layout.lexicon.is_a(target.name, *used) and layout.matching("person")
    )
    return bool(support) and int(np.argmax(support)) in LEVEL and not in_use


def metres_a_pixel(name: str, size_wh: tuple[float, float], lexicon: Lexicon) -> float | None:
    """Of an object this large in a picture, where the lexicon has its class's usual size."""
    for surface, sizes in lexicon.entries.surfaces.items():
        if name in sizes:
            return sizes[name] / max(1.0, size_wh[1] if surface in ("ground", "floor") else max(size_wh))
    return None


def support_for(own: Appearance, place: Appearance) -> float:
    return (
        float(suitability(np.array(own.support), np.array(place.support)))
        if own.support and place.support
        else 1.0
    )


def _stand_in(donor: Cutout, target: Instance, photo: PhotoContext) -> StandIn | None:
    """None where the donor does not belong, as a boat on a road, or a giraffe the size of a dog."""
    layout, old, new = photo.layout, photo.details.appearance(target), donor.appearance
    if (support := support_for(new, old)) < MIN_SUPPORT:
        return None
    true_growth = _true_growth(donor, target, old, photo)
    growth = min(max(true_growth, _GROWTH[0]), _GROWTH[1])
    size = abs(math.log2(true_growth / growth))
    stranger = donor.name != target.name and donor.name not in layout.lexicon.swaps_for(target.name)
    if size > (_STRANGER_SIZE_ERROR if stranger else _MAX_SIZE_ERROR):
        return None
    x0, y0, x1, y1 = target.box_xyxy
    spread = (growth - 1) * (x1 - x0) / 2
    box = stand_in((x0 - spread, y1 - growth * (y1 - y0), x1 + spread, y1), donor.size_wh, layout.size_wh)
    flaws = Flaws(
        support=1 - support * _at_home(donor.name, target.name, old, layout.lexicon),
        setting=unlikeness(new.setting, old.setting) + _STRANGER * stranger,
        size=size,
        light=donor.light.gap(photo.details.light),
        blur=blur(viewing_scale(layout.size_wh) * (box[2] - box[0]) / donor.size_wh[0]),
        scraps=new.crowding + layout.cut_by_frame(target) / 2,
        paste=math.sqrt(box_area(box) / math.prod(layout.size_wh)),
    )

    def turned(mirrored: bool) -> StandIn:
        step = -1 if mirrored else 1
        pose = np.reshape(new.pose, (-1, 3, TRAITS))[:, ::step].ravel().tolist()
        bare = _bare_share(np.reshape(new.shape, (-1, SHAPE_SIDE))[:, ::step], box, target, photo)
        own = replace(flaws, viewpoint=unlikeness(pose, old.pose), fill=math.sqrt(bare / _GLARING_FILL) / 2)
        return StandIn(donor, box, mirrored, own)

    ways = (False, True) if can_mirror(donor.name, layout.lexicon) else (False,)
    return best_first(map(turned, ways), lambda one: one.flaws)[0]


def _at_home(name: str, old: str, place: Appearance, lexicon: Lexicon) -> float:
    """From 0 to 1, how much of what is under the old object is a surface that the class is listed on."""
    homes = [
        surface in lexicon.entries.surfaces and name in lexicon.entries.surfaces[surface]
        for surface in SURFACES
    ]
    if name == old or not (place.support and any(homes)) or name in lexicon.entries.anywhere:
        return 1.0
    return float(np.clip(1.3 * np.dot(SUITS[homes].max(axis=0), place.support), 0, 1))


def _true_growth(donor: Cutout, target: Instance, old: Appearance, photo: PhotoContext) -> float:
    """How much larger than the target the donor's class is in life. In the sky, any size will do."""
    can_fly = target.name in photo.layout.lexicon.entries.surfaces.get("sky", ())
    flies = SURFACES[int(np.argmax(old.support))] == "sky" if old.support else can_fly
    if donor.name == target.name or flies:
        return 1.0
    (x0, y0, x1, y1), lexicon = target.box_xyxy, photo.layout.lexicon
    own = metres_a_pixel(donor.name, donor.size_wh, lexicon) or donor.appearance.metres / donor.photo_side
    its = metres_a_pixel(target.name, (x1 - x0, y1 - y0), lexicon) or old.metres / max(photo.layout.size_wh)
    return (
        own / its * math.sqrt(math.prod(donor.size_wh) / max(1.0, box_area(target.box_xyxy)))
        if own and its
        else 1.0
    )


def _bare_share(shape: np.ndarray, box: Box, target: Instance, photo: PhotoContext) -> float:
    """The share of the photo that the target leaves and the donor does not cover."""
    layout = photo.layout
    x0, y0, x1, y1 = (int(edge * layout.grid_wh[0] / layout.size_wh[0]) for edge in box)
    window, covered = layout.mask(target)[y0:y1, x0:x1], 0
    if window.size and shape.size:
        donor = cv2.resize(shape.astype(np.float32), window.shape[::-1]) >= 0.5
        covered = int(np.count_nonzero(window & donor))
    return max(0.0, layout.share(target) - covered / math.prod(layout.grid_wh))
