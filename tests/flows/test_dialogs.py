import json
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from typer.testing import CliRunner

import perturb
from perturb.core.errors import InputError
from perturb.core.settings import Inputs
from perturb.metrics.grading import graded_table
from perturb.sources.photos import read_photos
from perturb.synthetic.audit import AUDIT_COLUMNS, audit, edited_scene
from perturb.synthetic.folder import write_world
from perturb_flows import build, build_visdial_q, evaluate, rank, talk, train
from perturb_flows.cli import app
from tests.datasets import make_row, write_dataset

COLOURS, PETS = ["red", "green", "blue"], ["cat", "dog", "fish"]
ANSWERS = [*COLOURS, *PETS, "yes", "no"]
QUICK = {
    "vision.backbone": "pixels",
    "vision.size": 32,
    "training.epochs": 8,
    "training.validation_share": 0,  # Ten dialogs are all right by luck before the model has learned.
    "machine.device": "cpu",
    "machine.threads": 1,
}


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PERTURB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def write_dialogs(folder, name, ids):
    """One round needs the question alone, one the photo and one the caption. The last is the dialog's own."""
    questions, dialogs = ["is it a photo", "what color is it", "what pet is it"], []
    for number in ids:
        chance = random.Random(number)
        colour, pet = chance.choice(COLOURS), chance.choice(PETS)
        Image.new("RGB", (32, 32), colour).save(folder / f"{number}.png", dpi=(number, number))
        questions.append(f"is it number {number}")
        said = {0: "yes", 1: colour, 2: pet, len(questions) - 1: "no"}
        options = chance.sample(range(len(ANSWERS)), len(ANSWERS))
        rounds = [
            {"question": at, "answer": ANSWERS.index(said[at]), "answer_options": options} for at in said
        ]
        dialogs.append({"image_id": number, "caption": f"a {pet}", "dialog": rounds})
    (folder / name).write_text(
        json.dumps({"data": {"questions": questions, "answers": ANSWERS, "dialogs": dialogs}})
    )
    return str(folder / name)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def chat(tmp_path_factory, own_cache):
    folder = tmp_path_factory.mktemp("dialogs")
    made = SimpleNamespace(images=str(folder), asks=str(folder / "asks"), follow_ups=str(folder / "q.json"))
    made.train = write_dialogs(folder, "train.json", range(1, 101))
    made.val = write_dialogs(folder, "val.json", range(201, 231))
    (folder / "glove.txt").write_text("what 1 0\nis 0 1\nyes 1 1\n")
    build_visdial_q(made.train, made.follow_ups, glove=str(folder / "glove.txt"), device="cpu")

    def learn(model, name, questions, **settings):
        photos = read_photos(Inputs(questions=questions, images=made.images), None).photos
        settings = QUICK | settings
        return train(model, folder / name, photos, preset="small", settings=settings, quiet=True).folder

    made.learn = learn
    made.models = {
        inputs: learn("dialog", inputs, made.train, inputs=inputs) for inputs in ("Q", "QI", "QIH")
    }
    learn("dialog-question", "asks", made.follow_ups, **{"training.epochs": 6})
    return made


def values(scores):
    return {(one.model, one.metric): one for one in scores}


def test_each_input_answers_the_rounds_that_need_it(chat):
    found = {key: values(rank(chat.val, model, images=chat.images)) for key, model in chat.models.items()}
    q, qi, qih = (found[key][key, "recall_at_1"].value for key in ("Q", "QI", "QIH"))
    assert 50 <= q < 75 < qi < 92 and qih == 100
    assert values(rank(chat.val, chat.models["QI"], blind=True))["QI", "recall_at_1"].value < 75


def test_a_question_only_model_needs_no_photos_and_is_paired_with_popularity(chat, tmp_path):
    run(
        "train",
        "dialog",
        "--questions",
        chat.train,
        "--preset",
        "small",
        "--set",
        "inputs=Q",
        "--out",
        tmp_path / "m",
    )
    judged = [{"image_id": 201, "round_id": 1, "gt_relevance": [1] * len(ANSWERS)}]
    (tmp_path / "dense.json").write_text(json.dumps(judged))
    command = ("rank", chat.val, "--model", tmp_path / "m", "--against", f"popular:{chat.train}")
    printed = json.loads(run(*command, "--dense", tmp_path / "dense.json", "--json"))
    found = values(SimpleNamespace(**one) for one in printed)
    gap = found["m - popularity", "mrr"]
    assert gap.low > 0 and gap.value == pytest.approx(
        found["m", "mrr"].value - found["popularity", "mrr"].value
    )
    assert (found["m", "ndcg"].value, found["m", "ndcg"].n) == (pytest.approx(100), 1)
    assert "mean rank" in run(*command)


