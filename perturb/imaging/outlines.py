"""Polygons, run-length encodings and masks, each from the other."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image
from pycocotools import mask as coco_mask

from perturb.core.records import Box, Polygons, Rle
from perturb.imaging.arrays import Mask


def to_mask(outline: Polygons | Rle, size_wh: tuple[int, int]) -> Mask:
    """Polygons are in pixels of `size_wh`. An encoding of another size is resized to it."""
    rle = polygons_to_rle(outline, size_wh) if isinstance(outline, Polygons) else outline
    with warnings.catch_warnings():
        # pycocotools predates the `copy` keyword of NumPy 2.
        warnings.simplefilter("ignore", DeprecationWarning)
        pixels = coco_mask.decode(_to_coco(rle))
    return resize_mask(np.ascontiguousarray(pixels, dtype=np.bool_), size_wh)


def to_rle(mask: Mask) -> Rle:
    return _from_coco(coco_mask.encode(np.asfortranarray(mask, dtype=np.uint8)))


def polygons_to_rle(polygons: Polygons, size_wh: tuple[int, int]) -> Rle:
    """The union of the rings. A ring of fewer than three points encloses nothing."""
    width, height = size_wh
    rings = [list(ring) for ring in polygons.rings if len(ring) >= 6]
    if not rings:
        return runs_to_rle([width * height], size_wh)
    return _from_coco(coco_mask.merge(coco_mask.frPyObjects(rings, height, width)))


def rescaled(polygons: Polygons, from_wh: tuple[int, int], to_wh: tuple[int, int]) -> Polygons:
    scale = np.divide(to_wh, from_wh)
    return Polygons(
        tuple(tuple((np.reshape(ring, (-1, 2)) * scale).ravel().tolist()) for ring in polygons.rings)
    )


def runs_to_rle(runs: Sequence[int], size_wh: tuple[int, int]) -> Rle:
    """Compress column-major run lengths, of which the first is background."""
    width, height = size_wh
    if sum(runs) != width * height or min(runs) < 0:
        raise ValueError(f"its run lengths do not add up to {width}x{height} pixels")
    return _from_coco(coco_mask.frPyObjects({"size": [height, width], "counts": list(runs)}, height, width))


def expand_runs(counts: str) -> list[int]:
    """The run lengths in a compressed string, to check one that came from a file.

    pycocotools does not, and fills a mask whose runs stop short with stray memory.
    """
    runs: list[int] = []
    value = shift = 0
    for character in counts:
        bits = ord(character) - ord("0")
        value, shift = value | (bits & 0x1F) << shift, shift + 5
        if not bits & 0x20:
            signed = value - (1 << shift) if bits & 0x10 else value
            runs.append(signed + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def mask_box(mask: Mask) -> Box:
    """The tight box, whose far edges are exclusive. An empty mask gives zeros."""
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    if not columns.size:
        return (0.0, 0.0, 0.0, 0.0)
    return (float(columns[0]), float(rows[0]), float(columns[-1] + 1), float(rows[-1] + 1))


def resize_mask(mask: Mask, size_wh: tuple[int, int]) -> Mask:
    if mask.shape[::-1] == tuple(size_wh):
        return mask
    coverage = Image.fromarray(mask).convert("L").resize(size_wh, Image.Resampling.BILINEAR)
    return np.asarray(coverage) >= 128


def _to_coco(rle: Rle) -> dict[str, Any]:
    return {"size": [rle.size_wh[1], rle.size_wh[0]], "counts": rle.counts.encode("ascii")}


def _from_coco(encoded: dict[str, Any]) -> Rle:
    height, width = encoded["size"]
    return Rle((int(width), int(height)), encoded["counts"].decode("ascii"))
