"""Mirroring, recolouring and adding on a scene graph. A label is what the program gives afterwards."""

from dataclasses import replace
from itertools import islice

from perturb.core.rejects import Reason, Refusal
from perturb.edits import insertion, mirror, recolour
from perturb.edits.shared.coloured import can_paint, in_stated_colour
from perturb.edits.shared.edit import Label, PhotoContext, Variant
from perturb.edits.shared.placed import plain_side
from perturb.edits.shared.places import Places
from perturb.imaging.colours import basic_colour
from perturb.language import sides
from perturb.planning.gqa.disputes import outline_of
from perturb.planning.gqa.evidence import Evidence
from perturb.sources.programs import RELATIONAL, Op, Step, to_semantic


def plan_mirror(evidence: Evidence, photo: PhotoContext) -> list[Variant] | Refusal:
    """A side in the last step changes the answer, where the gap is plain. Any other side is reworded."""
    question, (*earlier, last) = evidence.question, evidence.program
    if word := sides.misleading_word(question.text, question.answer, photo.layout.lexicon):
        return Refusal(Reason.MIRROR_MISLEADS, word)
    effect = mirror.Flip().effect
    if _is_sided(last) and not any(map(_is_sided, earlier)) and _has_plain_gap(evidence):
        answer = evidence.after(effect).answer
        if answer and answer != evidence.trace.answer:
            return [mirror.flipped(Label.changed(answer), mirror.reworded(question))]
    if sides.has_side(question.answer):
        return Refusal(Reason.NO_NEW_LABEL, "the side is not plain")
    named = sides.sides_in(question.text)
    if named is None or bool(named) != any(map(_is_sided, evidence.program)):
        return Refusal(Reason.MIRROR_MISLEADS, "the words and the program differ on sides")
    program = tuple(
        replace(step, values=tuple(map(sides.mirrored, step.values))) for step in evidence.program
    )
    if replace(evidence, program=program).after(effect).answer != evidence.trace.answer:
        return Refusal(Reason.NO_NEW_LABEL, "the program gives another answer")
    new = mirror.reworded(question, sides.mirrored(question.text, named))
    return [mirror.flipped(None, replace(new, program=tuple(to_semantic(program))) if named else new)]


def plan_new_colour(evidence: Evidence, photo: PhotoContext) -> list[Variant]:
    """The one object whose colour is asked, and which has just one in the graph."""
    things, last = evidence.things, evidence.program[-1]
    candidates = evidence.trace.steps[-1].candidates
    if last.type != "color" or last.op not in (Op.QUERY, Op.VERIFY, Op.CHOOSE) or len(candidates) != 1:
        return []
    boxed = things.objects[candidates[0]]
    stated, name = things.vocabulary.values_of(boxed.attributes, "color"), things.lexicon.class_of(boxed.name)
    if len(stated) != 1 or photo.picker.greyscale or not can_paint(name, photo, asked=True):
        return []
    outlined = outline_of(boxed, evidence, photo)
    if not outlined or isinstance(thing := in_stated_colour(name, (outlined,), stated[0], photo), Refusal):
        return []
    variants = []
    for edit in recolour.repaints(thing, photo):
        answer = evidence.after(edit.effect).answer
        # "Is it navy?" is not surely "no" of a blue thing.
        unsure = edit.new not in last.values and edit.new in map(basic_colour, last.values)
        if answer and answer != evidence.trace.answer and not unsure:
            variants.append(
                edit.variant(
                    recolour.colour_label(answer) if answer == edit.new else Label.changed(answer), ()
                )
            )
    return variants[: photo.recipe.variants.colours]


def plan_newcomer(evidence: Evidence, photo: PhotoContext) -> list[Variant]:
    """The thing whose absence the answer asserts. The program says whether a bare one is enough."""
    things, program = evidence.things, evidence.program
    if evidence.trace.answer != "no" or any(
        step.op not in (Op.SELECT, Op.EXIST, Op.OR, Op.AND) for step in program
    ):
        return []
    kept = tuple(thing.whole for thing in things.all if not thing.backdrop and not thing.fragment)
    places, needed = Places(photo, kept), tuple(thing.whole for thing in things.holding(evidence.referred))
    names = dict.fromkeys(things.class_of(step.name) for step in program if step.name)
    edits = (edit for name in names for edit in insertion.insertions(name, places, photo))
    answering = (edit for edit in edits if evidence.after(edit.effect).answer == "yes")
    return [
        edit.variant(Label.changed("yes"), needed)
        for edit in islice(answering, photo.recipe.variants.insertions)
    ]


def _is_sided(step: Step) -> bool:
    return any(map(sides.has_side, step.values)) or (step.op is Op.QUERY and step.type == "hposition")


def _has_plain_gap(evidence: Evidence) -> bool:
    """Each thing is in the graph once, and nobody would dispute its side."""
    things, last = evidence.things, evidence.program[-1]
    ids = list(evidence.trace.steps[last.inputs[0]].candidates)
    if len(ids) == 1 and last.op in RELATIONAL:
        ids += (
            id_
            for id_, one in things.objects.items()
            if things.vocabulary.fit(one.name, last.name) is not None
        )
    if len(ids) != 1 + (last.op in RELATIONAL):
        return False
    box, *other = (things.objects[id_].box_xyxy for id_ in ids)
    return plain_side(box, other[0] if other else None, things.graph.size_wh[0]) is not None
