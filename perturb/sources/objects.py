"""Photos that offer objects: annotated ones, or one folder a class."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.hashing import digest
from perturb.core.records import DonorObject, DonorPhoto, ImageRef, Instance, Photo, Polygons, Rle
from perturb.core.settings import Limits
from perturb.imaging.arrays import Mask
from perturb.imaging.outlines import resize_mask, to_rle
from perturb.sources.annotations.attach import placed
from perturb.sources.annotations.coco import CocoFile
from perturb.sources.annotations.export import Export
from perturb.sources.annotations.formats import annotations_in
from perturb.sources.annotations.marks import Annotations
from perturb.sources.annotations.matching import match_names
from perturb.sources.annotations.open_images import find_tables, read_open_images
from perturb.sources.folders import InputFolder
from perturb.sources.frames import Frame
from perturb.sources.images import is_cut_out, load_photo, read_frame, read_mask
from perturb.sources.sideways import is_in_doubt


def read_donor_photos(path: str) -> Iterator[DonorPhoto]:
    """Photos that are present and have objects, in a stable order."""
    folder, export = InputFolder(path), Export(path)
    if tables := find_tables(export):
        photos, remedy = read_open_images(folder, tables), "Add the photos that its CSVs describe."
    elif found := annotations_in(export):
        photos, remedy = _annotated(folder, found), "Put the photos' folders beside annotations/."
    else:
        photos = _class_folders(folder)
        remedy = "Give --objects a folder with photos and their annotations, or one subfolder for each class."
    first = next(photos, None)
    if first is None:
        raise InputError(f"{path} offers no objects. {remedy}")
    yield first
    yield from photos


def donor_mask(obj: DonorObject, photo: DonorPhoto, size_wh: tuple[int, int]) -> Mask | None:
    """The object's outline in the upright photo, resized to `size_wh`."""
    if obj.outline is None:
        return None
    if isinstance(obj.outline, ImageRef):
        return resize_mask(read_mask(obj.outline), size_wh)
    drawn_wh = obj.outline.size_wh if isinstance(obj.outline, Rle) else photo.size_wh or size_wh
    try:
        return resize_mask(Frame(drawn_wh).outline(obj.outline, drawn_wh), size_wh)
    except ValueError as error:
        raise BadPhotoError(
            f"The outline of {obj.id} is damaged ({error}). Correct the annotation."
        ) from error


def _annotated(folder: InputFolder, exports: list[Annotations]) -> Iterator[DonorPhoto]:
    seen: set[str] = set()
    for export in exports:
        found = {
            key: name
            for name, key in match_names(export.listed, set(folder.photos), set(), folder.path).items()
        }
        names = {key: found[key] for key in export.listed if key in found and found[key] not in seen}
        seen.update(names.values())
        frames = {key: frame for key, name in names.items() if (frame := _frame(folder.ref(name)))}
        if isinstance(export, CocoFile):
            ids = {key: f"coco:{key}" for key in frames}
            marks = export.marks(frames, compact={key for key in frames if frames[key].orientation == 1})
        else:
            ids, marks = {key: folder.id_of(names[key]) for key in frames}, export.marks(frames)
        for key, own in (pair for pair in marks.items() if pair[1].instances):
            photo = placed(Photo(ids[key], folder.ref(names[key])), own, "auto", [])
            if donor := _donor(photo, export.listed[key].names[0], frames[key]):
                yield donor


def _frame(ref: ImageRef) -> Frame | None:
    try:
        return read_frame(ref)
    except BadPhotoError:
        return None


def _donor(photo: Photo, file_name: str, frame: Frame) -> DonorPhoto | None:
    """None for a photo that is unlike its annotations: its cut-outs would be wrong."""
    try:
        if is_in_doubt(photo, frame):
            upright = load_photo(photo, Limits().max_pixels).instances
            photo = replace(photo, instances=upright, size_wh=frame.size_wh)
        objects = tuple(_object(photo, file_name, instance, frame) for instance in photo.instances or ())
    except ValueError:
        return None
    return DonorPhoto(photo.id, photo.image, objects, frame.size_wh, photo.license)


def _object(photo: Photo, file_name: str, instance: Instance, frame: Frame) -> DonorObject:
    outline, drawn_wh = instance.outline, photo.size_wh or frame.size_wh
    if isinstance(outline, Polygons) or (isinstance(outline, Rle) and frame.turn_for(outline.size_wh) != 1):
        outline = to_rle(frame.outline(outline, drawn_wh))
    # Every home-made file counts its ids from 1.
    mark = digest(file_name, instance.name, instance.box_xyxy)[:6]
    box = frame.fractions(instance.box_xyxy, drawn_wh)
    return DonorObject(f"{photo.id}:{instance.id}:{mark}", instance.name, box, outline, instance.crowd)


def _class_folders(folder: InputFolder) -> Iterator[DonorPhoto]:
    for name in folder.photos:
        parents = (folder.wrapper + name).split("/")[:-1]
        if not parents:
            continue
        ref, photo_id = folder.ref(name), folder.id_of(name)
        obj = DonorObject(photo_id, parents[-1])
        # A damaged file fails again when the bank reads it.
        with suppress(BadPhotoError):
            if not name.lower().endswith((".jpg", ".jpeg")) and is_cut_out(ref):
                obj = replace(obj, outline=ref)
        yield DonorPhoto(photo_id, ref, (obj,))
