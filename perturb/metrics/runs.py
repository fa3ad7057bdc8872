"""Each evaluated model's graded rows, with those of the same model run blind and on random features."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from perturb.core.errors import InputError
from perturb.metrics.graded import Graded
from perturb.metrics.grading import grade
from perturb.store.dataset import Dataset
from perturb.store.predictions import Predictions, Run, prediction_names


@dataclass(frozen=True, slots=True)
class GradedModel:
    name: str
    rows: Sequence[Graded]
    run: Run | None
    blind: Sequence[Graded]
    random: Sequence[Graded]

    @property
    def sighted(self) -> bool:
        return not (self.run and (self.run.blind or self.run.model.get("regions") == "random"))

    @property
    def may_abstain(self) -> bool:
        return bool(self.run and self.run.may_abstain)


def models_of(
    dataset: Dataset, names: Sequence[str] | None, left_out: Collection[str], *, required: bool = False
) -> Iterator[GradedModel]:
    """The named models, or all. With `required`, a dataset that has no predictions is bad input."""
    runs = {name: Predictions(dataset.folder, name).run() for name in prediction_names(dataset.folder)}
    if required and not runs:
        raise InputError(
            f"{dataset.folder} has no predictions. Run `perturb evaluate {dataset.folder} --model SPEC`."
        )
    for name in names or runs:
        rows, run = grade(dataset, name, left_out), runs[name]
        blind = random = None
        if run and not run.blind:
            blind = _named(run.model_copy(update={"blind": True, "conversation": False}), runs)
        if run and run.model.get("regions") != "random":
            random = _named(run.model_copy(update={"model": {**run.model, "regions": "random"}}), runs)
        twins = (grade(dataset, twin) if twin else () for twin in (blind, random))
        yield GradedModel(name, rows, run, *twins)


def _named(wanted: Run, runs: Mapping[str, Run | None]) -> str | None:
    return next((name for name, run in runs.items() if run and not run.differences(wanted)), None)
