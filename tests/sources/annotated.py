"""Writing the same objects in each annotation format, and reading them back."""

import json

import numpy as np
from PIL import ExifTags, Image

from perturb.core.settings import Inputs
from perturb.imaging.outlines import to_mask
from perturb.sources.images import load_photo
from perturb.sources.photos import read_photos

WIDTH, HEIGHT = SIZE = (40, 20)
CLASSES = ("cat", "crème brûlée", "dog")


def read(root, drawn_on="auto", **given):
    """Paths are within `root`, whose folder `photos` has the photos."""
    paths = {key: f"{root}/{name}" for key, name in {"images": "photos", **given}.items()}
    return read_photos(Inputs(**paths), None, drawn_on=drawn_on)


def objects(photo):
    loaded = load_photo(photo, 10**7).instances
    return loaded and sorted((one.name, *(round(edge, 3) for edge in one.box_xyxy)) for one in loaded)


def masks(photo):
    return [to_mask(one.outline, one.outline.size_wh) for one in load_photo(photo, 10**7).instances]


def exif(orientation):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    return tags


def block(box, size=SIZE):
    mask = np.zeros(size[::-1], bool)
    mask[box[1] : box[3], box[0] : box[2]] = True
    return mask


def coco(boxes, name="a.jpg", size=SIZE):
    records = [
        {"image_id": 1, "category_id": label, "bbox": [x0, y0, x1 - x0, y1 - y0]}
        for label, x0, y0, x1, y1 in boxes
    ]
    image = {"id": 1, "file_name": name, "width": size[0], "height": size[1]}
    document = {
        "images": [image],
        "annotations": records,
        "categories": [{"id": c, "name": c} for c in CLASSES],
    }
    return {"coco.json": json.dumps(document, ensure_ascii=False)}


def yolo(boxes, name="a.jpg", size=SIZE):
    width, height = size
    lines = [
        f"{CLASSES.index(label)} {(x0 + x1) / 2 / width} {(y0 + y1) / 2 / height} "
        f"{(x1 - x0) / width} {(y1 - y0) / height}\n"
        for label, x0, y0, x1, y1 in boxes
    ]
    return {"classes.txt": "\n".join(CLASSES) + "\n", f"labels/{name[:-4]}.txt": "".join(lines)}


def voc(boxes, name="a.jpg", size=SIZE):
    edges = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    body = "".join(
        f"<object><name>{label}</name><bndbox>{edges.format(*box)}</bndbox></object>\n"
        for label, *box in boxes
    )
    stated = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return {f"{name[:-4]}.xml": f"<annotation>\n<filename>{name}</filename>{stated}{body}</annotation>"}


def cvat(boxes, name="a.jpg", size=SIZE, shapes=""):
    labels = "".join(f"<label><name>{label}</name></label>" for label in CLASSES)
    shapes += "".join('<box label="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>\n'.format(*box) for box in boxes)
    return {
        "annotations.xml": '<?xml version="1.0" encoding="utf-8"?>\n'
        f"<annotations><meta><task><labels>{labels}</labels></task></meta>\n"
        f'<image name="{name}" width="{size[0]}" height="{size[1]}">{shapes}</image></annotations>'
    }


def region(kind, label, size=SIZE, **value):
    frame = {"original_width": size[0], "original_height": size[1]}
    return {"type": kind, "from_name": "label", **frame, "value": {kind: [label], **value}}


def task(*regions, name="a.jpg"):
    return {"data": {"image": f"/data/upload/3/0a1b2c3d-{name}"}, "annotations": [{"result": list(regions)}]}


def label_studio(boxes, name="a.jpg", size=SIZE):
    x, y = 100 / size[0], 100 / size[1]
    regions = [
        region("rectanglelabels", label, size, x=x0 * x, y=y0 * y, width=(x1 - x0) * x, height=(y1 - y0) * y)
        for label, x0, y0, x1, y1 in boxes
    ]
    return {"project.json": json.dumps([task(*regions, name=name)], ensure_ascii=False)}


def open_images(boxes, name="a.jpg", size=SIZE):
    width, height = size
    rows = [
        f"{name[:-4]},{label},{x0 / width},{x1 / width},{y0 / height},{y1 / height}\n"
        for label, x0, y0, x1, y1 in boxes
    ]
    return {"boxes.csv": "ImageID,LabelName,XMin,XMax,YMin,YMax\n" + "".join(rows)}


WRITERS = (coco, yolo, voc, cvat, label_studio, open_images)


def export(put, written, folder="export", save=str.encode):
    for name, text in written.items():
        put(f"{folder}/{name}", save(text))
