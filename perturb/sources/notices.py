"""Telling the user what in a folder of photos is passed over."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from perturb.core.phrases import counted, joined
from perturb.sources.folders import IMAGE_SUFFIXES, RAW_SUFFIXES, InputFolder

_EXAMPLES = 3
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "zone.identifier")
_PICTURES = {
    ("RAW photo", "Export as JPEG to use them."): RAW_SUFFIXES,
    ("video", "Save single frames as photos to use them."): (
        *(".mov", ".mp4", ".m4v", ".avi", ".mkv", ".webm", ".mts", ".3gp", ".wmv", ".mpg"),
    ),
    ("document", "Export as JPEG or PNG to use them."): (
        *(".pdf", ".svg", ".eps", ".psd", ".xcf", ".ai", ".jxl", ".exr", ".dcm", ".ico", ".tga"),
    ),
    ("archive", "Unpack to use the photos in them."): (".zip", ".tar", ".tgz", ".tar.gz", ".7z", ".rar"),
}
_OTHER = ("other file", "A photo needs a suffix such as .jpg, .png or .heic.")


@dataclass(frozen=True, slots=True)
class PhotoNames:
    """The file name of each photo in use, which may be empty, and the `others` in their folder, `root`."""

    by_id: Mapping[str, str]
    others: Sequence[str] = ()
    root: str = ""


def such_as(names: Sequence[str]) -> str:
    return ("such as " if len(names) > _EXAMPLES else "namely ") + joined(names[:_EXAMPLES], "and")


def skipped_files(folder: InputFolder, in_use: Collection[str], *, only_pictures: bool = False) -> list[str]:
    """A notice for each kind of file that is not read as a photo, and is not `in_use` as something else."""
    by_kind: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in folder.names:
        if name not in in_use and not name.lower().endswith((*IMAGE_SUFFIXES, *_SYSTEM_FILES)):
            kinds = (kind for kind, suffixes in _PICTURES.items() if name.lower().endswith(suffixes))
            by_kind[next(kinds, _OTHER)].append(name)
    if only_pictures:
        by_kind.pop(_OTHER, None)
    if folder.locked:
        by_kind["locked folder", "Check their permissions."] = folder.locked
    return [
        f"{folder.path}: passed over {counted(len(names), noun)}, {such_as(names)}. {remedy}"
        for (noun, remedy), names in by_kind.items()
    ]
