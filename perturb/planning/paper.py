"""The GRE paper's recipe: whenever the answer names a class, edit that class and ask nothing more."""

from collections.abc import Iterator

from perturb.core.records import Objects, Photo, Question
from perturb.core.rejects import Reason, Reject
from perturb.core.splits import GRE_SPLITS, Split
from perturb.edits.object_swap import Replace
from perturb.edits.scene_swap import SwapScene
from perturb.edits.shared.edit import Edit, Label, PhotoContext
from perturb.edits.shared.picker import Picker
from perturb.edits.shared.sites import Site
from perturb.planning.rows import PlannedRow, Planner
from perturb.vision.layout import Layout


class PaperPlanner(Planner):
    checked = False

    def wanted(self, photo: Photo) -> frozenset[str]:
        return frozenset(filter(None, map(self._named_class, photo.questions)))

    def plan(self, photo: Photo, context: PhotoContext) -> Iterator[PlannedRow | Reject]:
        for question in photo.questions:
            if not (name := self._named_class(question)):
                yield Reject(question.id, photo.id, None, Reason.ANSWER_NAMES_NO_CLASS, question.answer)
            elif not (targets := self._targets(question, name, context.layout)):
                yield Reject(question.id, photo.id, None, Reason.MENTION_NOT_FOUND, name, name)
            else:
                for split in (split for split in GRE_SPLITS if split in self.recipe.splits):
                    yield from (rows := self._rows(question, split, Site(targets), context.picker))
                    if not rows:
                        yield Reject(question.id, photo.id, split, _nothing_for(split), target_class=name)

    def _named_class(self, question: Question) -> str | None:
        name = self.lexicon.class_of(question.answer)
        return name if self.lexicon.noun(name) and self.lexicon.stands_alone(name) else None

    def _targets(self, question: Question, name: str, layout: Layout) -> Objects:
        return tuple(i for i in layout.instances if i.name == name)

    def _rows(self, question: Question, split: Split, site: Site, picker: Picker) -> list[PlannedRow]:
        name, same = site.targets[0].name, Label.same(question)
        edits: list[tuple[Edit, Label]]
        if split is Split.ROBUSTNESS:
            edits = [(SwapScene(site.targets, scene), same) for scene in picker.scenes()]
        elif split is Split.GENERALIZABILITY:
            edits = [(Replace(site, donor, inscribed=True), same) for donor in picker.donors(site, name)]
        else:
            edits = [
                (Replace(site, donor, inscribed=True), Label.changed(*self.lexicon.accepted(donor.name)))
                for donor in picker.new_donors(site, None)
            ]
        kept = site.targets if split is Split.ROBUSTNESS else ()
        return [PlannedRow(question, split, edit, label, name, kept) for edit, label in edits]


def _nothing_for(split: Split) -> Reason:
    return Reason.NO_SCENE if split is Split.ROBUSTNESS else Reason.NO_DONOR
