"""Made-up files with the names and layouts of the official ones."""

import hashlib
import io
import json
import random
import tarfile
import zipfile
from functools import cache

import yaml
from PIL import Image

from perturb.transfer.fetch.table import load_table
from tests.datasets import png

PHOTOS = range(1, 25)
OPEN_IMAGES = {f"{'0af'[n % 3]}{n:015x}": ("/m/dog", "/m/cow", "/m/nose")[n // 4] for n in range(12)}


@cache
def photo(number):
    """Noise, so that an archive is much larger than the few photos that are wanted from it."""
    stream = io.BytesIO()
    Image.frombytes("RGB", (200, 160), random.Random(number).randbytes(96_000)).save(
        stream, "JPEG", quality=98
    )
    return stream.getvalue()


def animal(number):
    return "cat" if number % 4 == 0 else "dog" if number % 4 == 3 else "car"


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return stream.getvalue()


def tarred(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


def coco_name(number, split="val"):
    return f"COCO_{split}2014_{number:012d}.jpg"


def instances(split, numbers):
    ids = {"cat": 17, "dog": 18, "car": 3}
    box = {"bbox": [20, 20, 80, 80], "segmentation": [[20, 20, 100, 20, 100, 100, 20, 100]], "iscrowd": 0}
    return {
        "images": [{"id": n, "file_name": coco_name(n, split), "width": 200, "height": 160} for n in numbers],
        "annotations": [{"id": n, "image_id": n, "category_id": ids[animal(n)], **box} for n in numbers],
        "categories": [{"id": id_, "name": name} for name, id_ in ids.items()],
    }


def _coco_and_vqa():
    splits = {"val": PHOTOS, "train": range(101, 111)}
    annotations = {f"annotations/instances_{s}2014.json": instances(s, ns) for s, ns in splits.items()}
    yield "coco/annotations/annotations_trainval2014.zip", zipped(annotations)
    for split, numbers in splits.items():
        photos = {f"{split}2014/{coco_name(n, split)}": photo(n) for n in numbers}
        yield f"coco/zips/{split}2014.zip", zipped(photos)
        yield from ((f"coco/{name}", content) for name, content in photos.items())
        asked = [{"image_id": n, "question_id": n * 1000 + k} for n in reversed(numbers) for k in range(2)]
        questions = {"questions": [ids | {"question": "What is this?"} for ids in asked]}
        answers = {
            "annotations": [ids | {"multiple_choice_answer": animal(ids["image_id"])} for ids in asked]
        }
        for kind, name, document in (
            ("Questions", f"v2_OpenEnded_mscoco_{split}2014_questions.json", questions),
            ("Annotations", f"v2_mscoco_{split}2014_annotations.json", answers),
        ):
            yield f"vqa/v2_{kind}_{split.title()}_mscoco.zip", zipped({name: document})


def _gqa():
    questions, graphs = {}, {}
    for n in PHOTOS:
        steps = [("select", f"{animal(n)} ({n}0)", []), ("query", "name", [0])]
        semantic = [{"operation": o, "argument": a, "dependencies": d} for o, a, d in steps]
        questions[f"0{n}"] = {
            "imageId": str(n),
            "question": "What is it?",
            "answer": animal(n),
            "semantic": semantic,
        }
        thing = {"name": animal(n), "x": 20, "y": 20, "w": 80, "h": 80, "attributes": [], "relations": []}
        graphs[str(n)] = {"width": 200, "height": 160, "objects": {f"{n}0": thing}}
    yield (
        "gqa/questions1.2.zip",
        zipped({f"{s}_balanced_questions.json": questions for s in ("val", "train")}),
    )
    yield "gqa/sceneGraphs.zip", zipped({f"{s}_sceneGraphs.json": graphs for s in ("val", "train")})
    yield "gqa/images.zip", zipped({f"images/{n}.jpg": photo(n) for n in PHOTOS})


def _visdial():
    turn = {"question": 0, "answer": 1, "answer_options": [0, 1], "gt_index": 1}
    for key, split, numbers in (
        ("ix8keeudqrd8hn8", "train", (101, 3, 104, 4)),
        ("ibs3a0zhw74zisc", "val", PHOTOS),
    ):
        dialogs = [{"image_id": n, "caption": f"a {animal(n)}", "dialog": [turn]} for n in numbers]
        data = {"data": {"dialogs": dialogs, "answers": ["no", "yes"], "questions": ["is it big"]}}
        yield f"visdial/{key}/visdial_1.0_{split}.zip", zipped({f"visdial_1.0_{split}.json": data})
    yield "visdial/3knyk09ko4xekmc/visdial_1.0_val_dense_annotations.json", b"[]"
    photos = {f"VisualDialog_val2018/VisualDialog_val2018_{n:012d}.jpg": photo(n) for n in PHOTOS}
    yield "visdial/twmtutniktom7tu/VisualDialog_val2018.zip", zipped(photos)


def _banks():
    flags = "IsOccluded,IsTruncated,IsGroupOf,IsDepiction,IsInside"
    boxes, outlines = [f"ImageID,LabelName,XMin,XMax,YMin,YMax,{flags}"], []
    outlines.append("MaskPath,ImageID,LabelName,BoxXMin,BoxXMax,BoxYMin,BoxYMax")
    for n, (image, label) in enumerate(OPEN_IMAGES.items()):
        boxes.append(f"{image},{label},0.1,0.9,0.1,0.9,{int(n % 4 == 0)},0,0,0,0")
        outlines.append(f"{image}_m.png,{image},{label},0.1,0.9,0.1,0.9")
        yield f"openimages-photos/validation/{image}.jpg", photo(n)
    for digit in "0af":
        masks = {f"{image}_m.png": png(1, mode="1") for image in OPEN_IMAGES if image[0] == digit}
        yield f"openimages/v5/validation-masks/validation-masks-{digit}.zip", zipped(masks)
    yield (
        "openimages/v5/class-descriptions-boxable.csv",
        b"/m/dog,Dog\r\n/m/cow,Cattle\r\n/m/nose,Human nose\r\n",
    )
    yield "openimages/v5/validation-annotations-bbox.csv", "\n".join(boxes).encode()
    yield "openimages/v5/validation-annotations-object-segmentation.csv", "\n".join(outlines).encode()
    yield "openimages/2018_04/validation/validation-images-with-rotation.csv", b"ImageID,License,Rotation\n"
    names = {n: f"Places365_val_{n:08d}.jpg" for n in PHOTOS}
    lists = {
        "categories_places365.txt": b"/b/beach 0\n/c/church/indoor 1\n/l/living_room 2",
        "places365_val.txt": "".join(f"{name} {n % 3}\n" for n, name in names.items()).encode(),
    }
    yield "places365/filelist_places365-standard.tar", tarred(lists)
    yield "places365/val_large.tar", tarred({f"val_large/{name}": photo(n) for n, name in names.items()})


@cache
def official_files():
    return {name: content for part in (_coco_and_vqa, _gqa, _visdial, _banks) for name, content in part()}


def stock(mirror, folder):
    """Returns a --mirror file that leads every host to `mirror`, with the sizes and hashes of its files."""
    mirror.files.update(official_files())
    changes = {}
    for key, entry in load_table().files.items():
        if entry.size or entry.md5:
            content = mirror.files[f"{entry.host}/{entry.path}"]
            changes[key] = {"size": len(content)} if entry.size else {"md5": hashlib.md5(content).hexdigest()}
    (folder / "mirror.yaml").write_text(yaml.safe_dump({"mirror": mirror.url, "files": changes}))
    return str(folder / "mirror.yaml")
