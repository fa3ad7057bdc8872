"""The further care that one crowd worker's answer needs: about one in ten is wrong, or one of several.

It is kept as a label only where it is of a reliable kind, and the photo does not speak against it.
"""

from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.grounding import ground
from perturb.imaging.colours import basic_colour
from perturb.language.claims import Ask, Claims, Mention
from perturb.vision.layout import Layout

_COUNTED_AT_A_GLANCE = 2
_EVERYDAY_PEOPLE = ("person", "man", "woman")
_TRULY_WHITE = ("snow", "cloud")


def unconfirmed(claims: Claims, photo: PhotoContext) -> str | None:
    layout = photo.layout
    return claims.fallible or contradicted(claims, layout) or _unseen(claims, photo) or _colour(claims, photo)


def contradicted(claims: Claims, layout: Layout) -> str | None:
    """A plain denial or count that the masks, or a sure sighting, speak against."""
    name = claims.target.name
    if claims.ask not in (Ask.EXISTENCE, Ask.COUNT) or claims.needs_looks or claims.located:
        return None
    found = [one for one in layout.matching(name) if layout.lexicon.is_a(one.name, name)]
    if not claims.target_is_present:
        return f"there is a {name}" if found or layout.unmasked(name, layout.thresholds.sure) else None
    return f"{len(found)} found" if claims.count and found and len(found) != claims.count else None


def _unseen(claims: Claims, photo: PhotoContext) -> str | None:
    """A thing that is not found, or is called by a narrower name than its mask has."""
    layout, target = photo.layout, claims.target
    found = ground(claims.present, claims, layout)
    if lost := [name for name in found.lost if not layout.lexicon.is_a(name, "clothing")]:
        return lost[0]
    masks = layout.matching(target.name)
    if claims.count and len(masks) != claims.count and (masks or claims.count > _COUNTED_AT_A_GLANCE):
        return f"count of {claims.count}"
    named = claims.ask in (Ask.IDENTITY, Ask.EXISTENCE, Ask.COUNT) and claims.target_is_present
    qualified = claims.ask is Ask.EXISTENCE and set(target.qualifiers) - claims.colours
    if named and (qualified or _is_narrower(target, layout)):
        return target.name
    # "Yes" to "Is she wearing a leather jacket?" also claims that it is leather.
    affirmed = [one for one in claims.others if claims.yes_or_no and not (claims.denied or one.definite)]
    colours = claims.colour_words or claims.colours
    return next(
        (one.name for one in affirmed if set(one.qualifiers) - colours or _is_narrower(one, layout)), None
    )


def _is_narrower(thing: Mention, layout: Layout) -> bool:
    masks = layout.matching(thing.name)
    named_so = any(layout.lexicon.is_a(one.name, thing.name) for one in masks)
    return bool(masks) and not named_so and thing.name not in _EVERYDAY_PEOPLE


def _colour(claims: Claims, photo: PhotoContext) -> str | None:
    """Every sizeable one of the masks must plainly have the one colour. Parts have no mask to tell by."""
    layout, name, ask = photo.layout, claims.target.name, claims.colour_ask
    if not (ask and ask.stated) or layout.lexicon.is_a(name, "clothing"):
        return None
    if layout.lexicon.is_scenery(name):
        # In a hurry any pale wall is white, and there is no mask to check it by.
        is_pale = basic_colour(ask.stated) in ("white", "gray") and name not in _TRULY_WHITE
        return ask.stated if is_pale else None
    found = layout.matching(name)
    sizeable = [one for one in found if layout.share(one) > 0.3 * max(map(layout.share, found))]
    seen = [photo.details.colouring(one, ask.stated) for one in sizeable]
    is_plain = all(
        set(map(basic_colour, one.names)) == {basic_colour(ask.stated)} and one.rival <= 0.5 * one.share
        for one in seen
    )
    return None if seen and (ask.second or is_plain) else ask.stated
