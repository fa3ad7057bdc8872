"""Telling apart the objects in a class mask, where two that touch are one region."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from perturb.core.records import Box, Instance
from perturb.imaging.arrays import Mask
from perturb.imaging.boxes import iou, padded, share_inside
from perturb.imaging.outlines import mask_box, to_rle
from perturb.imaging.shapes import instance_mask
from perturb.vision.detection import Detection, Thresholds

_SAME_OBJECT_IOU = 0.7
_PIECE_IN_BOX = 0.85
_RIVAL_IN_BOX = 0.5
_BOX_MARGIN = 0.03


def parted(
    instances: Iterable[Instance],
    detections: Sequence[Detection],
    thresholds: Thresholds,
    size_wh: tuple[int, int],
) -> list[Instance]:
    """Pieces of a `merged` region become an object where the detector sees just one. Others stay a crowd."""
    found: list[Instance] = []
    for instance in instances:
        seen = [d for d in detections if d.name == instance.name and d.score >= thresholds.even]
        found += _objects(instance, seen, thresholds.sure, size_wh) if instance.merged else [instance]
    return found


def _objects(
    region: Instance, seen: list[Detection], sure: float, size_wh: tuple[int, int]
) -> Iterator[Instance]:
    left = instance_mask(region, size_wh).copy()
    labels = cv2.connectedComponents(left.astype(np.uint8))[1].astype(np.intp)
    areas = np.bincount(labels.ravel())
    # The smallest first, so that a near object's box does not take in a far one.
    for number, detection in enumerate(sorted(seen, key=lambda d: _longer_side(d.box_xyxy))):
        if detection.score < sure:
            continue
        x0, y0, x1, y1 = padded(detection.box_xyxy, _BOX_MARGIN * _longer_side(detection.box_xyxy), size_wh)
        inside = np.bincount(labels[y0:y1, x0:x1].ravel(), minlength=len(areas))
        mask = left & (inside >= _PIECE_IN_BOX * areas)[labels]
        box = mask_box(mask)
        if iou(box, detection.box_xyxy) >= _SAME_OBJECT_IOU and not any(_is_another(d, box) for d in seen):
            left &= ~mask
            yield replace(_part(region, mask), id=f"{region.id}.{number}", crowd=False, merged=False)
    if left.any():
        yield _part(region, left)


def _is_another(detection: Detection, box: Box) -> bool:
    other = detection.box_xyxy
    return iou(other, box) < _SAME_OBJECT_IOU and share_inside(other, box) >= _RIVAL_IN_BOX


def _longer_side(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def _part(region: Instance, mask: Mask) -> Instance:
    return replace(region, box_xyxy=mask_box(mask), outline=to_rle(mask))
