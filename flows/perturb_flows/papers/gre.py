"""The GRE paper: three VQA models on swapped objects and scenes, and those edits as training data."""

from collections.abc import Iterator, Mapping

import perturb
from perturb.core.phrases import counted
from perturb.core.splits import GRE_SPLITS, Split
from perturb.metrics.score import ALL_GRE
from perturb_flows.papers.study import Study
from perturb_flows.papers.tables import Table
from perturb_flows.synthetic_demo import WORLD_REGIONS
from vqa_models.training.data import dataset_photos

MODELS = {"savqa": "SAVQA", "bottom-up": "Bottom-Up", "cnn-lstm": "CNN-LSTM"}
TRAINED = tuple(MODELS)
_SPLITS = (Split.ORIGINAL, *GRE_SPLITS)
_COLUMNS = {**{str(split): (str(split), "accuracy") for split in _SPLITS}, "GRE score": (ALL_GRE, "gre")}
_AUGMENTED_PHOTOS = 400
# Real photos and questions need wider networks than the world's, and more restraint.
_ON_PHOTOS: Mapping[str, object] = {
    "embedding": 64,
    "hidden": 128,
    "dropout": 0.5,
    "answers": 300,
    "min_word_count": 2,
    "embedding_dropout": 0.3,
    "feature_dropout": 0.5,
    "feature_scale": 0.15,
    "training.weight_decay": 0.1,
    "training.epochs": 12,
    "vision.detector_size": 320,
}
_BLIND: Mapping[str, object] = {"vision.layout": "blind"}


def run(study: Study) -> Iterator[Table]:
    plan, lessons = study.plan, study.lessons
    study.check_unseen(lessons)
    study.note_sizes(lessons)
    usual = WORLD_REGIONS if study.synthetic else _ON_PHOTOS if plan.preset == "small" else {}
    trained = {}
    for model in MODELS:
        trained[model] = study.train(model, model, lessons, usual)
        trained[f"{model}-blind"] = study.train(model, f"{model}-blind", lessons, usual, **_BLIND)
    study.build_test("gre", {"probes": False, "originals": "all"})
    pairs = {title: (model, f"{model}-blind") for model, title in MODELS.items()}
    if plan.augment != 0:
        edits = dataset_photos(_edited_lessons(study), _SPLITS)
        rows = counted(sum(len(photo.questions) for photo in edits), "row")
        study.notes.append(
            f"The augmented SAVQA also learned from {rows} that were built from training photos."
        )
        trained["savqa-augmented"] = study.train("savqa", "savqa-augmented", [*lessons, *edits], usual)
    study.evaluate(trained | plan.models, _SPLITS, origin="asked")

    titles = {
        name: title
        for title, (model, blind) in pairs.items()
        for name, title in ((model, title), (blind, f"{title}, blind"))
    }
    titles |= {"savqa-augmented": "SAVQA, augmented"} if plan.augment != 0 else {}
    for data, location in study.tested.items():
        scores = {titles.get(name, name): perturb.score(location, [name]) for name in (*titles, *plan.models)}
        yield Table.of("Accuracy", data, _COLUMNS, scores)
        gains = {title: perturb.compare(location, *pair) for title, pair in pairs.items()}
        yield Table.of("Gain over the blind self", data, _COLUMNS, gains, signed=True)
        if plan.augment != 0:
            gain = {"SAVQA": perturb.compare(location, "savqa-augmented", "savqa")}
            yield Table.of("Gain from learning edits too", data, _COLUMNS, gain, signed=True)


def _edited_lessons(study: Study) -> str:
    plan = study.plan
    count = plan.augment or (_AUGMENTED_PHOTOS if plan.preset == "small" else len(study.lessons))
    inputs = plan.train.model_copy(update={"objects": plan.test.objects, "scenes": plan.test.scenes})
    return study.build(
        "augmentation", "gre", inputs, {"limit": min(count, len(study.lessons)), "controls": False}
    )
