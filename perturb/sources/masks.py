"""A user's own masks: a class mask for each photo, or `MASKS/<photo without suffix>/<class>_<n>.png`."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.on_disk import DiskList
from perturb.core.phrases import counted
from perturb.core.records import ImageRef, Instance, Photo
from perturb.imaging.outlines import mask_box
from perturb.sources import files
from perturb.sources.annotations.marks import Listed
from perturb.sources.annotations.matching import match_names
from perturb.sources.class_masks import attach_class_masks
from perturb.sources.folders import InputFolder, stem
from perturb.sources.images import read_mask
from perturb.sources.notices import PhotoNames, such_as

_ENDING = re.compile(r"[-_.](mask|seg|segmentation|labels?|gt|L)$")
_VOC_FOLDER = re.compile(r"\bSegmentation(Class|Object)/")


def without_masks(images: InputFolder, masks_path: str) -> list[str]:
    """The photos of a folder that may hold the masks too."""
    masks_path = files.absolute(masks_path)
    apart = masks_path.startswith(f"{images.path}/")
    bare_names = Counter(posixpath.splitext(name)[0] for name in images.photos)

    def is_mask(name: str) -> bool:
        if not files.describe(images.ref(name)).startswith(f"{masks_path}/"):
            return False
        bare, suffix = posixpath.splitext(name)
        beside_photo = bare_names[bare] > 1 or posixpath.dirname(name) in bare_names
        named_so = _ENDING.search(bare) or _VOC_FOLDER.search(name)
        return apart or (suffix.lower() == ".png" and bool(beside_photo or named_so))

    return [name for name in images.photos if not is_mask(name)]


def attach_masks(
    photos: Sequence[Photo], names: PhotoNames, folder: InputFolder
) -> tuple[Sequence[Photo], list[str]]:
    """The photos, and notices. A mask takes the place of a photo's annotated objects of the same class."""
    taken = {f"{names.root}/{name}" for name in (*names.by_id.values(), *names.others)}
    pictures = [name for name in folder.photos if files.describe(folder.ref(name)) not in taken]
    pngs = [name for name in pictures if name.lower().endswith(".png")]
    by_folder: dict[str, list[str]] = {}
    for name in pngs:
        by_folder.setdefault(posixpath.dirname(name) or folder.wrapper.rstrip("/"), []).append(name)
    keys = {photo_id: posixpath.splitext(name)[0] or photo_id for photo_id, name in names.by_id.items()}
    notices: list[str] = []
    if not by_folder.keys().isdisjoint(keys.values()):
        refs = {key: [folder.ref(name) for name in found] for key, found in by_folder.items()}
        photos = DiskList(_with_masks(photo, refs.get(keys[photo.id], [])) for photo in photos)
        known = {*keys.values(), *(posixpath.splitext(name)[0] for name in names.others)}
        used = {name for key in known for name in by_folder.get(key, ())}
    else:
        of_name = _class_masks(pngs, names, folder)
        masks = {id_: of_name[name or id_] for id_, name in names.by_id.items() if (name or id_) in of_name}
        if not masks:
            example = f"{folder.path}/{keys[photos[0].id]}"
            raise InputError(
                f"{folder.path} holds no mask for any photo. "
                f"Give {example}.png for all of a photo's classes, or {example}/<class>.png for each object."
            )
        photos, notices = attach_class_masks(photos, masks, folder)
        used = {*of_name.values(), *(name for name in pngs if "SegmentationObject/" in name)}
    if unused := [name for name in pictures if name not in used]:
        notices.append(
            f"--masks: passed over {counted(len(unused), 'picture')}, {such_as(unused)}. "
            "A mask is a PNG that is named after its photo, or lies in a folder that is."
        )
    return photos, notices


def _class_masks(pngs: list[str], names: PhotoNames, folder: InputFolder) -> dict[str, str]:
    """By the photo's name, or by its id if it has none."""
    listed = {}
    for name in pngs:
        path, bare = files.describe(folder.ref(name)), posixpath.splitext(name)[0]
        if "/SegmentationObject/" not in path:
            listed[name] = Listed((bare, _ENDING.sub("", bare)), posixpath.dirname(path))
    asked = {name or photo_id for photo_id, name in names.by_id.items()}
    return match_names(listed, asked, set(names.others), names.root)


def _with_masks(photo: Photo, refs: list[ImageRef]) -> Photo:
    if not refs:
        return photo
    size_wh = photo.size_wh
    drawn = []
    for ref in refs:
        file_stem = stem(ref.member or ref.path)
        name = re.sub(r"_\d+$", "", file_stem).replace("_", " ")
        instance = Instance(f"mask:{file_stem}", name, (0, 0, 0, 0), ref)
        try:
            mask = read_mask(ref)
        except BadPhotoError:
            # Loading the photo fails in the same way, and makes a reject of it.
            drawn.append(instance)
            continue
        if not mask.any():
            continue
        height, width = mask.shape
        if not photo.instances:
            size_wh = size_wh or (width, height)
        x_scale, y_scale = (size_wh[0] / width, size_wh[1] / height) if size_wh else (1, 1)
        x0, y0, x1, y1 = mask_box(mask)
        drawn.append(replace(instance, box_xyxy=(x0 * x_scale, y0 * y_scale, x1 * x_scale, y1 * y_scale)))
    names = {instance.name.lower() for instance in drawn}
    others = [instance for instance in photo.instances or () if instance.name.lower() not in names]
    return replace(photo, instances=(*others, *drawn), size_wh=size_wh) if drawn else photo
