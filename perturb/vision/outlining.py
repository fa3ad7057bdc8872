"""From boxes to outlines, and from outlines to one instance an object."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from perturb.core.records import Instance
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.boxes import intersection, iou
from perturb.imaging.matte import spread
from perturb.imaging.measures import around
from perturb.imaging.outlines import mask_box, to_rle
from perturb.imaging.shapes import grown, instance_mask, share_covered, union
from perturb.language.lexicon import Lexicon
from perturb.vision.detection import Segmenter

_MIN_FIT = 0.6
_MIN_DETECTED_FIT = 0.7  # A detector's box is tight, so an outline that falls short of it lacks a part.
_WITHIN = 0.7
_MIN_AGREEMENT = 0.68
_UNLIKE = 45
_STRAY = 0.04  # Of an object's size: the most that a drawn outline misses it by.


def outlined(
    image: Rgb,
    instances: list[Instance],
    segmenter: Callable[[], Segmenter],
    lexicon: Lexicon,
    *,
    whole: bool = True,
) -> list[Instance]:
    """Give every box an outline, in one pass. One whose outline does not fit its box is left out."""
    boxed = [instance for instance in instances if instance.outline is None]
    if not boxed:
        return instances
    masks = dict(
        zip(boxed, segmenter().segment(image, [i.box_xyxy for i in boxed], whole=whole), strict=True)
    )
    for instance in boxed:
        if lexicon.is_a(instance.name, "tableware", "container"):  # SAM leaves out what is in a cup.
            masks[instance] = binary_fill_holes(masks[instance])
    return [
        replace(i, outline=to_rle(masks[i]), box_xyxy=mask_box(masks[i])) if i in masks else i
        for i in instances
        if i not in masks
        or iou(mask_box(masks[i]), i.box_xyxy) >= (_MIN_FIT if i.score is None else _MIN_DETECTED_FIT)
    ]


def refined(image: Rgb, masks: list[Mask], segmenter: Segmenter) -> list[Mask]:
    """The segmenter's outlines from close by, where they agree with the drawn ones. Those cut corners."""
    if not masks or not all(mask.any() for mask in masks):
        return masks
    whole = union(masks, image.shape)
    window = around(whole, round(0.15 * np.sqrt(whole.sum())) + 4)
    found = segmenter.segment(np.ascontiguousarray(image[window]), [mask_box(one[window]) for one in masks])
    results = []
    for drawn, seen in zip(masks, found, strict=True):
        own, stray = drawn[window], max(2, round(_STRAY * np.sqrt(drawn.sum())))
        results.append(drawn.copy())
        if (own & seen).sum() >= _MIN_AGREEMENT * (own | seen).sum():
            results[-1][window] = (
                (seen & grown(own, stray)) | _own_parts(image[window], own, seen) | grown(own, -3 * stray)
            )
    return results


def _own_parts(image: Rgb, drawn: Mask, seen: Mask) -> Mask:
    """What the segmenter leaves out and is unlike the background, such as a hat. It may be asked about."""
    pixels = cv2.GaussianBlur(image, (0, 0), 1.5).astype(np.float32)
    unlike = np.linalg.norm(pixels - spread(pixels, ~grown(drawn, 2)), axis=2) > _UNLIKE
    return grown(grown(drawn & ~seen & unlike, -3), 5) & drawn


def without_repeats(instances: list[Instance], size_wh: tuple[int, int]) -> list[Instance]:
    """Drop each detected part of an object, and each group whose members were found too.

    Boxes cannot tell these from a child who stands before an adult. Outlines can.
    """

    def is_within(inner: Instance, outer: Instance) -> bool:
        if inner is outer or inner.name != outer.name or not intersection(inner.box_xyxy, outer.box_xyxy):
            return False
        small, large = instance_mask(inner, size_wh), instance_mask(outer, size_wh)
        return (small.sum(), inner.id) < (large.sum(), outer.id) and share_covered(small, large) >= _WITHIN

    def is_group(outer: Instance) -> bool:
        inside = [one for one in instances if is_within(one, outer)]
        members = [one for one in inside if not any(is_within(one, other) for other in inside)]
        return len(members) > 1 or any(one.score is None for one in members)

    singles = [one for one in instances if one.score is None or not is_group(one)]
    return [one for one in singles if one.score is None or not any(is_within(one, o) for o in singles)]
