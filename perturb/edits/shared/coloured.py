"""The things in a photo that have one main colour, which can be changed and asked about."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from perturb.core.records import Instance, Objects
from perturb.core.rejects import Reason, Refusal
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.grounding import ground, probe_subjects, the_only
from perturb.edits.shared.sites import every_instance
from perturb.imaging.boxes import share_inside
from perturb.imaging.colours import Colouring, basic_colour
from perturb.imaging.repaint import PAINTS
from perturb.language.claims import Claims
from perturb.vision.details import GARMENTS

_MOST_PAINTED = 4
_MOST_WEARERS = 3
_WEARER_AREA = 0.015
_PROBED_AREA = 0.006
_MINOR = 0.3  # Beside the largest of its class, one this small is not "the" one.
_MAX_CAST = 0.55
_MAX_UNPAINTED = 0.2
_FLATTEST = 2.0
_UPPER = ("shirt", "jacket", "dress")


@dataclass(frozen=True, slots=True)
class Coloured:
    """Objects of one `colour`, which may also go by the other `names`. Nobody would dispute a `plain` one.

    `phrase` picks them out beyond doubt, where one can: "the bus", "the person's shirt".
    """

    name: str
    objects: Objects
    colour: str
    names: frozenset[str]
    dark: bool
    plain: bool = False
    phrase: str | None = None


def coloured_things(photo: PhotoContext) -> Iterator[Coloured]:
    """Those that the pixels show to have one colour. White and grey come last: a tint looks less real."""
    neutral = []
    for thing in () if photo.picker.greyscale else _candidates(photo):
        if thing.colour in ("white", "gray"):
            neutral.append(thing)
        else:
            yield thing
    yield from neutral


def asked_about(claims: Claims, stated: str | None, photo: PhotoContext) -> Coloured | Refusal:
    """What a question asks the colour of. The `stated` colour tells which of several it means."""
    layout, name = photo.layout, claims.target.name
    if not can_paint(name, photo, asked=True):
        return Refusal(Reason.NO_PLAIN_COLOUR, f"no {name} is recoloured")
    if isinstance(found := _instances(claims, photo), Refusal):
        return found
    seen = None if stated else _seen(name, (max(found, key=layout.share),), photo)
    if not (word := stated or (seen.colour if seen else None)):
        return Refusal(Reason.NO_PLAIN_COLOUR, name)
    meant = tuple(one for one in found if photo.details.colouring(one, word).could_be(word))
    if not meant:
        return Refusal(Reason.OBJECTS_CONTRADICT, f"the {name} does not look {word}")
    size = max(map(layout.share, meant))
    rivals = [one for one in found if one not in meant and layout.share(one) > _MINOR * size]
    if rivals and (claims.target.plural or not (stated and (claims.located or claims.target.qualifiers))):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"another {name} could be meant")
    meant = tuple(one for one in meant if claims.target.plural or layout.share(one) > _MINOR * size)
    return in_stated_colour(name, meant, word, photo)


def in_stated_colour(name: str, objects: Objects, word: str, photo: PhotoContext) -> Coloured | Refusal:
    """A person has named the colour, so the pixels need only agree, and show no second one."""
    if any(one.rough for one in objects):
        return Refusal(Reason.NO_OUTLINE, name)
    colourings = [photo.details.colouring(one, word) for one in objects]
    if max(map(photo.layout.share, objects)) < photo.recipe.limits.min_area / 2:
        return Refusal(Reason.TOO_SMALL, name)
    if not all(one.could_be(word) for one in colourings):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"the {name} does not look {word}")
    if (colour := basic_colour(word)) == "black" or colour not in PAINTS:
        return Refusal(Reason.NO_PLAIN_COLOUR, f"{word} cannot be repainted")
    if len(objects) > _MOST_PAINTED or not all(_is_main(one, name, photo, 0.5) for one in colourings):
        return Refusal(Reason.NO_PLAIN_COLOUR, f"the {name} has several colours, or that of its surroundings")
    return Coloured(name, objects, colour, _names(colourings), _is_dark(colourings), plain=True)


def can_paint(name: str, photo: PhotoContext, *, asked: bool) -> bool:
    lexicon = photo.layout.lexicon
    kinds = (*lexicon.entries.painted, *(lexicon.entries.painted_if_asked if asked else ()))
    return bool(lexicon.natural_colours(name)) or lexicon.is_a(name, *kinds)


def is_worn(name: str, photo: PhotoContext) -> bool:
    return "person" in photo.layout.lexicon.hosts_of(name)


def _instances(claims: Claims, photo: PhotoContext) -> Objects | Refusal:
    """Every object that the question's word could mean, with its outline."""
    layout, lexicon, name = photo.layout, photo.layout.lexicon, claims.target.name
    if found := layout.matching(name):
        if any(one.crowd for one in found) or layout.unmasked(name, layout.thresholds.sure):
            return Refusal(Reason.UNMARKED_INSTANCE, name)
    elif is_worn(name, photo):
        people, also = _main_people(photo), None if lexicon.is_a(name, *GARMENTS) else name
        worn = [
            [one for one in photo.details.garments(person, also) if lexicon.is_a(name, one.name)]
            for person in people[:_MOST_WEARERS]
        ]
        if len(people) > _MOST_WEARERS or not all(worn):
            return Refusal(Reason.MENTION_NOT_FOUND, name)  # The one that was missed may be the one meant.
        found = tuple(one for own in worn for one in own)
    else:
        sighted = ground([claims.target], claims, layout).sighted
        found = tuple(filter(None, map(photo.details.outlined, sighted))) if len(sighted) == 1 else ()
    return found or Refusal(Reason.MENTION_NOT_FOUND, name)


