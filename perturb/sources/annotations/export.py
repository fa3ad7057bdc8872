"""The files that an annotation tool wrote: a folder, a zip archive or one file."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.sources import files
from perturb.sources.folders import IMAGE_SUFFIXES, InputFolder

MAX_TEXT_BYTES = 256 << 20
_HEAD_BYTES = 8192
_FOLDERS_ABOVE = 2


class Export:
    """`refs` are by path within the export. `single` is the file, where one was named."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.single: ImageRef | None = None
        if not files.is_folder(path) and len(found := files.documents(path)) == 1:
            self.single = found[0]
            self.refs = {posixpath.basename(files.describe(self.single)): self.single}
        else:
            folder = InputFolder(path)
            self.refs = {name: folder.ref(name) for name in folder.names}

    @cached_property
    def heads(self) -> dict[str, str]:
        """How each file starts, but for the pictures."""
        return {
            name: files.decode_text(files.read_document(ref, _HEAD_BYTES)).lstrip()
            for name, ref in self.refs.items()
            if self.single or not name.lower().endswith(IMAGE_SUFFIXES)
        }

    def around(self) -> Iterator[list[ImageRef]]:
        """The files of each folder above, the nearest first."""
        if self.single and self.single.member:
            yield [ImageRef(self.single.path, name) for name in files.members(self.single.path)]
        yield from folders_above(self.single.path if self.single else self.path)


def folders_above(path: str, levels: int = _FOLDERS_ABOVE) -> Iterator[list[ImageRef]]:
    path = files.absolute(path)
    for _ in range(levels + (not files.is_folder(path))):
        path = posixpath.dirname(path)
        store, inner = files.filesystem(path)
        try:
            entries = store.ls(inner, detail=True)
        except OSError:
            return
        names = (posixpath.basename(entry["name"]) for entry in entries if entry["type"] != "directory")
        yield [ImageRef(f"{path}/{name}") for name in sorted(names) if not files.is_junk(name)]


def base_name(ref: ImageRef) -> str:
    return posixpath.basename(files.describe(ref))


def named(refs: list[ImageRef], is_wanted: Callable[[str], object]) -> list[ImageRef]:
    return [ref for ref in refs if is_wanted(base_name(ref).lower())]


def read_text(ref: ImageRef, max_bytes: int = MAX_TEXT_BYTES) -> str:
    content = files.read_document(ref, max_bytes + 1)
    if len(content) > max_bytes:
        raise InputError(
            f"{files.describe(ref)} is over {max_bytes >> 20} MiB. Split it, or give another file."
        )
    return files.decode_text(content)


def read_xml(ref: ImageRef) -> Element:
    """Tags come without their namespace."""
    try:
        root: Element = ElementTree.fromstring(read_text(ref).lstrip())
    except ParseError as error:
        raise InputError(
            f"{files.describe(ref)} is not valid XML ({error}). Repair the file, or export it again."
        ) from error
    except DefusedXmlException as error:
        raise InputError(
            f"{files.describe(ref)} declares XML entities, which are not read. Remove its DOCTYPE."
        ) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def text_at(element: Element, path: str) -> str:
    return " ".join(element.findtext(path, "").split())
