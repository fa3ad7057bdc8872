"""Question files as other tools write them: `datasets`, POPE, VLMEvalKit and spreadsheets."""

import base64
import io
import json
import shutil

import datasets
import openpyxl
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.settings import Inputs
from perturb.running.in_memory import as_inputs
from perturb.sources import rows
from perturb.sources.images import read_bytes
from perturb.sources.photos import read_photos

NAMES = ["no", "yes", "cat", "0", "1", "2"]
ASKED = ["Is there a cat?", "What animal is this?", "How many cats are there?", "Is there a dog?"]


def png(colour):
    Image.new("RGB", (40, 20), colour).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


RED, BLUE = png("red"), png("blue")


def read(questions, images=None):
    return read_photos(Inputs(questions=str(questions), images=images and str(images)), None)


def labels(source):
    return [
        (read_bytes(photo.image), one.text, one.answer) for photo in source.photos for one in photo.questions
    ]


def labelled_set():
    features = {
        "image": datasets.Image(),
        "question": datasets.Value("string"),
        "label": datasets.ClassLabel(names=NAMES),
        "topic": datasets.ClassLabel(names=["pets", "farm"]),
    }
    images = [{"bytes": one, "path": None} for one in (RED, RED, BLUE, BLUE)]
    cells = {"image": images, "question": ASKED, "label": [1, 2, 4, -1], "topic": [1, 1, 1, 1]}
    return datasets.Dataset.from_dict(cells, datasets.Features(features))


LABELS = [(RED, ASKED[0], "yes"), (RED, ASKED[1], "cat"), (BLUE, ASKED[2], "1")]


@pytest.mark.parametrize("form", ["parquet", "saved", "shards", "dict", "splits", "zip", "file"])
def test_class_labels_are_their_names_however_the_set_is_saved(tmp_path, form):
    table, path = labelled_set(), tmp_path / "set"
    if form == "parquet":
        table.to_parquet(path)
    elif form == "dict":
        datasets.DatasetDict(test=table).save_to_disk(path)
    elif form == "splits":
        datasets.DatasetDict(train=table.select([0, 1]), test=table.select([2, 3])).save_to_disk(path)
    else:
        table.save_to_disk(path, num_shards=3 if form == "shards" else 1)
        datasets.load_from_disk(path).filter(lambda row: row["label"] == 1)  # Leaves a cache file there.
    if form == "zip":
        path = shutil.make_archive(path, "zip", tmp_path, "set")
    source = read(path / "data-00000-of-00001.arrow" if form == "file" else path)
    assert labels(source) == LABELS
    assert [(one.question, one.reason) for one in source.rejects] == [(ASKED[3], "no_answer")]
    assert json.loads(source.photos[0].questions[0].user_columns) == {"topic": "farm"}


@pytest.mark.parametrize(
    "held",
    [
        lambda table: table,
        lambda table: table.with_format("numpy", columns=["label"], output_all_columns=True),
        lambda table: table.data.table,
        lambda table: datasets.DatasetDict(test=table),
    ],
)
def test_class_labels_in_memory(tmp_path, held):
    source = read(**as_inputs(None, held(labelled_set()), tmp_path))
    assert [label[1:] for label in labels(source)] == [label[1:] for label in LABELS]


@pytest.mark.parametrize("in_objects", [False, True])
def test_class_labels_in_lists(tmp_path, in_objects):
    label = datasets.ClassLabel(names=NAMES)
    features = {"image": datasets.Image(), "question": datasets.Value("string")}
    features["answers"] = datasets.List({"answer": label} if in_objects else label)
    votes = [{"answer": one} if in_objects else one for one in (0, 1, -1, 1)]
    row = {"image": {"bytes": RED, "path": None}, "question": ASKED[0], "answers": votes}
    datasets.Dataset.from_list([row], datasets.Features(features)).to_parquet(tmp_path / "q")
    (question,) = read(tmp_path / "q").photos[0].questions
    assert (question.answer, question.answers) == ("yes", ("no", "yes", "yes"))


