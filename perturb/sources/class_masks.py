"""One PNG a photo, in which a pixel's value or colour is its class."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np
from PIL import Image

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.on_disk import DiskList
from perturb.core.records import ImageRef, Instance, Photo
from perturb.imaging.arrays import Mask
from perturb.imaging.outlines import mask_box, to_rle
from perturb.sources import files
from perturb.sources.annotations.export import folders_above, named
from perturb.sources.class_names import (
    FILE_NAME,
    VOC_LIST,
    VOC_NAMES,
    ClassNames,
    Colour,
    is_object,
    is_void,
    read_class_names,
    voc_colour,
)
from perturb.sources.folders import InputFolder, stem
from perturb.sources.frames import scaled
from perturb.sources.images import read_mask_image, rim

VOID = 255
_VOC_PALETTE = [part for value in range(VOID + 1) for part in voc_colour(value)]
_VOC_FILE = re.compile(r"20(0[7-9]|1[0-2])_\d{6}")
_MAX_COLOURS = 4096
_MOST_OF_RIM = 0.9
# Void that is thicker than this share of the photo's side is no border, and may hide an object.
_THICK_VOID = 0.04


def attach_class_masks(
    photos: Sequence[Photo], masks: Mapping[str, str], folder: InputFolder
) -> tuple[Sequence[Photo], list[str]]:
    """`masks` has the name in `folder` of each photo's mask, by photo id."""
    names, attached = _find_names(folder, sorted(masks.values())), DiskList[Photo]()
    for photo in photos:
        try:
            attached.append(_with_mask(photo, masks[photo.id], folder, names) if photo.id in masks else photo)
        except BadPhotoError:
            # Loading the photo fails in the same way, and makes a reject of it.
            damaged = Instance("mask", "", (0, 0, 0, 0), folder.ref(masks[photo.id]))
            attached.append(replace(photo, instances=(damaged,)))
    masked = [bool(photo.instances) for photo in attached if photo.id in masks]
    if masked and not any(masked):
        raise InputError(
            f"The masks in {folder.path} show no class of {names.source}. The value {VOID} means void; "
            f"if it is your object, give it a line there, like `{VOID} cat`."
        )
    notice = f"{folder.path} has Pascal VOC's file names and palette, so its classes are taken to be VOC's."
    return attached, [notice] if names is VOC_NAMES else []


def _find_names(folder: InputFolder, masks: list[str]) -> ClassNames:
    inside = [folder.ref(name) for name in folder.names]
    for refs in chain([inside], folders_above(folder.path, 1)):
        lists = [read_class_names(ref) for ref in named(refs, FILE_NAME.fullmatch)]
        for other in lists:
            if (other.by_value, other.by_colour) != (lists[0].by_value, lists[0].by_colour):
                raise InputError(f"{lists[0].source} and {other.source} differ. Remove one.")
        if lists:
            return lists[0]
    # Many tools borrow VOC's palette for other classes, so the palette alone proves nothing.
    if all(_VOC_FILE.fullmatch(stem(name)) for name in masks) and any(
        map(_is_like_voc, map(folder.ref, masks))
    ):
        return VOC_NAMES
    raise InputError(
        f"{folder.path} holds class masks, but nothing names their classes. Add classes.txt with a line for "
        "each value, like `1 cat`, or for each colour, like `cat:128,0,0`. "
        f"Pascal VOC's classes are, from 0: {VOC_LIST}."
    )


def _is_like_voc(ref: ImageRef) -> bool:
    image = read_mask_image(ref)
    return image.mode == "P" and image.getpalette() == _VOC_PALETTE and VOID in np.asarray(image)


