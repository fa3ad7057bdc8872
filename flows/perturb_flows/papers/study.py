"""The steps that every reproduction is made of. Each is a Prefect task, and resumes by its own files."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from perturb.core.phrases import counted, joined
from perturb.core.recipes import load_recipe
from perturb.core.records import Photo
from perturb.core.settings import Inputs
from perturb.core.splits import Split
from perturb.evaluation.progress import evaluate_with_progress
from perturb.evaluation.recording import OtherRunError
from perturb.sources.photos import read_photos
from perturb.store.dataset import Dataset
from perturb.store.workspace import RowsWouldChangeError
from perturb_flows.building import build
from perturb_flows.papers.plan import Plan
from vqa_models.training.data import dataset_photos, held_in_memory
from vqa_models.training.overlap import check_unseen
from vqa_models.training.running import OtherTrainingError, train

T = TypeVar("T")


class Study:
    """`notes` say how this run is unlike the paper. `tested` are its datasets, by title."""

    def __init__(self, plan: Plan, out: Path, *, synthetic: bool, overwrite: bool) -> None:
        self.plan, self.out, self.synthetic, self.overwrite = plan, out, synthetic, overwrite
        self.notes: list[str] = []
        self.tested = {Path(one).name or one: one for one in plan.datasets}
        if len(self.tested) < len(plan.datasets) or "test" in self.tested:
            self.tested = {f"{one}/": one for one in plan.datasets}

    def step(self, name: str, work: Callable[[], T]) -> T:
        """Prefect would hash and keep arguments and results, so it sees neither."""
        print(f"Step: {name}", file=sys.stderr, flush=True)
        done: list[T] = []
        task(name=name, cache_policy=NO_CACHE, persist_result=False)(lambda: done.append(work()))()
        return done[0]

    @cached_property
    def lessons(self) -> list[Photo]:
        """The training photos."""
        given = self.plan.train
        return held_in_memory(self._read(given, bool(given.images))) if given.questions else []

    def check_unseen(self, lessons: Sequence[Photo]) -> None:
        """It comes before all that is costly."""
        plan = self.plan
        for location in plan.datasets:
            check_unseen(
                lessons, dataset_photos(location, [Split.ORIGINAL]), location, by_id=not plan.train.images
            )
        if plan.test.questions:
            photos, by_id = (
                self._read(plan.test, self._tests_photos),
                not (plan.train.images and self._tests_photos),
            )
            check_unseen(lessons, photos, plan.test.questions, by_id=by_id)

    def build(self, name: str, recipe: str, inputs: Inputs, overrides: Mapping[str, Any]) -> str:
        given = {"limit": self.plan.limit, **overrides, **self.plan.overrides}
        resolved = load_recipe(recipe, given | inputs.model_dump(exclude_defaults=True))
        return self.anew(f"build {name}", partial(build, resolved, self.out / name)).folder.url

    def build_test(self, recipe: str, overrides: Mapping[str, Any]) -> None:
        if self.plan.test.questions and self._tests_photos:
            self.tested = {"test": self.build("test", recipe, self.plan.test, overrides), **self.tested}

    def train(
        self, model: str, name: str, photos: Sequence[Photo], usual: Mapping[str, object], **fixed: object
    ) -> str:
        """The user's settings go over the `usual` ones, and under those that make this model what it is."""
        own = {
            key.partition(":")[2]: one
            for key, one in self.plan.settings.items()
            if key.startswith(f"{model}:")
        }
        shared = {key: one for key, one in self.plan.settings.items() if ":" not in key}
        settings, folder = {**usual, **shared, **own, **fixed}, self.out / "models" / name
        work = partial(train, model, folder, photos, preset=self.plan.preset, settings=settings)
        return self.anew(f"train {name}", work).folder

    def evaluate(
        self, models: Mapping[str, str], splits: Iterable[str] | None = None, **options: Any
    ) -> None:
        """On every dataset, in those of the `splits` that it has."""
        for title, location in self.tested.items():
            there = [one for one in Dataset.open(location).splits if splits is None or one in splits]
            for name, spec in models.items():
                how = {"name": name, "splits": there, "settings": self.plan.model_settings, **options}
                self.anew(f"ask {name} about {title}", partial(evaluate_with_progress, location, spec, **how))

    def note_sizes(self, lessons: Sequence[Photo]) -> None:
        if lessons:
            questions = counted(sum(len(photo.questions) for photo in lessons), "question")
            self.notes.append(f"The models learned from {questions} on {counted(len(lessons), 'photo')}.")
        if changed := [*self.plan.settings, *(() if self.synthetic else self.plan.overrides)]:
            self.notes.append(f"These settings were changed: {joined(changed, 'and')}.")

    def anew(self, name: str, work: Callable[..., T]) -> T:
        """Even with `overwrite`, what still holds is not paid for again."""

        def run() -> T:
            stale = (RowsWouldChangeError, OtherRunError, OtherTrainingError)
            with suppress(*(stale if self.overwrite else ())):
                return work()
            return work(overwrite=True)

        return self.step(name, run)

    @property
    def _tests_photos(self) -> bool:
        """Only dialogs can be ranked as text. A table's photos may lie beside it, without --images."""
        return self.plan.paper != "dialog" or bool(self.plan.test.images)

    def _read(self, inputs: Inputs, pictures: bool) -> Sequence[Photo]:
        asked = inputs.model_copy(update={"instances": None, "objects": (), "scenes": ()})
        return read_photos(asked, self.plan.limit, pictures=pictures).photos
