"""Masks from boxes, by SAM."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from perturb.core.records import Box, Instance
from perturb.core.settings import Compute, SegmenterSettings
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.shapes import grown, instance_mask, share_covered
from perturb.vision.devices import quiet_libraries
from perturb.vision.segmenters.sam_network import SamNetwork

_PIXEL_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
_PIXEL_STD = np.array([58.395, 57.12, 57.375], np.float32)
_BOXES_A_BATCH = 32  # The decoder copies the photo's embedding for each box.
_SPECK_SHARE = 0.02
_PINHOLE_SHARE = 0.01
_BOX_SLACK = 0.15  # A detector's box can cut off the end of its object.
_AGREEMENT = 0.5
_FAINT = -1.5
_MOST_DOUBT = 0.35
_RIMS_A_SIDE = 125


class Sam:
    """`settings.model` is an official checkpoint file, or a transformers folder or hub id."""

    def __init__(self, settings: SegmenterSettings, compute: Compute) -> None:
        self._weights, self._size, self._compute = settings.model, settings.size, compute

    @cached_property
    def _network(self) -> SamNetwork:
        quiet_libraries()
        return SamNetwork(self._weights, self._size, self._compute)

    def segment(self, image: Rgb, boxes_xyxy: Sequence[Box], *, whole: bool = False) -> list[Mask]:
        if len(boxes_xyxy) == 0:
            return []
        size_wh = np.array(image.shape[1::-1])
        fitted_wh = np.maximum(1, np.rint(size_wh * self._size / size_wh.max())).astype(int)
        boxes = np.clip(np.array(boxes_xyxy, float), 0, np.tile(size_wh, 2))
        prompts = torch.from_numpy(boxes * np.tile(fitted_wh / size_wh, 2)).float()
        with torch.inference_mode():
            embedding = self._network.encode(self._pixels(image, *fitted_wh))
            batches = [
                self._network.decode(embedding, batch, several=whole)
                for batch in prompts.split(_BOXES_A_BATCH)
            ]
            logits = torch.cat(batches).float().cpu().numpy()
        return [self._mask(one, box, fitted_wh, size_wh) for one, box in zip(logits, boxes, strict=True)]

    def _pixels(self, image: Rgb, width: int, height: int) -> torch.Tensor:
        fitted = np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))
        square = np.zeros((self._size, self._size, 3), np.float32)
        square[:height, :width] = (fitted - _PIXEL_MEAN) / _PIXEL_STD
        return torch.from_numpy(square).permute(2, 0, 1)[None]

    def _mask(
        self,
        logits: NDArray[np.float32],
        box: NDArray[np.float64],
        fitted_wh: NDArray[np.int_],
        size_wh: NDArray[np.int_],
    ) -> Mask:
        mask = np.zeros(size_wh[::-1], bool)
        box_wh = box[2:] - box[:2]
        if box_wh.min() <= 0:
            return mask
        slack = _BOX_SLACK * box_wh + 2
        x0, y0 = np.maximum(0, box[:2] - slack).astype(int)
        x1, y1 = np.ceil(box[2:] + slack).astype(int)

        def near_box(guess: NDArray[np.float32]) -> NDArray[np.float32]:
            square = cv2.resize(guess, (self._size, self._size))
            full = cv2.resize(square[: fitted_wh[1], : fitted_wh[0]], size_wh.tolist())
            return np.asarray(full[y0:y1, x0:x1], np.float32)

        if len(logits) == 1:
            mask[y0:y1, x0:x1] = tidy(near_box(logits[0]) > 0)
        else:
            inner = (box[0] - x0, box[1] - y0, box[2] - x0, box[3] - y0)
            mask[y0:y1, x0:x1] = completed(
                near_box(joined(logits)), inner, round(size_wh.max() / _RIMS_A_SIDE)
            )
        return mask


def joined(guesses: NDArray[np.float32]) -> NDArray[np.float32]:
    """The likeliest guess, with each one that holds it or lies mostly in it. The rest are other things.

    A guess that stands alone gives way to two that agree: it is often the ground behind a thin thing.
    """

    def agree(one: Mask, other: Mask) -> bool:
        return max(share_covered(one, other), share_covered(other, one)) >= _AGREEMENT

    masks = guesses > 0
    for lead in masks:
        agreeing = guesses[[agree(lead, mask) for mask in masks]]
        if len(agreeing) > 1:
            return np.asarray(agreeing.max(axis=0))
    return np.asarray(guesses[0])


def completed(logits: NDArray[np.float32], box: Box, rim: int) -> Mask:
    """The mask, with the parts in its box that are faintly its own. Empty if too much of it is in doubt.

    `rim` is the width of the faint fringe that every outline has.
    """
    sure, faint = logits > 0, logits > _FAINT
    parts = faint & ~grown(sure, max(1, rim)) & instance_mask(Instance("", "", box), logits.shape[::-1])
    if parts.sum() > _MOST_DOUBT * sure.sum():
        return np.zeros_like(sure)
    return tidy(sure | (faint & grown(parts, max(1, rim))))


def tidy(mask: Mask) -> Mask:
    """Drop islands and fill enclosed holes that are tiny beside the largest part."""
    if not mask.any():
        return mask
    parts, areas = _parts(mask, connectivity=8)
    largest = areas[1:].max()
    kept: Mask = mask & (areas >= _SPECK_SHARE * largest)[parts]
    # The frame joins every gap that reaches the edge into one, which is never filled.
    gaps, areas = _parts(np.pad(~kept, 1, constant_values=True), connectivity=4)
    is_pinhole = areas < _PINHOLE_SHARE * largest
    is_pinhole[gaps[0, 0]] = False
    kept |= is_pinhole[gaps[1:-1, 1:-1]]
    return kept


def _parts(mask: Mask, connectivity: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=connectivity)
    return np.asarray(labels, np.int32), np.asarray(stats[:, cv2.CC_STAT_AREA], np.int32)
