"""What else in the photo a question's words could mean, whether the graph has a box for it or not."""

import re

from perturb.core.records import Box, Instance
from perturb.edits.shared.placed import plain_side
from perturb.imaging.boxes import box_area, intersection, iou, padded, share_inside
from perturb.language.programs.facts import LEFT_OF, POSITIONS, RIGHT_OF, Facts
from perturb.planning.gqa.evidence import Evidence
from perturb.planning.gqa.things import Things
from perturb.sources.programs import RELATIONAL, SAME, Op, Step
from perturb.vision.detection import Detection, distinct_objects
from perturb.vision.layout import Layout

_MINOR = 0.25  # Beside the one that is meant, a thing this small is not "the" one.
_OFF_CENTRE = 0.1
_REACH = 0.03  # Of the photo's long side: boxes this close may touch.
_GENDERS = ("male", "female")


def conditions(step: Step, evidence: Evidence) -> list[Step]:
    """The step that names a class, and then the filters from there up to `step`."""
    if step.op is not Op.FILTER:
        return [step]
    return [*conditions(evidence.program[step.inputs[0]], evidence), step]


def is_indefinite(step: Step, evidence: Evidence) -> bool:
    """A program does not tell "is he holding a bat?" from "is he holding the bat?". The words do."""
    before = rf"an?|any|{re.escape(step.values[0].split()[-1])}"
    return bool(re.search(rf"\b(?:{before}) {re.escape(step.name)}\b", evidence.question.text.lower()))


def meets(one: Instance, step: Step, evidence: Evidence) -> bool | None:
    """Whether anybody would say that the object passes a filter or a relation. None is arguable."""
    things = evidence.things
    if step.op is Op.SELECT:
        return True
    if step.op in RELATIONAL:
        anchors = (things.objects[id_] for id_ in evidence.trace.steps[step.inputs[0]].objects)
        verdicts = {_related(one, step, anchor, things) for anchor in anchors}
        return True if True in verdicts else None if None in verdicts else False
    if step.type not in POSITIONS:
        holds = Facts(things.graph, things.vocabulary).has(one, step.values[0], step.type)
    elif place := plain_position(one.box_xyxy, step.type, things):
        holds = place == step.values[0]
    else:
        holds = None
    return None if holds is None else holds != step.negated


def plain_position(box: Box, type_: str, things: Things) -> str | None:
    """The half of the photo in which nobody would deny that the box lies."""
    first, _, last = POSITIONS[type_]
    width, height = things.graph.size_wh
    if type_ == "vposition":
        box, width = (box[1], box[0], box[3], box[2]), height
    side = plain_side(box, None, width, _OFF_CENTRE)
    return side and (first if side == "left" else last)


def plain_relation(one: Instance, other: Instance, things: Things) -> str | None:
    side = plain_side(one.box_xyxy, other.box_xyxy, things.graph.size_wh[0], _OFF_CENTRE)
    return side and (LEFT_OF if side == "left" else RIGHT_OF)


def boxed(name: str, things: Things) -> list[Instance]:
    """The graph's objects that could go by this name. A "player" could be "the man"."""
    if not things.is_a(name, "person"):
        return [one for one in things.graph.objects if things.vocabulary.fit(one.name, name) is not None]
    opposite = [
        gender for gender in _GENDERS if things.is_a(name, *_GENDERS) and not things.is_a(name, gender)
    ]
    people = (one for one in things.graph.objects if things.is_a(one.name, "person"))
    return [one for one in people if not things.is_a(one.name, *opposite)]


def sightings(name: str, things: Things, layout: Layout, min_score: float) -> list[Detection]:
    own = things.class_of(name)
    return [
        found
        for found in layout.detections
        if found.score >= min_score
        and (layout.lexicon.may_be(found.name, own) or things.is_a(found.name, name))
    ]


