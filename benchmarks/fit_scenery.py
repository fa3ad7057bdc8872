"""Fit the layer that turns DINOv2's patches into surfaces and scale. docs/pictures.md gives the method.

python benchmarks/fit_scenery.py group WORK COCO SCENES   # draws sheets of like patches, to be labelled
python benchmarks/fit_scenery.py fit WORK COCO LABELS.yaml data/perturb_data/weights/scenery.npz
"""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import typer
import yaml
from PIL import Image, ImageDraw
from pycocotools.coco import COCO

from perturb.core.settings import Compute, DetectorSettings
from perturb.language.lexicon_files import load_lexicon
from perturb.vision.patch_features import PatchFeatures
from perturb.vision.scenery import SCENERY_MODEL, SURFACES, TRAITS

app = typer.Typer(add_completion=False)
_GROUPS, _A_SHEET, _EXAMPLES, _THUMBNAIL = 192, 12, 7, (128, 96)
_SUPPORTS = ("dining table", "bed", "couch")


@app.command()
def group(work: Path, coco: Path, scenes: Path) -> None:
    """Sort the patches outside annotated objects into groups, by k-means."""
    encode, paths = (
        PatchFeatures(DetectorSettings(model=SCENERY_MODEL), Compute()),
        [*coco.glob("*/*.jpg"), *scenes.glob("*/*.jpg")],
    )
    features = {str(p): encode(np.array(Image.open(p).convert("RGB"))) for p in sorted(paths)}
    covered = {path: np.zeros(one.shape[:2], np.float32) for path, one in features.items()}
    for path, name, mask, _ in _objects(coco):
        covered[path] += 0 if name in _SUPPORTS else _on_grid(mask, covered[path])
    torch.manual_seed(0)
    free = torch.from_numpy(np.concatenate([features[path][covered[path] < 0.3] for path in features]))
    free = free[torch.randperm(len(free))[:90_000]]
    centres = free[:_GROUPS]
    for _ in range(20):
        sums = (1e-6 * centres).index_add(0, (free @ centres.T).argmax(1), free)
        centres = torch.nn.functional.normalize(sums, dim=1)
    groups = {
        p: np.where(covered[p] < 0.3, (one @ centres.numpy().T).argmax(2), -1) for p, one in features.items()
    }
    work.mkdir(parents=True, exist_ok=True)
    (work / "patches.pickle").write_bytes(pickle.dumps((features, groups, covered)))
    for first in range(0, _GROUPS, _A_SHEET):
        _sheet(groups, first).save(work / f"{first:03}.png")


@app.command()
def fit(work: Path, coco: Path, labels: Path, out: Path) -> None:
    """LABELS lists each surface's groups. Mixed groups are left out."""
    features, groups, covered = pickle.loads((work / "patches.pickle").read_bytes())
    surface_of = np.full(_GROUPS + 1, -1)
    for surface, numbers in yaml.safe_load(labels.read_text()).items():
        surface_of[numbers] = SURFACES.index(surface)
    known = {p: np.where(covered[p] > 0.7, SURFACES.index("thing"), surface_of[groups[p]]) for p in features}
    objects = list(_objects(coco))
    for path, name, mask, _ in objects:
        if name in ("bed", "couch"):
            known[path][(_on_grid(mask, covered[path]) > 0.8) & (covered[path] < 0.1)] = SURFACES.index("bed")
    patches = np.concatenate([features[path][known[path] >= 0] for path in features]).astype(np.float32)
    wanted = np.concatenate([one[one >= 0] for one in known.values()])
    sample = patches[::5] - patches.mean(0)
    np.savez(
        out,
        surfaces=_classifier(patches[::3], wanted[::3]),
        scale=_scale(features, covered, objects),
        mean=patches.mean(0),
        traits=np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :TRAITS].astype(np.float16),
    )


def _objects(coco: Path) -> Iterator[tuple[str, str, Any, list[float]]]:
    for file in sorted(coco.glob("annotations/instances_*.json")):
        marked, folder = COCO(file), coco / file.stem.partition("_")[2]
        for one in marked.anns.values():
            path = folder / marked.imgs[one["image_id"]]["file_name"]
            yield str(path), marked.cats[one["category_id"]]["name"], marked.annToMask(one), one["bbox"]