def _main_people(photo: PhotoContext) -> list[Instance]:
    share = photo.layout.share
    people = sorted(
        (one for one in photo.layout.matching("person") if not one.crowd), key=share, reverse=True
    )
    return [one for one in people if share(one) > _MINOR * share(people[0])]


def _candidates(photo: PhotoContext) -> Iterator[Coloured]:
    layout, lexicon = photo.layout, photo.layout.lexicon
    for name in filter(lambda name: can_paint(name, photo, asked=False), probe_subjects(layout, ())):
        found = tuple(sorted(layout.matching(name), key=layout.share, reverse=True))
        counted = 1 < len(found) <= _MOST_PAINTED and not isinstance(every_instance(name, layout), Refusal)
        phrase = f"the {lexicon.asked(name, plural=True)}" if layout.is_recognised(found[0]) else None
        if counted and (thing := _seen(name, found, photo, phrase)):
            yield thing
            continue
        singles = (_seen(name, (one,), photo) for one in found[:_MOST_PAINTED] if not one.crowd)
        if thing := next(filter(None, singles), None):
            only = the_only(name, layout, photo.details)
            yield replace(thing, phrase=f"the {lexicon.asked(name)}") if only else thing
    for person in _main_people(photo)[:_MOST_WEARERS]:
        if layout.share(person) >= _WEARER_AREA:
            yield from _clothes(person, photo)


def _clothes(person: Instance, photo: PhotoContext) -> Iterator[Coloured]:
    layout, garments = photo.layout, photo.details.garments(person)
    alone = all(
        layout.share(one) < 0.1 * layout.share(person) for one in layout.matching("person") if one != person
    )
    for garment in garments:
        # Under a jacket, or where it may be either, "the shirt" is no sure subject for a question.
        layered = any(one != garment and _is_layer(one, garment) for one in garments)
        needed = 2 * layout.thresholds.in_scene if garment.name == "shirt" else layout.thresholds.likely
        sure = (garment.score or 0) >= needed
        phrase = f"the person's {garment.name}" if sure and alone and not layered else None
        is_clothing = sure if garment.name == "hat" else not _is_strip(garment)
        if not (is_clothing and _is_all_of_it(garment, person, photo)):
            continue
        if thing := _seen(garment.name, (garment,), photo, phrase):
            yield thing


