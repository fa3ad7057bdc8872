"""A thing that a person has given a vivid colour, found by that colour where it has no good outline.

Whatever was called red is called blue once all its red is blue. So the thing need not have one colour, and
painting a little too much does no harm.
"""

from perturb.core.records import Instance, Objects
from perturb.core.rejects import Reason, Refusal
from perturb.edits.shared.coloured import Coloured
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.grounding import hosts
from perturb.imaging.colours import basic_colour, can_measure
from perturb.language.claims import Claims

VIVID = ("red", "orange", "yellow", "green", "blue", "purple", "pink")
_MOST_HOSTS = 3
_RIVAL_SCORE = 0.4  # Of the best sighting's. Any such one could be meant, and is painted too.
_MAX_AREA = 0.6
_MINOR = 0.3  # Beside the largest of its class, one this small is not "the" one.


def by_its_colour(claims: Claims, colour: str, second: str | None, photo: PhotoContext) -> Coloured | Refusal:
    """The `second` colour stays in the new label, so the thing must show that too."""
    layout, lexicon, name = photo.layout, photo.layout.lexicon, claims.target.name
    if colour not in VIVID or lexicon.is_a(name, *lexicon.entries.never_painted):
        return Refusal(Reason.NO_PLAIN_COLOUR, f"no {colour} {name} is recoloured")
    if any(colour in map(basic_colour, one.qualifiers) for one in claims.others):
        return Refusal(Reason.NO_PLAIN_COLOUR, f"something else is {colour} too")
    if claims.target.plural and not layout.matching(name):
        return Refusal(Reason.UNMARKED_INSTANCE, name)  # One that was missed would keep its colour.
    places, within = _places(claims, photo)
    patch = photo.details.patches(name, colour, places, within) if places else None
    if patch is None or not photo.recipe.limits.min_area / 2 <= layout.share(patch) <= _MAX_AREA:
        return Refusal(Reason.OBJECTS_CONTRADICT, f"no {colour} {name} is seen")
    if second and not (can_measure(second) and photo.details.shows_colour(places, basic_colour(second))):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"the {name} shows no {second}")
    if _has_rival(claims, colour, photo):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"another {name} could be meant")
    seen = photo.details.colouring(patch, colour)
    if not (old := next(filter(seen.could_be, (colour, *VIVID)), None)):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"the {name} does not look {colour}")
    return Coloured(
        name, (patch,), old, frozenset([colour, *map(basic_colour, seen.names)]), seen.value < 0.68
    )


def _has_rival(claims: Claims, colour: str, photo: PhotoContext) -> bool:
    """Whether the words fit another one just as well, which lacks the colour."""
    share, found = photo.layout.share, photo.layout.matching(claims.target.name)
    if not claims.target.plural and (claims.located or claims.target.qualifiers):
        return False
    main = [one for one in found if share(one) > _MINOR * max(map(share, found))]
    return not all(photo.details.shows_colour((one,), colour) for one in main)


def _places(claims: Claims, photo: PhotoContext) -> tuple[Objects, Objects]:
    """Where the thing may be, the likeliest first, and the outlines that it lies within, if any."""
    layout, name = photo.layout, claims.target.name

    def largest_first(objects: Objects) -> Objects:
        return tuple(sorted(objects, key=layout.share, reverse=True))

    if found := largest_first(layout.matching(name)):
        return ((), ()) if any(one.rough or one.crowd for one in found) else (found, found)
    kinds = layout.lexicon.hosts_of(name)
    worn_by = tuple(one for one in layout.instances if layout.lexicon.is_a(one.name, *kinds))
    bearers = largest_first(
        hosts(name, claims, layout) or (() if layout.lexicon.is_scenery(name) else worn_by)
    )
    if len(bearers) > _MOST_HOSTS and layout.share(bearers[_MOST_HOSTS]) > _MINOR * layout.share(bearers[0]):
        return (), ()
    sightings = photo.details.sightings(name, bearers[:_MOST_HOSTS])
    likely = [one for one in sightings if one.score >= _RIVAL_SCORE * sightings[0].score]
    return tuple(Instance("", name, one.box_xyxy) for one in likely), bearers