def _on_grid(mask: Any, grid: Any) -> Any:
    return cv2.resize(mask.astype(np.float32), grid.shape[1::-1], interpolation=cv2.INTER_AREA)


def _classifier(patches: Any, wanted: Any) -> Any:
    """Logistic regression, in which rare surfaces weigh more. The last row is the bias."""
    inputs, targets = (
        torch.from_numpy(np.c_[patches, np.ones(len(patches), np.float32)]),
        torch.tensor(wanted),
    )
    weights = torch.zeros(inputs.shape[1], len(SURFACES), requires_grad=True)
    search, rarity = torch.optim.LBFGS([weights], max_iter=80), targets.bincount().float() ** -0.5

    def loss() -> torch.Tensor:
        search.zero_grad()
        total = (
            torch.nn.functional.cross_entropy(inputs @ weights, targets, rarity)
            + 2e-5 * weights.square().sum()
        )
        total.backward()
        return total

    search.step(loss)
    return weights.detach().numpy()


def _scale(features: Any, covered: Any, objects: list[Any]) -> Any:
    """Ridge regression from the patches beside an object's foot to the log of the metres across the photo."""
    sizes, rows = load_lexicon().entries.surfaces, []
    for path, name, mask, (x, y, width, height) in objects:
        surface = next((one for one in ("ground", "floor", "table", "water") if name in sizes[one]), None)
        cut = y < 2 or y + height > len(mask) - 3 or (name == "person" and height < 2.2 * width)
        if not surface or cut or max(width, height) < 30:
            continue
        pixels = height if surface in ("ground", "floor") else max(width, height)
        step = len(mask) / len(covered[path])
        row, columns = (
            int((y + height) / step),
            np.s_[max(0, int(x / step) - 3) : int((x + width) / step) + 4],
        )
        metres = np.log(sizes[surface][name] / pixels * max(mask.shape))
        beside = features[path][row, columns][covered[path][row, columns] < 0.2]
        rows += [(path, np.r_[patch, 1.0], metres, len(beside) ** -0.5) for patch in beside]
    paths, inputs, wanted, weight = map(np.array, zip(*rows, strict=True))

    def solved(chosen: Any) -> Any:
        weighted = inputs[chosen] * weight[chosen, None]
        ridge = np.diag([*[2.0] * (inputs.shape[1] - 1), 0.0])
        return np.linalg.solve(weighted.T @ inputs[chosen] + ridge, weighted.T @ wanted[chosen])

    fold = np.unique(paths, return_inverse=True)[1] % 5
    errors = np.concatenate([inputs[fold == k] @ solved(fold != k) - wanted[fold == k] for k in range(5)])
    held_out, constant = (np.exp(np.median(np.abs(one))) for one in (errors, wanted - np.median(wanted)))
    print(f"Scale on {len(set(paths))} photos, held out: off by a median factor of {held_out:.2f}")
    print(f"One scale for all: {constant:.2f}")
    return solved(fold >= 0).astype(np.float32)


def _sheet(groups: dict[str, Any], first: int) -> Image.Image:
    (width, height), paths, rng = _THUMBNAIL, list(groups), np.random.default_rng(first)
    sheet = Image.new("RGB", (50 + _EXAMPLES * width, _A_SHEET * height), "white")
    for row in range(_A_SHEET):
        counts = np.array([(groups[path] == first + row).sum() for path in paths]) + 1e-9
        for column, path in enumerate(rng.choice(paths, _EXAMPLES, replace=False, p=counts / counts.sum())):
            shown = _on_grid(groups[path] == first + row, np.empty((height, width)))[..., None] > 0.5
            photo = np.array(Image.open(path).convert("RGB").resize(_THUMBNAIL))
            sheet.paste(
                Image.fromarray(np.where(shown, photo, photo // 3)), (50 + column * width, row * height)
            )
        ImageDraw.Draw(sheet).text((4, row * height + 40), str(first + row), "black")
    return sheet


if __name__ == "__main__":
    app()
