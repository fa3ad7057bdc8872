"""From a recipe's inputs to photos with their questions and objects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from perturb.core.errors import InputError
from perturb.core.hashing import digest
from perturb.core.phrases import counted
from perturb.core.records import ImageRef, Photo
from perturb.core.rejects import Reject
from perturb.core.settings import Inputs
from perturb.sources import files
from perturb.sources.annotations.attach import attach_instances
from perturb.sources.annotations.formats import find_annotations
from perturb.sources.class_names import FILE_NAME
from perturb.sources.folders import InputFolder
from perturb.sources.formats import Format, find_document
from perturb.sources.gqa import read_gqa, read_gqa_text
from perturb.sources.masks import attach_masks, without_masks
from perturb.sources.notices import PhotoNames, skipped_files, such_as
from perturb.sources.question_files import is_gqa, question_files
from perturb.sources.questions import QuestionRecord, group_by_photo
from perturb.sources.source import InputFiles


@dataclass(frozen=True, slots=True)
class SourcePhotos:
    """A larger limit only appends to `photos`. `input_sha256` is keyed by role, such as `questions`.

    The photos are read from a temporary file at each pass.
    `notices` tell the user what was passed over, or taken for granted.
    """

    photos: Sequence[Photo]
    rejects: tuple[Reject, ...]
    input_sha256: Mapping[str, str]
    notices: tuple[str, ...] = ()


def read_photos(
    inputs: Inputs, limit: int | None, *, pictures: bool = True, drawn_on: str = "auto"
) -> SourcePhotos:
    """Without `pictures` the caller reads only text, and the photos need not be there."""
    given = InputFiles(inputs, pictures)
    if inputs.scene_graphs or (inputs.questions and is_gqa(inputs.questions)):
        return _read_gqa(given, limit)
    named: dict[str, str] = {}
    photos, rejects = group_by_photo(_checked(_entries(given), given, named), limit)
    names = PhotoNames(named)
    notices: list[str] = []
    if inputs.images and pictures:
        in_use = set(named.values())
        others = [name for name in _photo_files(given) if name not in in_use]
        names = PhotoNames(named, others, given.images.path)
    if inputs.instances:
        exports = find_annotations(inputs.instances)
        given.documents["instances"] = [ref for export in exports for ref in export.refs]
        photos, notices = attach_instances(photos, names, exports, drawn_on)
    if inputs.masks:
        photos, of_masks = attach_masks(photos, names, InputFolder(inputs.masks))
        notices += of_masks
    notices += _passed_over(given, names, photos) if pictures else ()
    hashes = {role: _hash(refs) for role, refs in given.documents.items()}
    return SourcePhotos(photos, tuple(rejects), hashes, (*given.remarks.lines(), *notices))


def _passed_over(given: InputFiles, names: PhotoNames, photos: Sequence[Photo]) -> Iterator[str]:
    inputs = given.inputs
    if (inputs.instances or inputs.masks) and (
        bare := [photo.id for photo in photos if photo.instances is None]
    ):
        yield (
            f"No annotation was read for {counted(len(bare), 'photo')}, {such_as(bare)}. "
            "The detector finds the objects there."
        )
    if names.others:
        unasked = counted(len(names.others), "photo")
        yield f"{names.root}: no question is about {unasked}, {such_as(names.others)}."
    if inputs.images and not inputs.questions:
        read = {files.describe(ref) for refs in given.documents.values() for ref in refs}
        folder = given.images
        in_use = {n for n in folder.names if files.describe(folder.ref(n)) in read or FILE_NAME.fullmatch(n)}
        yield from skipped_files(folder, in_use)
    elif inputs.images:
        yield from skipped_files(given.images, set(names.by_id.values()), only_pictures=True)
    for path in (*inputs.objects, *inputs.scenes):
        with suppress(InputError):  # Their own readers say what is wrong with them.
            yield from skipped_files(InputFolder(path), (), only_pictures=True)


def _photo_files(given: InputFiles) -> list[str]:
    return without_masks(given.images, given.inputs.masks) if given.inputs.masks else given.images.photos


def _read_gqa(given: InputFiles, limit: int | None) -> SourcePhotos:
    inputs = given.inputs
    if inputs.questions and not given.pictures:
        ref = find_document(inputs.questions, "--questions", [Format.GQA_QUESTIONS])[0]
        return SourcePhotos(read_gqa_text(ref, limit), (), {"questions": _hash([ref])})
    if not (inputs.questions and inputs.images) or inputs.answers or inputs.instances or inputs.masks:
        raise InputError(
            "GQA is read from --questions, --scene-graphs and --images. "
            "Give those, and no --answers, --instances or --masks."
        )
    refs = {"questions": find_document(inputs.questions, "--questions", [Format.GQA_QUESTIONS])[0]}
    if path := inputs.scene_graphs:
        refs["scene_graphs"] = find_document(path, "--scene-graphs", [Format.GQA_SCENE_GRAPHS])[0]
    photos, rejects = read_gqa(refs["questions"], refs.get("scene_graphs"), given.images, limit)
    return SourcePhotos(photos, tuple(rejects), {role: _hash([ref]) for role, ref in refs.items()})


def _entries(given: InputFiles) -> Iterable[QuestionRecord]:
    inputs = given.inputs
    if inputs.questions:
        with_photos = given.pictures and not inputs.images
        refs, source = question_files(inputs.questions, with_photos=with_photos, remarks=given.remarks)
        given.documents["questions"] = refs
        return source.read(given, refs)
    if inputs.answers:
        raise InputError(f"{inputs.answers} is given without questions. Add --questions.")
    if not inputs.images:
        raise InputError("There is nothing to read. Give --questions, --images or both.")
    folder = given.images
    return (QuestionRecord(folder.path, name, folder.ref(name), name, None) for name in _photo_files(given))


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
        advice = skipped_files(given.images, ()) or ["Point --images at JPEG, PNG or HEIC files."]
        raise InputError("\n".join([f"{given.inputs.images} holds no photos.", *advice]))
    if not found:
        raise InputError(
            f"{given.images.path} holds none of the {len(named)} photos in the questions, such as "
            f"{first.file_name} ({first.where}). Point --images at their folder."
        )


def _hash(refs: list[ImageRef]) -> str:
    hashes = [files.document_sha256(ref) for ref in refs]
    return hashes[0] if len(hashes) == 1 else digest(hashes)
