"""From a recipe's inputs to photos with their questions and objects."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from perturb.core.errors import InputError
from perturb.core.hashing import digest
from perturb.core.records import ImageRef, Photo
from perturb.core.rejects import Reject
from perturb.core.settings import Inputs
from perturb.sources import files
from perturb.sources.coco import CocoFile, find_coco_files, path_matcher
from perturb.sources.folders import InputFolder
from perturb.sources.formats import Format, find_document
from perturb.sources.gqa import read_gqa, read_gqa_text
from perturb.sources.masks import attach_masks
from perturb.sources.question_files import is_gqa, question_files
from perturb.sources.questions import QuestionRecord, group_by_photo
from perturb.sources.source import InputFiles


@dataclass(frozen=True, slots=True)
class SourcePhotos:
    """A larger limit only appends to `photos`. `input_sha256` is keyed by role, such as `questions`."""

    photos: tuple[Photo, ...]
    rejects: tuple[Reject, ...]
    input_sha256: Mapping[str, str]


def read_photos(inputs: Inputs, limit: int | None, *, pictures: bool = True) -> SourcePhotos:
    """Without `pictures` the caller reads only text, and the photos need not be there."""
    given = InputFiles(inputs, pictures)
    if inputs.scene_graphs or (inputs.questions and is_gqa(inputs.questions)):
        return _read_gqa(given, limit)
    named: dict[str, str] = {}
    photos, rejects = group_by_photo(_checked(_entries(given), given, named), limit)
    if inputs.instances:
        coco_files = find_coco_files(inputs.instances)
        given.documents["instances"] = [coco.ref for coco in coco_files]
        photos = _attach_instances(photos, named, coco_files)
    if inputs.masks:
        photos = attach_masks(photos, named, InputFolder(inputs.masks))
    hashes = {role: _hash(refs) for role, refs in given.documents.items()}
    return SourcePhotos(tuple(photos), tuple(rejects), hashes)


def _read_gqa(given: InputFiles, limit: int | None) -> SourcePhotos:
    inputs = given.inputs
    if inputs.questions and not given.pictures:
        ref = find_document(inputs.questions, "--questions", [Format.GQA_QUESTIONS])[0]
        return SourcePhotos(tuple(read_gqa_text(ref, limit)), (), {"questions": _hash([ref])})
    if not (inputs.questions and inputs.images) or inputs.answers or inputs.instances or inputs.masks:
        raise InputError(
            "GQA is read from --questions, --scene-graphs and --images. "
            "Give those, and no --answers, --instances or --masks."
        )
    refs = {"questions": find_document(inputs.questions, "--questions", [Format.GQA_QUESTIONS])[0]}
    if path := inputs.scene_graphs:
        refs["scene_graphs"] = find_document(path, "--scene-graphs", [Format.GQA_SCENE_GRAPHS])[0]
    photos, rejects = read_gqa(refs["questions"], refs.get("scene_graphs"), given.images, limit)
    return SourcePhotos(tuple(photos), tuple(rejects), {role: _hash([ref]) for role, ref in refs.items()})


def _entries(given: InputFiles) -> Iterable[QuestionRecord]:
    inputs = given.inputs
    if inputs.questions:
        refs, source = question_files(inputs.questions, with_photos=given.pictures and not inputs.images)
        given.documents["questions"] = refs
        return source.read(given, refs)
    if inputs.answers:
        raise InputError(f"{inputs.answers} is given without questions. Add --questions.")
    if not inputs.images:
        raise InputError("There is nothing to read. Give --questions, --images or both.")
    folder = given.images
    masks = (f"{files.absolute(inputs.masks)}/",) if inputs.masks else ()
    names = [name for name in folder.photos if not folder.ref(name).path.startswith(masks)]
    return (QuestionRecord(folder.path, name, folder.ref(name), name, None) for name in names)


def _checked(
    entries: Iterable[QuestionRecord], given: InputFiles, named: dict[str, str]
) -> Iterator[QuestionRecord]:
    """Refuse an input that has no photo at all, and note every photo's file name in `named`."""
    first, found = None, not given.pictures
    for entry in entries:
        first = first or entry
        named.setdefault(entry.photo_id, entry.file_name)
        found = found or entry.image.column is not None or given.images.holds(entry.file_name)
        yield entry
    if first is None and given.inputs.questions:
        raise InputError(f"{given.inputs.questions} holds no questions. Add at least one.")
    if first is None:
        raise InputError(f"{given.inputs.images} holds no photos. Point --images at JPEG or PNG files.")
    if not found:
        raise InputError(
            f"{given.images.path} holds none of the {len(named)} photos in the questions, such as "
            f"{first.file_name} ({first.where}). Point --images at their folder."
        )


def _attach_instances(
    photos: list[Photo], named: Mapping[str, str], coco_files: list[CocoFile]
) -> list[Photo]:
    annotated: dict[str, Photo] = {}
    any_match = False
    for coco in coco_files:
        image_ids = _match(named, coco)
        any_match = any_match or bool(image_ids)
        wanted = [photo for photo in photos if photo.id in image_ids and photo.id not in annotated]
        instances = coco.instances(image_ids[photo.id] for photo in wanted)
        classes = frozenset(coco.categories.values()) if wanted else frozenset()
        for photo in wanted:
            image = coco.images[image_ids[photo.id]]
            annotated[photo.id] = replace(
                photo,
                instances=tuple(instances[image.id]),
                size_wh=image.size_wh,
                annotated_classes=classes,
                license=image.license,
            )
    if not any_match:
        photo_id, name = next(iter(named.items()))
        raise InputError(
            f"{coco_files[0].name} annotates none of the photos, such as {name or photo_id}. "
            "Give --instances the file of the same split."
        )
    return [annotated.get(photo.id, photo) for photo in photos]


def _match(named: Mapping[str, str], coco: CocoFile) -> dict[str, str]:
    """COCO's id for each photo: by file name, or else by the id that the questions state."""
    ids_by_name = {image.file_name: image.id for image in coco.images.values()}
    find_annotated, find_photo = path_matcher(ids_by_name), path_matcher(set(named.values()))
    matches = {}
    for photo_id, file_name in named.items():
        # Both ways, so that photos of one name in two folders never share a record.
        if (name := find_annotated(file_name)) and find_photo(name) == file_name:
            matches[photo_id] = ids_by_name[name]
        elif photo_id in coco.images:
            matches[photo_id] = photo_id
    return matches


def _hash(refs: list[ImageRef]) -> str:
    hashes = [files.document_sha256(ref) for ref in refs]
    return hashes[0] if len(hashes) == 1 else digest(hashes)