def _is_strip(garment: Instance) -> bool:
    """Cloth that lies flat, or shows only over an edge, could as well be a blanket."""
    x0, y0, x1, y1 = garment.box_xyxy
    return x1 - x0 > _FLATTEST * (y1 - y0)


def _is_all_of_it(garment: Instance, person: Instance, photo: PhotoContext) -> bool:
    """More of its colour beside it on the wearer is mostly a sleeve or a bodice that the outline missed."""
    return photo.details.colour_beside(garment, person) <= _MAX_UNPAINTED


def _is_layer(one: Instance, other: Instance) -> bool:
    overlap = max(share_inside(one.box_xyxy, other.box_xyxy), share_inside(other.box_xyxy, one.box_xyxy))
    return one.name == other.name or (one.name in _UPPER and other.name in _UPPER and overlap > 0.5)


def _seen(name: str, objects: Objects, photo: PhotoContext, phrase: str | None = None) -> Coloured | None:
    """The objects in the colour that their pixels give, if they all have the same one."""
    if photo.layout.share(objects[0]) < _PROBED_AREA or any(one.rough for one in objects):
        return None
    colourings = [photo.details.colouring(one) for one in objects]
    natural = photo.layout.lexicon.natural_colours(name)
    shared = [word for word in (*natural, *PAINTS) if all(one.could_be(word) for one in colourings)]
    if not shared or not all(_takes_paint(one, name, photo) for one in colourings):
        return None
    if natural and shared[0] not in natural:
        return None  # A yellow dog is a white one under a lamp.
    # What nature gives a banana settles whether it is yellow or brown.
    settled = shared[0] in natural and not photo.layout.lexicon.is_a(name, "animal")
    plain = all(_is_main(one, name, photo, 0.35) and (settled or _is_plain(one)) for one in colourings)
    return Coloured(name, objects, shared[0], _names(colourings), _is_dark(colourings), plain, phrase)


def _takes_paint(own: Colouring, name: str, photo: PhotoContext) -> bool:
    """A faint or dark colour has no edge to follow, and a tint would run over spokes and all between them."""
    if own.could_be("black") or not _is_main(own, name, photo, 0.25 if own.could_be("brown") else 0.45):
        return False
    if own.hue is not None:
        return own.saturation >= 0.3 and own.value >= 0.3 and own.cast <= _MAX_CAST
    lexicon = photo.layout.lexicon
    solid = not (lexicon.is_a(name, "bike", "seat", "bed") or lexicon.natural_colours(name))
    even = own.backdrop <= 0.35 and own.glare <= 0.3 and (own.share >= 0.7 or lexicon.is_a(name, "vehicle"))
    return solid and even and own.value >= (0.55 if is_worn(name, photo) else 0.78)


def _is_plain(own: Colouring) -> bool:
    """Where no light could have made it: shade turns white blue, and lamps turn it brown."""
    if own.name == "white":
        return own.value >= 0.85 and own.saturation <= 0.1
    return own.name in PAINTS and own.name not in ("brown", "gray") and own.saturation >= 0.42


def _is_main(own: Colouring, name: str, photo: PhotoContext, slack: float) -> bool:
    """Nobody counts a vehicle's glass and tyres among its colours."""
    needed = 0.5 if not photo.layout.lexicon.is_a(name, "vehicle") else 0.45 if own.hue is None else 0.25
    return own.share >= needed and own.rival <= (slack + 0.1) * own.share and own.backdrop <= slack


def _names(colourings: list[Colouring]) -> frozenset[str]:
    return frozenset(basic_colour(name) for one in colourings for name in one.names)


def _is_dark(colourings: list[Colouring]) -> bool:
    return min(one.value for one in colourings) < 0.68
