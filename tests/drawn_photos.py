"""Synthetic inputs that the real stages can build without a model: blocks of colour, annotated as COCO is."""

import json
import math

import numpy as np
from PIL import Image, ImageDraw

CLASSES = {"dog": "red", "cat": "green"}


def write_drawn_inputs(root, count, *, size=(96, 64), questions=1, corners=4):
    """Returns the recipe's path. A larger count only adds photos."""
    for folder in ("photos", "scenes"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    width, height = size
    turns = [2 * math.pi * (k + 0.5) / corners for k in range(corners)]
    ring = [v for t in turns for v in (width * (0.5 + math.cos(t) / 4), height * (0.5 + math.sin(t) / 4))]
    box = [
        min(ring[::2]),
        min(ring[1::2]),
        max(ring[::2]) - min(ring[::2]),
        max(ring[1::2]) - min(ring[1::2]),
    ]
    coco = {"images": [], "annotations": [], "categories": [{"id": n, "name": n} for n in CLASSES]}
    lines = ["id,image,question,answer"]
    for n in range(count):
        name, file = list(CLASSES)[n % 2], f"p{n}.jpg"
        photo = _backdrop(n, size)
        ImageDraw.Draw(photo).polygon(ring, CLASSES[name])
        photo.save(root / "photos" / file)
        coco["images"].append({"id": n, "file_name": file, "width": width, "height": height})
        shape = {"segmentation": [ring], "bbox": box, "iscrowd": 0}
        coco["annotations"].append({"id": n, "image_id": n, "category_id": name, **shape})
        lines += [f"q{n}-{k},{file},What animal is this?,{name}" for k in range(questions)]
    for n in range(2):
        _backdrop(10**6 + n, size).save(root / "scenes" / f"s{n}.jpg")
    (root / "instances.json").write_text(json.dumps(coco))
    (root / "questions.csv").write_text("\n".join(lines))
    recipe = root / "drawn.yaml"
    recipe.write_text(
        "extends: gre-paper\n"
        "inputs: {questions: questions.csv, images: photos, instances: instances.json, scenes: scenes}\n"
        "inpainter: {backend: telea}\n"
        "variants: {donors: 1, donor_classes: 1, scenes: 1, scene_classes: 1}\n"
        "compute: {device: cpu, workers: 1}\n"
    )
    return recipe


def _backdrop(seed, size):
    coarse = np.random.default_rng(seed).integers(90, 160, (size[1] // 8, size[0] // 8, 3), np.uint8)
    return Image.fromarray(coarse).resize(size)


def looks(image, question):
    """A model that is right about the block in the middle."""
    red, green, _ = image.getpixel((image.width // 2, image.height // 2))
    return "dog" if red > green else "cat"


def errs(image, question):
    return "horse"
