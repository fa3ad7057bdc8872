"""Putting an object on a picture, or a scene behind one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from perturb.imaging.arrays import Mask, Rgb, Rgba
from perturb.imaging.outlines import mask_box


def cut_out(image: Rgb, mask: Mask) -> Rgba:
    """The masked object in its tight box. Colours outside the mask stay, or resizing would darken it."""
    x0, y0, x1, y1 = map(int, mask_box(mask))
    return np.dstack([image[y0:y1, x0:x1], mask[y0:y1, x0:x1].astype(np.uint8) * 255])


def resized(image: NDArray[np.uint8], size_wh: tuple[int, int]) -> NDArray[np.uint8]:
    method = cv2.INTER_AREA if size_wh[0] < image.shape[1] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, size_wh, interpolation=method), np.uint8)


def shrunk_to(image: NDArray[np.uint8], long_side: int) -> NDArray[np.uint8]:
    height, width = image.shape[:2]
    scale = long_side / max(height, width)
    return (
        image if scale >= 1 else resized(image, (max(1, round(width * scale)), max(1, round(height * scale))))
    )


def soft_edge(alpha: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Anti-aliased opacity in 0..1. It fades inwards, because an outline's rim shows the old background."""
    blurred = cv2.GaussianBlur(alpha.astype(np.float32) / 255, (0, 0), 1.0)
    return np.asarray(np.clip((blurred - 0.35) / 0.6, 0, 1), np.float32)


def feathered(sprite: Rgba) -> Rgba:
    """A cut-out along a hard outline, with a soft edge."""
    alpha = soft_edge(np.pad(sprite[..., 3], 3))[3:-3, 3:-3]
    return np.dstack([sprite[..., :3], np.rint(255 * alpha).astype(np.uint8)])


def blend(front: Rgb, back: Rgb, opacity: NDArray[np.float32]) -> Rgb:
    """Exactly `front` where the opacity is 1, and exactly `back` where it is 0."""
    return np.asarray(cv2.blendLinear(front, back, opacity, 1 - opacity), np.uint8)


def paste(canvas: Rgb, sprite: Rgba, left_top: tuple[int, int], hidden_by: Mask) -> NDArray[np.float32]:
    """Draw on `canvas` in place, behind `hidden_by`. Returns the full-frame opacity that was drawn."""
    left, top = left_top
    window = np.s_[top : top + sprite.shape[0], left : left + sprite.shape[1]]
    opacity = np.zeros(canvas.shape[:2], np.float32)
    opacity[window] = sprite[..., 3] / 255 * ~hidden_by[window]
    canvas[window] = blend(np.ascontiguousarray(sprite[..., :3]), canvas[window], opacity[window])
    return opacity


def cover(scene: Rgb, size_wh: tuple[int, int]) -> Rgb:
    """The middle of the scene, scaled to fill the frame. It is cropped, never stretched."""
    height, width = scene.shape[:2]
    scale = min(width / size_wh[0], height / size_wh[1])
    crop_width, crop_height = (max(1, round(side * scale)) for side in size_wh)
    left, top = (width - crop_width) // 2, (height - crop_height) // 2
    return resized(scene[top : top + crop_height, left : left + crop_width], size_wh)
