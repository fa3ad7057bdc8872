"""COCO instance annotations."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from perturb.core.errors import InputError
from perturb.core.on_disk import DiskGroups
from perturb.core.phrases import counted
from perturb.core.records import Box, ImageRef, Instance, Polygons, Rle
from perturb.imaging.outlines import expand_runs, mask_box, polygons_to_rle, runs_to_rle, to_mask
from perturb.imaging.shapes import wholeness
from perturb.sources.annotations.export import Export, base_name
from perturb.sources.annotations.marks import (
    MAX_COORDINATE,
    Annotations,
    Listed,
    Marks,
    StoredMarks,
    paintable,
)
from perturb.sources.formats import Format, recognise
from perturb.sources.json_files import JsonFile, as_text, required

_ONE_PIECE = 0.9


@dataclass(frozen=True, slots=True)
class CocoImage:
    id: str
    file_name: str
    size_wh: tuple[int, int] | None
    license: str | None


class CocoFile:
    def __init__(self, ref: ImageRef) -> None:
        self.refs = [ref]
        self.notices: list[str] = []
        self._document = JsonFile(ref)
        self.name = self._document.name

    @cached_property
    def categories(self) -> dict[str, str]:
        records = self._document.records("categories")
        return {required(record, "id", where): required(record, "name", where) for where, record in records}

    @cached_property
    def images(self) -> dict[str, CocoImage]:
        licenses = {
            as_text(record.get("id"), where): as_text(record.get("url") or record.get("name"), where)
            for where, record in self._document.records("licenses")
        }
        images: dict[str, CocoImage] = {}
        for where, record in self._document.records("images"):
            image = CocoImage(
                required(record, "id", where),
                required(record, "file_name", where).replace("\\", "/"),
                _size(record, where),
                licenses.get(as_text(record.get("license"), where)) or None,
            )
            if images.setdefault(image.id, image) != image:
                raise InputError(f"{where} repeats the image id {image.id}. Give each image its own id.")
        return images

    @cached_property
    def listed(self) -> dict[str, Listed]:
        return {image.id: Listed((image.file_name,)) for image in self.images.values()}

    def marks(self, keys: Iterable[str], compact: Container[str] = ()) -> Mapping[str, Marks]:
        """The polygons of the images in `compact` are encoded, and then take far less memory."""
        counts = dict.fromkeys(keys, 0)
        return StoredMarks(self._each_marks(counts, compact) if counts else ())

    def _each_marks(self, counts: dict[str, int], compact: Container[str]) -> Iterator[tuple[str, Marks]]:
        info = self._document.value("info")
        from_label_studio = isinstance(info, dict) and info.get("contributor") == "Label Studio"
        drawn_on, asked = "stretched" if from_label_studio else None, frozenset(self.categories.values())
        found, from_cvat, only_crowds = self._by_image(counts, compact)
        cleared = lone = 0
        for image in map(self.images.__getitem__, counts):
            instances = _without_repeats(found.get(image.id, []))
            for index, one in enumerate(instances if from_cvat or only_crowds else ()):
                # CVAT sets `iscrowd` on every mask, to say that it is run-length encoded.
                if one.crowd and isinstance(one.outline, Rle) and (from_cvat or _is_one_piece(one.outline)):
                    instances[index] = replace(one, crowd=False)
                    cleared += 1
            # COCO's own crowds are what was left after outlining some of the class, and need no word.
            outlined = {one.name for one in instances if not one.crowd}
            lone += sum(one.name not in outlined for one in instances)
            yield image.id, Marks(image.size_wh, asked, instances, drawn_on=drawn_on, license=image.license)
        if cleared:
            self.notices.append(
                f"{self.name} sets iscrowd on its masks as CVAT does, whatever they show. "
                f"Each of {counted(cleared, 'mask')} is taken as one object."
            )
        if lone:
            self.notices.append(
                f"{self.name} sets iscrowd on {counted(lone, 'annotation')}, which are taken as groups "
                "and are not edited. Set iscrowd to 0 where one shows a single object."
            )

    def _by_image(
        self, counts: dict[str, int], compact: Container[str]
    ) -> tuple[DiskGroups[tuple[str, Instance]], bool, bool]:
        """Those of the images in `counts`; whether CVAT wrote them; whether every mask is called a crowd."""
        found = DiskGroups[tuple[str, Instance]]()
        from_cvat, only_crowds, orphans = False, True, 0
        for where, record in self._document.records("annotations"):
            image_id = required(record, "image_id", where)
            from_cvat |= isinstance(about := record.get("attributes"), dict) and "occluded" in about
            only_crowds = only_crowds and (_is_crowd(record, where) or not record.get("segmentation"))
            if image_id not in counts:
                orphans += image_id not in self.images
                continue
            encode_at = self.images[image_id].size_wh if image_id in compact else None
            instance = self._instance(record, where, f"{image_id}-{counts[image_id]}", encode_at)
            found.add(image_id, (where, instance))
            counts[image_id] += 1
        if orphans:
            self.notices.append(
                f"{self.name}: passed over {counted(orphans, 'annotation')} of images that it does not list."
            )
        return found, from_cvat, only_crowds

    def _instance(
        self, record: dict[str, Any], where: str, default_id: str, encode_at: tuple[int, int] | None
    ) -> Instance:
        category = required(record, "category_id", where)
        if category not in self.categories:
            raise InputError(
                f"{where} has category_id {category}, which is not in 'categories'. Add it there."
            )
        try:
            outline = _outline(record.get("segmentation"))
            box = _box(record.get("bbox"), outline)
        except (ValueError, TypeError, KeyError, OverflowError) as error:
            raise InputError(
                f"{where} has a bad bbox or segmentation ({error}). "
                "Give [x, y, width, height], and polygons or a run-length encoding."
            ) from error
        if encode_at and isinstance(outline, Polygons):
            outline = polygons_to_rle(outline, encode_at)
        crowd = _is_crowd(record, where)
        return Instance(
            as_text(record.get("id"), where) or default_id, self.categories[category], box, outline, crowd
        )


def find_coco(export: Export) -> list[Annotations]:
    """Captions and keypoints have the same layout, and are passed over when `instances` files exist."""
    refs = [ref for name, ref in export.refs.items() if name.lower().endswith((".json", ".json.gz"))]
    found = list(_instance_files(refs))
    return found or list(
        _instance_files([export.refs[n] for n, head in export.heads.items() if head[:1] == "{"])
    )


def _instance_files(refs: list[ImageRef]) -> Iterator[Annotations]:
    named = [ref for ref in refs if base_name(ref).startswith("instances")]
    return (CocoFile(ref) for ref in named or refs if recognise(ref) is Format.COCO)


def _without_repeats(located: list[tuple[str, Instance]]) -> list[Instance]:
    by_id: dict[str, Instance] = {}
    for where, instance in located:
        if by_id.setdefault(instance.id, instance) != instance:
            raise InputError(f"{where} repeats the id {instance.id}. Give each annotation its own id.")
    return list(by_id.values())


def _is_crowd(record: dict[str, Any], where: str) -> bool:
    return as_text(record.get("iscrowd"), where).lower() in ("1", "yes", "true")


def _is_one_piece(mask: Rle) -> bool:
    return wholeness(to_mask(mask, mask.size_wh)) >= _ONE_PIECE


def _size(record: dict[str, Any], where: str) -> tuple[int, int] | None:
    try:
        width, height = (int(float(record.get(key) or 0)) for key in ("width", "height"))
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{where} has a width or height that is no number. Give them in pixels.") from error
    return (width, height) if width > 0 and height > 0 else None


def _numbers(values: Any) -> tuple[float, ...]:
    numbers = tuple(float(value) + 0.0 for value in values)  # The addition turns -0.0 into 0.0.
    if numbers and not (math.isfinite(sum(numbers)) and max(map(abs, numbers)) < MAX_COORDINATE):
        raise ValueError("a coordinate is out of range")
    return numbers


def _outline(segmentation: Any) -> Polygons | Rle | None:
    if not segmentation:
        return None
    if isinstance(segmentation, dict):
        height, width = map(int, segmentation["size"])
        counts = segmentation["counts"]
        return runs_to_rle(
            expand_runs(counts) if isinstance(counts, str) else counts, paintable((width, height))
        )
    rings = [
        _numbers(ring) for ring in (segmentation if isinstance(segmentation[0], list) else [segmentation])
    ]
    if any(len(ring) % 2 for ring in rings):
        raise ValueError("a polygon has an odd count of coordinates")
    enclosing = tuple(ring for ring in rings if len(ring) >= 6)
    return Polygons(enclosing) if enclosing else None


def _box(bbox: Any, outline: Polygons | Rle | None) -> Box:
    if bbox:
        x, y, width, height = _numbers(bbox)
        return (min(x, x + width), min(y, y + height), max(x, x + width), max(y, y + height))
    if isinstance(outline, Rle):
        return mask_box(to_mask(outline, outline.size_wh))
    if outline is None:
        raise ValueError("it has neither")
    xs, ys = ([value for ring in outline.rings for value in ring[axis::2]] for axis in (0, 1))
    return (min(xs), min(ys), max(xs), max(ys))
