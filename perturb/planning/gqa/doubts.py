"""When GQA's own answer, though its program gives it, is not what a person would surely say.

GQA made its answers from the graphs, and nobody checked them against the photos.
"""

from collections.abc import Collection, Iterator
from itertools import product

from perturb.core.records import Instance
from perturb.core.rejects import Reason, Refusal
from perturb.core.settings import Limits
from perturb.imaging.boxes import intersection, share_inside
from perturb.language.programs.facts import LEFT_OF, NAME_TYPES, POSITIONS, RIGHT_OF
from perturb.planning.gqa.evidence import Evidence
from perturb.planning.gqa.references import (
    boxed,
    conditions,
    is_double,
    is_indefinite,
    is_seen,
    meets,
    plain_position,
    plain_relation,
    rivals,
    unboxed,
)
from perturb.sources.programs import RELATIONAL, Op, Step
from perturb.vision.layout import Layout

_SETTING_AREA = 0.1


def doubt_about(evidence: Evidence, layout: Layout, limits: Limits) -> Refusal | None:
    things, trace = evidence.things, evidence.trace
    if _is_open_ended(evidence):
        return Refusal(Reason.OPEN_ENDED)
    if trace.grounded and max(map(things.share, things.boxes(trace.grounded))) < limits.min_area:
        return Refusal(Reason.TOO_SMALL, things.objects[trace.grounded[0]].name)
    for steps, meant in _definite(evidence):
        main = max(meant, key=lambda one: things.share(one.box_xyxy))
        if things.share(main.box_xyxy) < limits.min_area / 2:
            return Refusal(Reason.TOO_SMALL, main.name)
        if not _is_named_fairly(main, evidence, layout):
            return Refusal(Reason.MENTION_NOT_FOUND, f"the detector sees no {main.name} in its box")
        is_named = steps[0].name not in things.vocabulary.entries.anything
        others = rivals(steps, main, evidence, layout) if is_named else []
        if not all(_gives_the_same(one, [*meant, *others], evidence) for one in (main, *others)):
            return Refusal(Reason.OPEN_ENDED, f"another {steps[0].name} could be meant")
    return _unproven(len(evidence.program) - 1, evidence, layout, limits)


def absence_doubt(
    step: Step, evidence: Evidence, layout: Layout, gone: Collection[str] = ()
) -> Refusal | None:
    """Why the photo could still show what `step` looks for, once the objects in `gone` have left it."""
    things, steps = evidence.things, conditions(step, evidence)
    name, levels = steps[0].name, layout.thresholds
    sought = things.class_of(name)
    if not layout.can_find(sought):
        return Refusal(Reason.UNMARKED_INSTANCE, f"the detector would miss a {name}")
    # Things outside its own classes are seen only faintly.
    faintest = levels.possible if layout.lexicon.is_detected(sought) else levels.in_scene
    alike = layout.lexicon.related(sought) - layout.lexicon.kinds_of(sought)
    suspects = [
        *boxed(name, things),
        *unboxed(name, things, layout, faintest),
        *(one for one in things.graph.objects if sought != "person" and things.class_of(one.name) in alike),
        *(Instance("", one.name, one.box_xyxy) for one in layout.doubts(sought) if one.name != sought),
    ]
    holes = things.boxes(gone)
    for one in suspects:
        has_left = one.id in gone if one.id else any(share_inside(one.box_xyxy, box) >= 0.7 for box in holes)
        if not has_left and all(meets(one, each, evidence) is not False for each in steps):
            return Refusal(Reason.UNMARKED_INSTANCE, name)
    return None


def _definite(evidence: Evidence) -> Iterator[tuple[list[Step], list[Instance]]]:
    """Each "the ..." of the question: the steps that pick it out, and the objects that they give."""
    for at, step in enumerate(evidence.program):
        if step.op in (Op.FILTER, Op.EXIST, Op.AND, Op.OR):
            continue
        for position in step.inputs:
            if meant := evidence.objects_at(position):
                yield conditions(evidence.program[position], evidence), meant
        is_the = step.op is Op.CHOOSE_REL or (step.op is Op.VERIFY_REL and not is_indefinite(step, evidence))
        if is_the and (meant := evidence.objects_at(at)):
            yield [Step(Op.SELECT, name=step.name)], meant


