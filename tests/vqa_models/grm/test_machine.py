"""The machine on a small synthetic world: trained, asked, ablated, and writing a build's programs."""

import json
import os
from dataclasses import replace

import pytest
from PIL import Image
from typer.testing import CliRunner

from perturb.core.errors import InputError
from perturb.core.recipes import load_recipe
from perturb.core.settings import Inputs
from perturb.evaluation.evaluating import evaluate
from perturb.evaluation.protocol import Request
from perturb.evaluation.requests import request_batches
from perturb.evaluation.specs import load_model
from perturb.pipeline import bank_jobs as stock
from perturb.pipeline.photo import PhotoBuilder
from perturb.pipeline.preflight import read_inputs
from perturb.sources.photos import read_photos
from perturb.sources.programs import parse_program
from perturb.store.folder import Folder
from perturb.store.predictions import Predictions
from perturb.synthetic.audit import audit
from perturb.synthetic.folder import write_world
from perturb_flows.cli import app
from perturb_flows.training import train
from tests.datasets import write_dataset
from vqa_models.checkpoints import load_task
from vqa_models.grm.executor import run_one_hot, value_at
from vqa_models.grm.failures import first_wrong_step
from vqa_models.grm.replies import neural_reply
from vqa_models.grm.true_graphs import TrueGraphs
from vqa_models.training.features import Features

TINY = {"vision.backbone": "pixels", "vision.size": 32, "vision.detector": "synthetic", "hidden": 16}
TINY |= {"machine.threads": 1, "training.batch_size": 2, "training.learning_rate": 0.02}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grm")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PERTURB_CACHE", str(folder / "cache"))
        patch.delenv("PREFECT_API_URL", raising=False)
        yield folder


@pytest.fixture(scope="module")
def world(home):
    return write_world(home / "world", train=24, val=4)


@pytest.fixture(scope="module")
def photos(world):
    return read_photos(Inputs(**world.inputs("train", "gqa")), None).photos


@pytest.fixture(scope="module")
def checkpoint(home, photos):
    return train("grm", home / "grm", photos, preset="small", settings=TINY, quiet=True).folder


def built(recipe, folder):
    stock.freeze_bank([], bank := Folder(f"{folder}-bank"), recipe)
    builder = PhotoBuilder(recipe, bank)
    rows = [row for photo in read_inputs(recipe).photos for row in builder(photo).rows]
    dataset = write_dataset(folder, rows)
    manifest = dataset.manifest.model_copy(update={"recipe": recipe.model_dump(mode="json")})
    (folder / "manifest.json").write_text(manifest.model_dump_json())
    return dataset.open(folder)


@pytest.fixture(scope="module")
def dataset(home, world):
    return built(load_recipe("gqa", world.overrides("val", "gqa")), home / "dataset")


def requests_of(dataset):
    labels = {row["id"]: row["answer"] for row in dataset.table(["id", "answer"]).to_pylist()}
    batches = request_batches(dataset, labels.keys(), dataset.splits, "{question}", pictures=True, size=64)
    return [(request, labels[request.id]) for batch in batches for request in batch]


def test_a_prediction_stores_its_program_and_each_steps_boxes(dataset, checkpoint):
    done = evaluate(str(dataset.folder), checkpoint, name="stored")
    traces = Predictions(dataset.folder, "stored").table(["trace"])["trace"].to_pylist()
    assert done.answered == len(traces) == done.rows
    steps = []
    for trace in map(json.loads, traces):
        assert len(parse_program(trace["program"])) == len(trace["steps"])
        steps += trace["steps"]
    assert all(len(step["boxes"]) == len(step["scores"]) for step in steps)
    assert any(step["boxes"] for step in steps)


@pytest.mark.parametrize("spec", ["{}", "grm:symbolic@{}"])
def test_no_picture_no_detections_and_unknown_words_get_a_reply(checkpoint, spec):
    requests = [
        Request(id="1", question=text, prompt=text, image=image)
        for image in (None, Image.new("RGB", (1, 1)), Image.new("RGB", (90, 40), "grey"))
        for text in ("What color is the zorblax?", "", "Is there a cat in the picture?")
    ]
    replies = load_model(spec.format(checkpoint)).answer(requests)
    assert len(replies) == len(requests)
    assert all(reply.text and reply.error is None for reply in replies)


def test_teacher_forcing_sends_gradients_into_the_graph_generator(checkpoint, photos):
    task = load_task(checkpoint, "cpu")
    task(task.collate(task.examples_of(task.config, photos[:8])))["step_loss"].backward()
    heads = task.perceive
    for weight in (heads.name.weight, heads.attribute.weight, heads.union.weight, task.executor.bias):
        assert weight.grad.abs().sum() > 0


