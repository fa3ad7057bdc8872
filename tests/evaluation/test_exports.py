import base64
import csv
import json
import re
import runpy
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from perturb.core.errors import InputError
from perturb.core.settings import Inputs
from perturb.evaluation.answer_file import AnswerFile
from perturb.metrics.grading import grade
from perturb.metrics.labels import vqa_accuracy
from perturb.sources.images import read_bytes
from perturb.sources.photos import read_photos
from perturb.store.dataset import Dataset
from perturb.store.reviews import Review, ReviewWriter
from perturb_flows import evaluate, export
from tests.datasets import make_row, png, write_dataset

POLL = ("dog",) * 8 + ("puppy",) * 2
ROWS = [
    make_row(id="a", answers=POLL),
    make_row(id="b", split="robustness", answers=POLL, image=png("blue")),
    make_row(id="c", split="extensibility", expect="changed", answer="cat", answers=("cat", "kitten")),
    make_row(id="d", split="foreground_removal", expect="unanswerable", answer=None, image=png("grey")),
    make_row(id="e", source_id="2", origin="probe", question='How many\t"cats"?', answer="None"),
    make_row(id="f", source_id="2", split="robustness", origin="probe", question="How many?", answer="0"),
    make_row(id="g", source_id="3", options=("dog", "fox"), answer_index=0),
    make_row(id="h", source_id="3", split="robustness", options=("dog", "fox"), answer_index=0),
]
SAID = dict(
    zip(
        "abcdefgh",
        ["<think>A cat?</think>They are dogs.", "puppy", "Kitten", "dog", "None", "none", "A", "B."],
        strict=True,
    )
)


@pytest.fixture
def built(tmp_path):
    write_dataset(tmp_path / "built", ROWS)
    return tmp_path / "built"


def brought_back(built, path):
    done = evaluate(built, f"file:{path}", name="theirs")
    assert (done.answered, done.unknown_ids) == (len(ROWS), 0)
    graded = {row.id: row for row in grade(Dataset.open(built), "theirs")}
    assert {id_: row.raw for id_, row in graded.items()} == SAID
    return graded


def test_an_lmms_eval_task_credits_rows_as_score_does(built, tmp_path):
    out = export(built, "lmms-eval", tmp_path / "task").folder
    docs = pq.read_table(next(out.glob("*.parquet"))).to_pylist()
    assert "A. dog\nB. fox" in docs[2]["prompt"]
    # As lmms-eval 0.7 logs them, and as older releases did.
    samples = [
        {
            "doc_id": n,
            "target": doc["target"],
            "filtered_resps": [SAID[doc["id"]]] if n % 2 else SAID[doc["id"]],
        }
        for n, doc in enumerate(docs)
    ]
    (logs := tmp_path / "logs/model").mkdir(parents=True)
    (logs / "1_results.json").write_text("{}")
    (logs / "1_samples_perturb.jsonl").write_text("\n".join(map(json.dumps, samples)))
    graded = brought_back(built, tmp_path / "logs")

    subprocess.run([sys.executable, "-I", "-S", out / "hooks.py"], check=True)
    process_results = runpy.run_path(str(out / "hooks.py"))["process_results"]
    scores = {doc["id"]: process_results(doc, [SAID[doc["id"]]]) for doc in docs}
    assert (scores["b"], scores["f"], scores["d"]) == ({"robustness": 60}, {"robustness_probes": 100}, {})
    assert {id_: sum(score.values()) for id_, score in scores.items()} == {
        id_: 100 * (row.credit or 0) for id_, row in graded.items()
    }
    (logs / "2_samples_perturb.jsonl").write_text("")
    with pytest.raises(InputError, match="several runs"):
        AnswerFile(str(tmp_path / "logs"))


