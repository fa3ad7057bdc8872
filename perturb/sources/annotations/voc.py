"""Pascal VOC: one XML file a photo, as LabelImg, CVAT, Label Studio and Roboflow also write it."""

import posixpath
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from perturb.core.errors import InputError
from perturb.sources import files
from perturb.sources.annotations.export import Export, read_xml, text_at
from perturb.sources.annotations.marks import (
    Annotations,
    Listed,
    Marks,
    box_shape,
    class_name,
    number,
    polygon_shape,
    stated_size,
)


def find_voc(export: Export) -> list[Annotations]:
    names = [
        name
        for name, head in export.heads.items()
        if head.startswith("<")
        and re.search(r"<(\w+:)?annotation[\s>/]", head, re.IGNORECASE)
        and not re.search(r"<(\w+:)?annotations[\s>/]", head, re.IGNORECASE)
    ]
    return [VocFiles(export, names)] if names else []


class VocFiles:
    def __init__(self, export: Export, names: list[str]) -> None:
        self.name, self.refs = export.path, [export.refs[name] for name in names]
        self.notices: list[str] = []
        self.listed: dict[str, Listed] = {}
        self._marks: dict[str, Marks] = {}
        for name, ref in zip(names, self.refs, strict=True):
            root, where = read_xml(ref), files.describe(ref)
            # Tools go by the file's own name. The one inside goes stale when photos are renamed.
            own_name = posixpath.splitext(name.removesuffix(".gz"))[0]
            self.listed[name] = Listed((own_name, text_at(root, "filename")), posixpath.dirname(where))
            self._marks[name] = _marks(root, where)
        # The format has no list of classes. One that was marked in any photo was looked for in all.
        used = frozenset(one.name for marks in self._marks.values() for one in marks.instances)
        for marks in self._marks.values():
            marks.asked = used

    def marks(self, keys: Iterable[str]) -> dict[str, Marks]:
        return {key: self._marks[key] for key in keys}


def _marks(root: Element, where: str) -> Marks:
    place = "<size>"
    try:
        marks = Marks(stated_size(text_at(root, "size/width"), text_at(root, "size/height")), frozenset())
        for count, element in enumerate(root.findall("object"), start=1):
            place = f"object {count}"
            _add(element, marks)
    except ValueError as error:
        raise InputError(f"{where}, {place}: {error}. Correct it, or export the file again.") from error
    if text_at(root, "owner/name") == "Label Studio":
        marks.drawn_on = "stretched"
    return marks


def _add(element: Element, marks: Marks) -> None:
    """An object's `<part>`s, such as hands, are not objects."""
    if not (name := class_name(text_at(element, "name"))):
        raise ValueError("it has no <name>")
    corners = [one.text for one in element.iterfind("polygon//*") if re.fullmatch(r"[xy]\d*", one.tag)]
    if text_at(element, "deleted") == "1":
        return
    if polygon := polygon_shape([number(corner) for corner in corners]):
        marks.add(name, polygon)
    elif element.find("bndbox") is not None:
        edges = (number(text_at(element, f"bndbox/{edge}")) for edge in ("xmin", "ymin", "xmax", "ymax"))
        marks.add(name, box_shape(*edges))
    else:
        marks.unread.append(("no <bndbox>", name))
