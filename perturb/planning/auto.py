"""The planner of a recipe that takes either questions or dialogs."""

from collections.abc import Iterable, Iterator

from perturb.core.records import Photo, Question
from perturb.core.rejects import Reject
from perturb.core.settings import Recipe
from perturb.edits.shared.edit import PhotoContext
from perturb.language.lexicon import Lexicon
from perturb.planning.dialog import DialogPlanner, has_dialog
from perturb.planning.questions import ClaimsPlanner
from perturb.planning.rows import PlannedRow, Planner, perturbation


class AutoPlanner(Planner):
    """A photo with a dialog gets only the edits that can keep one true."""

    def __init__(self, recipe: Recipe, lexicon: Lexicon) -> None:
        super().__init__(recipe, lexicon)
        splits = tuple(split for split in recipe.splits if perturbation(split).in_dialogs)
        self._for_dialogs = DialogPlanner(recipe.model_copy(update={"splits": splits}), lexicon)
        self._for_questions = ClaimsPlanner(recipe, lexicon)

    def wanted(self, photo: Photo) -> frozenset[str]:
        return self._planner(photo).wanted(photo)

    def plan(self, photo: Photo, context: PhotoContext) -> Iterator[PlannedRow | Reject]:
        return self._planner(photo).plan(photo, context)

    def second_tries(
        self, question: Question, photo: Photo, context: PhotoContext
    ) -> Iterable[list[PlannedRow]]:
        return self._planner(photo).second_tries(question, photo, context)

    def spares(self, photo: Photo, context: PhotoContext) -> Iterable[list[PlannedRow]]:
        return self._planner(photo).spares(photo, context)

    def _planner(self, photo: Photo) -> Planner:
        return self._for_dialogs if has_dialog(photo) else self._for_questions
