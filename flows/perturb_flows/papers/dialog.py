"""The dialog paper: its network beside three earlier encoders, on answers and on follow-up questions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import perturb
from perturb.core.hashing import digest
from perturb.core.records import ImageRef, Photo
from perturb.core.splits import Split
from perturb.metrics.score import Score
from perturb.sources import files
from perturb.sources.folders import InputFolder
from perturb.sources.visdial import Dialog, read_dialogs
from perturb.sources.vqa import photo_namer
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.vision.devices import resolve_device
from perturb_flows.papers.study import Study
from perturb_flows.papers.tables import Table
from perturb_flows.synthetic_demo import WORLD_DIALOG
from vqa_models.dialog import benchmark, embedders
from vqa_models.dialog.answer_options import with_answer_options
from vqa_models.dialog.candidates import CANDIDATES, VERSION, visdial_json
from vqa_models.dialog.follow_ups import with_follow_ups
from vqa_models.dialog.stored_ranks import stored_ranks

# By the paper's own short names: late fusion, hierarchical, memory network, and its similarity and fusion.
MODELS = {"LF": "dialog-late-fusion", "HRE": "dialog-hierarchical", "MN": "dialog-memory", "SF": "dialog"}
TRAINED = (*MODELS.values(), "dialog-question")
_POPULARITY = "popularity"
_MEASURES = {
    "MRR": "mrr",
    **{f"R@{k}": f"recall_at_{k}" for k in (1, 5, 10)},
    "mean rank": "mean_rank",
    "NDCG": "ndcg",
}
_COLUMNS = {heading: (str(Split.ORIGINAL), metric) for heading, metric in _MEASURES.items()}
_ALWAYS = {"word_match": False, "punctuation": True}
_ON_REAL_DIALOGS: Mapping[str, object] = {
    "word_vectors": embedders.DEFAULT_ENCODER,
    "embedding": 64,
    "hidden": 96,
    "fusion": 512,
    "matching_start": True,
    "wrong_options": 24,
    "training.epochs": 2,
    "training.batch_size": 128,
    "training.learning_rate": 4e-3,
    "training.weight_decay": 0.1,
    "training.validation_share": 0.02,
}


def run(study: Study) -> Iterator[Table]:
    plan = study.plan
    train_file, test_file = plan.train.questions or "", plan.test.questions or ""
    dialogs, tested = (
        read_dialogs(train_file)[: plan.limit],
        read_dialogs(test_file, plan.dense)[: plan.limit],
    )
    lessons = _photos(dialogs, plan.train.images)
    study.check_unseen(lessons)
    study.note_sizes(lessons)
    sees = bool(plan.train.images and plan.test.images)
    if not sees:
        study.notes.append("Without photos for both training and testing, no model sees the image, I.")
    if not any(one.options for dialog in dialogs for one in dialog.rounds):
        study.notes.append("The training dialogs came without options, so they were made in VisDial's way.")
    dialogs, tested = _with_options(study, "train", dialogs), _with_options(study, "test", tested)
    full = "QIH" if sees else "QH"
    entrants = [(short, inputs) for inputs in ("Q", "QI")[: 1 + sees] for short in ("LF", "SF")]
    entrants += [(short, full) for short in MODELS]
    lessons = _photos(dialogs, plan.train.images)
    models = {
        f"{short}-{inputs}": _trained(study, MODELS[short], f"{short}-{inputs}", lessons, inputs)
        for short, inputs in entrants
    }
    yield from _ranked(
        study, "Ranking answers", tested, {_POPULARITY: f"popular:{train_file}", **models, **plan.models}
    )

    study.build_test("dialog", {})
    study.evaluate({f"sf-{full.lower()}": models[f"SF-{full}"]})
    yield from (_edited(data, location, f"sf-{full.lower()}") for data, location in study.tested.items())

    asked, to_ask = (
        _with_follow_ups(study, name, own) for name, own in (("train", dialogs), ("test", tested))
    )
    lessons = _photos(read_dialogs(asked), plan.train.images)
    asker = _trained(study, "dialog-question", f"SF-{full}-asks", lessons, full)
    yield from _ranked(
        study,
        "Ranking questions",
        read_dialogs(to_ask),
        {_POPULARITY: f"popular:{asked}", f"SF-{full}": asker},
    )


def _trained(study: Study, model: str, name: str, lessons: Sequence[Photo], inputs: str) -> str:
    usual = WORLD_DIALOG if study.synthetic else _ON_REAL_DIALOGS if study.plan.preset == "small" else {}
    return study.train(model, name.lower(), lessons, {**usual, **_ALWAYS}, inputs=inputs)


def _ranked(
    study: Study, title: str, dialogs: Sequence[Dialog], models: Mapping[str, str]
) -> Iterator[Table]:
    folder, plan = Folder(study.out / "ranks"), study.plan

    def ranks_of(name: str) -> benchmark.Ranks:
        return stored_ranks(folder, models[name], dialogs, plan.test.images, plan.model_settings)

    ranks = {name: study.step(f"{title.lower()}: {name}", partial(ranks_of, name)) for name in models}
    scores = {name: benchmark.rank_scores(name, dialogs, own) for name, own in ranks.items()}
    yield Table.of(title, "the test dialogs", _COLUMNS, scores)
    pairs = [(name, _POPULARITY) for name in models if name.startswith("SF")]
    pairs += [
        (sf, name) for name in models if (sf := f"SF-{name.partition('-')[2]}") in models and sf != name
    ]
    gaps = {f"{a} minus {b}": benchmark.rank_differences(a, dialogs, ranks[a], ranks[b]) for a, b in pairs}
    yield Table.of(f"{title}, paired", "the test dialogs", _COLUMNS, gaps, signed=True)


def _edited(data: str, location: str, name: str) -> Table:
    by_split: dict[str, list[Score]] = {}
    for one in perturb.score(location, [name]):
        by_split.setdefault(one.split, []).append(replace(one, split=""))
    shown = ("accuracy", "original_accuracy", "minus_control", "follows", "mrr", "mrr_minus_control")
    rows = {split: by_split.get(split, []) for split in Dataset.open(location).splits}
    return Table.of(f"{name.upper()} on edited dialogs", data, {one: ("", one) for one in shown}, rows)


def _photos(dialogs: Sequence[Dialog], images: str | None) -> list[Photo]:
    folder = InputFolder(images) if images else None
    name_of = photo_namer(folder) if folder else None
    return [
        Photo(
            one.image_id,
            folder.ref(name_of(one.image_id, f"dialog {one.image_id}"))
            if folder and name_of
            else ImageRef(one.image_id),
            tuple(question for _, question in one.questions() if question.answer),
        )
        for one in dialogs
    ]


def _with_options(study: Study, name: str, dialogs: list[Dialog]) -> list[Dialog]:
    if any(one.options for dialog in dialogs for one in dialog.rounds):
        return dialogs
    return read_dialogs(_made_once(study, f"{name}-options", dialogs, with_answer_options))


def _with_follow_ups(study: Study, name: str, dialogs: list[Dialog]) -> str:
    if (count := len({one.question for dialog in dialogs for one in dialog.rounds})) < CANDIDATES:
        study.notes.append(
            f"The {name} dialogs have {count} different questions, so a follow-up has no more options."
        )
    return _made_once(study, f"{name}-follow-ups", dialogs, partial(with_follow_ups, least=2))


def _made_once(study: Study, name: str, dialogs: list[Dialog], make: Callable[..., list[Dialog]]) -> str:
    """The file's name holds a digest of all that it is made from."""
    glove = study.plan.glove
    texts = [(one.image_id, one.caption, [(r.question, r.answer) for r in one.rounds]) for one in dialogs]
    key = digest(VERSION, texts, glove and files.document_sha256(files.documents(glove)[0]))[:12]
    path = Path(study.out, "dialogs", f"{name}-{key}.json")

    def work() -> None:
        device = resolve_device(str(study.plan.settings.get("machine.device", "auto")))
        Folder(path.parent).write(path.name, visdial_json(make(dialogs, _embedder(glove), 0, device)))

    if not path.exists():
        study.step(f"make {name}", work)
    return str(path)


@cache
def _embedder(glove: str | None) -> embedders.Embedder:
    words = embedders.SentenceEncoder(embedders.DEFAULT_ENCODER, resolve_device("cpu"))
    return embedders.Glove(glove) if glove else embedders.EncodedWords(words)