def _is_named_fairly(one: Instance, evidence: Evidence, layout: Layout) -> bool:
    """Graphs call a wolf a sheep, and box what nobody would notice. The answer's object must be plain."""
    things, levels = evidence.things, layout.thresholds
    if one.id in evidence.trace.grounded:
        if layout.lexicon.is_detected(things.class_of(one.name)):
            return is_seen(one, things, layout, levels.sure)
        return is_seen(one, things, layout, levels.possible if things.is_worn(one.name) else levels.even)
    # The detector is nearly blind to fields and to clothes, which only say where to look.
    (thing,) = things.holding([one.id])
    is_setting = thing.backdrop and things.share(one.box_xyxy) >= _SETTING_AREA
    owner = thing.members[0] if things.is_worn(one.name) else one
    return is_setting or is_seen(owner, things, layout, levels.visible)


def _gives_the_same(one: Instance, among: list[Instance], evidence: Evidence) -> bool:
    """Whether the answer stands if this is the one meant. A second red bus does no harm."""
    things, last, name = evidence.things, evidence.program[-1], among[0].name
    if last.type in NAME_TYPES and among[0].id in evidence.trace.grounded:
        return things.class_of(one.name) == things.class_of(name) != "person" or things.is_a(one.name, name)
    rest = [other.id for other in among if not is_double(other, one)]
    return bool(one.id) and evidence.without(rest).answer == evidence.trace.answer


def _is_open_ended(evidence: Evidence) -> bool:
    """Of the true answers to "What is behind the bus?" or "What is he wearing?", the graph knows one."""
    things, program = evidence.things, evidence.program
    entries, last = things.vocabulary.entries, program[-1]
    if last.op is not Op.QUERY:
        return False
    asked, *filters = conditions(program[last.inputs[0]], evidence)
    if last.type in NAME_TYPES and asked.name in entries.plentiful and not filters:
        return True
    if last.type in NAME_TYPES and things.is_a(evidence.question.answer, "group"):
        return True  # One of the "couple" wears the dress.
    if asked.op is Op.RELATE and asked.values[0] in entries.contacts and _has_two_holders(asked, evidence):
        return True
    if asked.op is not Op.RELATE or asked.name not in entries.anything:
        return False
    # "Where is it?" has as many answers as there are things around it.
    on_scenery = any(thing.backdrop for thing in things.holding(evidence.trace.grounded))
    return asked.named_is_subject or on_scenery or asked.values[0] not in entries.single_relations


def _has_two_holders(step: Step, evidence: Evidence) -> bool:
    """Under one umbrella, it is hard to tell who holds it."""
    things = evidence.things
    ids = (*evidence.trace.grounded, *evidence.trace.steps[step.inputs[0]].objects)
    ends = [things.objects[id_] for id_ in ids]
    held = [one for one in ends if not things.is_a(one.name, "person") and not things.is_worn(one.name)]
    own = things.holding(one.id for one in ends if things.is_a(one.name, "person"))
    others = [thing.whole for thing in things.all if thing.whole.name == "person" and thing not in own]
    return bool(own) and any(intersection(one.box_xyxy, other.box_xyxy) for one in held for other in others)


def _unproven(at: int, evidence: Evidence, layout: Layout, limits: Limits) -> Refusal | None:
    """Why the boxes and the detector leave the value of a step arguable."""
    things, step, value = evidence.things, evidence.program[at], evidence.trace.steps[at].value
    if step.op in (Op.AND, Op.OR):
        agreeing = (one for one in step.inputs if evidence.trace.steps[one].value == value)
        doubts = [_unproven(one, evidence, layout, limits) for one in agreeing]
        one_is_enough = (step.op is Op.OR) == (value == "yes")
        return None if one_is_enough and None in doubts else next(filter(None, doubts), None)
    found, arguable = evidence.objects_at(at), Refusal(Reason.DISPUTED_ANSWER, "the boxes leave it open")
    if step.op in (Op.EXIST, Op.VERIFY_REL):
        sought = step if step.op in RELATIONAL else evidence.program[step.inputs[0]]
        if value == "no":
            return absence_doubt(sought, evidence, layout)
        if not (seen := [one for one in found if things.share(one.box_xyxy) >= limits.min_area]):
            return Refusal(Reason.TOO_SMALL, found[0].name)
        if not (seen := [one for one in seen if _is_named_fairly(one, evidence, layout)]):
            return Refusal(Reason.MENTION_NOT_FOUND, f"the detector sees no {found[0].name} in its box")
        steps = conditions(sought, evidence)
        return None if any(all(meets(one, each, evidence) for each in steps) for one in seen) else arguable
    if step.type in POSITIONS:
        places = {plain_position(one.box_xyxy, step.type, things) for one in found}
    elif step.op is Op.CHOOSE_REL and {LEFT_OF, RIGHT_OF} == set(step.values):
        pairs = product(found, evidence.objects_at(step.inputs[0]))
        places = {plain_relation(one, anchor, things) for one, anchor in pairs}
    else:
        return None
    return None if len(places) == 1 and None not in places else arguable
