"""What a question depends on, found by running its program."""

from collections.abc import Collection
from dataclasses import astuple, dataclass, replace

from perturb.core.records import GqaQuestion, Instance, Question
from perturb.core.rejects import Reason, Refusal
from perturb.edits.shared.edit import Effect
from perturb.imaging.boxes import box_area, flipped_box, intersection
from perturb.language.executor import Trace, run
from perturb.language.programs.templates import program_for
from perturb.language.sides import mirrored
from perturb.planning.gqa.things import Thing, Things
from perturb.planning.rows import Boxes
from perturb.sources.programs import SCENE, Program, ProgramError, parse_program, to_semantic


@dataclass(frozen=True)
class Evidence:
    """`referred` are the objects that the question means, and `possible` also those that it might."""

    question: Question
    program: Program
    things: Things
    trace: Trace
    referred: frozenset[str]
    possible: frozenset[str]

    @property
    def foreground(self) -> list[Thing]:
        """Whatever might be referred to, what overlaps that, and what could be taken for it."""
        meant = self.things.holding(self.possible)
        names = {thing.whole.name for thing in meant}
        return [
            thing
            for thing in self.things.all
            if any(intersection(thing.whole.box_xyxy, one.whole.box_xyxy) for one in meant)
            or any(self.things.lexicon.may_be(thing.whole.name, name) for name in names - {"person"})
        ]

    def objects_at(self, position: int) -> list[Instance]:
        """Those that fit one step best."""
        return [self.things.objects[id_] for id_ in self.trace.steps[position].objects]

    def without(self, ids: Collection[str]) -> Trace:
        return run(self.program, self.things.graph.without(ids), self.things.vocabulary)

    def after(self, effect: Effect) -> Trace:
        """The program on the graph as mirrored, recoloured or added to."""
        graph, objects = self.things.graph, []
        painted = {one.id for one in effect.objects} if effect.new_colour else set()
        for one in graph.objects:
            if one.id in painted:
                old = self.things.vocabulary.values_of(one.attributes, "color")
                others = (word for word in one.attributes if word not in old)
                one = replace(one, attributes=(*others, effect.new_colour or ""))
            if effect.mirrors:
                edges = tuple(replace(edge, name=mirrored(edge.name)) for edge in one.relations)
                one = replace(one, box_xyxy=flipped_box(one.box_xyxy, graph.size_wh[0]), relations=edges)
            objects.append(one)
        if effect.adds and effect.added_box:
            objects.append(Instance("added", self.things.lexicon.spoken(effect.adds), effect.added_box))
        return run(self.program, replace(graph, objects=tuple(objects)), self.things.vocabulary)

    def boxes_after(self, effect: Effect) -> Boxes:
        boxes, width = self.boxes(), self.things.graph.size_wh[0]
        if effect.mirrors:
            return Boxes(*(tuple(flipped_box(box, width) for box in group) for group in astuple(boxes)))
        added = (effect.added_box,) if effect.added_box else ()
        read_from = added if "added" in self.after(effect).referred else ()
        return Boxes((*boxes.kept, *added), (), (*boxes.referred, *read_from), (*boxes.grounded, *read_from))

    def renamed(self, ids: Collection[str], name: str) -> Trace:
        graph = self.things.graph
        objects = tuple(replace(one, name=name) if one.id in ids else one for one in graph.objects)
        return run(self.program, replace(graph, objects=objects), self.things.vocabulary)

    def boxes(self, removed: Collection[str] = ()) -> Boxes:
        things = self.things
        return Boxes(
            kept=things.boxes(things.objects.keys() - set(removed)),
            removed=things.boxes(removed),
            referred=things.boxes(self.referred),
            grounded=things.boxes(set(self.trace.grounded) - set(removed)),
        )


def gather_evidence(question: Question, things: Things) -> Evidence | Refusal:
    """A program that does not reproduce GQA's answer cannot be trusted with a new one."""
    if not question.program and (written := program_for(question.text, things.vocabulary)):
        question = replace(question, program=tuple(to_semantic(written)))
    try:
        program = parse_program(question.program)
    except ProgramError as error:
        return Refusal(Reason.BAD_PROGRAM, str(error) if question.program else "no program")
    if any(step.name == SCENE for step in program):
        return Refusal(Reason.ASKS_ABOUT_SETTING)
    trace = run(program, things.graph, things.vocabulary)
    if trace.answer is None:
        return Refusal(Reason.UNDECIDED)
    if trace.answer != question.answer.lower():
        return Refusal(Reason.OBJECTS_CONTRADICT, f"the program gives {trace.answer}")
    referred = frozenset(id_ for step in trace.steps for id_ in step.objects)
    if outside := [id_ for id_ in sorted(referred) if not box_area(things.objects[id_].box_xyxy)]:
        return Refusal(Reason.BOX_OUTSIDE, things.objects[outside[0]].name)
    pointed_at = question.object_ids if isinstance(question, GqaQuestion) else ()
    return Evidence(question, program, things, trace, referred, trace.referred.union(pointed_at))