def test_a_vlmevalkit_table_survives_pandas(built, tmp_path):
    pandas = pytest.importorskip("pandas")
    exported = export(built, "vlmevalkit", tmp_path / "kit")
    [path] = exported.folder.glob("perturb_openended_*.tsv")
    table = pandas.read_csv(path, sep="\t")
    assert not table.isna().any(axis=None)
    images = dict(zip(map(str, table["index"]), table["image"], strict=True))
    assert sum(len(cell) > 64 for cell in images.values()) == 3
    read = {line.id: line for line in table.itertuples()}
    for row in ROWS:
        assert base64.b64decode(images.get(read[row.id].image, read[row.id].image)) == row.image
        assert read[row.id].question.startswith(row.question)
    assert json.loads(read["e"].answer) == ["None"]
    # In infer mode the table lies in a folder that is named after the run, beside its status.
    printed = tmp_path / re.search(r"file:(\S+)", exported.steps[1])[1]
    assert f"--work-dir {printed.parent.relative_to(tmp_path)} " in exported.steps[0]
    (run := printed / "T20260101_Gabc").mkdir(parents=True)
    (run / "status.json").write_text('{"done": true}')
    table.drop(columns="image").assign(prediction=table["id"].map(SAID)).to_csv(
        run / f"MODEL_{path.name}", sep="\t", index=False, quoting=csv.QUOTE_ALL
    )
    brought_back(built, printed)


def test_vqa_files_are_read_as_official_ones_and_a_right_answer_earns_full_credit(built, tmp_path):
    out, rows = export(built, "vqa", tmp_path / "vqa").folder, {row.id: row for row in ROWS}
    (tmp_path / "results").mkdir()
    for path in out.glob("*_questions.json"):
        subset = path.name.removesuffix("_questions.json")
        questions = json.loads(path.read_text())["questions"]
        inputs = Inputs(
            questions=str(path), answers=f"{out}/{subset}_annotations.json", images=f"{out}/{subset}"
        )
        read = {q.id: (q, photo) for photo in read_photos(inputs, None).photos for q in photo.questions}
        for stated in questions:
            (question, photo), row = read[str(stated["question_id"])], rows.pop(stated["id"])
            assert (question.answer, read_bytes(photo.image)) == (row.answer or "unanswerable", row.image)
            assert vqa_accuracy(question.answers.count(question.answer), len(question.answers)) == 1
            # Only then does the official script tidy a reply such as "Dog."
            assert len(set(question.answers)) > 1
            assert subset.endswith("_unanswerable") == (row.answer is None)
        results = [{"question_id": q["question_id"], "answer": SAID[q["id"]]} for q in questions]
        (tmp_path / f"results/{subset}.json").write_text(json.dumps(results, indent=1))
    assert not rows
    brought_back(built, tmp_path / "results")


def test_flagged_rows_can_be_left_out_and_the_name_then_changes(built, tmp_path):
    flag = Review(id="g", reviewer="one", reviewer_kind="model", invalid_reason="wrong_label")
    ReviewWriter(Dataset.open(built).folder).add(flag)
    out = tmp_path / "task"
    everything = export(built, "lmms-eval", out)
    [before] = out.glob("*.parquet")
    (out / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        export(built, "lmms-eval", out, skip_flagged=True)
    clean = export(built, "lmms-eval", out, skip_flagged=True, overwrite=True)
    [after] = out.glob("*.parquet")
    assert (everything.rows, everything.flagged, clean.rows, clean.flagged) == (8, 2, 6, 2)
    assert sorted(pq.read_table(after)["id"].to_pylist()) == list("abcdef")
    assert after != before
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "csv"}, "Choose from: lmms-eval"),
        ({"name": "my task"}, "cannot name a task"),
        ({"splits": ["control_scene"]}, "no rows of that split"),
        ({"out": "built", "overwrite": True}, "holds other files"),
    ],
)
def test_bad_options(built, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        export(built, **{"format": "vqa", "out": "new"} | options)


def test_a_vlmevalkit_table_holds_no_formula_and_its_answers_still_come_back(tmp_path):
    write_dataset(tmp_path / "built", [make_row(id="-1", question="=1+1, or what?")])
    with next(
        export(tmp_path / "built", "vlmevalkit", tmp_path / "kit").folder.glob("*.tsv")
    ).open() as table:
        (row,) = csv.DictReader(table, delimiter="\t")
    assert row["id"] == "'-1" and row["question"].startswith("'=1+1, or what?")
    (tmp_path / "said.csv").write_text(f"id,prediction\n{row['id']},dog")
    assert evaluate(tmp_path / "built", f"file:{tmp_path}/said.csv").answered == 1
