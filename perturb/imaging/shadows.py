"""Drawing the shadow under an object, and finding the shadow or reflection that a real one casts."""

import cv2
import numpy as np

from perturb.imaging.arrays import Floats, Mask, Rgb
from perturb.imaging.measures import around
from perturb.imaging.outlines import mask_box
from perturb.imaging.shapes import grown, hull, joined_to, share_covered

_CONTACT, _UNDER, _AMBIENT = 0.62, 0.48, 0.3  # How much light each part of a drawn shadow takes.
_SOLID = 0.28  # More is taken under a body with no legs for the light to pass between.
_SHADED = 0.74  # Of the lit surface's brightness.
_MIN_SAMPLE = 50
_THIN = 0.12  # Of the square on its long side.


def cast_shadow(canvas: Rgb, mask: Mask, *, lying: bool = False) -> None:
    """Darken `canvas` in place where the object touches and overhangs its support.

    One that is `lying`, as a pizza seen from above, touches along half its outline.
    """
    if not mask.any():
        return
    _, top, _, bottom = mask_box(mask)
    size = float(np.sqrt(np.count_nonzero(mask)))
    window = around(mask, round(0.4 * size) + 4)
    height = (bottom - (np.arange(len(mask))[window[0], None] + 1)) / (bottom - top)
    body = mask[window]
    low = body & (height < (0.6 if lying else 0.14))
    contact = body * np.clip(1 - height / (0.8 if lying else 0.16), 0, 1)
    # The body, pressed flat on the ground, reaches past the feet as its shadow does.
    columns = body & (height < 0.4)
    flat = columns.any(axis=0) & (np.abs(height - 0.055) < 0.045 * min(1.0, 1.3 * size / (bottom - top)))
    # Seen at an angle, a bus's far wheels are higher in the picture, and the ground is dark up to them.
    base, deep = hull(columns), max(1, round(0.1 * size))
    sill = base & ~np.pad(base, ((0, deep), (0, 0)))[deep:]
    under = np.maximum(hull(low) | (flat & (not lying)), sill * np.clip((0.4 - height) / 0.15, 0, 1))
    light = 1 - _CONTACT * _soft(contact, 0.015 * size + 1, 0.014 * size + 0.6)
    light *= 1 - (_UNDER + _SOLID * share_covered(base, columns) ** 4 * (not lying)) * _soft(
        under, 0.028 * size, 0.03 * size + 0.6
    )
    light *= 1 - _AMBIENT * _soft(np.maximum(under, flat), 0.04 * size, 0.12 * size + 1)
    canvas[window] = np.rint(canvas[window] * light[..., None])


def shadow_of(image: Rgb, mask: Mask, surface: Mask) -> Mask:
    """The darker patch of `surface` that starts at the object's foot. Shade that goes on is not its own."""
    x0, top, x1, bottom = mask_box(mask)
    reach, rows = round(0.9 * max(x1 - x0, bottom - top)), np.arange(len(mask))[:, None]
    zone = np.zeros_like(mask)
    zone[around(mask, reach)] = True
    # A thin thing, such as a fork, is known by its shadow alone, and that lies all along it.
    thin = np.count_nonzero(mask) < _THIN * max(x1 - x0, bottom - top) ** 2 and x1 - x0 > bottom - top
    zone &= (rows > top + 0.35 * (bottom - top) * (not thin)) & (rows < bottom + 0.7 * reach)
    free = zone & surface & ~grown(mask, 2)
    if np.count_nonzero(free) < _MIN_SAMPLE:
        return np.zeros_like(mask)
    pixels = cv2.GaussianBlur(image, (0, 0), 1.5).astype(np.float32) + 4
    ratios = pixels / np.percentile(pixels[free], 60, axis=0)
    # Shade dims the three colours about alike. Another material does not.
    dark = free & (ratios.mean(axis=2) < _SHADED) & (np.ptp(ratios, axis=2) < 0.3)
    foot = grown(mask if thin else mask & (rows > bottom - 0.3 * (bottom - top)), 6)
    shadow = joined_to(grown(grown(dark, 2), -2) & free, foot)
    goes_on = np.count_nonzero(grown(shadow, 1) & ~zone) > 0.4 * (bottom - top)
    if goes_on or np.count_nonzero(shadow) > 2 * np.count_nonzero(mask):
        return shadow & grown(foot, max(1, round((0.25 if thin else 0.08) * reach)))
    return shadow


def reflection_of(image: Rgb, mask: Mask, surface: Mask) -> Mask:
    """The object's shape upside down under its foot, as far as `surface` differs there from beside it."""
    x0, top, x1, bottom = map(int, mask_box(mask))
    depth, mirrored = min(bottom - top, len(mask) - bottom), np.zeros_like(mask)
    mirrored[bottom : bottom + depth] = mask[bottom - depth : bottom][::-1]
    slack = max(3, round(0.08 * (x1 - x0)))
    inside = grown(mirrored, slack) & surface & ~mask
    beside = grown(mirrored, 5 * slack) & surface & ~inside & ~grown(mask, slack)
    if min(np.count_nonzero(inside), np.count_nonzero(beside)) < _MIN_SAMPLE:
        return np.zeros_like(mask)
    pixels = cv2.GaussianBlur(image, (0, 0), 2).astype(np.float32)
    distance = np.linalg.norm(pixels - np.median(pixels[beside], axis=0), axis=2)
    differs = inside & (distance > max(20.0, float(np.percentile(distance[beside], 85))))
    if np.count_nonzero(differs) < 0.2 * np.count_nonzero(inside):
        return np.zeros_like(mask)
    return joined_to(grown(differs, slack), grown(mask, 3)) & inside


def _soft(shape: Mask | Floats, drop: float, sigma: float) -> Floats:
    lowered = np.pad(shape.astype(np.float32), ((round(drop), 0), (0, 0)))[: len(shape)]
    return np.asarray(cv2.GaussianBlur(lowered, (0, 0), sigma), np.float32)
