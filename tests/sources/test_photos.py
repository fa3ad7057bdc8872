import gzip
import json
import zipfile

import numpy as np
import pytest

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.settings import Inputs
from perturb.imaging.outlines import to_mask
from perturb.sources import json_files
from perturb.sources.images import load_photo
from perturb.sources.photos import read_photos

QUESTIONS = [
    {"image_id": 42, "question_id": 420, "question": "What is it?", "multiple_choices": ["dog", "cat"]},
    {"image_id": 73, "question_id": 730, "question": "Is it red?"},
    {"image_id": 42, "question_id": 421, "question": "Why?"},
]
ANSWERS = [
    {"question_id": 420, "multiple_choice_answer": "dog", "answers": [{"answer": "dog"}, {"answer": "pup"}]},
    {"question_id": 730, "image_id": 73, "multiple_choice_answer": "no"},
]


@pytest.fixture(params=["parsed", "streamed"])
def vqa(request, put, tmp_path, coco, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(json_files, "STREAM_ABOVE_BYTES", 0)
    put("images/val2014/COCO_val2014_000000000042.jpg")
    with zipfile.ZipFile(tmp_path / "coco.zip", "w") as archive:
        archive.writestr("annotations/captions_val2014.json", json.dumps({**coco, "annotations": [{}]}))
        archive.writestr("annotations/instances_val2014.json", json.dumps(coco))
    return Inputs(
        questions=put("q", gzip.compress(json.dumps({"questions": QUESTIONS}).encode())),
        answers=put("a", json.dumps({"annotations": ANSWERS}).encode("utf-8-sig")),
        images=f"{tmp_path}/images",
        instances=f"{tmp_path}/coco.zip",
    )


def test_vqa_with_instances(vqa):
    source = read_photos(vqa, None)
    first, second = source.photos
    (question,) = first.questions
    assert (question.id, question.answers, question.options) == ("420", ("dog", "pup"), ("dog", "cat"))
    assert (first.id, first.size_wh, first.license) == ("42", (40, 20), "https://example.org/by")
    assert first.annotated_classes == {"cat", "dog", "cup"}
    assert [
        (i.name, i.crowd, i.box_xyxy, to_mask(i.outline, i.outline.size_wh).sum())
        for i in load_photo(first, 800).instances
    ] == [
        ("dog", False, (4, 2, 14, 8), 60),
        ("cat", True, (38, 0, 40, 20), 40),
    ]
    assert (second.instances, second.questions[0].answers) == ((), ("no",))
    assert (question.crowd, second.questions[0].crowd) == (False, True)
    assert [reject.source_id for reject in source.rejects] == ["421"]
    assert set(source.input_sha256) == {"questions", "answers", "instances"}
    assert read_photos(vqa, 1).photos == (first,)
    with pytest.raises(BadPhotoError, match="missing"):
        load_photo(second, 800)


def test_bad_vqa_inputs(vqa, put, coco):
    other = {**coco, "images": [{"id": 1, "file_name": "x.jpg"}]}
    short = {**coco["annotations"][0], "segmentation": {"size": [20, 40], "counts": "15"}}
    for change, message in [
        ({"instances": put("short", {**coco, "annotations": [short]})}, "do not add up"),
        ({"questions": vqa.answers}, "holds VQA answers, but --questions"),
        ({"questions": "absent.json"}, "does not exist"),
        ({"questions": put("cut", json.dumps({"questions": QUESTIONS})[:-9])}, "not valid"),
        ({"answers": None}, "Give --answers"),
        ({"answers": put("v2", {"annotations": [{**ANSWERS[0], "image_id": 9}]})}, "for image 9"),
        ({"images": None}, "--images"),
        ({"instances": put("other", other)}, "annotates none"),
        ({"instances": put("bare", {**coco, "categories": []})}, r"annotations\[0\] has category_id 18"),
    ]:
        with pytest.raises(InputError, match=message):
            read_photos(vqa.model_copy(update=change), None)


def test_a_bare_folder_is_matched_to_instances_by_name(put, tmp_path, coco):
    for name in ("a/000000000042.jpg", "a/000000000073.jpg", "b/000000000073.jpg", ".hidden/c.jpg"):
        put(f"images/{name}")
    photos = read_photos(Inputs(images=f"{tmp_path}/images", instances=put("i", coco)), None).photos
    assert [(photo.questions, photo.instances and len(photo.instances)) for photo in photos] == [
        ((), 2),
        ((), None),
        ((), None),
    ]


def test_masks_become_instances(put, tmp_path):
    mask = np.zeros((10, 20), np.uint8)
    mask[1:4, 2:7] = 1
    for name in ("shop/a.jpg", "shop/b.jpg", "shop/c.jpg"):
        put(name)
    put("masks/shop/a/teddy_bear_2.png", mask)
    put("masks/shop/b/cup.png", "not a mask")
    a, b, c = read_photos(Inputs(images=str(tmp_path), masks=f"{tmp_path}/masks"), None).photos
    assert [(i.name, i.box_xyxy) for i in load_photo(a, 800).instances] == [("teddy bear", (4, 2, 14, 8))]
    assert c.instances is None
    with pytest.raises(BadPhotoError, match=r"cup\.png is not an image"):
        load_photo(b, 800)
    with pytest.raises(InputError, match="no mask for any photo"):
        read_photos(Inputs(images=f"{tmp_path}/shop", masks=f"{tmp_path}/masks"), None)


def test_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="holds no photos"):
        read_photos(Inputs(images=str(tmp_path)), None)


def test_real_vqa_v2(samples):
    inputs = Inputs(
        questions=f"{samples}/vqa/v2_OpenEnded_mscoco_train2014_questions.json",
        answers=f"{samples}/vqa/v2_mscoco_train2014_annotations.json",
        images=f"{samples}/coco",
        instances=f"{samples}/coco/annotations/instances_train2014.json",
    )
    photos = read_photos(inputs, 5).photos
    assert {len(question.answers) for photo in photos for question in photo.questions} == {10}
    assert {instance.name for instance in load_photo(photos[0], 10**6).instances} == {"giraffe"}