def is_seen(one: Instance, things: Things, layout: Layout, min_score: float) -> bool:
    """Whether the detector gives the box the graph's name too. Of a group it need only see one."""
    if layout.detector is None or not layout.can_find(things.class_of(one.name)):
        return True
    is_group = things.vocabulary.is_plural(one.name)
    return any(
        iou(found.box_xyxy, one.box_xyxy) >= 0.3
        or (is_group and share_inside(found.box_xyxy, one.box_xyxy) >= 0.8)
        for found in sightings(one.name, things, layout, min_score)
    )


def unboxed(name: str, things: Things, layout: Layout, min_score: float) -> list[Instance]:
    """What the detector takes for a `name` where the graph has none."""
    known = boxed("person" if things.is_a(name, "person") else name, things)
    return [
        Instance("", found.name, found.box_xyxy)
        for found in distinct_objects(sightings(name, things, layout, min_score), min_score)
        if not any(_is_same(found, one, things) for one in known)
    ]


def rivals(steps: list[Step], meant: Instance, evidence: Evidence, layout: Layout) -> list[Instance]:
    """What a viewer could take for the `meant` object, given the class and conditions in `steps`."""
    things, name = evidence.things, steps[0].name
    found = [*boxed(name, things), *unboxed(name, things, layout, layout.thresholds.sure)]
    if things.is_worn(name):
        found += _unboxed_clothes(name, found, things, layout)
    own = {id_ for thing in things.holding([meant.id]) for id_ in thing.ids}
    return [
        one
        for one in found
        if not (one.id in own and is_double(one, meant))
        and box_area(one.box_xyxy) >= _MINOR * box_area(meant.box_xyxy)
        and all(meets(one, step, evidence) is not False for step in steps)
    ]


def is_double(one: Instance, other: Instance) -> bool:
    """Graphs often box one object twice."""
    return iou(one.box_xyxy, other.box_xyxy) >= 0.5


def _unboxed_clothes(name: str, known: list[Instance], things: Things, layout: Layout) -> list[Instance]:
    """Graphs box few people's clothes, so anybody else may wear one, on about a third of their body."""
    others = (
        person
        for person in (*boxed("person", things), *unboxed("person", things, layout, layout.thresholds.sure))
        if not any(share_inside(one.box_xyxy, person.box_xyxy) >= 0.7 for one in known)
    )
    return [
        Instance("", name, (x0, (2 * y0 + y1) / 3, x1, (y0 + 2 * y1) / 3))
        for x0, y0, x1, y1 in (person.box_xyxy for person in others)
    ]


def _is_same(found: Detection, one: Instance, things: Things) -> bool:
    overlap = iou(found.box_xyxy, one.box_xyxy)
    if things.class_of(one.name) != things.class_of(found.name):
        return overlap >= 0.5
    return overlap >= 0.4 or share_inside(found.box_xyxy, one.box_xyxy) >= 0.8


def _related(one: Instance, step: Step, anchor: Instance, things: Things) -> bool | None:
    """A missing edge proves nothing. Only the boxes can say "no"."""
    if one.id == anchor.id or (one.name == anchor.name and is_double(one, anchor)):
        return False
    relation, facts = step.values[0], Facts(things.graph, things.vocabulary)
    subject, other = (one, anchor) if step.named_is_subject else (anchor, one)
    if step.op is Op.CHOOSE_REL or relation.startswith(SAME):
        return None
    if relation in (LEFT_OF, RIGHT_OF):
        side = plain_relation(subject, other, things)
        return None if side is None else side == relation
    entries, size_wh = things.vocabulary.entries, things.graph.size_wh
    apart = not intersection(padded(one.box_xyxy, _REACH * max(size_wh), size_wh), anchor.box_xyxy)
    if facts.related(subject, relation, other) is not None:
        return None if apart and relation in entries.loose_relations else True
    if relation in things.vocabulary.same_relations("under") | things.vocabulary.same_relations("above"):
        return False if plain_relation(subject, other, things) else None
    return False if apart and relation in entries.contacts else None