def _with_mask(photo: Photo, name: str, folder: InputFolder, names: ClassNames) -> Photo:
    image = read_mask_image(folder.ref(name))
    regions: dict[str, Mask] = {}
    for label, region in _regions(image, names, files.describe(folder.ref(name))):
        regions[label] = regions.get(label, False) | region
    size_wh = photo.size_wh if photo.instances else image.size
    numbers = _object_numbers(name, folder, image.size)
    kept = list(photo.instances or ())
    drawn: list[Instance] = []
    for label in filter(is_object, sorted(regions)):
        known = [one for one in kept if one.name.lower() == label.lower()]
        if len(known) > 1 or any(one.crowd for one in known):
            continue  # The annotations tell them apart, and the mask cannot.
        kept = [one for one in kept if one not in known]
        for mask, is_single in _objects(regions[label], numbers):
            x0, y0, x1, y1 = scaled(mask_box(mask), image.size, size_wh or image.size)
            merged = not (is_single or known)
            instance = Instance(f"mask:{label}:{len(drawn)}", label, (x0, y0, x1, y1), to_rle(mask))
            drawn.append(replace(instance, crowd=merged, merged=merged))
    side = max(3, round(_THICK_VOID * max(image.size)))
    hides = any(_is_thick(region, side) for label, region in regions.items() if is_void(label))
    asked = photo.annotated_classes | (frozenset() if hides else names.classes)
    return replace(photo, instances=(*kept, *drawn), size_wh=size_wh, annotated_classes=asked)


def _regions(image: Image.Image, names: ClassNames, where: str) -> Iterator[tuple[str, Mask]]:
    codes, colours = _codes(image, by_colour=bool(names.by_colour))
    present = np.unique(codes).tolist()
    if len(present) > _MAX_COLOURS:
        raise InputError(f"{where} has over {_MAX_COLOURS:,} colours, like a photo. Give a mask of classes.")
    unknown = np.zeros(codes.shape, bool)
    examples = []
    for code in present:
        colour = (code >> 16, code >> 8 & 255, code & 255)
        label = _colour_label(colour, names) if colours else _value_label(code, names)
        if label and not code and is_object(label) and rim(codes == 0).mean() > _MOST_OF_RIM:
            raise InputError(
                f"{names.source} calls the value 0 {label!r}, but in {where} it surrounds the picture as a "
                "background does. Number the classes as the masks do, and call that one `background`."
            )
        if label:
            yield label, codes == code
        else:
            unknown |= codes == code
            examples.append(f"the colour {colour}" if colours else f"the value {code}")
    # Smoothing blends the colours of two classes along their border.
    if examples and (not colours or _is_thick(unknown, 4)):
        raise InputError(
            f"{where} has {examples[0]}, which {names.source} does not name. "
            "Add a line for it, like `1 cat` for a value or `cat:128,0,0` for a colour."
        )
    yield "void", unknown


def _codes(image: Image.Image, by_colour: bool) -> tuple[np.ndarray, bool]:
    """A number for each pixel, and whether it is a packed colour and not a value."""
    if image.mode.startswith(("1", "L", "I")) or (image.mode == "P" and not by_colour):
        return np.atleast_3d(np.asarray(image))[..., 0].astype(np.int64), False
    red, green, blue, alpha = np.moveaxis(np.asarray(image.convert("RGBA")).astype(np.int64), 2, 0)
    if not by_colour and np.array_equal(red, green) and np.array_equal(red, blue):
        return red * (alpha > 0), False
    return (red << 16 | green << 8 | blue) * (alpha > 0), True


def _value_label(value: int, names: ClassNames) -> str | None:
    usual = {0: "background", VOID: "void", 2**16 - 1: "void"}
    return names.by_colour.get((value,) * 3) or names.by_value.get(value) or usual.get(value)


def _colour_label(colour: Colour, names: ClassNames) -> str | None:
    usual = {(0, 0, 0): "background", voc_colour(VOID): "void", (VOID,) * 3: "void"}
    return names.by_colour.get(colour) or usual.get(colour)


def _is_thick(region: Mask, side: int) -> bool:
    return bool(cv2.erode(region.astype(np.uint8), np.ones((side, side), np.uint8), borderValue=(0,)).any())


def _object_numbers(name: str, folder: InputFolder, size_wh: tuple[int, int]) -> np.ndarray | None:
    """From the mask in `SegmentationObject`, which VOC and CVAT put beside `SegmentationClass`."""
    twin = name.replace("SegmentationClass/", "SegmentationObject/")
    if twin == name or not folder.holds(twin):
        return None
    image = read_mask_image(folder.ref(twin))
    return _codes(image, by_colour=False)[0] if image.size == size_wh else None


def _objects(region: Mask, numbers: np.ndarray | None) -> list[tuple[Mask, bool]]:
    """The parts of a class's region, each with whether it is known to be one object."""
    if numbers is None:
        return [(region, False)]
    return [(region & (numbers == number), number != 0) for number in np.unique(numbers[region]).tolist()]
