"""The three papers from end to end, small and on the synthetic world."""

import re
import shutil
from datetime import UTC, datetime
from html import unescape

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from perturb.core.errors import InputError
from perturb.core.settings import Inputs
from perturb.sources.photos import read_photos
from perturb.synthetic.folder import write_world
from perturb_flows import reproduce
from perturb_flows.cli import app
from perturb_flows.papers import data, reproducing
from perturb_flows.papers.plan import Plan, published
from perturb_flows.runtime import prefect_session
from tests.transfer.conftest import mirror  # noqa: F401
from tests.transfer.official import stock

QUICK = {"vision.backbone": "pixels", "vision.size": 32, "training.epochs": 1}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERTURB_CACHE", str(tmp_path / "cache"))


def figures(out):
    rows = pq.read_table(out / "results.parquet").to_pylist()
    assert all(row["synthetic"] for row in rows)
    assert all(row["low"] <= row["value"] <= row["high"] for row in rows if row["photos"] > 1)
    return {(row["table"], row["row"], row["column"]): row for row in rows}


def check_beside_the_paper(paper, found):
    """Every figure of the paper has its cell, or a renamed row would lose it in silence."""
    for table, rows in published(paper).figures.items():
        for row, cells in rows.items():
            for column, value in cells.items():
                # So few rows may hold no right or no wrong answer for a flip or an AP to be taken of.
                if (table, row, column) in found or not re.search("I>C|C>I|AP ", column):
                    assert found[table, row, column]["paper"] == value


@pytest.mark.integration
def test_gre_resumes_and_replaces_only_what_changed(tmp_path, capsys):
    out, how = tmp_path / "out", {"settings": QUICK, "limit": 12, "augment": 4}
    text = str(reproduce("gre", out, **how))
    assert "SYNTHETIC" in text and "the paper" in text and "84.4" in text
    check_beside_the_paper("gre", found := figures(out))
    for model in ("SAVQA", "Bottom-Up", "CNN-LSTM"):
        seeing, blind = (found["Accuracy", row, "original"]["value"] for row in (model, f"{model}, blind"))
        assert found["Gain over the blind self", model, "original"]["value"] == pytest.approx(
            seeing - blind, abs=0.02
        )
    assert ("Gain from learning edits too", "SAVQA", "GRE score") in found
    page = unescape((out / "report.html").read_text())
    assert (
        "SYNTHETIC" in page
        and 'href="test/report/index.html"' in page
        and (out / "test/report/index.html").exists()
    )

    def stamps():
        return {one.parent.name: one.stat().st_mtime_ns for one in out.glob("models/*/model.safetensors")}

    before, changed = stamps(), how | {"settings": QUICK | {"cnn-lstm:hidden": 8}}
    assert str(reproduce("gre", out, **how)) == text and stamps() == before
    with pytest.raises(InputError, match=r"hidden was 64.*--overwrite"):
        reproduce("gre", out, **changed)
    reproduce("gre", out, overwrite=True, **changed)
    assert {name for name, stamp in stamps().items() if stamp != before[name]} == {
        "cnn-lstm",
        "cnn-lstm-blind",
    }


@pytest.mark.integration
def test_grm_gives_the_papers_three_tables(tmp_path):
    reproduce("grm", tmp_path, settings=QUICK, limit=12)
    check_beside_the_paper("grm", found := figures(tmp_path))
    assert found["Ablations", "+ ground-truth graph", "accuracy"]["questions"] > 20


@pytest.mark.integration
def test_dialog_runs_on_a_schedule_into_a_dated_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(
        reproducing.flow_run, "get_scheduled_start_time", lambda: datetime(2030, 1, 2, tzinfo=UTC)
    )
    plan = Plan(paper="dialog", settings=QUICK, limit=24)
    with prefect_session():
        reproducing.scheduled_reproduction(plan.model_dump(mode="json"), str(tmp_path))
    out = tmp_path / (tmp_path / "latest").read_text().strip()
    assert out.name == "2030-01-02T000000Z"
    check_beside_the_paper("dialog", found := figures(out))
    assert ("Ranking answers, paired", "SF-QIH minus MN-QIH", "MRR") in found
    assert ("SF-QIH on edited dialogs", "robustness", "accuracy") in found
    assert len(list(out.glob("ranks/*.parquet"))) == 11


@pytest.mark.integration
def test_it_refuses_to_test_on_a_photo_that_it_would_learn_from(tmp_path):
    world = write_world(tmp_path / "world", train=3, val=2)
    train, test = world.inputs("train"), world.inputs("val")
    shutil.copy(f"{train['images']}/1000002.jpg", f"{test['images']}/2000001.jpg")
    with pytest.raises(InputError, match=r"has 1 photo .* such as 2000001, there called 1000002"):
        reproduce("gre", tmp_path / "out", train=train, test=test)
    assert not (tmp_path / "out/models").exists()


@pytest.mark.parametrize(
    ("paper", "options", "words"),
    [
        ("vqa", {}, "paper=vqa is not allowed"),
        ("gre", {"preset": "huge"}, "preset=huge is not allowed"),
        ("gre", {"test": {"questions": "q.json"}}, "Give --train-questions"),
        ("gre", {"train": {"questions": "q.json"}}, "Give --questions"),
        ("gre", {"settings": {"epochs": 2}}, "training.epochs"),
        ("gre", {"settings": {"lcgn:hidden": 2}}, "trains no lcgn"),
        ("grm", {"overrides": {"sead": 1}}, "sead"),
        ("dialog", {"models": {"other": "nowhere"}}, "nowhere"),
        ("dialog", {"preset": "paper"}, "needs a CUDA GPU"),
    ],
)
def test_a_mistake_is_refused_before_any_work(tmp_path, monkeypatch, paper, options, words):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(InputError, match=words):
        reproduce(paper, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("paper", ["gre", "grm", "dialog"])
def test_the_paper_preset_says_first_what_it_downloads_and_takes(tmp_path, paper):
    said = CliRunner().invoke(app, ["reproduce", paper, f"--out={tmp_path}", "--preset=paper", "--dry-run"])
    assert said.exit_code == 0 and " GB" in said.stdout and "days on one GPU" in said.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.integration
@pytest.mark.parametrize("paper", ["gre", "grm", "dialog"])
def test_the_paper_preset_fetches_files_that_the_readers_take(tmp_path, mirror, paper):  # noqa: F811
    plan = Plan(
        paper=paper, preset="paper", limit=3, downloads=str(tmp_path / "in"), mirror=stock(mirror, tmp_path)
    )
    plan = data.with_files(plan)
    for inputs in (plan.train, plan.test):
        assert inputs != Inputs() and any(photo.questions for photo in read_photos(inputs, None).photos)
    assert bool(plan.test.objects and plan.test.scenes) == (paper != "grm")
    assert paper != "dialog" or plan.dense
