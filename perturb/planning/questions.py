"""The planner that understands a question before it edits the photo."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile

from perturb.core.records import Photo, Question, are_votes
from perturb.core.rejects import Reason, Refusal, Reject
from perturb.core.settings import Recipe
from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.grounding import contradiction
from perturb.language.claims import Claims
from perturb.language.lexicon import Lexicon
from perturb.language.reading import PhotoReader
from perturb.planning.disputes import refused_word, undisputed
from perturb.planning.probes import ProbeWriter
from perturb.planning.resolving import resolved
from perturb.planning.rows import (
    PlannedRow,
    Planner,
    from_words,
    plan_split,
    plan_unread,
    spare_rows,
    target_class,
)
from perturb.replies.words import normalise


class ClaimsPlanner(Planner):
    """Reads each question, offers it to every edit, and adds probes."""

    def __init__(self, recipe: Recipe, lexicon: Lexicon) -> None:
        super().__init__(recipe, lexicon)
        self._reader = PhotoReader(recipe.reader, lexicon)

    def wanted(self, photo: Photo) -> frozenset[str]:
        readings = (self.claims(question, photo) for question in photo.questions)
        understood = [claims for claims in readings if isinstance(claims, Claims)]
        looked_at = understood or self.recipe.probes or self._asks_for_sides(photo)
        return self._searched_for(understood) if looked_at else frozenset()

    def plan(self, photo: Photo, context: PhotoContext) -> Iterator[PlannedRow | Reject]:
        for question in photo.questions:
            claims = self.claims(question, photo)
            if isinstance(claims, Refusal):
                # An edit may get by on the words alone, if people agree on the answer.
                splits = () if claims.reason is Reason.ANNOTATORS_DISAGREE else self.recipe.splits
                yield from plan_unread(
                    question, claims, photo.id, splits, partial(from_words, question, context)
                )
                continue
            claims = resolved(claims, context)
            doubt, about = contradiction(claims, context.layout), target_class(claims, context.layout)
            disputed = refused_word(question, claims, context)
            for split in self.recipe.splits:
                rows = doubt or plan_split(split, question, claims, context)
                if disputed and not isinstance(rows, Refusal):
                    rows = undisputed(rows, claims) or Refusal(Reason.DISPUTED_ANSWER, disputed)
                if isinstance(rows, Refusal):
                    yield Reject(question.id, photo.id, split, rows.reason, rows.detail, about)
                else:
                    yield from rows
        if self.recipe.probes:
            writer = ProbeWriter(photo.id, context)
            yield from (probes := writer.rows())
            if not (probes or photo.questions):
                yield writer.no_subject()

    def second_tries(
        self, question: Question, photo: Photo, context: PhotoContext
    ) -> Iterator[list[PlannedRow]]:
        if isinstance(claims := self.claims(question, photo), Refusal):
            return
        if not contradiction(claims := resolved(claims, context), context.layout):
            tries = spare_rows(question, claims, self.recipe.splits, context)
            if refused_word(question, claims, context):
                tries = takewhile(bool, (undisputed(rows, claims) for rows in tries))
            yield from tries

    def spares(self, photo: Photo, context: PhotoContext) -> Iterable[list[PlannedRow]]:
        return ProbeWriter(photo.id, context).spares() if self.recipe.probes and not photo.questions else ()

    def claims(self, question: Question, photo: Photo) -> Claims | Refusal:
        if (share := self._agreement(question)) < self.recipe.limits.min_agreement:
            return Refusal(Reason.ANNOTATORS_DISAGREE, f"{share:.0%} agree")
        return self._reader.of(photo).read(question.text, question.answer)

    def _agreement(self, question: Question) -> float:
        """The share of the votes that the label has. Synonyms and plurals vote together."""
        if not are_votes(question.answers, question.voted):
            return 1.0
        label, *votes = (
            self.lexicon.class_of(normalise(one)) for one in (question.answer, *question.answers)
        )
        return votes.count(label) / len(votes)
