"""Finding in a photo the things that a question mentions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from perturb.core.records import Instance, Objects
from perturb.core.rejects import Reason, Refusal
from perturb.core.settings import Limits
from perturb.language.claims import Ask, Claims, Mention
from perturb.language.lexicon import Lexicon
from perturb.vision.details import Details
from perturb.vision.detection import distinct_objects
from perturb.vision.layout import Layout

_MOST_PICKED_FROM = 6


@dataclass(frozen=True, slots=True)
class Grounding:
    """`masked` have outlines. `sighted` are only boxes to keep clear of. `scenery` is everywhere."""

    masked: Objects
    sighted: Objects
    scenery: tuple[str, ...]
    lost: tuple[str, ...]

    @property
    def objects(self) -> Objects:
        return (*self.masked, *self.sighted)

    @property
    def unmasked(self) -> str:
        return ", ".join(dict.fromkeys([*(box.name for box in self.sighted), *self.scenery, *self.lost]))


def ground(mentions: Iterable[Mention], claims: Claims, layout: Layout) -> Grounding:
    masked: list[Instance] = []
    sighted: list[Instance] = []
    scenery, lost = [], []
    for name in dict.fromkeys(mention.name for mention in mentions):
        if found := layout.matching(name) or hosts(name, claims, layout):
            masked += found
        elif layout.lexicon.is_scenery(name):
            scenery.append(name)
        elif boxes := _sightings(name, layout):
            sighted += boxes
        else:
            lost.append(name)
    return Grounding(tuple(dict.fromkeys(masked)), tuple(sighted), tuple(scenery), tuple(lost))


def confirm(claims: Claims, layout: Layout, limits: Limits) -> Grounding | Refusal:
    """What the question needs, when the photo bears its answer out well enough to keep that as a label."""
    found = confirm_in_part(claims, layout, limits)
    if isinstance(found, Grounding) and found.lost:
        return Refusal(Reason.MENTION_NOT_FOUND, ", ".join(found.lost))
    if isinstance(found, Grounding) and (claims.count or 0) > len(
        counted := layout.matching(claims.target.name)
    ):
        # An edit could cover or clone one.
        return Refusal(Reason.OBJECTS_CONTRADICT, f"{len(counted)} found")
    return found


def confirm_in_part(claims: Claims, layout: Layout, limits: Limits) -> Grounding | Refusal:
    """For an edit that hides nothing. A thing may be `lost`, unless annotators would have marked it."""
    lexicon, found = layout.lexicon, _with_any_host(ground(claims.present, claims, layout), layout)
    missed = [name for name in found.lost if name in lexicon.detected or lexicon.is_a(name, "person")]
    if missed and any(one.score is None for one in layout.instances):
        return Refusal(Reason.MENTION_NOT_FOUND, ", ".join(missed))
    counted = layout.matching(claims.target.name)
    if claims.count and counted and not _may_count(claims, counted, lexicon):
        return Refusal(Reason.OBJECTS_CONTRADICT, f"{len(counted)} found")
    if found.objects and max(map(layout.share, found.objects)) < limits.min_area / 2:
        return Refusal(Reason.TOO_SMALL, claims.target.name)  # People only guess at such a speck.
    return found


def _may_count(claims: Claims, counted: Objects, lexicon: Lexicon) -> bool:
    """ "How many men?" and "How many dogs are asleep?" may leave some out."""
    narrower = not all(lexicon.is_a(one.name, claims.target.name) for one in counted)
    picks = claims.ask is Ask.COUNT and (narrower or claims.needs_looks)
    return claims.count == len(counted) or (picks and (claims.count or 0) < len(counted) <= _MOST_PICKED_FROM)


def _with_any_host(found: Grounding, layout: Layout) -> Grounding:
    """A shirt whose wearer is not named is on one of the photo's people."""
    bearers = {
        name: [
            one for one in layout.instances if layout.lexicon.is_a(one.name, *layout.lexicon.hosts_of(name))
        ]
        for name in found.lost
    }
    masked = dict.fromkeys([*found.masked, *(one for own in bearers.values() for one in own)])
    return replace(found, masked=tuple(masked), lost=tuple(name for name in found.lost if not bearers[name]))


def involved(claims: Claims, lexicon: Lexicon) -> frozenset[str]:
    """The classes that the question names, that could be taken for those, or that have or wear them."""
    wearers = lexicon.members_of_any(host for name in claims.names for host in lexicon.hosts_of(name))
    return wearers.union(*map(lexicon.related, claims.names))


def probe_subjects(layout: Layout, classes: Iterable[str]) -> list[str]:
    """The photo's classes, the largest first. Where the user named `classes`, only those."""
    largest_first = sorted(layout.instances, key=lambda instance: -layout.share(instance))
    wanted = set(map(layout.lexicon.class_of, classes))
    return [name for name in dict.fromkeys(i.name for i in largest_first) if name in wanted or not wanted]


def the_only(name: str, layout: Layout, details: Details) -> Instance | None:
    """The one object that "the NAME" can mean to anybody."""
    found = layout.resembling(name)
    if len(found) != 1 or found[0].name != name or found[0].crowd or not layout.can_find(name):
        return None
    if any(layout.lexicon.may_be(one.name, name) for one in layout.doubts(name)):
        return None
    # Annotators and people agree on who is a person, where the detector is often unsure.
    agreed = name == "person" and found[0].score is None
    return found[0] if agreed or details.is_recognised(found[0], layout) else None


def contradiction(claims: Claims, layout: Layout) -> Refusal | None:
    """Why the masks cannot be trusted to show what the words speak of, whatever the edit."""
    for mention in claims.present:
        found = layout.matching(mention.name)
        if 0 < len(found) < mention.at_least and not any(instance.crowd for instance in found):
            return Refusal(Reason.OBJECTS_CONTRADICT, f"{len(found)} found")
    # What only people have or wear, such as a shirt, settles who is meant.
    human = any(layout.lexicon.hosts_of(name) & {"person", "animal"} == {"person"} for name in claims.names)
    if any(mention.pronoun for mention in claims.present) and not human:
        animals = {one.name for one in layout.matching("animal")}
        animals |= {one.name for one in layout.unmasked("animal", layout.thresholds.likely)}
        named = [mention.name for mention in claims.present]
        if others := {name for name in animals if not any(layout.lexicon.may_be(name, one) for one in named)}:
            return Refusal(Reason.OBJECTS_CONTRADICT, f'"he" or "she" could be the {min(others)}')
    return None


def hosts(name: str, claims: Claims, layout: Layout) -> Objects:
    """The mentioned objects that have or wear a `name`: a shirt is inside its wearer's outline."""
    kinds = layout.lexicon.hosts_of(name)
    owners = [m.name for m in claims.present if m.name != name and layout.lexicon.is_a(m.name, *kinds)]
    return tuple(instance for owner in owners for instance in layout.matching(owner))


def _sightings(name: str, layout: Layout) -> list[Instance]:
    """Once it is likely to be there at all, every place where it may be."""
    named = [d for d in layout.detections if layout.lexicon.may_be(d.name, name)]
    if all(found.score < layout.thresholds.likely for found in named):
        return []
    return [
        Instance(f"{name} {index}", name, found.box_xyxy, score=found.score)
        for index, found in enumerate(distinct_objects(named, layout.thresholds.possible))
    ]
