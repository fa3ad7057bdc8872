"""`perturb.run` through the real stages, on drawn photos that need no model."""

import csv
import json

import datasets
import pandas
import pytest
from PIL import Image
from typer.testing import CliRunner

import perturb
from perturb.core.settings import Inputs
from perturb.pipeline import building
from perturb.pipeline.dry_run import dry_run_text
from perturb.running.in_memory import as_inputs
from perturb.sources.images import load_photo
from perturb.sources.photos import read_photos
from perturb_flows.cli import app
from tests.drawn_photos import looks, write_drawn_inputs
from tests.toy_build import InlineRunner

ASKED = []


def sees(image, question):
    ASKED.append("sees")
    return looks(image, question) if image else "dog"


def constant(image, question):
    ASKED.append("constant")
    return "dog"


@pytest.fixture
def drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "process_runner", lambda compute: InlineRunner())
    monkeypatch.setenv("PERTURB_CACHE", str(tmp_path / "cache"))
    recipe = write_drawn_inputs(tmp_path / "in", 12)
    table = pandas.read_csv(tmp_path / "in/questions.csv")
    table["category"] = ["pets", "=strays"] * 6
    table.loc[12] = ["hard", "p0.jpg", "Why is it here?", "to rest", "pets"]
    table.loc[13] = ["open", "p1.jpg", "What is its name?", None, None]
    table.to_csv(tmp_path / "in/questions.csv", index=False)
    ASKED.clear()
    return {"recipe": recipe, "out": tmp_path / "out", "overrides": {"originals": "all"}}


def test_a_run_ends_in_a_verdict_and_a_further_model_costs_only_that_model(drawn, capsys):
    first = perturb.run(models=constant, **drawn)
    assert "constant never changed its answer" in first.verdict
    assert "1 model will be asked 49 of the dataset's 49 rows" in capsys.readouterr().err
    ASKED.clear()
    result = perturb.run(models=[constant, sees], title="Ours <against> theirs", **drawn)
    assert set(ASKED) == {"sees"} and result.verdict.startswith("sees is ahead of constant: it follows")
    assert len(str(result).splitlines()) <= 40 and "Of your 14 questions on 12 photos, 12 got" in str(result)
    assert "<h1>Ours &lt;against&gt; theirs</h1>" in result.report.read_text()

    questions = result.questions.set_index("question_id")
    assert list(questions.loc["q1-0", ["category", "sees_reply", "sees_right"]]) == ["=strays", "cat", True]
    assert "extensibility: dog (right)" in questions.loc["q1-0", "sees_after_edits"]
    assert list(questions.loc["hard", ["reason", "sees_right"]]) == ["answer_names_no_class", False]
    assert list(questions.loc["open", ["question", "what_to_do"]]) == [
        "What is its name?",
        "Fill in its answer.",
    ]
    with (result.report.parent / "tables/questions.csv").open() as file:
        assert {row["category"] for row in csv.DictReader(file)} == {"pets", "'=strays", ""}
    assert result.replies.groupby("model").size().to_dict() == dict.fromkeys(
        ("sees", "constant", "sees-blind", "constant-blind"), 49
    )
    assert set(result.scores.query("split == 'all'").metric) == {"follows"}

    grouped = CliRunner().invoke(app, ["score", str(drawn["out"]), "--by", "Category", "--name", "constant"])
    assert [line.split()[:4] for line in grouped.stdout.splitlines()[2:4]] == [
        ["=strays", "constant", "6", "0.0"],
        ["pets", "constant", "7", "85.7"],
    ]
    short, full = (
        CliRunner().invoke(app, ["score", str(drawn["out"]), *more]).stdout for more in ([], ["--full"])
    )
    assert "is ahead" in short and "robustness" in full and "robustness" not in short


def test_many_models_fit_forty_lines_and_one_that_needs_the_picture_is_still_scored(drawn):
    result = perturb.run(
        models={"looks": looks} | {f"m{n}": constant for n in range(9)}, max_rows=20, **drawn
    )
    assert "looks has no gain over blind" in str(result) and len(str(result).splitlines()) == 40
    assert 17 <= result.replies.groupby("model").size()["looks"] <= 20


