"""Recolouring or adding an object that a program never refers to.

The graph's boxes say what to keep clear of, so these need neither its outline nor its name in a lexicon.
"""

from itertools import islice

from perturb.core.records import Objects
from perturb.core.rejects import Reason, Refusal
from perturb.edits import insertion, recolour
from perturb.edits.shared.coloured import coloured_things
from perturb.edits.shared.edit import PhotoContext, Variant
from perturb.edits.shared.places import Places
from perturb.imaging.boxes import intersection
from perturb.imaging.colours import basic_colour
from perturb.planning.gqa.evidence import Evidence


def plan_other_colour(evidence: Evidence, photo: PhotoContext) -> list[Variant] | Refusal:
    """Neither the old colour nor the new one may be among the question's words."""
    kept = _kept(evidence)
    words = [evidence.question.answer, *(value for step in evidence.program for value in step.values)]
    spoken = {basic_colour(word.split()[-1]) for word in evidence.things.vocabulary.values_of(words, "color")}
    for thing in coloured_things(photo):
        touches = any(intersection(one.box_xyxy, own.box_xyxy) for one in kept for own in thing.objects)
        if touches or spoken & thing.names or _could_be_meant(thing.name, evidence):
            continue
        if edit := next((one for one in recolour.repaints(thing, photo) if one.new not in spoken), None):
            return [edit.variant(None, kept)]
    return Refusal(Reason.NO_PLAIN_COLOUR)


def plan_other_object(evidence: Evidence, photo: PhotoContext) -> list[Variant] | Refusal:
    things, kept = evidence.things, _kept(evidence)
    vocabulary, places = things.vocabulary, Places(photo, kept)
    for name in (step.name for step in evidence.program if step.name):
        if name in vocabulary.entries.anything or vocabulary.singular(name) not in vocabulary.nouns:
            return Refusal(Reason.NO_NEW_LABEL, f"a newcomer could be the {name}")
    classes = {name for sizes in things.lexicon.entries.surfaces.values() for name in sizes} - {"person"}
    for name in sorted(classes, key=photo.picker.draw):
        for edit in (
            () if _could_be_meant(name, evidence) else islice(insertion.insertions(name, places, photo), 1)
        ):
            if evidence.after(edit.effect).answer == evidence.trace.answer:
                return [edit.variant(None, kept)]
    return Refusal(Reason.NO_ROOM if photo.picker.bank.cutouts else Reason.NO_DONOR)


def _kept(evidence: Evidence) -> Objects:

    return tuple(thing.whole for thing in evidence.things.holding(evidence.possible))


def _could_be_meant(name: str, evidence: Evidence) -> bool:
    """Whether one of this class could be, have or be taken for something that the question names."""
    things, lexicon = evidence.things, evidence.things.lexicon
    options = (value for step in evidence.program if step.type == "name" for value in step.values)
    named = {evidence.question.answer, *options, *(step.name for step in evidence.program if step.name)}
    named -= set(things.vocabulary.entries.anything)
    alike = lexicon.related(name) - lexicon.kinds_of(name) | {name}
    return any(
        lexicon.may_be(one, things.class_of(word))
        or things.vocabulary.fit(lexicon.spoken(one), word) is not None
        or lexicon.is_a(one, *lexicon.hosts_of(things.class_of(word)))
        for one in alike
        for word in named
    )
