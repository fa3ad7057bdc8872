"""Photos of coloured blobs, and a detector that tells a blob's class by its colour."""

import io
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from perturb.core.recipes import load_recipe
from perturb.core.records import ImageRef, Instance, Photo, Question
from perturb.core.registry import DETECTORS, SEGMENTERS
from perturb.imaging.outlines import mask_box, to_rle
from perturb.language.lexicon_files import load_lexicon
from perturb.pipeline.bank_jobs import bank_jobs, freeze_bank, run_bank_job
from perturb.pipeline.photo import PhotoBuilder
from perturb.store.folder import Folder
from perturb.vision.detection import Detection
from perturb.vision.detectors.owlvit import OwlVit
from perturb.vision.layout import Layout

SIZE = (320, 240)
_BACKDROP = (130, 115, 100)
ALL_VARIANTS = {"variants.min_plausibility_ratio": 0}
COLOURS = {
    "dog": (200, 0, 0),
    "cat": (0, 200, 0),
    "horse": (0, 0, 200),
    "bottle": (200, 200, 0),
    "sheep": (200, 0, 200),
    "widget": (0, 200, 200),
}


def blob(box, size=SIZE):
    x0, y0, x1, y1 = box
    ys, xs = np.mgrid[: size[1], : size[0]] + 0.5
    return ((2 * xs - x0 - x1) / (x1 - x0)) ** 2 + ((2 * ys - y0 - y1) / (y1 - y0)) ** 2 <= 1


def figure(box, size=SIZE):
    """A blob with a wedge cut out, which passes for the gap between an animal's legs."""
    x0, y0, x1, y1 = box
    ys, xs = np.mgrid[: size[1], : size[0]] + 0.5
    across, down = (2 * xs - x0 - x1) / (x1 - x0), (2 * ys - y0 - y1) / (y1 - y0)
    return blob(box, size) & ~((across > 0.3 * down) & (down > 0.3 * across))


def instances(objects):
    masks = [figure(box) for _, box in objects]
    return tuple(Instance(str(n), objects[n][0], mask_box(m), to_rle(m)) for n, m in enumerate(masks))


def looked(detections):
    """The detector and its detections, as a Layout takes them."""
    return () if detections is None else (ColourDetector(), detections)


def layout(*objects, detections=None):
    return Layout(SIZE, instances(objects), load_lexicon(), *looked(detections))


def picture(objects, seed=0):
    noise = np.random.default_rng(seed).integers(0, 25, (SIZE[1], SIZE[0], 1))
    image = np.full((SIZE[1], SIZE[0], 3), _BACKDROP) + noise
    for name, box in objects:
        image[figure(box)] = (COLOURS[name] + noise)[figure(box)]
    return image.astype(np.uint8)


def photo(folder, name, objects, asked=(), *, annotated=True, unmarked=()):
    path = Path(folder) / f"{name}.png"
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture([*objects, *unmarked], seed=sum(name.encode()))).save(path)
    questions = tuple(
        Question(f"{name}-{n}", text, answer, (answer,)) for n, (text, answer) in enumerate(asked)
    )
    return Photo(name, ImageRef(str(path)), questions, instances(objects) if annotated else None)


def pixels(content):
    return np.array(Image.open(io.BytesIO(content)))


def _coloured(image, name):
    on = np.array(COLOURS[name]) > 0
    return (image[..., on] > 150).all(axis=2) & (image[..., ~on] < 60).all(axis=2)


class ColourDetector:
    thresholds = OwlVit.thresholds

    def __init__(self, *_):
        pass

    def knows(self, name):
        return True

    def detect(self, image, names, long_side):
        return [
            Detection(name, (float(x), float(y), float(x + width), float(y + height)), 0.9)
            for name in sorted(COLOURS.keys() & set(names))
            for x, y, width, height, area in cv2.connectedComponentsWithStats(
                _coloured(image, name).astype(np.uint8)
            )[2][1:]
            if area > 100
        ]


class BlobSegmenter:
    def __init__(self, *_):
        pass

    def segment(self, image, boxes_xyxy, whole=False):
        return [figure(box, image.shape[1::-1]) for box in boxes_xyxy]


class ToyWorld:
    """The real stages, in this process, with the two models replaced."""

    def __init__(self, folder, monkeypatch):
        monkeypatch.setitem(DETECTORS.own, "colours", "tests.toys:ColourDetector")
        monkeypatch.setitem(SEGMENTERS.own, "blobs", "tests.toys:BlobSegmenter")
        self.folder = folder
        self.lenders = [
            photo(folder, f"lender-{name}-{n}", [(name, (60, 50, 170 + 10 * n, 150))])
            for name in COLOURS
            for n in range(2)
        ]
        for category, objects in {"beach": [], "cliff": [], "lawn": [("cat", (10, 10, 70, 60))]}.items():
            photo(folder / "scenes" / category, category, objects)

    def builder(self, recipe, **overrides):
        settings = {
            "scenes": [str(self.folder / "scenes")],
            "detector.model": "colours",
            "segmenter.model": "blobs",
            "image_format": "png",
            "inpainter.backend": "telea",
        }
        recipe = load_recipe(recipe, settings | overrides)
        stocked = [item for job in bank_jobs(recipe, self.lenders) for item in run_bank_job(job, recipe)]
        freeze_bank(stocked, bank := Folder(tempfile.mkdtemp(dir=self.folder)), recipe)
        return PhotoBuilder(recipe, bank)

    def build(self, recipe, subject, **overrides):
        return self.builder(recipe, **overrides)(subject)