def test_a_test_file_gets_whole_ranks_for_the_challenge(chat, tmp_path):
    document = json.loads(Path(chat.val).read_text())
    for dialog in document["data"]["dialogs"]:
        first, last = dialog["dialog"][:2]
        del first["answer_options"], last["answer"]
        dialog["dialog"] = [first, last]
    (test := tmp_path / "test.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="Add --out"):
        rank(str(test), chat.models["Q"])
    with pytest.raises(InputError, match="an input"):
        rank(str(test), chat.models["Q"], out=test)
    assert rank(str(test), f"popular:{chat.train}", out=tmp_path / "ranks.json") == []
    records = json.loads((tmp_path / "ranks.json").read_text())
    assert [(one["image_id"], one["round_id"]) for one in records] == [(n, 2) for n in range(201, 231)]
    assert all(sorted(one["ranks"]) == list(range(1, 9)) for one in records)


def test_the_question_model_knows_what_comes_next(chat):
    found = values(rank(chat.follow_ups, chat.asks, images=chat.images, limit=10))["asks", "recall_at_1"]
    assert found.n == 30 and found.value > 60


def test_the_two_models_talk(chat):
    command = [
        "dialog",
        f"{chat.images}/201.png",
        "--questioner",
        chat.asks,
        "--answerer",
        chat.models["QIH"],
    ]
    command += ["--questions", chat.train, "--images", chat.images, "--caption", "a fish", "--json"]
    turns = json.loads(run(*command))
    assert turns[0] == {"question": "is it a photo", "answer": "yes"}
    assert len({turn["question"] for turn in turns}) == 10
    assert turns == json.loads(run(*command)) != json.loads(run(*command, "--seed", 1))
    opened = [*command, "--answerer", chat.models["QI"]]
    assert json.loads(run(*opened, "--ask", "what color is it", "--rounds", 1)) == [
        {"question": "what color is it", "answer": random.Random(201).choice(COLOURS)}
    ]


def test_rows_without_options_are_answered_from_the_training_answers(chat, tmp_path):
    Image.new("RGB", (32, 32), "blue").save(picture := tmp_path / "blue.png")
    write_dataset(
        tmp_path / "d", [make_row(question="What color is it?", answer="blue", image=picture.read_bytes())]
    )
    evaluate(tmp_path / "d", chat.models["QI"])
    assert graded_table(tmp_path / "d", "QI")["prediction"].to_pylist() == ["blue"]
    with pytest.raises(InputError, match="answers none"):
        evaluate(tmp_path / "d", chat.asks)


def test_a_model_and_data_that_do_not_fit_are_refused(chat):
    photo, pool = f"{chat.images}/201.png", {"questions": chat.train, "images": chat.images}
    attempts = {
        "perturb visdial-q": lambda: chat.learn("dialog-question", "x", chat.train),
        "Train dialog-question": lambda: chat.learn("dialog", "x", chat.follow_ups),
        "ranks questions": lambda: rank(chat.val, chat.asks, images=chat.images),
        "ranks answers": lambda: rank(chat.follow_ups, chat.models["Q"]),
        "Give --images": lambda: rank(chat.val, chat.models["QI"]),
        "Give --questioner": lambda: talk(photo, questioner=chat.models["Q"], answerer=chat.asks, **pool),
    }
    for message, attempt in attempts.items():
        with pytest.raises(InputError, match=message):
            attempt()


@pytest.mark.integration
def test_a_synthetic_build_keeps_every_caption_and_round_true(tmp_path):
    world = write_world(tmp_path / "world", train=1, val=20)
    settings = {"variants.donors": 1, "variants.scenes": 1, "compute.workers": 1}
    dataset = build("dialog", tmp_path / "d", world.overrides("val", "visdial") | settings)
    checked = audit(dataset, world.world)
    assert not checked.faults and len(checked.rows) == 13  # The originals, six edits and their controls.
    columns = [*AUDIT_COLUMNS, "source_id", "source_answer", "caption", "options", "answer_index"]
    rows = dataset.table(columns).to_pylist()
    offered = {row["source_id"]: row["options"] for row in rows if row["split"] == "original"}
    for row in rows:
        scene = edited_scene(row, world.world)
        assert set(row["caption"].split()) - {"a", "an", "and", "in", "on"} <= {
            scene.place,
            *(thing.name for thing in scene.things),
        }
        options, answer = offered[row["source_id"]], row["answer"]
        assert len(options) == 100 and row["options"][row["answer_index"]] == answer
        if answer == row["source_answer"]:
            assert row["options"] == options
        else:  # Any other wording of the new answer would be right too, so it goes.
            wrong = [one for one in options if answer not in one.split()]
            assert sorted(row["options"]) == sorted([*wrong, answer])
    evaluate(tmp_path / "d", f"popular:{world.inputs('train', 'visdial')['questions']}")
    assert "mrr_minus_control" in {one.metric for one in perturb.score(tmp_path / "d")}