def test_a_label_without_a_name_and_a_cut_file_are_named(tmp_path):
    table = labelled_set().data.table
    pq.write_table(table.set_column(2, "label", pa.array([1, 9, 1, 1])), tmp_path / "q")
    with pytest.raises(InputError, match="row 2 has the label 9"):
        read(tmp_path / "q")
    labelled_set().save_to_disk(tmp_path / "set")
    (part,) = (tmp_path / "set").glob("*.arrow")
    part.write_bytes(part.read_bytes()[:-200])
    with pytest.raises(InputError, match=r"00001\.arrow .*again"):
        read(tmp_path / "set")


def test_the_case_of_class_labels(shared):
    found = labels(read(shared / "cases/inputs/hf-classlabel/q.parquet"))
    assert [answer for _, _, answer in found] == ["yes", "cat", "1"]


def test_captions_are_not_questions(tmp_path):
    pq.write_table(pa.table({"image": [RED], "text": ["A red wall"], "label": [3]}), tmp_path / "q")
    assert [photo.questions for photo in read(tmp_path / "q").photos] == [()]
    assert "photos alone" in read(tmp_path / "q").notices[0]


@pytest.mark.parametrize("count", [1, 2])
def test_pope_s_lines(put, count):
    put("a.png", RED)
    lines = [
        {"question_id": at, "image": "a.png", "text": text, "label": label}
        for at, text, label in [(1, ASKED[0], "yes"), (2, ASKED[3], "no")][:count]
    ]
    source = read(put("coco_pope_random.json", "\n".join(map(json.dumps, lines))))
    assert labels(source) == [(RED, ASKED[0], "yes"), (RED, ASKED[3], "no")][:count]
    assert source.photos[0].questions[0].id == "1"


def test_ids_that_start_again_in_a_joined_set_give_way(tmp_path):
    cells = {"question_id": ["1", "1"], "question": ASKED[:2], "answer": ["yes", "cat"], "image": [RED, RED]}
    pq.write_table(pa.table(cells | {"id": ["7", "8"]}), tmp_path / "q")
    assert [one.id for one in read(tmp_path / "q").photos[0].questions] == ["7", "8"]
    assert "row 2 repeats the question_id '1'" in read(tmp_path / "q").notices[0]
    pq.write_table(pa.table(cells), tmp_path / "q")
    assert len({one.id for one in read(tmp_path / "q").photos[0].questions}) == 2


@pytest.mark.parametrize("key", ["data", "questions"])
def test_a_json_list_under_a_key(put, key):
    put("a.png", RED)
    document = {"version": 1, key: [{"image": "a.png", "question": ASKED[0], "answer": True}]}
    assert labels(read(put("q.json", document))) == LABELS[:1]


def encoded(content):
    return base64.b64encode(content).decode()


def kit_table(**changes):
    cells = {
        "index": [10, 11, 12],
        "image": ["11.0", encoded(RED), f"data:image/png;base64,{encoded(BLUE)}"],
        "question": ASKED[:3],
        "hint": [None, "Please select the correct option.", None],
        **{"A": ["no", "cat", "2"], "B": ["yes", "dog", "1"], "C": [None, "cow", None]},
        "answer": ["B", "A", "B"],
    }
    return pandas.DataFrame(cells | changes)


@pytest.mark.parametrize("form", ["tsv", "utf-16", "jsonl", "parquet", "memory"])
def test_vlmevalkit_s_pictures_and_references_to_them(tmp_path, form):
    table, inputs = kit_table(), {"questions": tmp_path / "q"}
    if form == "jsonl":
        table.to_json(tmp_path / "q", orient="records", lines=True)
    elif form == "parquet":
        table.astype({"image": str}).to_parquet(tmp_path / "q")
    elif form == "memory":
        inputs = as_inputs(None, table, tmp_path)
    else:
        table.to_csv(tmp_path / "q", sep="\t", index=False, encoding=None if form == "tsv" else form)
    source = read(**inputs)
    assert labels(source) == LABELS
    assert [one.options for one in source.photos[0].questions] == [("no", "yes"), ("cat", "dog", "cow")]


