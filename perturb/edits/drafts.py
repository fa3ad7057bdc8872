"""The rows of each split, and its controls, for one question whose claims are known."""

from collections.abc import Iterable
from dataclasses import dataclass

from perturb.edits.decoy import decoy_site
from perturb.edits.layout import Layout
from perturb.edits.plan import Casting, Edit, Label, Objects, PlannedRow, Remove, Replace, SwapScene
from perturb.edits.removal import Removal, plan_background_removals, plan_foreground_removals, together
from perturb.edits.replacement import new_classes, new_label, plan_replacement
from perturb.edits.scene_swap import plan_scene_swap
from perturb.meaning.claims import Ask, Claims, Refusal
from perturb.records import Question, Split
from perturb.rejects import Reason
from perturb.settings import Recipe

Drafted = list[PlannedRow] | Refusal


@dataclass(frozen=True)
class Drafter:
    question: Question
    claims: Claims
    layout: Layout
    casting: Casting
    recipe: Recipe

    @property
    def target_class(self) -> str:
        """The class in the photo that the question's word stands for: `person` for "man"."""
        found = self.layout.matching(self.claims.target.name)
        return max(found, key=self.layout.share).name if found else self.claims.target.name

    def draft(self, split: Split) -> Drafted:
        return {
            Split.GENERALIZABILITY: self._generalizability,
            Split.ROBUSTNESS: self._robustness,
            Split.EXTENSIBILITY: self._extensibility,
            Split.BACKGROUND_REMOVAL: self._background_removal,
            Split.FOREGROUND_REMOVAL: self._foreground_removal,
        }[split]()

    def row(self, split: Split, edit: Edit, kept: Objects, label: Label | None = None) -> PlannedRow:
        label = label or Label.same(self.question)
        return PlannedRow(self.question, split, edit, label, self.target_class, kept, self.claims.ask.value)

    def _generalizability(self) -> Drafted:
        plan = plan_replacement(self.claims, self.layout, self.recipe.limits)
        if isinstance(plan, Refusal):
            return plan
        colours = self.claims.colours
        if not (donors := self.casting.donors(plan.site, plan.name, colours)):
            return Refusal(Reason.NO_DONOR, " ".join([*sorted(colours), plan.name]))
        rows = [
            self.row(Split.GENERALIZABILITY, Replace(plan.site, d, bool(colours)), plan.kept) for d in donors
        ]
        return rows + self._control(Split.CONTROL_REPASTE, Replace(plan.site, None), plan.kept)

    def _extensibility(self) -> Drafted:
        if self.claims.ask is not Ask.IDENTITY:
            return Refusal(Reason.ANSWER_NAMES_NO_CLASS)
        plan = plan_replacement(self.claims, self.layout, self.recipe.limits)
        if isinstance(plan, Refusal):
            return plan
        colours, count = self.claims.colours, len(plan.site.targets)
        donors = self.casting.new_donors(plan.site, new_classes(self.claims, plan.name, self.layout), colours)
        return [
            self.row(
                Split.EXTENSIBILITY,
                Replace(plan.site, donor, bool(colours)),
                plan.kept,
                new_label(self.claims, donor.name, count, self.layout.lexicon),
            )
            for donor in donors
        ] or Refusal(Reason.NO_DONOR)

    def _robustness(self) -> Drafted:
        plan = plan_scene_swap(self.claims, self.layout, self.recipe.limits)
        if isinstance(plan, Refusal):
            return plan
        if not (scenes := self.casting.scenes(plan.rivals, quiet=plan.quiet)):
            return Refusal(Reason.NO_SCENE, "" if self.recipe.inputs.scenes else "no --scenes were given")
        rows = [self.row(Split.ROBUSTNESS, SwapScene(plan.keep, scene), plan.needed) for scene in scenes]
        return rows + self._control(
            Split.CONTROL_SCENE, SwapScene(plan.keep, scenes[0], own=True), plan.needed
        )

    def _background_removal(self) -> Drafted:
        """First as many objects as can go together, then single ones."""
        singles = plan_background_removals(self.claims, self.layout, self.recipe.limits, self.casting.draw)
        if isinstance(singles, Refusal):
            return singles
        site = together(
            singles[0].site, [single.site for single in singles[1:]], self.layout, self.recipe.limits
        )
        return self._removals(
            Split.BACKGROUND_REMOVAL, dict.fromkeys([Removal(site, singles[0].kept), *singles])
        )

    def _foreground_removal(self) -> Drafted:
        removals = plan_foreground_removals(self.claims, self.layout, self.recipe.limits)
        if isinstance(removals, Refusal):
            return removals
        removals.sort(key=lambda removal: self.casting.draw(removal.site.targets[0].id))
        return self._removals(Split.FOREGROUND_REMOVAL, removals)

    def _removals(self, split: Split, removals: Iterable[Removal]) -> list[PlannedRow]:
        chosen = list(removals)[: self.recipe.variants.removals]
        rows = [self.row(split, Remove(removal.site), removal.kept, removal.label) for removal in chosen]
        for removal in chosen if self.recipe.controls else ():
            kept = (*removal.kept, *(removal.site.targets if removal.label else ()))
            if decoy := decoy_site(removal.site, kept, self.layout, self.casting.draw):
                return [*rows, self.row(Split.CONTROL_INPAINT, Remove(decoy, decoy=True), kept)]
        return rows

    def _control(self, split: Split, edit: Edit, kept: Objects) -> list[PlannedRow]:
        return [self.row(split, edit, kept)] if self.recipe.controls else []