def test_a_rows_true_graph_gives_its_label(dataset):
    graphs, asked = TrueGraphs(dataset), requests_of(dataset)
    assert any(label is None for _, label in asked)
    for request, label in asked:
        steps = parse_program(request.program)
        value = value_at(steps, run_one_hot(steps, graphs.of(request))[0])
        assert value == label or (label is None and value in (None, "no"))


def test_the_first_wrong_step_is_found(dataset):
    request = next(one for one, _ in requests_of(dataset) if one.question.startswith("What color is"))
    steps, graph = parse_program(request.program), TrueGraphs(dataset).of(request)
    results, graphs = run_one_hot(steps, graph)
    trace = neural_reply(request, steps, results, graphs.boxes[0]).trace
    trace["steps"][1]["result"] = "mauve"
    assert first_wrong_step(steps, graph, trace) == "query"
    trace["steps"][0]["boxes"][0] = [0, 0, 1, 1]
    assert first_wrong_step(steps, graph, trace) == "select"
    trace["program"][0]["argument"] = "zorblax"
    assert first_wrong_step(steps, graph, trace) == "program"


def test_the_ablation_table_and_the_failures(home, dataset, checkpoint, photos):
    settings = TINY | {"teacher_forcing": False, "training.epochs": 1}
    plain = train("grm", home / "plain", photos[:6], preset="small", settings=settings, quiet=True)
    assert plain.measures["step_loss"] == 0

    def perturb(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    command = ("ablate", dataset.folder, "--model", checkpoint, "--without-teacher")
    assert "- probabilistic graph" in perturb(*command, plain.folder)
    scores = json.loads(perturb(*command, plain.folder, "--json"))
    assert len(scores) == 4
    assert all({"accuracy", "grounding_ap"} <= {one["metric"] for one in own} for own in scores.values())
    with pytest.raises(InputError, match="had a teacher"):
        perturb(*command, checkpoint)

    found = json.loads(perturb("failures", dataset.folder, "grm", "--json"))
    accuracy = next(one for one in scores["Graph Reasoning Machine"] if one["split"] == "original")
    wrong = round(accuracy["n"] * (1 - accuracy["value"] / 100))
    assert sum(found["last"].values()) == sum(found["first_wrong"].values()) == wrong > 0
    assert "first wrong step" in perturb("failures", dataset.folder, "grm")
    evaluate(str(dataset.folder), lambda image, question: "no", name="other")
    with pytest.raises(InputError, match="hold no programs"):
        perturb("failures", dataset.folder, "other")


def test_a_poor_generators_programs_give_only_true_labels(home, world, checkpoint):
    records = json.loads((world.path / "train/gqa_questions.json").read_text())
    bare = {id_: {key: one[key] for key in one.keys() - {"semantic"}} for id_, one in records.items()}
    (home / "bare.json").write_text(json.dumps(bare))
    given = {"questions": home / "bare.json", "programs": checkpoint, "limit": 12}
    recipe = load_recipe("gqa", world.overrides("train", "gqa") | given)
    found = audit(built(recipe, home / "written"), world.world)
    assert found.rows["original"] > 5
    assert found.faults == []
    with pytest.raises(InputError, match="runs no programs"):
        read_inputs(recipe.model_copy(update={"planner": "claims"}))


def test_mistakes_get_one_message(home, photos):
    for spec in ("grm:symbolic", "grm:other"):
        with pytest.raises(InputError, match="Give grm:open"):
            load_model(spec)
    with pytest.raises(InputError, match="cannot be read"):
        load_model(f"grm:symbolic@{home}/absent")
    with pytest.raises(InputError, match="has no scene graph"):
        train("grm", home / "none", [replace(photos[0], instances=None)], settings=TINY, quiet=True)


@pytest.mark.integration
def test_it_answers_about_a_real_photo_without_training(samples):
    inputs = {"questions": "val_balanced_questions.json", "scene_graphs": "val_sceneGraphs.json"}
    inputs = {role: str(samples / "gqa" / name) for role, name in (inputs | {"images": "images"}).items()}
    photo = read_photos(Inputs(**inputs), 1).photos[0]
    question, image = photo.questions[0], Image.open(photo.image.path).convert("RGB")
    request = Request(id="1", question=question.text, prompt="", image=image, program=question.program)
    (reply,) = load_model("grm:open").answer([request])
    assert reply.text
    assert reply.trace["steps"][0]["boxes"]


def test_no_loader_runs_the_backbone_which_may_be_on_a_gpu(photos, tmp_path, monkeypatch):
    look, own = Features._look, os.getpid()

    def only_here(*arguments):
        assert os.getpid() == own
        return look(*arguments)

    monkeypatch.setattr(Features, "_look", only_here)
    settings = TINY | {"machine.loaders": 1, "machine.cache": str(tmp_path / "cold"), "training.epochs": 1}
    trained = train("grm", tmp_path / "grm", photos[:6], preset="small", settings=settings, quiet=True)
    assert Folder(trained.folder).exists("model.safetensors")