def test_a_hint_joins_its_question_and_several_pictures_are_refused(tmp_path):
    images = [str([encoded(RED)]), str([encoded(RED), encoded(BLUE)]), ""]
    kit_table(image=images, hint=["A toy counts.", None, None]).to_csv(tmp_path / "q", sep="\t", index=False)
    source = read(tmp_path / "q")
    assert source.photos[0].questions[0].text == f"Hint: A toy counts. Question: {ASKED[0]}"
    assert [(one.question, one.reason) for one in source.rejects] == [(ASKED[1], "several_photos")]
    assert "The hint is put before the question" in source.notices[0]
    with pytest.raises(BadPhotoError, match="row 3 holds no image"):
        read_bytes(source.photos[1].image)


@pytest.mark.parametrize(
    ("table", "written", "photo", "images"),
    [
        ("LMUData/Pets.tsv", "a.png", "LMUData/images/Pets/a.png", None),
        ("work/pets/mcq/q.tsv", "work/pets/photos/a.png", "work/pets/photos/a.png", None),
        ("q.tsv", "work/pets/photos/a.png", "work/pets/photos/a.png", "work/pets/photos"),
        ("q.tsv", "a", "a.png", None),
        ("q.tsv", "Pets\\A.PNG", "pets/a.png", None),
        ("q.tsv", "42", "000000000042.png", None),
    ],
)
def test_where_a_table_s_photos_are(put, tmp_path, table, written, photo, images):
    put(photo, RED)
    path = put(table, f"index\timage_path\tquestion\tanswer\n1\t{written}\t{ASKED[0]}\tyes\n")
    assert labels(read(path, images and tmp_path / images)) == LABELS[:1]


def test_an_id_names_a_photo_only_where_one_fits(put):
    put("7.png", RED)
    table = put("q.csv", f"image_id,question,answer\n7,{ASKED[0]},yes")
    assert labels(read(table)) == LABELS[:1]
    put("007.png", BLUE)
    with pytest.raises(InputError, match="holds none"):
        read(table)


def test_a_table_reaches_no_photo_above_it_without_naming_the_folder(put):
    put("work/private/a.png", RED)
    with pytest.raises(InputError, match="holds none"):
        read(put("work/set/q.tsv", f"index\timage_path\tquestion\tanswer\n1\tprivate/a.png\t{ASKED[0]}\tyes"))


def test_vlmevalkit_s_own_examples(samples):
    root = samples / "formats/vlmevalkit"
    chosen, free = (
        labels(read(root / f"custom_eval/multimodal/{kind}/example.tsv")) for kind in ("mcq", "vqa")
    )
    assert chosen == free and [one[2] for one in free] == ["Dog", "Museum", "Tokyo", "Tesla", "Running"]
    with pytest.raises(InputError, match="has no image column among index, question"):
        read(next(root.glob("*.xlsx")))


def test_a_workbook_as_people_keep_one(put, tmp_path):
    put("a.png", RED)
    put("7.png", BLUE)
    book, header = openpyxl.Workbook(), [None, "Image file name", "Question text", "Correct answer"]
    book.active.append(["How to fill this in"])
    sheet, old, form = (book.create_sheet(name) for name in ("Questions", "Old", "Form"))
    body = [["a.png", ASKED[0], True], [None, ASKED[1], "cat\xa0"], [], [7, ASKED[2], 1.0]]
    for row in (["Pets, 2024"], [], header, *([None, *cells] for cells in body)):
        sheet.append(row)
    sheet.merge_cells("A1:D1")
    sheet.merge_cells("B4:B5")
    for row in (header, [None, "a.png", ASKED[0], False]):
        old.append(row)
    old.sheet_state = "hidden"
    form.append(header)
    book.save(tmp_path / "q.xlsx")
    assert labels(read(tmp_path / "q.xlsx")) == LABELS
    assert "not from 'Sheet', 'Old', 'Form'" in read(tmp_path / "q.xlsx").notices[0]
    old.sheet_state = "visible"
    book.save(tmp_path / "q.xlsx")
    with pytest.raises(InputError, match=r"several sheets \(Questions, Old\)"):
        read(tmp_path / "q.xlsx")


def test_a_table_over_the_limit_is_refused(put, monkeypatch):
    monkeypatch.setattr(rows, "_LARGEST_TABLE", 1 << 20)
    with pytest.raises(InputError, match="is over 1 MB"):
        read(put("q.csv", "image,question,answer\n" + "a.png,Why?,so\n" * 80_000))
