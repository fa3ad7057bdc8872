"""The annotation formats, each told by its content."""

from collections.abc import Callable

from perturb.core.errors import InputError
from perturb.core.phrases import joined
from perturb.sources import files
from perturb.sources.annotations.coco import find_coco
from perturb.sources.annotations.cvat import find_cvat
from perturb.sources.annotations.export import Export
from perturb.sources.annotations.label_studio import find_label_studio
from perturb.sources.annotations.marks import Annotations
from perturb.sources.annotations.open_images import find_open_images
from perturb.sources.annotations.voc import find_voc
from perturb.sources.annotations.yolo import find_yolo
from perturb.sources.formats import Format, recognise
from perturb.sources.json_files import JsonFile

# Of several in one folder, the first is read. Those that say the most come first.
FINDERS: dict[str, Callable[[Export], list[Annotations]]] = {
    "COCO JSON": find_coco,
    "CVAT XML": find_cvat,
    "Label Studio JSON": find_label_studio,
    "Pascal VOC XML": find_voc,
    "YOLO labels": find_yolo,
    "Open Images CSV": find_open_images,
}


def annotations_in(export: Export) -> list[Annotations]:
    return next(filter(None, (find(export) for find in FINDERS.values())), [])


def find_annotations(path: str) -> list[Annotations]:
    export = Export(path)
    if found := annotations_in(export):
        return found
    held = "no annotations that are read"
    if export.single:
        kind = recognise(export.single)
        name, head = next(iter(export.heads.items()))
        if head and (head[0] in "[{" or name.lower().endswith(".json")):
            JsonFile(export.single).value("images")  # Says where damaged JSON breaks off.
        held = held if kind is Format.DELIMITED else kind
    elif export.refs and all(files.describe(ref).lower().endswith(".png") for ref in export.refs.values()):
        raise InputError(f"{path} holds only PNG files. If they are masks, give the folder as --masks.")
    raise InputError(f"{path} holds {held}, but --instances takes {joined(list(FINDERS), 'or')}. Give one.")
