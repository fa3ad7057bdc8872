"""Measuring colour, brightness and sharpness, and matching one picture's to another's."""

import cv2
import numpy as np

from perturb.imaging.arrays import Mask, Rgb

# The upper end of each hue, in degrees.
_HUES = {"red": 14, "orange": 40, "yellow": 68, "green": 170, "blue": 255, "purple": 295, "pink": 340}
_NEUTRALS = ("black", "white", "gray", "brown")
_MAX_GAIN = 1.25


def colour_shares(image: Rgb, mask: Mask) -> dict[str, float]:
    """The share of the masked pixels under each basic colour name."""
    pixels = image[mask][None].astype(np.float32) / 255
    hue, saturation, value = cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV)[0].T
    names = np.array(list(_HUES))[np.searchsorted(list(_HUES.values()), hue) % len(_HUES)]
    names[(hue > 8) & (hue < 50) & ((value < 0.7) | (saturation < 0.55))] = "brown"
    names[saturation < 0.2] = "gray"
    names[(saturation < 0.2) & (value > 0.8)] = "white"
    names[value < 0.18] = "black"
    return {name: float(np.mean(names == name)) for name in (*_HUES, *_NEUTRALS)}


def clear_colours(image: Rgb, mask: Mask) -> tuple[str, ...]:
    """The colour words that nobody would dispute: one that covers half, or else two that share most of it."""
    shares = colour_shares(image, mask)
    first, second = sorted(shares, key=lambda name: -shares[name])[:2]
    words = [first] if shares[first] >= 0.5 else []
    if shares[second] >= 0.3 and shares[first] + shares[second] >= 0.75:
        words = [first, second]
    if sum(shares[hue] >= 0.1 for hue in _HUES) >= 3:
        words.append("colorful")
    return (*words, "grey") if "gray" in words else tuple(words)


def is_greyscale(image: Rgb) -> bool:
    sample = image[::8, ::8]
    return bool(np.percentile(sample.max(axis=2) - sample.min(axis=2), 99) < 10)


def to_greyscale(image: Rgb) -> Rgb:
    return np.asarray(cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB), np.uint8)


def brightness(image: Rgb) -> float:
    return float(image[::4, ::4].mean())


def relit(image: Rgb, own: float, wanted: float) -> Rgb:
    """Part of the way from one brightness to another, with one gain for all channels so that hues stay."""
    gain = np.clip(((wanted + 8) / (own + 8)) ** 0.5, 1 / _MAX_GAIN, _MAX_GAIN)
    return np.asarray(cv2.convertScaleAbs(image, alpha=float(gain)), np.uint8)


def sharpness(image: Rgb, mask: Mask) -> float:
    """Fine detail over coarse detail, which contrast leaves alone."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (np.abs(grey - cv2.GaussianBlur(grey, (0, 0), sigma))[mask].sum() for sigma in (1, 3))
    return float(fine / (coarse + 1))


def softened(image: Rgb, own: float, wanted: float) -> Rgb:
    """Blurred where it is sharper than wanted."""
    if own <= 1.05 * wanted:
        return image
    sigma = min(1.0, 0.38 * (own / max(wanted, 1e-3)) ** 1.3)
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.uint8)
