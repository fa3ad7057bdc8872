"""The object-centric diagnosis of region models: grounding by type of question, and flips without objects."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from perturb.core.errors import InputError
from perturb.core.records import WHOLE_BACKGROUND, Expect, Origin
from perturb.core.splits import Split
from perturb.evaluation.progress import evaluate_with_progress
from perturb.evaluation.specs import default_name
from perturb.metrics import measures
from perturb.metrics.breakdown import GroupScore
from perturb.metrics.graded import Graded
from perturb.metrics.runs import GradedModel, models_of
from perturb.metrics.score import RANDOMISED, Score, rate
from perturb.store.dataset import Dataset
from vqa_models.checkpoints import is_checkpoint, read_card

# In the order of the paper's rows.
_TITLES = {
    "bottom-up": "Bottom-Up",
    "lcgn": "LCGN",
    "lxmert": "LXMERT",
    "symbolic": "NS-VQA",
    "mmn": "MMN",
    "grm": "GRM",
}
_GROUPS: dict[str, Callable[[Graded], bool]] = {
    "all": lambda row: True,
    "open": lambda row: row.structural_type == "query",
    "binary": lambda row: row.structural_type not in (None, "query"),
    "object": lambda row: row.semantic_type == "obj",
    "attribute": lambda row: row.semantic_type == "attr",
    "relation": lambda row: row.semantic_type == "rel",
}
GROUPS = tuple(_GROUPS)


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """One model's row of the paper's Table 3, and of its Table 4."""

    grounding: list[GroupScore]
    robustness: list[Score]


@dataclass(frozen=True, slots=True)
class _Entrant:
    kind: str
    name: str
    spec: str
    reads_files: bool = False


def diagnose(
    dataset_dir: str | os.PathLike[str],
    models: Sequence[str],
    *,
    region_files: str | None = None,
    limit: int | None = None,
    overwrite: bool = False,
) -> dict[str, Diagnosis]:
    """`models` are checkpoints, folders of them, or `python:` region models. GRM also gives NS-VQA."""
    dataset = Dataset.open(dataset_dir)
    order = list(_TITLES)
    entrants = list(dict.fromkeys(one for model in models for one in _entrants(model)))
    entrants.sort(key=lambda one: order.index(one.kind) if one.kind in order else len(order))
    names, kinds = Counter(one.name for one in entrants), Counter(one.kind for one in entrants)
    if twice := [name for name in names if names[name] > 1]:
        raise InputError(f"Two models would store their answers as {twice[0]}. Rename one's folder.")
    wanted = (Split.ORIGINAL, Split.BACKGROUND_REMOVAL, Split.FOREGROUND_REMOVAL)
    splits = {"drop": [split for split in wanted if split in dataset.splits], "random": [Split.ORIGINAL]}
    found = {}
    for one in entrants:
        moved = {"region_files": region_files} if one.reads_files else {}
        for mode, asked in splits.items():
            name, how = f"{one.name}-{mode}", {"attention": True, "regions": mode, **moved}
            evaluate_with_progress(
                dataset_dir, one.spec, name=name, limit=limit, splits=asked, settings=how, overwrite=overwrite
            )
        (graded,) = models_of(dataset, [f"{one.name}-drop"], ())
        title = _TITLES.get(one.kind, one.name) if kinds[one.kind] == 1 else one.name
        found[title] = Diagnosis(list(_grounding(graded)), list(_robustness(graded)))
    return found


def _entrants(model: str) -> Iterator[_Entrant]:
    if model.startswith("python:"):
        yield _Entrant("python", default_name(model), model)
        return
    named = is_checkpoint(model)
    folders = [Path(model)] if named else filter(is_checkpoint, sorted(Path(model).glob("*")))
    on_regions = {
        folder.resolve(): card
        for folder in folders
        for card in [read_card(folder)]
        if card.config["vision"]["layout"] == "regions" and (named or card.model in _TITLES)
    }
    if not on_regions:
        raise InputError(
            f"{model} holds no checkpoint that works on regions. Give one that `perturb train` wrote for "
            "bottom-up, lcgn, lxmert, mmn or grm, or a folder of them."
        )
    for folder, card in on_regions.items():
        name = default_name(str(folder))
        yield _Entrant(card.model, name, str(folder), bool(card.config["vision"].get("files")))
        if card.model == "grm":
            yield _Entrant("symbolic", f"{name}-symbolic", f"grm:symbolic@{folder}")


def _asked(rows: Sequence[Graded], split: Split) -> measures.Variants:
    return measures.by_question(row for row in rows if row.split == split and row.origin == Origin.ASKED)


def _grounding(model: GradedModel) -> Iterator[GroupScore]:
    original = _asked(model.rows, Split.ORIGINAL)
    for group, belongs in _GROUPS.items():
        values = dict(measures.grounding(measures.where(original, belongs)))["grounding_ap"]
        for one in rate(model.name, Split.ORIGINAL, Origin.ASKED, "grounding_ap", values):
            yield GroupScore(**asdict(one), group=group)


def _robustness(model: GradedModel) -> Iterator[Score]:
    """As in the paper, the background goes all at once, and right means the unedited photo's answer."""
    original = _asked(model.rows, Split.ORIGINAL)
    yield from rate(model.name, Split.ORIGINAL, Origin.ASKED, "accuracy", measures.accuracy(original))
    changed = {
        str(Split.BACKGROUND_REMOVAL): measures.where(
            _asked(model.rows, Split.BACKGROUND_REMOVAL),
            lambda row: (row.edit_kind or "").startswith(WHOLE_BACKGROUND),
        ),
        str(Split.FOREGROUND_REMOVAL): measures.where(
            _asked(model.rows, Split.FOREGROUND_REMOVAL), lambda row: row.expect != Expect.SAME
        ),
        RANDOMISED: _asked(model.random, Split.ORIGINAL),
    }
    for split, rows in changed.items():
        after = measures.gives_source_answer(rows)
        for metric, values in (("gives_source_answer", after), *measures.flips(after, original)):
            yield from rate(model.name, split, Origin.ASKED, metric, values)
