"""When an added object leaves an answer as it was."""

from perturb.core.records import Box, Instance, Objects
from perturb.edits.shared.grounding import Grounding, involved
from perturb.imaging.boxes import box_area
from perturb.language.claims import Ask, Claims
from perturb.vision.layout import Layout

_MINOR = 0.2


def is_unrelated(name: str, claims: Claims, layout: Layout) -> bool:
    """An open question such as "What is on the table?" could be answered by anything new."""
    lexicon = layout.lexicon
    if claims.is_open or "object" in claims.names:
        return False
    if any(one.pronoun for one in claims.present) and lexicon.is_a(name, "animal"):
        return False
    return involved(claims, lexicon).isdisjoint(lexicon.related(name) - lexicon.kinds_of(name) | {name})


def is_minor(box: Box, claims: Claims, layout: Layout) -> bool:
    """Whether "this" still means the photo's own subject, which is so if that is far larger."""
    if not claims.points_at_target:
        return True
    subjects = layout.instances if claims.ask is Ask.OTHER else layout.matching(claims.target.name)
    return any(box_area(box) <= _MINOR * box_area(one.box_xyxy) for one in subjects)


def bearing(claims: Claims, found: Grounding, layout: Layout) -> Objects:
    """The objects and sightings that could bear on the answer."""
    names = involved(claims, layout.lexicon)
    sighted = (
        Instance("", one.name, one.box_xyxy)
        for one in layout.all_unmasked
        if one.score >= layout.thresholds.even
    )
    others = (one for one in (*layout.instances, *sighted) if one.name in names or claims.rests_on_unnamed)
    return (*found.objects, *others)
