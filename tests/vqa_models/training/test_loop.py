import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import load_file

from perturb.core.errors import InputError, RunError
from perturb.core.records import ImageRef
from tests.datasets import make_row, png, write_dataset
from vqa_models.training.data import dataset_photos, hold_out
from vqa_models.training.loop import Loop
from vqa_models.vqa.classifier import Classifier


def weights(folder):
    return Path(folder, "model.safetensors").read_bytes()


def test_a_stopped_run_resumes_to_the_same_weights_and_curves(trained, tmp_path, monkeypatch):
    whole = trained("whole")
    steps, set_rate = [], Loop._set_rate

    def counted(self, done):
        steps.append(done)
        if len(steps) == 5:
            raise KeyboardInterrupt
        set_rate(self, done)

    monkeypatch.setattr(Loop, "_set_rate", counted)
    with pytest.raises(KeyboardInterrupt):
        trained("stopped", settings={"machine.save_every_s": 0})
    resumed = trained("stopped")
    assert steps[4] == steps[5] > 0.5
    assert (
        weights(resumed.folder)
        == weights(whole.folder)
        != weights(trained("other", settings={"training.seed": 1}).folder)
    )
    assert pq.read_table(tmp_path / "stopped/curves.parquet") == pq.read_table(
        tmp_path / "whole/curves.parquet"
    )
    assert sorted(path.name for path in Path(resumed.folder).iterdir()) == [
        "config.json",
        "curves.parquet",
        "model.safetensors",
        "vocabulary.json",
    ]


def test_it_stops_early_and_keeps_the_best_epoch(trained, monkeypatch):
    values, seen = iter([10, 30, 20, 30, 99]), []

    def validate(self, examples):
        seen.append(self._task.project.weight.detach().cpu().clone())
        return {"accuracy": next(values)}

    monkeypatch.setattr(Loop, "_validate", validate)
    done = trained(settings={"training.epochs": 9, "training.patience": 2})
    assert (done.epochs, done.best_epoch, done.measures) == (4, 2, {"accuracy": 30})
    assert torch.equal(load_file(f"{done.folder}/model.safetensors")["project.weight"], seen[1])


@pytest.mark.parametrize("model", ["savqa", "bottom-up", "cnn-lstm"])
def test_each_model_learns_what_only_the_picture_shows(trained, photos, model):
    places = [replace(p, questions=tuple(q for q in p.questions if "place" in q.text)) for p in photos]
    long = {"training.epochs": 25, "training.learning_rate": 0.03, "training.patience": 25}
    sighted, blind = (
        trained(name, model, places, long | extra, validation=[]).measures["accuracy"]
        for name, extra in (("sighted", {}), ("blind", {"vision.layout": "blind"}))
    )
    assert sighted > blind + 30


def test_mixed_precision_trains_and_saves_full_precision(trained):
    half = trained("half", settings={"machine.precision": "bfloat16"})
    assert weights(half.folder) != weights(trained("full", settings={"machine.precision": "float32"}).folder)
    assert {one.dtype for one in load_file(f"{half.folder}/model.safetensors").values()} == {torch.float32}


def test_a_finished_run_is_kept_unless_overwritten(trained, photos):
    first = trained()
    before = weights(first.folder)
    assert trained() == first
    with pytest.raises(InputError, match="hidden was 16"):
        trained(settings={"hidden": 8})
    with pytest.raises(InputError, match="examples were others"):
        trained(photos=photos[1:])
    assert weights(first.folder) == before != weights(trained(settings={"hidden": 8}, overwrite=True).folder)


def test_a_foreign_folder_is_never_written(trained, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.json").write_text("{}")
    with pytest.raises(InputError, match="not a checkpoint"):
        trained("mine", overwrite=True)
    assert (tmp_path / "mine/config.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "savq"}, "Choose from: savqa"),
        ({"preset": "huge"}, "paper, small"),
        ({"settings": {"epochs": 3}}, r"Choose from: training\.epochs"),
        ({"settings": {"training.epochs": "0"}}, r"training\.epochs=0"),
        ({"settings": {"machine.device": "cpu", "machine.precision": "float16"}}, "needs a GPU"),
        ({"photos": []}, "nothing for savqa to learn"),
    ],
)
def test_bad_requests_get_a_remedy(trained, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        trained(**options)
    assert not (tmp_path / "savqa").exists()


def test_a_few_unreadable_photos_are_left_out_and_many_are_an_error(trained, photos, tmp_path):
    lost = [replace(photo, image=ImageRef(str(tmp_path / f"{photo.id}.jpg"))) for photo in photos]
    done = trained(photos=[lost[0], *photos[1:]], validation=[])
    assert done.examples == sum(len(photo.questions) for photo in photos[1:])
    with pytest.raises(InputError, match=r"12 of 24 pictures.*is missing"):
        trained("many", photos=[*lost[:12], *photos[12:]])


def test_a_diverged_run_says_so(trained, monkeypatch):
    monkeypatch.setattr(Classifier, "loss", lambda self, scores, credit: scores.sum() * torch.nan)
    with pytest.raises(RunError, match="loss became nan"):
        trained()


def test_edited_rows_train_and_stay_on_their_photos_side(trained, tmp_path):
    rows = [
        make_row(image_id=str(number), split=split, image=png((number * 20, shade, 0)), answer=answer)
        for number in range(6)
        for split, shade, answer in (("original", 0, "dog"), ("extensibility", 99, "cat"))
    ]
    rows.append(make_row(image_id="0", split="foreground_removal", answer=None, expect="unanswerable"))
    folder = str(write_dataset(tmp_path / "built", rows).folder)
    learned, held = hold_out(dataset_photos(folder), 0.34)
    assert (len(learned), len(held)) == (8, 4)
    assert {photo.id for photo in learned}.isdisjoint(photo.id for photo in held)
    assert {p.questions[0].answer for p in dataset_photos(folder, ["extensibility"])} == {"cat"}
    assert trained(photos=learned, validation=held).examples == 8
    with pytest.raises(InputError, match="no rows in the split 'robustness'"):
        dataset_photos(folder, ["robustness"])


def command(world, out, settings):
    files = [f"--{role}={path}" for role, path in world.inputs("train").items()]
    options = [f"--set={key}={value}" for key, value in settings.items()]
    return [
        shutil.which("perturb", path=Path(sys.executable).parent),
        "train",
        "savqa",
        "--preset=small",
        f"--out={out}",
        *files,
        *options,
    ]


@pytest.mark.integration
def test_a_killed_command_resumes(trained, world, tiny, tmp_path):
    settings = {"training.epochs": 60, "training.patience": 60}
    line = command(world, tmp_path / "killed", tiny | settings)
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "killed/curves.parquet").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    assert "Resuming at epoch" in subprocess.run(line, capture_output=True, text=True, check=True).stderr
    assert weights(tmp_path / "killed") == weights(trained(settings=settings).folder)


@pytest.mark.integration
def test_two_processes_learn_what_one_does(trained, world, tiny, photos, tmp_path):
    examples = sum(len(photo.questions) for photo in hold_out(photos, 0.1)[0])
    # The last batch of each epoch has one example, which leaves a process without any.
    settings = {"dropout": 0, "training.batch_size": examples - 1, "machine.device": "cpu"}
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    line = [*launcher, *command(world, tmp_path / "two", tiny | settings)]
    done = subprocess.run(line, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("trained on") == 1
    one, two = (
        pq.read_table(f"{folder}/curves.parquet")
        for folder in (trained(settings=settings).folder, tmp_path / "two")
    )
    assert two["value"].to_pylist() == pytest.approx(one["value"].to_pylist(), rel=1e-3)
