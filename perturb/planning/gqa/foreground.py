"""Taking away what a program refers to, and deriving the answer anew.

A graph misses objects, so a box that is gone proves little. A label is given only when a whole class that the
question names has left the photo: every box of it, with nothing of it sighted anywhere else.
"""

from dataclasses import replace
from itertools import product
from typing import get_args

from perturb.core.rejects import Reason, Refusal
from perturb.core.settings import Recipe
from perturb.edits.removal import Remove
from perturb.edits.shared.canvas import PlainFill
from perturb.edits.shared.edit import UNANSWERABLE, Label, PhotoContext
from perturb.edits.shared.sites import Site
from perturb.imaging.boxes import iou, padded, share_inside
from perturb.imaging.shapes import share_covered
from perturb.planning.gqa.background import GraphRemoval, site_of
from perturb.planning.gqa.doubts import absence_doubt
from perturb.planning.gqa.evidence import Evidence
from perturb.planning.gqa.references import boxed, conditions, is_indefinite, is_seen, meets
from perturb.planning.gqa.things import Thing, Things
from perturb.sources.programs import RELATIONAL, Op, Step, name_at
from perturb.vision.layout import Layout

_MAX_PLAIN_AREA = 0.7
_MAX_HIDDEN = 0.1
_NO_IS_FAIR = '"no" would be a fair answer too'
_BOX_MARGIN = 0.02  # Of the photo's long side: boxes are drawn tight, and often clip a limb.


def plan_foreground(evidence: Evidence, photo: PhotoContext) -> list[GraphRemoval] | Refusal:
    """A "yes" turns to "no" where it can. A question that takes neither loses something that it presumes."""
    if evidence.trace.answer == "yes":
        return _turn_to_no(evidence, photo)
    if evidence.trace.answer == "no":
        return Refusal(Reason.NO_NEW_LABEL, _NO_IS_FAIR)
    things, layout, recipe = evidence.things, photo.layout, photo.recipe
    referred = [thing for thing in things.holding(evidence.referred) if not thing.backdrop]
    refusals = []
    for name in dict.fromkeys(step.name for step in evidence.program if _presumes(step)):
        gone = _every(name, evidence, layout)
        if isinstance(gone, Refusal):
            refusals.append(gone)
            continue
        for chosen in (list(dict.fromkeys([*gone, *referred])), gone):
            removal = _removal(chosen, evidence, layout, recipe)
            if isinstance(removal, Refusal):
                refusals.append(removal)
            elif evidence.without(removal.ids).answer is None and not _subject_stays(evidence, removal):
                return [removal]
    return refusals[0] if refusals else Refusal(Reason.NO_NEW_LABEL)


def _turn_to_no(evidence: Evidence, photo: PhotoContext) -> list[GraphRemoval] | Refusal:
    refusal = Refusal(Reason.NO_NEW_LABEL, _NO_IS_FAIR)
    for positions in _to_deny(len(evidence.program) - 1, evidence):
        for whole_class in (True, False):
            removal = _denial(positions, evidence, photo, whole_class=whole_class)
            if isinstance(removal, GraphRemoval):
                return [removal]
            refusal = removal if whole_class else refusal
    return refusal


def _to_deny(at: int, evidence: Evidence) -> list[list[int]]:
    """Each list is of steps that, if all find nothing, make this one "no". "Both" needs only one."""
    step = evidence.program[at]
    if step.op is Op.EXIST:
        return [[step.inputs[0]]]
    if step.op is Op.VERIFY_REL:
        return [[at]] if is_indefinite(step, evidence) else []
    if step.op not in (Op.AND, Op.OR):
        return []
    first, second = (_to_deny(one, evidence) for one in step.inputs)
    return [*first, *second] if step.op is Op.AND else [[*a, *b] for a, b in product(first, second)]


def _denial(
    positions: list[int], evidence: Evidence, photo: PhotoContext, *, whole_class: bool
) -> GraphRemoval | Refusal:
    """The removal after which none of these steps finds anything."""
    things, layout, program = evidence.things, photo.layout, evidence.program
    relating = (at for step in program if step.op in RELATIONAL for at in step.inputs)
    anchors = things.holding(id_ for at in relating for id_ in evidence.trace.steps[at].objects)
    gone: list[Thing] = []
    for at in positions:
        found = _sought_by(program[at], evidence, layout, whole_class=whole_class)
        if isinstance(found, Refusal):
            return found
        gone += (thing for thing in found if thing not in gone)
    if isinstance(removal := _removal(gone, evidence, layout, photo.recipe), Refusal):
        return removal
    for at in positions:
        if doubt := absence_doubt(program[at], evidence, layout, removal.ids):
            return doubt
    # "Is there a cup by the plate?" needs its plate, and a plain fill must not hide it.
    kept, hole = tuple(thing.whole for thing in anchors), layout.union(removal.edit.site.removed)
    if any(thing.ids & removal.ids for thing in anchors) or evidence.without(removal.ids).answer != "no":
        return Refusal(Reason.NO_NEW_LABEL)
    if removal.edit.fill and any(share_covered(layout.mask(one), hole) > _MAX_HIDDEN for one in kept):
        return Refusal(Reason.KEPT_DAMAGED, "the fill would hide what the question presumes")
    return replace(removal, kept=kept, label=Label.changed("no"))


