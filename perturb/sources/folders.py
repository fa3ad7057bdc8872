"""A folder of photos: on disk, at an fsspec URL, or zipped."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from perturb.core.errors import InputError
from perturb.core.hashing import sha256
from perturb.core.records import ImageRef
from perturb.sources import files

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".png", ".webp", ".avif"),
    *(".bmp", ".tif", ".tiff", ".gif", ".ppm", ".pgm", ".jp2"),
)
RAW_SUFFIXES = (".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw", ".raf", ".orf", ".rw2", ".pef", ".srw")


class InputFolder:
    """Names are relative and use `/`. A folder that wraps all of an archive is left out of them."""

    def __init__(self, path: str) -> None:
        self.path = files.absolute(path)
        self.zipped = not files.is_folder(path)
        self.wrapper = ""
        self.locked: list[str] = []  # Subfolders that `names` was not allowed to list.
        if self.zipped:
            if not files.is_zip(path):
                raise InputError(
                    f"{path} is neither a folder nor a zip archive. Unpack it, or give a folder."
                )
            with files.reading(path):
                tops = {"".join(name.partition("/")[:2]) for name in files.members(self.path)}
            if len(tops) == 1 and (top := tops.pop()).endswith("/"):
                self.wrapper = top

    @cached_property
    def names(self) -> list[str]:
        with files.reading(self.path):
            if self.zipped:
                return [name.removeprefix(self.wrapper) for name in files.members(self.path)]
            if not files.is_url(self.path):
                return sorted(_walk(Path(self.path), "", frozenset(), self.locked))
            store, root = files.filesystem(self.path)
            found = (name.removeprefix(root).lstrip("/") for name in store.find(root))
            return sorted(name for name in found if not files.is_junk(name))

    @cached_property
    def photos(self) -> list[str]:
        return [name for name in self.names if name.lower().endswith(IMAGE_SUFFIXES)]

    def ref(self, name: str, rotation_ccw: int = 0) -> ImageRef:
        if self.zipped:
            return ImageRef(self.path, self.wrapper + name, rotation_ccw=rotation_ccw)
        return ImageRef(f"{self.path}/{name}", rotation_ccw=rotation_ccw)

    def name_of(self, written: str, where: str) -> str:
        """The name of the file that a record means, whether or not it exists.

        Only the written path is confined: a link that the folder's owner put in it may point anywhere.
        """
        name = written.replace("\\", "/").removeprefix("file://")
        if name.startswith("/") and not files.is_url(self.path):
            for root in (self.path, os.path.realpath(self.path)):
                name = name.removeprefix(f"{root}/")
        name = posixpath.normpath(name.removeprefix(f"{self.path}/"))
        if re.match(r"/|\.\.(/|$)|[A-Za-z][\w+.:-]*:/", name) or "\0" in name:
            raise InputError(
                f"{where}: the image {written!r} is outside the images folder {self.path}. "
                "Give a path inside it, or point --images at a folder that holds every photo."
            )
        # A table beside the folder often starts its paths with the folder's own name.
        inner = name.removeprefix(self.wrapper or f"{posixpath.basename(self.path)}/")
        if inner != name and not self.holds(name):
            name = inner
        return name if name.isascii() else self._by_spelling.get(unicodedata.normalize("NFC", name), name)

    def holds(self, name: str) -> bool:
        if self.zipped or "names" in vars(self):
            return unicodedata.normalize("NFC", name) in self._by_spelling
        store, inner = files.filesystem(self.path)
        return bool(store.isfile(f"{inner}/{name}"))

    def id_of(self, name: str) -> str:
        """Free of machine paths, yet different for two folders' files of one name."""
        try:
            with files.open_ref(self.ref(name)) as stream:
                return f"folder:{name}:{sha256(stream.read(1 << 16))[:8]}"
        except files.READ_ERRORS:
            return f"folder:{name}"

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        # macOS and Windows compose accents differently.
        return {unicodedata.normalize("NFC", name): name for name in self.names}


def stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


def _walk(folder: Path, prefix: str, ancestors: frozenset[Path], locked: list[str]) -> Iterator[str]:
    """Follows links, except back into a folder above."""
    real = folder.resolve()
    if real in ancestors:
        return
    for entry in list(os.scandir(folder)):
        if files.is_junk(entry.name):
            continue
        if not entry.is_dir():
            yield prefix + entry.name
        elif os.access(entry.path, os.R_OK | os.X_OK):
            yield from _walk(Path(entry.path), f"{prefix}{entry.name}/", ancestors | {real}, locked)
        else:
            locked.append(prefix + entry.name)