def test_a_lone_photo_without_scenes_says_so(drawn):
    drawn["overrides"] |= {"scenes": [], "splits": ["robustness"], "limit": 1}
    result = perturb.run(models=constant, **drawn)
    assert result.questions.reason.value_counts().to_dict()["no_scenes_given"] == 1
    assert "No scenes were given, and no other photo has one to lend." in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": []}, "no model"),
        ({"models": ["vilt"]}, "names no model"),
        ({"models": [sees, sees]}, "Two models are named sees"),
        ({"models": {"a b": sees}}, "cannot name"),
        ({"models": sees, "conversation": True}, "one picture"),
        ({"models": sees, "questions": []}, "is empty"),
        ({"models": sees, "questions": {"image": ["a.jpg"]}}, "where a row belongs"),
        ({"models": sees, "questions": [{"question": "?"}]}, "no image column"),
        ({"models": sees, "questions": [{"image": "gone.jpg"}]}, "row 1: 'gone.jpg' is no picture"),
    ],
)
def test_bad_input_is_refused_before_anything_is_built(drawn, options, message):
    with pytest.raises(perturb.InputError, match=message):
        perturb.run(**drawn, **options)
    assert not drawn["out"].exists()


def test_a_data_frame_of_pictures_runs_and_resumes(drawn):
    folder = drawn["recipe"].parent
    table = pandas.read_csv(folder / "questions.csv").assign(
        image=lambda t: [folder / "photos" / n for n in t.image]
    )
    assert "sees follows 100%" in perturb.run(questions=table, models=sees, **drawn).verdict
    ASKED.clear()
    assert len(perturb.run(questions=table, models=sees, **drawn).questions) == 14 and not ASKED


RED, BLUE = Image.new("RGB", (8, 4), "red"), Image.new("CMYK", (8, 4), (255, 255, 0, 0))
ROWS = [
    {"image": RED, "question": "What colour?", "answer": "red", "level": 1},
    {"image": RED, "question": "How many?", "answer": "0", "level": None},
    {"image": BLUE.convert("RGB"), "question": "What colour?", "answer": "blue", "level": 2},
]


@pytest.mark.parametrize(
    ("images", "questions"),
    [
        (None, ROWS),
        (None, pandas.DataFrame(ROWS)),
        (None, datasets.Dataset.from_list(ROWS)),
        ({"r": RED, "b": BLUE}, [row | {"image": name} for row, name in zip(ROWS, "rrb", strict=True)]),
        ([RED, BLUE], pandas.DataFrame(ROWS).assign(image=[0, 0, 1])),
    ],
)
def test_what_a_notebook_holds_is_read_as_its_files_would_be(images, questions, tmp_path):
    inputs = {key: str(path) for key, path in as_inputs(images, questions, tmp_path).items()}
    photos = read_photos(Inputs(**inputs), None).photos
    assert [tuple(load_photo(photo, 100).rgb[0, 0]) for photo in photos] == [(255, 0, 0), (0, 0, 255)]
    found = [(one.answer, json.loads(one.user_columns or "{}")) for p in photos for one in p.questions]
    assert found == [("red", {"level": "1"}), ("0", {}), ("blue", {"level": "2"})]


@pytest.mark.integration
def test_the_command_takes_the_flags_of_a_build(drawn, monkeypatch):
    monkeypatch.undo()
    models = [
        "--model",
        "python:tests.running.test_run:sees",
        "--model",
        "old=python:tests.drawn_photos:errs",
    ]
    flags = ["--recipe", drawn["recipe"], "--out", drawn["out"], "--limit", "8", "--set", "originals=all"]
    result = CliRunner().invoke(app, list(map(str, ["run", *models, *flags])), catch_exceptions=False)
    assert (
        result.exit_code == 0 and "sees is ahead of old" in result.stdout and "on 8 photos" in result.stdout
    )


def test_a_dry_run_forecasts_no_new_scene_for_a_lone_photo_without_scenes(drawn):
    def forecast(**changes):
        return dry_run_text(perturb.load_recipe(drawn["recipe"], {"splits": ["robustness"], **changes}))

    for text in (forecast(limit=1), forecast(scenes=[])):
        assert "robustness" in text and "no_scenes_given" not in text
    alone = forecast(scenes=[], limit=1)
    assert "robustness" not in alone and "no_scenes_given" in alone
