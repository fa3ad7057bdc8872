"""The parts that a recipe names: the lexicon, the planner and the models."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from perturb.core.registry import DETECTORS
from perturb.core.settings import DetectorSettings, Recipe
from perturb.imaging.arrays import Mask, Rgb
from perturb.language.lexicon_files import load_lexicon
from perturb.planning.auto import AutoPlanner
from perturb.planning.dialog import DialogPlanner
from perturb.planning.gqa.planner import ProgramPlanner
from perturb.planning.paper import PaperPlanner
from perturb.planning.questions import ClaimsPlanner
from perturb.planning.rows import Planner
from perturb.vision.cache import load_detector, load_scenery, load_segmenter
from perturb.vision.detection import Detector, Segmenter
from perturb.vision.detectors.paired import Paired
from perturb.vision.outlining import refined
from perturb.vision.scenery import SCENERY_MODEL, Scenery

if TYPE_CHECKING:
    from perturb.vision.word_likeness import WordLikeness

_PLANNERS: dict[str, type[Planner]] = {
    "claims": ClaimsPlanner,
    "paper": PaperPlanner,
    "programs": ProgramPlanner,
    "dialog": DialogPlanner,
    "auto": AutoPlanner,
}


class Components:
    """The parts of one recipe. A model loads when it is first needed, and once a process."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.lexicon = load_lexicon(recipe.inputs.lexicon, recipe.classes)

    @cached_property
    def detector(self) -> Detector:
        specs = self.recipe.detector.specs
        first, *partner = (load_detector(DetectorSettings(model=one), self.recipe.compute) for one in specs)
        return Paired(partner[0], first) if partner else first

    @cached_property
    def segmenter(self) -> Segmenter:
        return load_segmenter(self.recipe.segmenter, self.recipe.compute)

    @cached_property
    def scenery_model(self) -> str | None:
        """`auto` is for photos. A detector that needs no weights looks at drawings."""
        chosen = self.recipe.scenery_model
        if chosen in (None, "none") or not self.planner.checked:
            return None
        if chosen == "auto":
            return SCENERY_MODEL if DETECTORS.choose(self.recipe.detector.model)[1] else None
        return chosen

    def scenery(self, image: Rgb) -> Scenery | None:
        return load_scenery(self.scenery_model, self.recipe.compute)(image) if self.scenery_model else None

    def refined(self, image: Rgb, masks: list[Mask]) -> list[Mask]:
        """Drawn outlines, moved to the objects' true edges."""
        return refined(image, masks, self.segmenter) if self.scenery_model else masks

    def classes_like(self, noun: str, classes: Sequence[str]) -> frozenset[str]:
        return self._words.alike(noun, classes) if self._words else frozenset(classes)

    @cached_property
    def _words(self) -> "WordLikeness | None":
        from perturb.vision.word_likeness import WordLikeness

        return WordLikeness(self.recipe.word_model) if self.recipe.word_model else None

    @cached_property
    def planner(self) -> Planner:
        """With scene graphs, programs take the place of text claims."""
        name = self.recipe.planner
        by_programs = name in ("claims", "auto") and self.recipe.inputs.scene_graphs
        return _PLANNERS["programs" if by_programs else name](self.recipe, self.lexicon)
