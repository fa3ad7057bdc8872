"""The planner that derives each label by running the question's program on the edited scene graph."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from perturb.core.records import Expect, Photo
from perturb.core.rejects import Reason, Refusal, Reject
from perturb.core.splits import Split, is_control
from perturb.edits.shared.edit import Label, PhotoContext, Variant
from perturb.language.claims import Claims, Mention
from perturb.planning.gqa.background import GraphRemoval, plan_background, protected
from perturb.planning.gqa.changes import plan_mirror, plan_new_colour, plan_newcomer
from perturb.planning.gqa.claims import ask_of, claims_of
from perturb.planning.gqa.disputes import disputed_word
from perturb.planning.gqa.doubts import doubt_about
from perturb.planning.gqa.evidence import Evidence, gather_evidence
from perturb.planning.gqa.foreground import plan_foreground
from perturb.planning.gqa.things import Things
from perturb.planning.gqa.unrelated import plan_other_colour, plan_other_object
from perturb.planning.rows import PlannedRow, Planner, as_rows, perturbation, plan_split, with_controls
from perturb.sources.scene_graphs import SceneGraph

_REMOVALS = {str(Split.BACKGROUND_REMOVAL): plan_background, str(Split.FOREGROUND_REMOVAL): plan_foreground}
# Of a split's rules, the first that has anything to say decides.
_CHANGES: dict[str, list[Callable[[Evidence, PhotoContext], list[Variant] | Refusal]]] = {
    "mirror": [plan_mirror],
    "recolour": [plan_new_colour, plan_other_colour],
    "insertion": [plan_newcomer, plan_other_object],
}


class ProgramPlanner(Planner):
    """Plans removals and new answers on the graph. The program must confirm any other edit."""

    def things(self, photo: Photo, size_wh: tuple[int, int]) -> Things:
        """`photo.instances` must be in a frame of this size."""
        return Things(SceneGraph(size_wh, photo.instances or ()), self.lexicon)

    def wanted(self, photo: Photo) -> frozenset[str]:
        things = self.things(photo, photo.size_wh or (1, 1))
        gathered = (gather_evidence(question, things) for question in photo.questions)
        usable = [one for one in gathered if isinstance(one, Evidence)]
        entries = things.vocabulary.entries
        # The detector's silence counts only for what it was asked about.
        named = {step.name for one in usable for step in one.program if step.name}
        named |= {things.objects[id_].name for one in usable for id_ in one.referred}
        named -= {*entries.anything, *entries.broad}
        return frozenset({*self.lexicon.detected, *map(things.class_of, named)} if usable else ())

    def plan(self, photo: Photo, context: PhotoContext) -> Iterator[PlannedRow | Reject]:
        things = self.things(photo, context.layout.size_wh)
        for question in photo.questions:
            evidence = gather_evidence(question, things)
            if isinstance(evidence, Refusal):
                yield Reject(question.id, photo.id, None, evidence.reason, evidence.detail)
                continue
            doubt = self._doubt(evidence, context)
            for split in self.recipe.splits:
                doubted = None if perturbation(split).info.removes_evidence else doubt
                rows = doubted or _plan(split, evidence, context)
                if isinstance(rows, Refusal):
                    yield Reject(question.id, photo.id, split, rows.reason, rows.detail, _target(evidence))
                else:
                    sure = (row for row in rows if not (doubt and is_control(row.split)))
                    yield from (replace(row, original_boxes=evidence.boxes()) for row in sure)

    def _doubt(self, evidence: Evidence, photo: PhotoContext) -> Refusal | None:
        limits = self.recipe.limits
        if doubt := doubt_about(evidence, photo.layout, limits):
            return doubt
        word = disputed_word(evidence, photo) if limits.disputed_answers == "refuse" else None
        return Refusal(Reason.DISPUTED_ANSWER, word) if word else None


def _plan(split: str, evidence: Evidence, photo: PhotoContext) -> list[PlannedRow] | Refusal:
    if split in _REMOVALS:
        return _on_graph(split, evidence, photo)
    planned = next(filter(None, (rule(evidence, photo) for rule in _CHANGES.get(split, ()))), None)
    if planned is None:
        return _from_claims(split, evidence, photo)
    if isinstance(planned, Refusal):
        return planned
    about = Claims(ask=ask_of(evidence.program), target=Mention(""))
    return [
        replace(row, target_class=_target(evidence), boxes=evidence.boxes_after(row.edit.effect))
        for row in as_rows(split, planned, evidence.question, about, photo)
    ]


def _on_graph(split: str, evidence: Evidence, photo: PhotoContext) -> list[PlannedRow] | Refusal:
    if isinstance(planned := _REMOVALS[split](evidence, photo), Refusal):
        return planned
    kept, same, pairs = protected(evidence, photo.layout), Label.same(evidence.question), []
    for removal in planned:
        control = None
        if decoy := replace(removal.edit, exact=True).control(kept, photo):
            control = _row(Split.CONTROL_INPAINT, GraphRemoval(decoy, frozenset(), kept, same), evidence)
        pairs.append((_row(split, removal, evidence), control))
    return with_controls(pairs, photo.recipe)


def _from_claims(split: str, evidence: Evidence, photo: PhotoContext) -> list[PlannedRow] | Refusal:
    claims = claims_of(evidence, photo.layout)
    rows = claims if isinstance(claims, Refusal) else plan_split(split, evidence.question, claims, photo)
    if isinstance(rows, Refusal):
        return rows
    confirmed = [confirmed for row in rows if (confirmed := _confirmed(row, evidence))]
    if any(row.split == split for row in confirmed):
        return confirmed
    return Refusal(Reason.NO_NEW_LABEL, "the program gives another answer")


def _confirmed(row: PlannedRow, evidence: Evidence) -> PlannedRow | None:
    """The row with its boxes, if the program gives its label on the graph as edited."""
    things, effect = evidence.things, row.edit.effect
    if row.label.expect is not Expect.SAME:
        vocabulary, targets = things.vocabulary, {one.id for one in effect.objects}
        answers = row.label.answers if effect.adds else ()
        names = [name for name in answers if vocabulary.singular(name) in vocabulary.nouns]
        if not any(evidence.renamed(targets, name).answer in row.label.answers for name in names):
            return None
    elif evidence.after(effect).answer != evidence.trace.answer:
        return None
    if effect.only_keeps is None:
        return replace(row, boxes=evidence.boxes_after(effect))
    kept = {id_ for thing in things.holding(one.id for one in effect.only_keeps) for id_ in thing.ids}
    gone = things.objects.keys() - kept
    same = evidence.without(gone).answer == evidence.trace.answer
    return replace(row, boxes=evidence.boxes(gone)) if same else None


def _row(split: str, removal: GraphRemoval, evidence: Evidence) -> PlannedRow:
    row = PlannedRow(evidence.question, split, removal.edit, removal.label, _target(evidence), removal.kept)
    return replace(row, question_type=ask_of(evidence.program).value, boxes=evidence.boxes(removal.ids))


def _target(evidence: Evidence) -> str | None:
    return next((thing.whole.name for thing in evidence.things.holding(evidence.trace.grounded)), None)
