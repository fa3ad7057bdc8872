"""What one camera does to all of a picture: its depth of focus, its colours, and the glow round an edge."""

import cv2
import numpy as np

from perturb.imaging.arrays import Floats, Mask, Rgb

_PULL = 0.6  # A scene that went all the way would lose its own colours.
_SPREAD = (0.55, 1.25)


def graded(scene: Rgb, photo: Rgb, behind: Mask) -> Rgb:
    """Nearer the photo in contrast and saturation, with some of the tone that was `behind` its objects."""
    if not behind.any():
        return scene
    own, its = (cv2.cvtColor(one.astype(np.float32) / 255, cv2.COLOR_RGB2LAB) for one in (scene, photo))
    mean, whole = own[behind].mean(axis=0), its[::2, ::2].reshape(-1, 3)
    contrast = (whole[:, 0].std() + 4) / (own[..., 0].std() + 4)
    colour = (np.hypot(*whole[:, 1:].T).mean() + 3) / (np.hypot(own[..., 1], own[..., 2]).mean() + 3)
    contrast, colour = (float(np.clip(one**_PULL, *_SPREAD)) for one in (contrast, colour))
    tone = its[behind].mean(axis=0)
    own[..., 0] = (own[..., 0] - mean[0]) * contrast + mean[0] + 0.35 * (tone[0] - mean[0])
    own[..., 1:] = own[..., 1:] * colour + 0.15 * (tone[1:] - mean[1:] * colour)
    return np.asarray(np.clip(np.rint(255 * cv2.cvtColor(own, cv2.COLOR_LAB2RGB)), 0, 255), np.uint8)


def defocused(image: Rgb, sigma: float, foot: float | None) -> Rgb:
    """Sharp on the row of the subject's `foot`, and more blurred further off. With no foot, all is far."""
    if sigma < 0.3:
        return image
    half, full = (cv2.GaussianBlur(image, (0, 0), one).astype(np.float32) for one in (sigma / 2, sigma))
    rows = np.arange(len(image), dtype=np.float32)[:, None, None]
    far = np.full_like(rows, 2) if foot is None else np.clip(np.abs(rows - foot) / (0.2 * len(image)), 0, 2)
    mixed = np.where(far < 1, image + far * (half - image), half + (far - 1) * (full - half))
    return np.asarray(np.rint(mixed), np.uint8)


def wrapped(opacity: Floats, sigma: float) -> Floats:
    """A little of what is behind an object glows over its rim."""
    return np.asarray(
        opacity * np.clip(0.52 + 0.5 * cv2.GaussianBlur(opacity, (0, 0), sigma), 0, 1), np.float32
    )
