"""The photo of each row of a table: a file that it names, a picture in its cell, or another row's."""

import base64
import binascii
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from perturb.core.errors import InputError
from perturb.core.hashing import sha256
from perturb.core.on_disk import DiskList
from perturb.core.records import ImageRef
from perturb.sources import files
from perturb.sources.folders import InputFolder, stem
from perturb.sources.headings import Columns
from perturb.sources.json_files import as_text
from perturb.sources.questions import text_list
from perturb.sources.source import InputFiles

# Base64 is told from a path by a length that no file name has, or by how a picture's first bytes come out.
_BASE64 = re.compile(
    r"data:image/[\w.+-]+;base64,([\w+/=\s-]*)"
    r"|((?:(?:/9j/|iVBORw0KGgo|R0lGOD|UklGR)[\w+/\s-]{30,}|[\w+/\s-]{256,})={0,2})",
    re.ASCII,
)
_LIST = re.compile(r"""\[\s*(?:['"].*)?\]""", re.DOTALL)


class TableRow(NamedTuple):
    """`place` is the row in its file, without a column."""

    where: str
    cells: dict[str, Any]
    columns: Columns
    place: ImageRef


class RowPhoto(NamedTuple):
    """With `several`, the row has more pictures than this one."""

    id: str
    image: ImageRef
    file_name: str
    several: bool = False


class Picture(NamedTuple):
    """What an image cell holds: bytes, a path, both or neither."""

    content: bytes | None = None
    path: str = ""


def pictures_in(cell: object, where: str) -> list[Picture]:
    if isinstance(cell, str) and _LIST.fullmatch(cell):
        cell = list(text_list(cell, where))
    if isinstance(cell, list):
        return [picture for one in cell for picture in pictures_in(one, where)]
    if isinstance(cell, dict) and cell.keys() & {"bytes", "path"}:
        held = pictures_in(cell.get("bytes"), where)
        found = Picture(held[0].content if held else None, as_text(cell.get("path"), where))
    elif isinstance(cell, bytes):
        found = Picture(cell or None)
    elif encoded := _BASE64.fullmatch(text := as_text(cell, where)):
        found = Picture(_decoded(encoded[1] or encoded[2] or ""))
    else:
        found = Picture(None, text)
    return [found] if any(found) else []


def held_picture(cell: object) -> bytes | None:
    return next((picture.content for picture in pictures_in(cell, "")), None)


def with_photos(given: InputFiles, rows: Iterable[TableRow]) -> Iterator[tuple[TableRow, RowPhoto]]:
    """Rows that hold the same bytes are one photo. The rows come back without those bytes."""
    read = DiskList[tuple[TableRow, RowPhoto | str, bool]]()
    ids, by_index = _ContentIds(), {}
    for row in rows:
        column = row.columns.roles.get("image", "")
        pictures = pictures_in(row.cells.pop(column, None), row.where)
        content, path = pictures[0] if pictures else Picture()
        path = path or _other_path(row)
        photo: RowPhoto | str = _as_index(path) if _as_index(path).isdecimal() else path
        if content is not None:
            photo = RowPhoto(ids.of(content, row), replace(row.place, column=column), path)
            by_index[_index(row)] = photo._replace(several=len(pictures) > 1)
        read.append((row, photo, len(pictures) > 1))
    holds_pictures = bool(by_index)
    by_index.pop("", None)
    paths = (photo for _, photo, _ in read if isinstance(photo, str) and photo and photo not in by_index)
    names = _Names(given, read[0][0], first) if (first := next(paths, None)) else None
    for row, photo, several in read:
        if isinstance(photo, RowPhoto):
            found = photo
        elif photo in by_index:  # VLMEvalKit stores a picture once, and then gives that row's index.
            found = by_index[photo]
        elif photo and names:
            name = names.of(photo, row.where)
            found = RowPhoto(name, given.images.ref(name), name)
        elif holds_pictures:
            found = RowPhoto(ids.of(b"", row), replace(row.place, column=row.columns.roles.get("image")), "")
        else:
            raise InputError(f"{row.where} has no 'image'. Add it, or remove the record.")
        yield row, found._replace(several=several or found.several)


