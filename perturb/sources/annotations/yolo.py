"""YOLO labels: one text file a photo, with a class number and fractions of the photo's sides on each line."""

import posixpath
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.core.yaml_files import ALL_TEXT, load_yaml
from perturb.sources import files
from perturb.sources.annotations.export import Export, base_name, named, read_text
from perturb.sources.annotations.marks import (
    Annotations,
    Listed,
    Marks,
    StoredMarks,
    box_shape,
    class_name,
    number,
    polygon_shape,
)
from perturb.sources.sideways import UNIT

_MAX_FILE_BYTES = 16 << 20
_OVERHANG = 0.5
_NAMES_FILE = re.compile(r".*\.(names|labels|ya?ml)|_?(classes|labels|names|class_names|labelmap)\.txt")
_COMMENTS = re.compile(r"\s*(#.*\s*)*")
_LABEL_LINE = re.compile(r"\d+(\.0*)?[ \t,;]+[-+.\d]+")


def find_yolo(export: Export) -> list[Annotations]:
    chosen = export.single
    if chosen and not chosen.member and _is_description(chosen):
        export = _described(chosen)
    else:
        chosen = None
    candidates = {
        name: _COMMENTS.sub("", head, count=1)
        for name, head in export.heads.items()
        if (export.single or name.lower().endswith(".txt")) and not _lists_names(export.refs[name])
    }
    if not any(
        _LABEL_LINE.match(head) and len(_fields(head.splitlines()[0])) >= 5 for head in candidates.values()
    ):
        return []
    # A damaged file among the labels must fail, so only lists of photos and notes are left out.
    folders = {posixpath.dirname(name) for name, head in candidates.items() if _LABEL_LINE.match(head)}
    labels = [
        name
        for name, head in candidates.items()
        if not head or _LABEL_LINE.match(head) or (posixpath.dirname(name) in folders and _has_box(head))
    ]
    return [YoloFiles(export, labels, chosen)]


