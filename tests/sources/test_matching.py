import json

import pytest

from perturb.sources.annotations.marks import Listed
from perturb.sources.annotations.matching import match_ids, match_names
from tests.sources.annotated import coco, export, objects, read, voc

CAT = [("cat", 4, 2, 14, 8)]


@pytest.mark.parametrize(
    ("written", "photos", "meant"),
    [
        ("C:\\Users\\jo\\shop\\A.JPG", ["shop/a.jpg", "yard/a.jpg"], "shop/a.jpg"),
        ("images/a.jpg", ["photos/a.jpg"], "photos/a.jpg"),
        ("a.jpg", ["a.HEIC"], "a.HEIC"),
        ("a.jpg", ["a.png", "a.jpg"], "a.jpg"),
        ("a.b", ["a.b.jpg", "a.jpg"], "a.b.jpg"),
        ("/data/upload/7/0a1b2c3d-my_cat_2.jpg", ["home/my cat (2).jpg"], "home/my cat (2).jpg"),
        ("images/0a1b2c3d__a.jpg", ["a.jpg"], "a.jpg"),
        ("0a1b2c3d-a.jpg", ["a.jpg", "0a1b2c3d-a.jpg"], "0a1b2c3d-a.jpg"),
        ("20240131-a.jpg", ["a.jpg"], None),
        ("shop/a.jpg", ["yard/a.jpg"], None),
        ("a.jpg", ["shop/a.jpg", "yard/a.jpg"], None),
        ("a", ["a.png", "a.jpg"], None),
    ],
)
def test_which_photo_a_name_means(written, photos, meant):
    found = match_names({"key": Listed((written,))}, set(photos), set(), "/set")
    assert found == ({meant: "key"} if meant else {})


def test_a_photo_without_questions_keeps_its_own_record():
    listed = {"key": Listed(("old/a.jpg",))}
    assert match_names(listed, {"a.jpg"}, {"old/a.jpg"}, "/set") == {"old/a.jpg": "key"}


@pytest.mark.parametrize(
    ("recorded", "file_name", "matches"),
    [
        ("000000000002.jpg", "COCO_val2014_000000000002.jpg", True),
        ("kitchen.jpg", "", True),
        ("7.png", "2.png", False),
        ("5.png", "", False),
        ("IMG_7.png", "", False),
        ("kitchen.jpg", "2.png", False),
    ],
)
def test_an_id_stands_in_only_for_a_name_that_agrees(recorded, file_name, matches):
    assert bool(match_ids({"2": Listed((recorded,))}, {"2": file_name}, {"2", "7"})) is matches


def test_a_record_that_names_another_photo_is_not_taken_by_its_id(put, tmp_path):
    asked = [{"question_id": n, "image_id": n, "question": "Is there a cat?"} for n in (1, 7)]
    put("q.json", {"questions": asked})
    put("a.json", {"annotations": [{"question_id": n, "multiple_choice_answer": "yes"} for n in (1, 7)]})
    put("photos/1.png"), put("photos/7.png")
    put("coco.json", json.loads(coco(CAT, "7.png")["coco.json"]))
    source = read(tmp_path, questions="q.json", answers="a.json", instances="coco.json")
    assert [objects(photo) for photo in source.photos] == [None, CAT]
    assert "No annotation was read for 1 photo" in source.notices[0]


def test_a_voc_file_goes_by_either_of_its_names_unless_they_disagree(put, tmp_path):
    for name in "abcd":
        put(f"photos/{name}.jpg")
    inside = {"a.xml": "before renaming.jpg", "export 1.xml": "b.jpg", "c.xml": "d.jpg"}
    export(put, {file: next(iter(voc(CAT, name).values())) for file, name in inside.items()})
    source = read(tmp_path, instances="export")
    assert [objects(photo) for photo in source.photos] == [CAT, CAT, None, None]
    assert "annotations of 1 photo, namely c." in source.notices[0]
