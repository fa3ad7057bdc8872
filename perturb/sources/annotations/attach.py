"""Giving photos their annotations, and saying what was left over."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.on_disk import DiskList
from perturb.core.phrases import counted
from perturb.core.records import Photo
from perturb.sources.annotations.coco import CocoFile
from perturb.sources.annotations.marks import Annotations, Marks
from perturb.sources.annotations.matching import match_ids, match_names
from perturb.sources.frames import Frame, same_shape
from perturb.sources.images import read_frame
from perturb.sources.notices import PhotoNames, such_as
from perturb.sources.sideways import UNIT, redrawn


def attach_instances(
    photos: Sequence[Photo], names: PhotoNames, exports: Sequence[Annotations], drawn_on: str
) -> tuple[Sequence[Photo], list[str]]:
    """The photos, and notices. Of several exports, the first that lists a photo speaks for it."""
    found: dict[str, tuple[Mapping[str, Marks], str]] = {}
    matched: set[str] = set()
    strays: list[str] = []
    notices: list[str] = []
    ids = [photo.id for photo in photos]
    for export in exports:
        keys, unused = _keys(export, names)
        wanted = {id_: keys[id_] for id_ in ids if id_ in keys and id_ not in matched}
        marks = export.marks(dict.fromkeys(wanted.values()))
        found |= {photo_id: (marks, key) for photo_id, key in wanted.items()}
        if twice := sorted(matched & keys.keys()):
            notices.append(
                f"{export.name}: passed over {counted(len(twice), 'photo')} that another file annotates too, "
                f"{such_as(twice)}."
            )
        matched |= keys.keys()
        strays += unused
        notices += export.notices
    if not matched:
        photo_id, name = next(iter(names.by_id.items()))
        own = f" It names others, {such_as(strays)}." if strays else ""
        raise InputError(
            f"{exports[0].name} annotates none of the photos, such as {name or photo_id}.{own} "
            "Give --instances the annotations of these photos."
        )
    annotated, empty = DiskList[Photo](), []
    unread: dict[str, list[tuple[str, str]]] = {}
    for photo in photos:
        if photo.id not in found:
            annotated.append(photo)
            continue
        marks, key = found[photo.id]
        its = marks[key]
        annotated.append(placed(photo, its, drawn_on, notices))
        empty += [] if its.instances else [photo.id]
        unread |= {photo.id: its.unread} if its.unread else {}
    return annotated, [*dict.fromkeys(notices), *_left_over(empty, unread, strays)]


def placed(photo: Photo, marks: Marks, drawn_on: str, notices: list[str]) -> Photo:
    """The photo with its objects. Where it is known what they were drawn on, they are in upright pixels."""
    marks = marks.cautious()
    annotated = replace(
        photo,
        instances=tuple(marks.instances),
        size_wh=marks.size_wh,
        annotated_classes=marks.asked,
        license=marks.license or photo.license,
    )
    if drawn_on == "auto" and marks.size_wh != UNIT and marks.drawn_on is None:
        return annotated
    try:
        frame = read_frame(photo.image)
    except BadPhotoError:
        # Loading the photo fails in the same way, and makes a reject of it.
        return photo if marks.size_wh == UNIT else annotated
    if marks.size_wh == UNIT:
        if drawn_on == "auto" and frame.orientation != 1 and marks.drawn_on is None:
            notices.append(
                "Some photos are turned by their EXIF tag. Their annotations state no size, and are taken as "
                "drawn upright. If your tool showed them unturned, add --set drawn_on=stored."
            )
        return redrawn(annotated, frame, "stored" if drawn_on == "stored" else "stretched")
    meaning = _meaning(marks, frame, drawn_on)
    return redrawn(annotated, frame, meaning) if meaning else annotated


def _meaning(marks: Marks, frame: Frame, drawn_on: str) -> str | None:
    """None where the objects are right as they stand, or fit the photo in no way."""
    if drawn_on == "stored":
        fits = marks.size_wh is None or same_shape(marks.size_wh, frame.stored_wh)
        return drawn_on if fits and frame.orientation != 1 else None
    if marks.size_wh and frame.is_sideways(marks.size_wh):
        return marks.drawn_on if drawn_on == "auto" else drawn_on
    return None


def _keys(export: Annotations, names: PhotoNames) -> tuple[dict[str, str], list[str]]:
    """The export's key for each photo's id, and the names that it lists of photos that are not there."""
    by_name = match_names(export.listed, set(names.by_id.values()) - {""}, set(names.others), names.root)
    keys = {photo_id: by_name[name] for photo_id, name in names.by_id.items() if name in by_name}
    taken = set(by_name.values())
    if isinstance(export, CocoFile):
        unmatched = {id_: name for id_, name in names.by_id.items() if id_ not in keys and id_ not in taken}
        keys |= match_ids(export.listed, unmatched, set(names.by_id))
    taken.update(keys.values())
    return keys, [one.names[0] for key, one in export.listed.items() if key not in taken]


def _left_over(empty: list[str], unread: Mapping[str, list[tuple[str, str]]], strays: list[str]) -> list[str]:
    notices = []
    if strays:
        notices.append(
            f"--instances: passed over the annotations of {counted(len(strays), 'photo')}, "
            f"{such_as(strays)}. Each matches no photo, or more than one."
        )
    if empty:
        notices.append(f"--instances marks no object in {counted(len(empty), 'photo')}, {such_as(empty)}.")
    if kinds := Counter(kind for shapes in unread.values() for kind, _ in shapes):
        tally = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.most_common())
        notices.append(
            f"Passed over {counted(kinds.total(), 'annotation')} with no usable box or outline ({tally}), in "
            f"photos {such_as(list(unread))}. "
            "Other objects of the same class there are not counted or removed."
        )
    return notices
