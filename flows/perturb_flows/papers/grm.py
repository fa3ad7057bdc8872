"""The GRM paper: region models diagnosed, the machine's ablations, and the machine without training."""

from collections.abc import Iterator, Mapping
from functools import partial

import perturb
from perturb.core.records import Origin
from perturb.core.splits import Split
from perturb.metrics.score import RANDOMISED, follows_by_split
from perturb_flows.papers.study import Study
from perturb_flows.papers.tables import Table
from perturb_flows.synthetic_demo import WORLD_REGIONS
from vqa_models.grm.ablating import ABLATION_COLUMNS, ablate
from vqa_models.vqa.diagnosing import diagnose

MODELS = ("bottom-up", "lcgn", "lxmert", "mmn", "grm")
TRAINED = (*MODELS, "grm-programs")
_OPEN = "GRM, untrained graphs"
_CHANGING = ("mirror", "recolour")
_REMOVALS = {"BG": Split.BACKGROUND_REMOVAL, "FG": Split.FOREGROUND_REMOVAL, "random": RANDOMISED}
_AFTER = {"": "gives_source_answer", " C>I": "correct_to_incorrect", " I>C": "incorrect_to_correct"}
_ACCURACY = {"accuracy": (str(Split.ORIGINAL), "accuracy")}
_FLIPS = {
    name + flip: (str(split), metric) for name, split in _REMOVALS.items() for flip, metric in _AFTER.items()
}
_FOLLOWS = {f"follows, {split}": (split, "follows") for split in _CHANGING}
# With one limit on the regions, every training reads the same cached features.
_ON_THE_WORLD: Mapping[str, object] = {**WORLD_REGIONS, "vision.max_regions": 36}


def run(study: Study) -> Iterator[Table]:
    plan, lessons = study.plan, study.lessons
    study.check_unseen(lessons)
    study.note_sizes(lessons)
    has_graphs = bool(plan.train.scene_graphs and plan.test.scene_graphs)
    if has_graphs:
        splits = [Split.BACKGROUND_REMOVAL, Split.FOREGROUND_REMOVAL, *_CHANGING]
        study.build_test("gqa", {"splits": splits, "gqa.background": "all", "controls": False})
        yield from _diagnosed(study)
        writer = str(study.out / "models/grm")
    else:
        study.notes.append("Without scene graphs to learn from and to test on, no region model was trained.")
        writer = study.train("grm-programs", "programs", lessons, {}) if lessons else ""
        programs = {"programs": writer} if writer and plan.test.scene_graphs else {}
        study.build_test("all", {"splits": _CHANGING, "controls": False, **programs})
    if not study.synthetic:  # A detector of real things finds little in a drawing.
        yield from _untrained(study, f"grm:open@{writer}" if writer else "grm:open")


def _diagnosed(study: Study) -> Iterator[Table]:
    usual, test = _ON_THE_WORLD if study.synthetic else {}, study.tested["test"]
    quick = {"training.epochs": 2} if study.synthetic else {}
    folders = [
        study.train(one, one, study.lessons, {**usual, **(quick if one == "grm" else {})}) for one in MODELS
    ]
    plain = study.train("grm", "grm-no-teacher", study.lessons, {**usual, **quick}, teacher_forcing=False)
    found = study.anew("diagnose", partial(diagnose, test, folders))
    grounding = {title: {one.group: one for one in own.grounding} for title, own in found.items()}
    groups = list(dict.fromkeys(group for own in grounding.values() for group in own))
    yield Table("Grounding AP", "test", groups, grounding)
    robustness = {title: own.robustness for title, own in found.items()}
    yield Table.of("Accuracy and flips without regions", "test", _ACCURACY | _FLIPS, robustness)
    variants = study.anew("ablate", partial(ablate, test, folders[-1], without_teacher=plain))
    yield Table.of("Ablations", "test", ABLATION_COLUMNS, variants)


def _untrained(study: Study, spec: str) -> Iterator[Table]:
    rivals = study.plan.models
    study.evaluate({"grm-open": spec, **rivals}, (Split.ORIGINAL, *_CHANGING))
    for data, location in study.tested.items():
        scores = {_OPEN: perturb.score(location, ["grm-open"])}
        scores |= {name: perturb.score(location, [name]) for name in rivals}
        leads = {
            f"over {name}": [
                *perturb.compare(location, "grm-open", name),
                *follows_by_split(location, "grm-open", name),
            ]
            for name in rivals
        }
        for origin in Origin:
            where = f"{data}, {origin} questions"
            yield Table.of("Without training", where, _ACCURACY | _FOLLOWS, scores, origin=origin)
            yield Table.of(
                "The machine's lead", where, _ACCURACY | _FOLLOWS, leads, signed=True, origin=origin
            )
