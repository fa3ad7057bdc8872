"""Giving a fill that was made small the fine texture of the photo round it."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from perturb.imaging.arrays import Floats, Mask, Rgb
from perturb.imaging.matte import spread

_TILE, _STEP = 10, 7  # In pixels of the picture that tiles are matched on.
_MATCHED_SIDE = 160
_COARSE = 1.2  # What a blur of this many of those pixels leaves is the fill's own.
_ROUGHNESS = 4.0  # Its weight beside colour.
_REPEAT = 1.25  # A tile costs more each time it is taken, or the fill would be a pattern.
_NEAR = 0.6  # The cost of a row's distance. Texture grows coarser toward the camera.


def useful_side(shape: tuple[int, ...]) -> int:
    """The long side at which to make a fill. `textured` replaces whatever is finer."""
    return min(_MATCHED_SIDE, max(_MATCHED_SIDE // 2, max(shape[:2]) // 2))


def textured(image: Rgb, hole: Mask, avoid: Mask) -> Rgb:
    """Each tile of `hole` takes the fine detail of the likest tile outside it and `avoid`."""
    height, width = hole.shape
    scale = min(0.5, _MATCHED_SIDE / max(height, width))
    size_wh = max(1, round(width * scale)), max(1, round(height * scale))
    if min(size_wh) < _TILE:
        return image
    wanted, barred = (_tile_sums(mask, size_wh) > 0 for mask in (hole, hole | avoid))
    if barred.all():
        return image
    pixels = image.astype(np.float32)
    usable = (hole | ~avoid).astype(np.float32)[..., None]  # Or a neighbour's colour would seep in.
    blurred = cv2.GaussianBlur(np.dstack([pixels * usable, usable]), (0, 0), _COARSE / scale)
    coarse = blurred[..., :3] / np.maximum(blurred[..., 3:], 1e-6)
    fine, side = np.asarray((pixels - coarse) * usable, np.float32), min(int(_TILE / scale), height, width)
    small = _described(image, fine, hole | avoid, size_wh)
    taper = np.minimum(1, (np.minimum(np.arange(side), np.arange(side)[::-1]) + 0.5) / (0.3 * side)) ** 2
    weight = np.outer(taper, taper).astype(np.float32)[..., None]
    total, weights = np.zeros_like(pixels), np.zeros((height, width, 1), np.float32)

    def window(row: int, column: int) -> tuple[slice, slice]:
        top, left = min(round(row / scale), height - side), min(round(column / scale), width - side)
        return np.s_[top : top + side, left : left + side]

    rows, columns = ({*range(0, end, _STEP), end - 1} for end in wanted.shape)
    tiles = [(row, column) for row in sorted(rows) for column in sorted(columns) if wanted[row, column]]
    for tile, source in zip(tiles, _likest(small, tiles, barred), strict=True):
        total[window(*tile)] += weight * fine[window(*source)]
        weights[window(*tile)] += weight
    detailed = np.clip(np.rint(coarse + total / np.maximum(weights, 1e-9)), 0, 255).astype(np.uint8)
    return np.where(hole[..., None] & (weights > 0), detailed, image)


def _likest(small: Floats, tiles: list[tuple[int, int]], barred: Mask) -> Iterator[tuple[int, int]]:
    """For each tile, the corner of the one to copy. One matrix product compares them all."""
    every = sliding_window_view(small - small.mean(axis=(0, 1)), (_TILE, _TILE, small.shape[2]))[:, :, 0]
    rows, columns = np.nonzero(~barred)
    sources = every[rows, columns].reshape(len(rows), -1)
    own = np.array([every[tile] for tile in tiles], np.float32).reshape(-1, sources.shape[1])
    squares = np.einsum("ij,ij->i", sources, sources) + (own**2).sum(axis=1)[:, None] - 2 * own @ sources.T
    worn = np.ones(barred.shape, np.float32)
    for (row, _), distances in zip(tiles, np.sqrt(np.maximum(squares, 0)), strict=True):
        best = np.argmin((distances + _NEAR * np.abs(rows - row) + 1) * worn[~barred])
        top, left = int(rows[best]), int(columns[best])
        worn[max(0, top - 2) : top + 3, max(0, left - 2) : left + 3] *= _REPEAT
        yield top, left


def _described(image: Rgb, fine: Floats, unknown: Mask, size_wh: tuple[int, int]) -> Floats:
    """Colour, and how rough it is. A fill is too smooth, so it is taken to be as rough as what is near it."""
    colour, rough, hidden = (
        cv2.resize(one.astype(np.float32), size_wh, interpolation=cv2.INTER_AREA)
        for one in (image, np.abs(fine).mean(axis=2), unknown)
    )
    even = cv2.erode(rough, np.ones((5, 5), np.uint8))  # An edge is no texture.
    near = spread(even[..., None].astype(np.float32), hidden == 0)[..., 0]
    return np.dstack([colour, _ROUGHNESS * cv2.blur(np.maximum(rough, near), (3, 3))]).astype(np.float32)


def _tile_sums(mask: Mask, size_wh: tuple[int, int]) -> Floats:
    """By each tile's top left corner."""
    small = cv2.resize(mask.astype(np.float32), size_wh, interpolation=cv2.INTER_AREA) > 0
    sums = cv2.integral(small.astype(np.uint8))
    return np.asarray(
        sums[_TILE:, _TILE:] - sums[:-_TILE, _TILE:] - sums[_TILE:, :-_TILE] + sums[:-_TILE, :-_TILE],
        np.float32,
    )