def _decoded(text: str) -> bytes | None:
    """A cell that was cut short still decodes, and then fails as a truncated photo."""
    digits = "".join(text.split()).rstrip("=")
    try:
        return base64.urlsafe_b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "==") or None
    except binascii.Error:
        return None


def _index(row: TableRow) -> str:
    return _as_index(as_text(row.cells.get(row.columns.index or ""), row.where))


def _as_index(text: str) -> str:
    return text.removesuffix(".0")


def _other_path(row: TableRow) -> str:
    """Of `image_path`, where `image` is empty or holds the picture."""
    cells = (row.cells.get(column) for column in row.columns.candidates["image"])
    found = (pictures_in(cell, row.where) for cell in cells if isinstance(cell, str))
    return next((pictures[0].path for pictures in found if len(pictures) == 1), "")


class _ContentIds:
    def __init__(self) -> None:
        self._by_hash: dict[str, str] = {}
        self._taken: set[str] = set()

    def of(self, content: bytes, row: TableRow) -> str:
        content_id = sha256(content)[:16]
        if content_id not in self._by_hash:
            stated = as_text(row.cells.get(row.columns.roles.get("image_id", "")), row.where)
            photo_id = f"{stated}-{content_id}" if stated in self._taken else stated or content_id
            self._by_hash[content_id] = photo_id
            self._taken.add(photo_id)
        return self._by_hash[content_id]


class _Names:
    """From a written path to a file of the images folder."""

    def __init__(self, given: InputFiles, first: TableRow, path: str) -> None:
        if first.columns.index and not given.inputs.images and not first.place.member:
            _move_to_photos(given, first, path)
        self._folder, self._remarks = given.images, given.remarks
        self._found: dict[str, str] = {}

    def of(self, written: str, where: str) -> str:
        if written not in self._found:
            folder = self._folder
            name = folder.name_of(written, where)
            # An object store is not asked about each photo.
            if not files.is_url(folder.path) and not folder.holds(name):
                inner = _below(folder.path, name)
                if inner and folder.holds(inner):
                    name = inner
                elif near := self._loosely.get(_loose(name)):
                    self._remarks.add("The photo's name is not quite its file's", where, f"{name} as {near}")
                    name = near
            self._found[written] = name
        return self._found[written]

    @cached_property
    def _loosely(self) -> dict[str, str]:
        """The photos that one name alone fits: in any case, without its suffix, or by its number."""
        fitting: defaultdict[str, set[str]] = defaultdict(set)
        for name in self._folder.photos:
            bare = posixpath.splitext(name)[0]
            for form in (name, bare, *re.findall(r"^COCO_\w+_(\d{12})$", bare)):
                fitting[_loose(form)].add(name)
        return {form: names.pop() for form, names in fitting.items() if len(names) == 1}


def _loose(name: str) -> str:
    """Windows ignores case, and a spreadsheet drops a number's zeros."""
    return name.lstrip("0") if name.isdecimal() else name.casefold()


def _below(folder: str, name: str) -> str | None:
    """The rest of a path that starts with the last parts of the folder's own."""
    parts = name.split("/")
    for end in range(len(parts) - 1, 0, -1):
        if folder.endswith("/" + "/".join(parts[:end])):
            return "/".join(parts[end:])
    return None


def _move_to_photos(given: InputFiles, first: TableRow, path: str) -> None:
    """VLMEvalKit keeps photos in images/NAME beside NAME.tsv, or names them from where it is run.

    The folder above the table's is taken only where the paths spell out its name.
    """
    beside, name = given.images, posixpath.normpath(path.replace("\\", "/"))
    if name.startswith(("/", "..")) or beside.holds(name):
        return
    own, above = f"images/{stem(first.place.path)}", posixpath.dirname(beside.path)
    if beside.holds(f"{own}/{name}"):
        given.images = InputFolder(f"{beside.path}/{own}")
    elif (inner := _below(above, name)) and InputFolder(above).holds(inner):
        given.images = InputFolder(above)
    else:
        return
    given.remarks.say(f"The photos are taken from {given.images.path}. Give --images to name another folder.")
