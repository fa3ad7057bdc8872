"""Attributes that one annotator put in a graph, and that another might well not have."""

from collections.abc import Iterator
from dataclasses import replace

from perturb.core.records import Instance
from perturb.edits.shared.edit import PhotoContext
from perturb.imaging.colours import basic_colour
from perturb.imaging.repaint import PAINTS
from perturb.planning.gqa.evidence import Evidence
from perturb.planning.gqa.references import boxed, conditions
from perturb.sources.programs import RELATIONAL, Op, Step

_MAX_RIVAL = 0.5  # Of the main colour's share.


def disputed_word(evidence: Evidence, photo: PhotoContext) -> str | None:
    """A size, a mood or a gaze that decides the answer, or a colour that the pixels do not bear out."""
    things, question = evidence.things, evidence.question
    # The program's words, since "What do you think is its color?" asks for no opinion.
    relations = (value for step in evidence.program if step.op in RELATIONAL for value in step.values)
    words = {question.answer.lower(), *" ".join(relations).split(), *(step.name for step in evidence.program)}
    if judged := words.intersection(things.lexicon.entries.judgements):
        return min(judged)
    for step, objects in _deciding(evidence):
        types = {step.type} if step.type else things.vocabulary.types_of("".join(step.values[:1]))
        if not types or not types <= set(things.vocabulary.entries.plain_types):
            return step.type or " or ".join(step.values) or step.op.value
        coloured = (one for one in objects if things.vocabulary.values_of(one.attributes, "color"))
        if "color" in types and not all(_has_its_colour(one, step, evidence, photo) for one in coloured):
            return " or ".join(step.values) or question.answer
    return None


def outline_of(one: Instance, evidence: Evidence, photo: PhotoContext) -> Instance | None:
    """The object alone, under the text lexicon's name. The layout's outlines include parts and clothes."""
    is_bare = any(len(thing.members) == 1 for thing in evidence.things.holding([one.id]))
    if known := next((other for other in photo.layout.instances if is_bare and other.id == one.id), None):
        return known
    name = evidence.things.lexicon.class_of(one.name)
    return photo.details.outlined(replace(one, name=name, attributes=(), relations=()))


def _deciding(evidence: Evidence) -> Iterator[tuple[Step, list[Instance]]]:
    """The steps whose attribute the answer hangs on, each with the objects that it is read from."""
    program = evidence.program
    for at, step in enumerate(program):
        if step.op is Op.EXIST or (step.op is Op.QUERY and step.type == "name"):
            named, *filters = conditions(program[step.inputs[0]], evidence)
            objects = evidence.objects_at(at) or boxed(named.name, evidence.things)
            yield from ((one, objects) for one in filters if objects)
        elif step.op in (Op.QUERY, Op.VERIFY, Op.CHOOSE, Op.COMPARE, Op.SAME, Op.DIFFERENT, Op.COMMON):
            yield step, evidence.objects_at(at)


def _has_its_colour(one: Instance, step: Step, evidence: Evidence, photo: PhotoContext) -> bool:
    """The pixels show the graph's colour, hardly any other, and none that the question offers in vain."""
    stated = evidence.things.vocabulary.values_of(one.attributes, "color")
    if len(stated) != 1 or not (outlined := outline_of(one, evidence, photo)):
        return False
    word = stated[0].split()[-1]  # "Light blue" is blue.
    seen = photo.details.colouring(outlined, word)
    if not seen.could_be(word) or seen.rival > _MAX_RIVAL * seen.share:
        return False
    if step.op is Op.QUERY and word in evidence.things.lexicon.entries.between_colours:
        return set(map(basic_colour, seen.names)) == {basic_colour(word)}
    offered = {basic_colour(value.split()[-1]) for value in step.values if value != stated[0]}
    in_part = (photo.details.shows_colour((outlined,), other) for other in offered.intersection(PAINTS))
    return not (any(map(seen.could_be, offered)) or any(in_part))