class YoloFiles:
    def __init__(self, export: Export, labels: list[str], chosen: ImageRef | None) -> None:
        self.name = export.path
        self.notices: list[str] = []
        self._files = {name: export.refs[name] for name in labels}
        self.listed = {
            name: Listed((posixpath.splitext(name)[0],), posixpath.dirname(files.describe(ref)))
            for name, ref in self._files.items()
        }
        self._names_ref, self._classes = _find_classes(export, chosen)
        self._has_keypoints = _is_yaml(self._names_ref) and "kpt_shape" in _read_yaml(self._names_ref)
        self.refs = [self._names_ref, *self._files.values()]
        self._scored = False

    def marks(self, keys: Iterable[str]) -> StoredMarks:
        found = StoredMarks((key, self._marks(self._files[key])) for key in keys)
        if self._scored:
            self.notices.append(
                f"{self.name}: some lines end in a confidence, as a model's predictions do. "
                "Every such object is taken to be real, so leave out the doubtful ones."
            )
        return found

    def _marks(self, ref: ImageRef) -> Marks:
        marks = Marks(UNIT, frozenset(self._classes.values()))
        seen: set[tuple[str, ...]] = {()}
        for count, line in enumerate(read_text(ref, _MAX_FILE_BYTES).splitlines(), start=1):
            try:
                if tuple(fields := _fields(line)) not in seen:
                    seen.add(tuple(fields))
                    self._add(fields, marks)
            except ValueError as error:
                raise InputError(
                    f"{files.describe(ref)}, line {count}: {error}. Write a class number, and then the "
                    "centre, width and height or a polygon's corners, as fractions from 0 to 1."
                ) from error
        return marks

    def _add(self, fields: list[str], marks: Marks) -> None:
        index, *values = map(number, fields)
        if index not in self._classes:
            raise ValueError(
                f"class {fields[0]} is not in {files.describe(self._names_ref)}, which counts from 0"
            )
        if self._has_keypoints:
            values = values[:4]
        if len(values) < 4:
            raise ValueError(f"it has {len(fields)} numbers")
        if outside := [value for value in values if not -_OVERHANG <= value <= 1 + _OVERHANG]:
            raise ValueError(f"{outside[0]:g} is not a fraction")
        if len(values) % 2:
            self._scored, marks.asked = True, frozenset()
            values.pop()
        if len(values) == 4:
            x, y, width, height = values
            shape = box_shape(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        else:
            shape = polygon_shape(values)
        marks.add(self._classes[int(index)], shape)


def _fields(line: str) -> list[str]:
    """Where spaces or semicolons part the numbers, a comma within one is a decimal comma."""
    line = line.partition("#")[0].strip()
    parts = re.findall(r"[^\s;]+", re.sub(r",\s", " ", line))
    return parts if len(parts) > 1 else [part for part in line.split(",") if part]


def _has_box(head: str) -> bool:
    return re.search(r"([ \t]+\d*[.,]\d+){4}", head) is not None


def _is_yaml(ref: ImageRef) -> bool:
    return base_name(ref).lower().endswith((".yaml", ".yml"))


def _lists_names(ref: ImageRef) -> bool:
    return _NAMES_FILE.fullmatch(base_name(ref).lower()) is not None


def _is_description(ref: ImageRef) -> bool:
    return _lists_names(ref) or base_name(ref).lower().endswith(".data")


def _described(ref: ImageRef) -> Export:
    """The folder that a `data.yaml` or a list of names stands for."""
    folder = posixpath.dirname(ref.path)
    stated = _read_yaml(ref).get("path") if _is_yaml(ref) else None
    if isinstance(stated, str) and not files.is_url(stated):
        root = posixpath.join(folder, stated.replace("\\", "/"))
        if files.is_folder(root):
            return Export(root)
    return Export(folder)


def _find_classes(export: Export, chosen: ImageRef | None) -> tuple[ImageRef, dict[int, str]]:
    """From the file that was named, or else from the export, or else from a folder above it."""
    for refs in chain([[chosen] if chosen else [], list(export.refs.values())], export.around()):
        lists = [(ref, classes) for ref in named(refs, _NAMES_FILE.fullmatch) if (classes := _classes(ref))]
        for ref, classes in lists:
            if classes != lists[0][1]:
                first, second = files.describe(lists[0][0]), files.describe(ref)
                raise InputError(
                    f"{first} and {second} name different classes. Remove one, or give the right one as "
                    "--instances."
                )
        if lists:
            return lists[0]
    raise InputError(
        f"{export.path} holds YOLO labels, but nothing names their classes. Add classes.txt with one name "
        "on each line, starting with class 0, or data.yaml with `names`."
    )


def _classes(ref: ImageRef) -> dict[int, str]:
    if _is_yaml(ref):
        return _yaml_classes(ref)
    lines = [class_name(line) for line in read_text(ref, _MAX_FILE_BYTES).rstrip().splitlines()]
    lines = [line for line in lines if not line.startswith("#")]
    numbered = [re.fullmatch(r"(\d+)[\s:,.]+(\D.*)", line) for line in lines if line]
    if all(numbered) and (not numbered or (numbered[0] and int(numbered[0][1]) == 0)):
        return {int(match[1]): match[2] for match in numbered if match}
    if "" in lines:
        raise InputError(
            f"{files.describe(ref)} has an empty line among its names, so their numbers are unclear. "
            "Remove it, or give that class a name."
        )
    return dict(enumerate(lines))


def _yaml_classes(ref: ImageRef) -> dict[int, str]:
    names = _read_yaml(ref).get("names")
    pairs = list(
        names.items() if isinstance(names, dict) else enumerate(names) if isinstance(names, list) else ()
    )
    if not all(str(index).isdecimal() and isinstance(name, str) and name.strip() for index, name in pairs):
        raise InputError(f"{files.describe(ref)}: write `names` as [cat, dog], or as lines like `0: cat`.")
    return {int(index): class_name(name) for index, name in pairs}


def _read_yaml(ref: ImageRef) -> dict[str, Any]:
    stated = load_yaml(read_text(ref, _MAX_FILE_BYTES), files.describe(ref), ALL_TEXT)
    return stated if isinstance(stated, dict) else {}
