"""What each part of a picture shows: which surface, at what scale, and with what traits."""

import base64
import io
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from perturb.core.hashing import sha256
from perturb.imaging.arrays import Floats, Mask
from perturb.imaging.outlines import mask_box

SCENERY_MODEL = "facebook/dinov2-small"
SURFACES = ("sky", "water", "ground", "tracks", "floor", "table", "bed", "upright", "thing")
"""`bed` is any bedding or upholstery. `upright` is walls, buildings, trees and hills."""

LEVEL = [SURFACES.index(one) for one in ("water", "ground", "tracks", "floor", "table", "bed")]
TRAITS = 48
_LAYER = files("perturb_data") / "weights/scenery.npz"
_PARTS = 3  # A pose is told by the traits of 3 x 3 parts of the object.
_STEPS = np.array([*[127.0] * len(SURFACES), 16.0, *[127.0] * TRAITS], np.float32)

# How well a thing that rested on one surface looks on another. Anything else is 0.
_STANDS_IN = {
    ("ground", "floor"): 0.7,
    ("ground", "tracks"): 0.4,
    ("floor", "table"): 0.5,
    ("floor", "bed"): 0.6,
    ("table", "bed"): 0.5,
    ("ground", "bed"): 0.3,
    ("ground", "table"): 0.25,
    ("thing", "table"): 0.6,
    ("thing", "bed"): 0.5,
    ("thing", "floor"): 0.3,
    ("sky", "upright"): 0.3,
}
SUITS = np.array(
    [[_STANDS_IN.get((a, b), _STANDS_IN.get((b, a), float(a == b))) for b in SURFACES] for a in SURFACES],
    np.float32,
)


@dataclass(frozen=True, eq=False)
class Scenery:
    """A coarse grid over a picture: rows x columns x (each surface's likelihood, the scale, the traits)."""

    cells: Floats

    @classmethod
    def of(cls, patches: Floats) -> Self:
        """From DINOv2's features, by the layer that benchmarks/fit_scenery.py fits."""
        layer, biased = _layer(), np.dstack([patches, np.ones(patches.shape[:2], np.float32)])
        odds = np.exp(biased @ layer["surfaces"])
        traits = (patches - layer["mean"]) @ layer["traits"].astype(np.float32)
        return cls(np.dstack([odds / odds.sum(axis=2, keepdims=True), biased @ layer["scale"], traits]))

    @classmethod
    def unpacked(cls, text: str) -> Self:
        steps = np.load(io.BytesIO(base64.b64decode(text)))
        return cls(steps / _STEPS[: steps.shape[2]])

    def packed(self, *, traits: bool = True) -> str:
        file, steps = io.BytesIO(), np.clip(np.rint(self.cells * _STEPS), -127, 127).astype(np.int8)
        np.save(file, steps if traits else steps[..., : len(SURFACES) + 1])
        return base64.b64encode(file.getvalue()).decode()

    @cached_property
    def surfaces(self) -> Floats:
        return _smoothed(self.cells[..., : len(SURFACES)], 0.5)

    @cached_property
    def scale(self) -> Floats:
        """The log of the metres that the picture's long side spans here. It holds on level surfaces."""
        level = self.surfaces[..., LEVEL].sum(axis=2) + 0.01
        return _smoothed(self.cells[..., len(SURFACES)] * level, 1.2) / _smoothed(level, 1.2)

    @cached_property
    def traits(self) -> Floats:
        """Like parts of any two pictures have like traits."""
        return _smoothed(self.cells[..., len(SURFACES) + 1 :], 0.7)

    def share(self, *surfaces: str) -> Floats:
        return np.asarray(self.surfaces[..., [SURFACES.index(one) for one in surfaces]].sum(axis=2))

    def mask(self, size_wh: tuple[int, int], *surfaces: str) -> Mask:
        return np.asarray(cv2.resize(self.share(*surfaces), size_wh) > 0.5)

    def covered(self, mask: Mask) -> Floats:
        """How much of each cell a mask of the whole picture covers."""
        size_wh = self.cells.shape[1::-1]
        return np.asarray(
            cv2.resize(mask.astype(np.float32), size_wh, interpolation=cv2.INTER_AREA), np.float32
        )

    def support(self, mask: Mask) -> Floats:
        """Each surface's share of what the object rests on, or hangs in."""
        shares = _mean(self.surfaces, self.footing(mask))
        shares[[SURFACES.index("thing"), SURFACES.index("upright")]] *= 0.3  # They are mostly behind it.
        return np.asarray(shares / max(shares.sum(), 1e-6), np.float32)

    def footing(self, mask: Mask) -> Floats:
        """The weight of each cell as a sign of what is under the object."""
        _, top, _, bottom = mask_box(mask)
        foot = mask.copy()
        foot[: int(bottom - 0.2 * (bottom - top))] = False
        near = _smoothed(self.covered(foot), 1.2)
        return np.asarray((near + np.vstack([near[:1], near[:-1]])) * (1 - self.covered(mask)) ** 4)

    def rim(self, mask: Mask) -> Floats:
        """The weight of each cell as a part of the object's surroundings."""
        covered = self.covered(mask)
        return np.asarray(_smoothed(covered, 1.5) * (1 - covered) ** 4)

    def traits_of(self, weights: Floats) -> Floats:
        return unit(_mean(self.traits, weights))

    def pose(self, mask: Mask) -> Floats:
        """Parts x parts x traits. Each part's are less the whole's, so the class counts for little."""
        x0, y0, x1, y1 = mask_box(mask)
        rows, columns = (np.linspace(*span, _PARTS + 1).astype(int) for span in ((y0, y1), (x0, x1)))
        whole, parts = _mean(self.traits, self.covered(mask)), np.zeros((_PARTS, _PARTS, TRAITS), np.float32)
        for row, column in np.ndindex(_PARTS, _PARTS):
            window, part = (
                np.s_[rows[row] : rows[row + 1], columns[column] : columns[column + 1]],
                np.zeros_like(mask),
            )
            part[window] = mask[window]
            if part.any():
                parts[row, column] = _mean(self.traits, self.covered(part)) - 0.8 * whole
        return unit(parts)


def unit(values: Floats) -> Floats:
    return np.asarray(values / max(float(np.linalg.norm(values)), 1e-6), np.float32)


def suitability(support: Floats, surfaces: Floats) -> Floats:
    """From 0 to 1, for a thing that had this `support`, on `surfaces` or on each cell of a grid of them."""
    return np.asarray(np.minimum(1, surfaces @ SUITS @ support / max(float(support @ SUITS @ support), 1e-6)))


def _mean(cells: Floats, weights: Floats) -> Floats:
    return np.asarray(np.tensordot(weights, cells, 2) / max(float(weights.sum()), 1e-9), np.float32)


def _smoothed(cells: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(np.ascontiguousarray(cells), (0, 0), sigma), np.float32)


@cache
def layer_digest() -> str:
    return sha256(_LAYER.read_bytes())[:16]


@cache
def _layer() -> dict[str, NDArray[np.float32]]:
    return dict(np.load(io.BytesIO(_LAYER.read_bytes())))
