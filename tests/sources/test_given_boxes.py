import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from perturb.core.records import GivenBox
from perturb.core.settings import Inputs
from perturb.sources.photos import read_photos

CAT = GivenBox("cat", (4, 2, 14, 8))
PART = GivenBox("cat", (0.1, 0.2, 0.5, 0.6), fractions=True)


@pytest.fixture
def read(put):
    put("a.jpg")

    def read_photo(headings, *rows):
        lines = (f"a.jpg\tIs there a cat{at}?\tyes\t{row}" for at, row in enumerate(rows))
        table = "\n".join([f"image\tquestion\tanswer\t{headings}", *lines]).replace(" & ", "\t")
        source = read_photos(Inputs(questions=put("q.tsv", table)), None)
        read_photo.notices = "\n".join(source.notices)
        return source.photos[0]

    return read_photo


@pytest.mark.parametrize(
    ("headings", "cells", "box"),
    [
        *(("object & box", f"cat & {cell}", CAT) for cell in ("4,2,14,8", "[4, 2, 14.0, 8]", "(4 2) (14 8)")),
        *(("object & box", f"cat & {cell}", PART) for cell in (".1 .2 .5 .6", "0,1;0,2;0,5;0,6")),
        ("object & box", "cat & 10%,20%,50%,60%", PART),
        ("Object & Box (x0,y0,x1,y1)", "Cat & 4,2,14,8", CAT),
        ("object & Box (pixels)", "cat & 4,2,14,8", CAT),
        ("object & bbox_xywh", "cat & 4,2,10,6", CAT),
        ("object & Box (x, y, w, h)", "cat & 4,2,10,6", CAT),
        ("object & bbox", "cat & {'x': 4, 'y': 2, 'width': 10, 'height': 6}", CAT),
        ("class & width & height & xmin & xmax & ymin & ymax", "cat & 40 & 20 & 4 & 14 & 2 & 8", CAT),
        ("object & x & y & width & height", "cat & 0,1 & 0,2 & 0,4 & 0,4", PART),
        (
            "object & x0 & y0 & x1 & y1",
            "cat & 4E+00 & 2px & 1,400.0 & 1 200",
            GivenBox("cat", (4, 2, 1400, 1200)),
        ),
        ("object & x_center & y_center & w & h", "cat & 9 & 5 & 10 & 6", CAT),
    ],
)
def test_layouts(read, headings, cells, box):
    assert read(headings, cells).given_boxes == (box,)


def test_a_photo_s_boxes_are_merged_without_repeats(read):
    rows = ("cat & 4,2,14,8", " & ", "cat & 4,2,14,8", "teddy_bear|cat & [[20,2,30,9],[4,2,14,8]]")
    photo = read("object & box", *rows)
    assert photo.given_boxes == (CAT, GivenBox("teddy bear", (20, 2, 30, 9)))
    assert json.loads(photo.questions[0].user_columns) == {"object": "cat"}


@pytest.mark.parametrize(
    ("headings", "rows", "said"),
    [
        ("object & bbox", ["cat & 4,2,14,8"], "Name it box_xyxy or box_xywh"),
        ("object & box", ["cat & 4,2,14,8", "cat & 20,2,10,6"], "ends before it starts"),
        ("object & box", ["cat & 4,2,14"], "not four numbers"),
        ("object & box", ["cat & 4,2,4,8"], "covers no part"),
        ("object & x0 & y0 & x1 & y1", ["cat & #DIV/0! & 2 & 14 & 8"], "not four numbers"),
        ("object & x0 & y0 & x1 & y1", ["cat & 1 & 2 & 1,400 & 8"], "could be 1400 or 1.4"),
        ("box", ["4,2,14,8"], "column named object"),
        ("object & box", ["cat & carton 12"], ""),
    ],
)
def test_a_box_in_doubt_is_not_used_and_stays_the_user_s_column(read, headings, rows, said):
    photo = read(headings, *rows)
    told = read.notices
    assert photo.given_boxes == () and said in told and bool(told) == bool(said)
    assert rows[0].rpartition(" & ")[2] in json.loads(photo.questions[0].user_columns).values()


def test_boxes_need_no_question(put, tmp_path):
    put("a.jpg")
    pq.write_table(
        pa.table({"image": ["a.jpg"], "object": ["cat"], "box": [[4, 2, 14, 8]]}), tmp_path / "q.pq"
    )
    for table in (put("q.csv", 'image,object,box\na.jpg,cat,"4,2,14,8"'), str(tmp_path / "q.pq")):
        (photo,) = read_photos(Inputs(questions=table), None).photos
        assert (photo.questions, photo.given_boxes) == ((), (CAT,))