def _sought_by(step: Step, evidence: Evidence, layout: Layout, *, whole_class: bool) -> list[Thing] | Refusal:
    """What must go for the step to find nothing. Without `whole_class`, what plainly fails it stays."""
    things, entries, steps = evidence.things, evidence.things.vocabulary.entries, conditions(step, evidence)
    name, sought = steps[0].name, things.class_of(steps[0].name)
    if name in entries.anything or (name in entries.broad and sought not in layout.lexicon.entries.probed):
        return Refusal(Reason.NO_NEW_LABEL, f"another {name} could be in the photo")
    found = [
        one
        for one in boxed(name, things)
        if whole_class or all(meets(one, each, evidence) is not False for each in steps)
    ]
    if found and things.is_part(name):  # A hat cannot be painted off a head, so it goes with its wearer.
        return _every(name, evidence, layout) if things.is_worn(name) else Refusal(Reason.OCCLUDED, name)
    if found and not any(is_seen(one, things, layout, layout.thresholds.possible) for one in found):
        return Refusal(Reason.UNMARKED_INSTANCE, f"the detector would miss another {sought}")
    gone = things.holding(one.id for one in found)
    return Refusal(Reason.TOO_LARGE, name) if any(thing.backdrop for thing in gone) else gone


def _subject_stays(evidence: Evidence, removal: GraphRemoval) -> bool:
    """People still answer "What color is the bus behind the man?" when only the man has gone."""
    last = evidence.program[-1]
    named = name_at(last, evidence.program) not in evidence.things.vocabulary.entries.anything
    return named and last.op is not Op.CHOOSE_REL and not removal.ids.issuperset(evidence.trace.grounded)


def _presumes(step: Step) -> bool:
    return step.op in (Op.SELECT, Op.RELATE, Op.CHOOSE_REL)


def _sought(name: str, things: Things) -> str | None:
    """The class whose absence means that of `name`, if the detector can rule it out."""
    lexicon = things.lexicon
    sought = "person" if things.is_worn(name) else things.class_of(name)  # Boxed or not, all wear clothes.
    return sought if lexicon.is_detected(sought) or sought in lexicon.entries.probed else None


def _every(name: str, evidence: Evidence, layout: Layout) -> list[Thing] | Refusal:
    """All that is or resembles a `name`, when the detector knows one by sight and sees no other."""
    things, lexicon = evidence.things, layout.lexicon
    if (sought := _sought(name, things)) is None or not layout.can_find(sought):
        return Refusal(Reason.NO_NEW_LABEL, f"another {name} could be in the photo")
    alike = lexicon.related(sought)
    found = [
        thing
        for thing in things.all
        if thing.whole.name in alike
        or (sought == "person" and thing.fragment and things.is_a(thing.name, "body part", "clothing"))
        or any(things.vocabulary.fit(member.name, name) is not None for member in thing.members)
    ]
    if any(thing.backdrop for thing in found):
        return Refusal(Reason.TOO_LARGE, name)
    if layout.detector is None:
        return found
    boxes = [thing.whole.box_xyxy for thing in found]
    possible = layout.thresholds.possible
    sighted = [d for d in layout.detections if d.score >= possible and lexicon.may_be(d.name, sought)]
    if any(all(share_inside(d.box_xyxy, box) < 0.7 for box in boxes) for d in sighted):
        return Refusal(Reason.UNMARKED_INSTANCE, name)
    if not any(iou(d.box_xyxy, box) >= 0.3 for d in sighted for box in boxes):
        return Refusal(Reason.UNMARKED_INSTANCE, f"the detector would miss another {sought}")
    return found


def _removal(gone: list[Thing], evidence: Evidence, layout: Layout, recipe: Recipe) -> GraphRemoval | Refusal:
    """Inpainted where the outlines allow it. A plain fill covers boxes, since a silhouette would answer."""
    things, limits = evidence.things, recipe.limits
    if not gone:
        return Refusal(Reason.MENTION_NOT_FOUND)
    if layout.share_of(thing.whole for thing in gone) < limits.min_area:
        return Refusal(Reason.TOO_SMALL)
    outlined = {instance.id: instance for instance in layout.instances}
    plain_backend = recipe.inpainter.backend in get_args(PlainFill)
    if not plain_backend and all(thing.whole.id in outlined for thing in gone):
        site = site_of(tuple(outlined[t.whole.id] for t in gone), evidence, layout, limits.max_hole_area)
        if site:
            ids = frozenset(id_ for t in things.holding(one.id for one in site.removed) for id_ in t.ids)
            return GraphRemoval(Remove(site), ids, (), UNANSWERABLE)
    fill = None if plain_backend or recipe.gqa.large_holes == "reject" else recipe.gqa.large_holes
    margin = _BOX_MARGIN * max(layout.size_wh)
    boxes = tuple(replace(t.whole, box_xyxy=padded(t.whole.box_xyxy, margin, layout.size_wh)) for t in gone)
    if layout.share_of(boxes) > (_MAX_PLAIN_AREA if fill or plain_backend else limits.max_hole_area):
        return Refusal(Reason.TOO_LARGE)
    if not (fill or plain_backend):
        return Refusal(Reason.OCCLUDED)
    hidden = [t for t in things.all if any(share_inside(t.whole.box_xyxy, b.box_xyxy) > 0.9 for b in boxes)]
    ids = frozenset(id_ for thing in hidden for id_ in thing.ids)
    return GraphRemoval(Remove(Site(boxes), fill=fill), ids, (), UNANSWERABLE)
