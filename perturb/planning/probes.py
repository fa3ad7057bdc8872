"""Questions written from the edits themselves, so that their answers follow from what was done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from perturb.core.records import PROBE_PREFIX, Instance, Objects, Origin, Question
from perturb.core.rejects import Reason, Refusal, Reject
from perturb.edits.shared.edit import Label, PhotoContext, Probe, Variant, count_label
from perturb.edits.shared.grounding import probe_subjects
from perturb.edits.shared.sites import every_instance, is_countable
from perturb.language import probe_wording
from perturb.language.claims import Ask, Claims, Mention
from perturb.planning.rows import PlannedRow, as_rows, perturbation, plan_split
from perturb.vision.layout import Layout

_SUBJECTS = 2
_MOST_COUNTED = 5
_FACED_AREA = 0.03  # A sliver at the frame is not counted, whatever the detector sees in it.
_claims = partial(
    Claims,
    needs_looks=False,
    needs_surroundings=False,
    needs_others=False,
    colour_words=frozenset(),
    handed=False,
)


@dataclass(frozen=True)
class ProbeWriter:
    """Writes one photo's probes. Each is asked of pictures with different answers."""

    photo_id: str
    photo: PhotoContext

    @property
    def layout(self) -> Layout:
        return self.photo.layout

    def rows(self) -> list[PlannedRow]:
        names = probe_subjects(self.layout, self.photo.recipe.classes)
        subjects = (rows for name in names if name != "person" and (rows := list(self._about(name))))
        planned = [row for rows in islice(subjects, _SUBJECTS) for row in rows]
        planned += self._about_people() if "person" in names else []
        for split in self.photo.recipe.splits:
            for probe in perturbation(split).own_probes(self.photo):
                planned += self._rows_of(split, probe)
        # Two subjects may give way to the same newcomer, whose probe then meets some pictures twice.
        return list({(row.question.id, row.split, row.edit): row for row in planned}.values())

    def spares(self) -> Iterator[list[PlannedRow]]:
        for split in self.photo.recipe.splits:
            yield from (self._rows_of(split, probe) for probe in perturbation(split).spare_probes(self.photo))

    def _rows_of(self, split: str, probe: Probe) -> list[PlannedRow]:
        question = self._question(probe.key, probe.wordings, probe.answers)
        return as_rows(split, probe.variants, question, probe.claims, self.photo)

    def no_subject(self) -> Reject:
        found = ", ".join(sorted({instance.name for instance in self.layout.instances})) or "nothing"
        return Reject(PROBE_PREFIX + self.photo_id, self.photo_id, None, Reason.NO_SUBJECT, f"found {found}")

    def _about(self, name: str) -> Iterator[PlannedRow]:
        lexicon = self.layout.lexicon
        if name not in lexicon.detected or isinstance(found := every_instance(name, self.layout), Refusal):
            return
        if not self.layout.is_recognised(max(found, key=self.layout.share)):
            return
        question, claims = self._is_there(name, "yes"), _claims(ask=Ask.EXISTENCE, target=Mention(name))
        rows = self._planned(question, claims)
        last = {row.split: Variant(row.edit, row.label, row.kept) for row in rows}
        for split in self.photo.recipe.splits:
            more = perturbation(split).probes(claims, self.photo, last)
            rows += as_rows(split, more, question, claims, self.photo)
        if any(row.label.answer == "no" for row in rows):
            yield from rows
            yield from self._about_the_newcomer(rows)
        for kind in lexicon.entries.probed:
            if lexicon.is_a(name, kind) and self.layout.matching(kind) == found:
                question = self._question(
                    f"which-{kind}", probe_wording.which_kind(kind), lexicon.accepted(name)
                )
                yield from self._varied(question, _claims(ask=Ask.IDENTITY, target=Mention(name), kind=kind))
        if len(found) > 1:
            yield from self._count(name, found)

    def _about_people(self) -> list[PlannedRow]:
        """They are only counted, and only where two detectors have looked: one misses those far away."""
        found = every_instance("person", self.layout)
        looked_twice = self.photo.recipe.detector.paired
        return self._count("person", found) if looked_twice and not isinstance(found, Refusal) else []

    def _count(self, name: str, found: Objects) -> list[PlannedRow]:
        if len(found) > _MOST_COUNTED or not all(map(self._is_countable, found)):
            return []
        wordings = probe_wording.how_many(name, self.layout.lexicon)
        question = self._question(f"count-{name}", wordings, count_label(len(found)).answers)
        return self._varied(question, _claims(ask=Ask.COUNT, target=Mention(name), count=len(found)))

    def _is_countable(self, one: Instance) -> bool:
        return is_countable(one, self.layout) or (
            one.name == "person"
            and self.layout.share(one) >= _FACED_AREA
            and is_countable(one, self.layout, shows_face=bool(self.photo.details.part(one, "face")))
        )

    def _about_the_newcomer(self, rows: list[PlannedRow]) -> Iterator[PlannedRow]:
        """The same pictures, asking for a class that only some of them gained in the subject's place."""
        gained = filter(None, (row.edit.effect.adds for row in rows if row.edit.effect.hole))
        if not (name := next((name for name in gained if self.layout.is_absent(name)), None)):
            return
        question, related = self._is_there(name, "no"), self.layout.lexicon.related(name)
        for row in rows:
            effect = row.edit.effect
            if effect.adds == name:
                yield replace(row, question=question, label=Label.changed("yes"), reworded=None)
            elif effect.may_add is not None and effect.may_add.isdisjoint(related):
                yield replace(row, question=question, label=Label.same(question), reworded=None)

    def _varied(self, question: Question, claims: Claims) -> list[PlannedRow]:
        rows = [row for row in self._planned(question, claims) if row.label.answer is not None]
        return rows if any(row.label.answer != question.answer for row in rows) else []

    def _planned(self, question: Question, claims: Claims) -> list[PlannedRow]:
        plans = (plan_split(split, question, claims, self.photo) for split in self.photo.recipe.splits)
        return [row for rows in plans if not isinstance(rows, Refusal) for row in rows]

    def _is_there(self, name: str, answer: str) -> Question:
        return self._question(f"any-{name}", probe_wording.is_there(name, self.layout.lexicon), (answer,))

    def _question(self, key: str, wordings: Sequence[str], answers: tuple[str, ...]) -> Question:
        """The wording is drawn without a look at the answer."""
        offered = wordings[: self.photo.recipe.variants.wordings]
        text = offered[int(self.photo.picker.draw(f"{key} wording") * len(offered))]
        source_id = f"{PROBE_PREFIX}{self.photo_id}-{key.replace(' ', '_')}"
        return Question(source_id, text, answers[0], answers, Origin.PROBE)
