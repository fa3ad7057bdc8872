"""A table as a person wrote it gets the edits and the scores of the same table written plainly."""

import csv
from dataclasses import astuple

import pytest

import perturb
from perturb.core.settings import Inputs
from perturb.pipeline import building
from perturb.replies.words import normalise
from perturb.sources.photos import read_photos
from perturb.synthetic.folder import write_world
from tests.toy_build import InlineRunner

SPELLINGS = {
    "yes": ["Y", "TRUE", "Yes.", "Yes, a big one", "yes, yes, yes"],
    "no": ["N", "FALSE", "No.", "No, not here", "0"],
    "1": ["1.0", "One"],
    "2": ["2.0", "Two"],
}


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "process_runner", lambda compute: InlineRunner())
    monkeypatch.setenv("PERTURB_CACHE", str(tmp_path / "cache"))
    return write_world(tmp_path / "world", train=1, val=6)


def built(world, path, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    settings = {
        "questions": path,
        "answers": None,
        "probes": False,
        "splits": ["foreground_removal", "mirror"],
    }
    dataset = perturb.build("all", path.with_suffix(""), world.overrides("val") | settings)
    columns = [
        "id",
        "split",
        "question",
        "answer",
        "source_answer",
        "options",
        "answer_index",
        "image_sha256",
    ]
    return dataset, sorted(dataset.table(columns).to_pylist(), key=lambda row: row["id"])


def scores(dataset, model):
    perturb.evaluate(dataset.folder.url, model, name="model")
    return set(map(astuple, perturb.score(dataset.folder.url)))


def asked(world, layout):
    photos = read_photos(Inputs(**world.inputs("val", layout)), None).photos
    return [(photo.image.path, one) for photo in photos for one in photo.questions]


def test_written_answers(world, tmp_path):
    plain, written = [["image", "question", "answer"]], [["Image file name", "Question text", "Ground truth"]]
    for at, (image, one) in enumerate(asked(world, "vqa")):
        forms = SPELLINGS.get(one.answer, [f"{one.answer}, {one.answer}, {one.answer}"])
        plain.append([image, one.text, one.answer])
        written.append([image, one.text, forms[at % len(forms)]])
    (first, expected), (second, found) = (
        built(world, tmp_path / f"{n}.csv", t) for n, t in enumerate([plain, written])
    )

    def spelled(rows):
        return [row | {key: normalise(row[key] or "") for key in ("answer", "source_answer")} for row in rows]

    assert spelled(found) == spelled(expected)
    assert {("yes", "no"), ("2", "1")} <= {(row["source_answer"], row["answer"]) for row in expected}

    def guesses(image, question):
        return "2" if question.startswith("How many") else "Yes"

    assert scores(second, guesses) == scores(first, guesses)


def test_options_by_letter(world, tmp_path):
    plain, written = [["image", "question", "answer", "options"]], [["image", "question", "answer"]]
    for image, one in asked(world, "choices"):
        listed = " ".join(f"({chr(65 + at)}) {option}" for at, option in enumerate(one.options))
        plain.append([image, one.text, one.answer, "|".join(one.options)])
        written.append([image, f"{one.text} {listed}", chr(65 + one.options.index(one.answer))])
    expected, found = (built(world, tmp_path / f"{n}.csv", t)[1] for n, t in enumerate([plain, written]))
    assert found == expected
    changed = [row for row in found if row["answer"] not in (None, row["source_answer"])]
    assert changed and all(row["options"][row["answer_index"]] == row["answer"] for row in changed)
