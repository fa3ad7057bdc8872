"""Measuring a picture's light and grain, and giving them to a piece of another picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from perturb.imaging.arrays import Floats, Mask, Rgb
from perturb.imaging.overlay import shrunk_to

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_MAX_GAIN = 1.45
_MAX_CAST = 1.22
_MAX_GRAIN = 5.0


@dataclass(frozen=True, slots=True)
class Light:
    """`cast` is the light's colour, as gains of red, green and blue. The rest are levels in 0..255."""

    cast: tuple[float, ...] = (1.0, 1.0, 1.0)
    black: float = 10.0
    middle: float = 120.0
    white: float = 235.0

    def gap(self, other: "Light") -> float:
        """0 for the same light, and about 1 between daylight and a dim lamp."""
        cast = np.abs(np.log(np.divide(self.cast, other.cast))).sum()
        levels = np.log(np.divide((self.middle + 20, self.white + 20), (other.middle + 20, other.white + 20)))
        return float(cast + 0.5 * np.abs(levels).sum() + abs(self.black - other.black) / 150)


def light_of(image: Rgb) -> Light:
    """Bright, nearly grey things show the light's colour. Green grass or a red wall does not."""
    pixels = shrunk_to(image, 160).reshape(-1, 3).astype(np.float32) + 1
    luma, peak = pixels @ _LUMA, pixels.max(axis=1)
    weight = luma**2 * (pixels.min(axis=1) / peak) ** 3 * np.where(peak > 250, 0.05, 1)
    cast = weight @ pixels / float(weight @ luma)
    black, middle, white = (round(float(level), 1) for level in np.percentile(luma, (0.5, 50, 99)))
    return Light(tuple(round(float(gain), 3) for gain in cast), black, middle, white)


def relit(image: Rgb, own: Light, wanted: Light, strength: float = 1.0) -> Rgb:
    """Most of the way from one light to another, since a picture's light is only estimated."""
    change = np.log(np.divide(wanted.cast, own.cast))
    # Light varies from blue to yellow. A difference in green is mostly that of grass.
    warmth = (change[0] - change[2]) / 2 * np.array([0.75, 0.1, -1.0])
    cast = np.clip(np.exp(0.55 * warmth + 0.15 * change), 1 / _MAX_CAST, _MAX_CAST)
    gain = ((wanted.middle + 20) / (own.middle + 20)) ** 0.25 * (
        (wanted.white + 20) / (own.white + 20)
    ) ** 0.6
    gain = float(np.clip(gain, 1 / _MAX_GAIN, _MAX_GAIN))
    pixels = image.astype(np.float32)
    lit = pixels * (gain * cast).astype(np.float32)
    lit += (min(wanted.black, 45) - gain * min(own.black, 45)) * 0.8 * np.clip(1 - lit / 255, 0, 1) ** 2
    return _bytes(pixels + strength * (lit - pixels))


def tinted(image: Rgb, surroundings: Floats, share: float) -> Rgb:
    """With the light that its surroundings, of this mean colour, throw on it."""
    hue = ((surroundings + 8) / float((surroundings + 8) @ _LUMA)) ** share
    return _bytes((1 - 0.4 * share) * image * hue + 0.4 * share * surroundings)


def grain_of(image: Rgb, region: Mask | None = None) -> float:
    """The noise's standard deviation, from the smoothest parts, where no detail can be taken for it."""
    grey = image.astype(np.float32) @ _LUMA
    fine = np.sqrt(np.maximum(0, cv2.blur((grey - cv2.GaussianBlur(grey, (0, 0), 1.0)) ** 2, (7, 7))))
    unclipped = (grey > 12) & (grey < 245) & (True if region is None else region)
    return float(np.percentile(fine[unclipped], 20)) if unclipped.any() else 0.0


def grained(image: Rgb, own: float, wanted: float) -> Rgb:
    """With the noise that it lacks. The noise is the same every time, so that a build repeats."""
    if wanted <= own:
        return image
    noise = np.random.default_rng(0).standard_normal(image.shape[:2], np.float32)
    amount = min(_MAX_GRAIN, 1.7 * (wanted**2 - own**2) ** 0.5)
    return _bytes(image + amount * cv2.GaussianBlur(noise, (0, 0), 0.45)[..., None])


def _bytes(values: Floats) -> Rgb:
    return np.asarray(np.clip(np.rint(values), 0, 255), np.uint8)
