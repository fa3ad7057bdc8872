import csv
import gzip
import io
import json
import shutil

import fsspec
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.records import ImageRef
from perturb.core.rejects import Reason
from perturb.core.settings import Inputs
from perturb.sources.images import read_bytes
from perturb.sources.photos import read_photos

HEADER = "image,question,answer\n"
CLEAN = HEADER + 'a.jpg,"Café, or bar?",None\nsub/b.jpg,Which number?,007\n'


@pytest.fixture
def read(put, tmp_path):
    put("images/a.jpg")
    put("images/sub/b.jpg")
    return lambda table: read_photos(Inputs(questions=put("q", table), images=f"{tmp_path}/images"), None)


def asked(source):
    return {(photo.id, question) for photo in source.photos for question in photo.questions}


@pytest.mark.parametrize(
    "table",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("sub/", "images\\sub\\"),
        "Answer \tImage\tQUESTION\n007\tsub/b.jpg\tWhich number?\nNone\ta.jpg\tCafé, or bar?".encode(
            "utf-16"
        ),
        "sep=;\nSet;\n\nimage;question;answer\na.jpg;Café, or bar?;None\n;;\nsub/b.jpg;Which number?;007",
        '{"image":"a.jpg","question":"Café, or bar?","answer":"None"}\n\n'
        '{"image":"./sub/b.jpg","question":"Which number?","answers":["007"]}\n',
    ],
)
def test_saved_forms_read_the_same(read, table):
    clean = asked(read(CLEAN))
    assert {(question.text, question.answers) for _, question in clean} == {
        ("Café, or bar?", ("None",)),
        ("Which number?", ("007",)),
    }
    assert asked(read(table)) == clean


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.text("ab,;|\t\"' \né", min_size=1).filter(str.strip), st.sampled_from(",\t;|"))
def test_any_quoted_cell_survives(read, answer, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows(
        [["image", "question", "answer"], ["a.jpg", "What does it say?", answer]]
    )
    assert read(table.getvalue()).photos[0].questions[0].answer == answer.strip()


@pytest.mark.parametrize("cell", ["no|yes|yes", "\"['no', 'yes', 'yes']\"", '"[""no"",""yes"",""yes""]"'])
def test_answer_lists(read, cell):
    (question,) = read(f"id,image,question,answers\n01,a.jpg,Q?,{cell}").photos[0].questions
    assert (question.id, question.answer, question.answers) == ("01", "yes", ("no", "yes", "yes"))


def test_repeats_are_opinions_and_blanks_are_rejects(read):
    source = read(HEADER + "a.jpg,Q?,red\na.jpg,Q?,blue\na.jpg,Q?,red\ngone.jpg,R?,\n")
    assert [(q.answer, q.answers) for q in source.photos[0].questions] == [("red", ("blue", "red", "red"))]
    assert [(reject.image_id, reject.reason) for reject in source.rejects] == [("gone.jpg", Reason.NO_ANSWER)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (HEADER + "../q,Q?,a", "line 2.*outside the images folder"),
        (HEADER + "sub/../../q,Q?,a", "outside the images folder"),
        (HEADER + "/elsewhere/a.jpg,Q?,a", "outside the images folder"),
        (HEADER + "C:\\photos\\a.jpg,Q?,a", "outside the images folder"),
        (HEADER + "memory://a.jpg,Q?,a", "outside the images folder"),
        (HEADER + "a.jpg,Red, or blue?,red", "line 2 has 4 cells"),
        (HEADER + 'a.jpg,Q?,"red\na.jpg,R?,blue\n', "line 2 opens a quotation"),
        (HEADER + "a.jpg,,red", "line 2 has no 'question'"),
        (HEADER + "gone.jpg,Q?,red", r"none of the 1 photos.*gone\.jpg"),
        (HEADER, "no questions"),
        ("", "holds nothing"),
        ("a.jpg,Q?,red", "no header"),
        ("image,question\na.jpg,Q?", "no answer column"),
        ("id," + HEADER + "1,a.jpg,Q?,a\n1,a.jpg,R?,b", "line 3 repeats the id '1'"),
        ('{"image":"a.jpg","question":"Q?","answer":2}\n{"image":', "line 2 is not valid JSON"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        (b"PAR1 and no more", "not a whole Parquet file"),
    ],
)
def test_bad_tables(read, table, message):
    with pytest.raises(InputError, match=message):
        read(table)


def test_a_workbook_reads_as_its_csv_does(read):
    book = openpyxl.Workbook()
    for row in (["My questions"], [], ["Image", "Question", "Answer"], ["a.jpg", "How many dogs?", 2]):
        book.active.append(row)
    book.save(stream := io.BytesIO())
    assert read(stream.getvalue()).photos == read("image,question,answer\na.jpg,How many dogs?,2\n").photos


def test_linked_zipped_and_remote_photos(put, tmp_path):
    content = read_bytes(ImageRef(put("blobs/real.jpg")))
    (tmp_path / "images").mkdir()
    (tmp_path / "images/a.jpg").symlink_to("../blobs/real.jpg")
    table = put("images/q.csv", CLEAN)
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path, "images")
    remote = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe({f"{remote}/a.jpg": content, f"{remote}/q.csv": CLEAN.encode()})
    for inputs in (
        Inputs(questions=table),
        Inputs(questions=table, images=archive),
        Inputs(questions=archive),
        Inputs(questions=f"{remote}/q.csv", images=remote),
        Inputs(images=remote),
    ):
        assert read_bytes(read_photos(inputs, None).photos[0].image) == content


def test_parquet_rows_with_the_same_bytes_are_one_photo(put, tmp_path):
    a, b = (read_bytes(ImageRef(put(name))) for name in ("a.png", "b.png"))
    (tmp_path / "set").mkdir()
    for part, cells in enumerate([[a, a, b], [b, None]]):
        rows = [
            {"image": {"bytes": cell, "path": ""}, "question": f"Q{part}{index}?", "answer": 2}
            for index, cell in enumerate(cells)
        ]
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / f"set/{part}.parquet", row_group_size=2)
    first, second, empty = read_photos(Inputs(questions=f"{tmp_path}/set"), None).photos
    assert [read_bytes(first.image), read_bytes(second.image)] == [a, b]
    assert [(question.text, question.answer) for question in second.questions] == [
        ("Q02?", "2"),
        ("Q10?", "2"),
    ]
    with pytest.raises(BadPhotoError, match="row 2 holds no image"):
        read_bytes(empty.image)


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), stream := io.BytesIO())
    return stream.getvalue()


OWN = {
    "image": "a.jpg",
    "question": "What?",
    "answer": "dog",
    "Topic": "pets, é",
    "year": 2020,
    "tags": ["x"],
}


@pytest.mark.parametrize(
    "table",
    [
        'image,question,answer,Topic,,year,note,Note\na.jpg,What?,dog,"pets, é",x,2020,a,b\n',
        json.dumps(OWN | {"picture": "x" * 2000}),
        as_parquet([OWN]),
    ],
    ids=["csv", "jsonl", "parquet"],
)
def test_the_other_columns_are_kept(read, table):
    ((_, question),) = asked(read(table))
    assert json.loads(question.user_columns) == {"Topic": "pets, é", "year": "2020"}
