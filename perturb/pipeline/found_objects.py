"""`perturb objects`: what a build sees in each photo, as pictures and as a COCO file to correct."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.records import Box, Instance, Photo
from perturb.core.settings import Recipe
from perturb.imaging.arrays import Rgb
from perturb.imaging.encode import encode_image
from perturb.imaging.outlines import resize_mask, to_rle
from perturb.imaging.overlay import shrunk_to
from perturb.imaging.shapes import instance_mask
from perturb.pipeline.components import Components
from perturb.pipeline.perceive import perceive
from perturb.pipeline.preflight import read_inputs
from perturb.sources.images import load_photo
from perturb.store.folder import Folder
from perturb.vision.detection import Detection, distinct_objects
from perturb.vision.layout import Layout

COCO_FILE = "objects.json"
_SIDE = 1024
_COLOURS = ((230, 60, 60), (40, 190, 90), (60, 120, 240), (240, 170, 20), (190, 80, 220), (20, 190, 200))
_DOUBT = (170, 170, 170)


def show_objects(recipe: Recipe, out: Folder) -> Iterator[str]:
    """Write a picture of each photo's objects, and then the COCO file. Yields a line for each photo."""
    if out.fs.isfile(out.root) or out.children():
        raise InputError(f"{out} is not empty, and may hold your corrections. Give --out a new folder.")
    parts, source, seen = Components(recipe), read_inputs(recipe), []
    yield from (f"Note: {notice}" for notice in source.notices)
    for number, photo in enumerate(source.photos, 1):
        try:
            loaded = load_photo(photo, recipe.limits.max_pixels)
            wanted = parts.planner.wanted(photo) | frozenset(parts.lexicon.detected)
            layout = perceive(loaded.rgb, replace(photo, instances=loaded.instances), wanted, parts)
        except BadPhotoError as error:
            yield f"{photo.id}: {error}"
            continue
        stem = re.sub(r"\W+", "_", posixpath.splitext(photo.id)[0])[-60:]
        out.write(f"{number:04}-{stem}.jpg", encode_image(_drawn(loaded.rgb, layout), "jpeg"))
        seen.append((_file_name(photo), layout.size_wh, layout.instances))
        yield f"{photo.id}: {_described(layout)}"
    out.write(COCO_FILE, json.dumps(_as_coco(seen)).encode())


def _doubts(layout: Layout) -> list[Detection]:
    return distinct_objects(layout.all_unmasked, layout.thresholds.even)


def _described(layout: Layout) -> str:
    counts = Counter(_caption(one) for one in layout.instances).most_common()
    found = ", ".join(name if count == 1 else f"{name} x{count}" for name, count in counts) or "nothing"
    doubts = ", ".join(dict.fromkeys(one.name for one in _doubts(layout)))
    return f"{found}; unsure of: {doubts}" if doubts else found


def _caption(instance: Instance) -> str:
    return f"{instance.name} (no outline)" if instance.rough else instance.name


def _drawn(image: Rgb, layout: Layout) -> Rgb:
    """Objects are tinted and named. What the detector is unsure of has a grey box."""
    small = shrunk_to(image, _SIDE).copy()
    boxes: list[tuple[str, Box, tuple[int, int, int]]] = [
        (f"{one.name}?", one.box_xyxy, _DOUBT) for one in _doubts(layout)
    ]
    for index, one in enumerate(sorted(layout.instances, key=layout.share, reverse=True)):
        colour = _COLOURS[index % len(_COLOURS)]
        boxes.append((_caption(one), one.box_xyxy, colour))
        if not one.rough:
            mask = resize_mask(instance_mask(one, layout.size_wh), (small.shape[1], small.shape[0]))
            small[mask] = 0.55 * small[mask] + 0.45 * np.array(colour)
    picture, scale = Image.fromarray(small), small.shape[1] / image.shape[1]
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(max(12, max(picture.size) // 36))
    for text, box, colour in boxes:
        x0, y0, x1, y1 = (edge * scale for edge in box)
        pen.rectangle((x0, y0, x1, y1), outline=colour, width=2)
        pen.text((x0 + 3, y0 + 1), text, colour, font, stroke_width=2, stroke_fill="black")
    return np.asarray(picture)


def _file_name(photo: Photo) -> str:
    """A photo's id is its path in the images folder, except where the questions number their photos."""
    path = photo.image.member or photo.image.path
    return photo.id if photo.image.column or path.endswith(photo.id) else posixpath.basename(path)


def _as_coco(seen: list[tuple[str, tuple[int, int], tuple[Instance, ...]]]) -> dict[str, Any]:
    names = sorted({one.name for _, _, instances in seen for one in instances})
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for image_id, (file_name, (width, height), instances) in enumerate(seen, 1):
        images.append({"id": image_id, "file_name": file_name, "width": width, "height": height})
        for one in instances:
            (x0, y0, x1, y1), mask = one.box_xyxy, instance_mask(one, (width, height))
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": names.index(one.name) + 1,
                    "bbox": [x0, y0, x1 - x0, y1 - y0],
                    "area": int(mask.sum()),
                    "iscrowd": int(one.crowd),
                    "segmentation": []
                    if one.rough
                    else {"size": [height, width], "counts": to_rle(mask).counts},
                }
            )
    categories = [{"id": number, "name": name} for number, name in enumerate(names, 1)]
    return {"images": images, "annotations": annotations, "categories": categories}
