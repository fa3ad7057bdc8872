"""The file that says which class each value or colour of a class mask stands for."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.core.yaml_files import ALL_TEXT, load_yaml
from perturb.sources import files
from perturb.sources.annotations.export import base_name, read_text
from perturb.sources.annotations.marks import class_name
from perturb.sources.nesting import within_stack

FILE_NAME = re.compile(
    r"_?(label_?map|classes|class_(names|dict|map|list)|labels|label_(colou?rs|names)|id2label|names|codes|palette)"
    r"\.(txt|csv|tsv|json|ya?ml)"
)
_MAX_BYTES = 1 << 20
_BACKGROUND = re.compile(r"_*(back ?ground|bg|unlabell?ed|none)_*", re.IGNORECASE)
_VOID = re.compile(r"_*(void|ignored?|border|boundary)_*", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(\.0*)?(e\+?\d{1,2})?|#[0-9a-f]{6}", re.IGNORECASE)

Colour = tuple[int, ...]


@dataclass(frozen=True)
class ClassNames:
    """`source` is what messages call them."""

    source: str
    by_value: dict[int, str] = field(default_factory=dict)
    by_colour: dict[Colour, str] = field(default_factory=dict)

    @property
    def classes(self) -> frozenset[str]:
        return frozenset(filter(is_object, (*self.by_value.values(), *self.by_colour.values())))


def is_object(name: str) -> bool:
    return not (_BACKGROUND.fullmatch(name) or is_void(name))


def is_void(name: str) -> bool:
    return _VOID.fullmatch(name) is not None


def voc_colour(value: int) -> Colour:
    """Pascal VOC's palette deals a value's bits out to red, green and blue, from their highest bit down."""
    return tuple(sum((value >> (3 * n + channel) & 1) << (7 - n) for n in range(3)) for channel in range(3))


VOC_LIST = (
    "background, aeroplane, bicycle, bird, boat, bottle, bus, car, cat, chair, cow, diningtable, dog, horse, "
    "motorbike, person, pottedplant, sheep, sofa, train, tvmonitor"
)
VOC_NAMES = ClassNames("Pascal VOC's list", dict(enumerate(VOC_LIST.split(", "))))


def read_class_names(ref: ImageRef) -> ClassNames:
    source, text = files.describe(ref), read_text(ref, _MAX_BYTES)
    structured = base_name(ref).lower().endswith((".json", ".yaml", ".yml"))
    lines = list(_structured_lines(text, source)) if structured else text.rstrip().splitlines()
    # labelme's list starts with a name for the value -1.
    lines = [
        line.strip() for line in lines if line.strip() != "__ignore__" and not re.match(r"#(?!\w{6}\b)", line)
    ]
    entries = [_entry(line) for line in lines if re.search(r"\w", line)]
    if any(numbers for _, numbers in entries):
        entries = list(dropwhile(lambda entry: not entry[1], entries))  # A title, and headings.
    counts = {len(numbers) for _, numbers in entries}
    if len(counts) != 1 or not counts <= {0, 1, 3, 4} or not all(name for name, _ in entries):
        raise InputError(
            f"{source} is not a list of classes in one layout. "
            "Give each line a value and a name, like `1 cat`, or a name and a colour, like `cat:128,0,0`."
        )
    count, names = counts.pop(), ClassNames(source)
    # A bare list may count from 0 or from 1, and only a background in first place tells which.
    counts_from_0 = not is_object(entries[0][0]) and "" not in lines
    if not count and not counts_from_0:
        raise InputError(
            f"{source} leaves it unclear which value each name has. Put `background` on its first line, for "
            "the value 0, and leave no line empty. Or put each value before its name, like `1 cat`."
        )
    for position, (name, numbers) in enumerate(entries):
        if count in (1, 4) or counts_from_0:
            value = numbers[0] if count in (1, 4) else position
            if names.by_value.setdefault(value, name) != name:
                raise InputError(f"{source} gives the value {value} two names. Remove one.")
        if count >= 3 and names.by_colour.setdefault(numbers[-3:], name) != name:
            raise InputError(f"{source} gives the colour {numbers[-3:]} two names. Remove one.")
    return names


def _entry(line: str) -> tuple[str, tuple[int, ...]]:
    """A line's first words, and its numbers. CVAT's labelmap.txt goes on with parts and actions."""
    names: list[str] = []
    numbers: list[int] = []
    for cell in re.split(r"[\t,;:=|\"\[\]]", line):
        words = class_name(cell).split()
        for word in filter(_NUMBER.fullmatch, (word.strip("().") for word in words)):
            numbers += bytes.fromhex(word[1:]) if word[0] == "#" else [int(float(word[:20]))]
        names.append(" ".join(word for word in words if not _NUMBER.fullmatch(word.strip("()."))).strip("'"))
    return next((name for name in names if re.search(r"\w", name)), ""), tuple(numbers)


def _structured_lines(text: str, source: str) -> Iterator[str]:
    try:
        with within_stack(source):
            stated = (
                json.loads(text) if source.lower().endswith(".json") else load_yaml(text, source, ALL_TEXT)
            )
    except json.JSONDecodeError as error:
        raise InputError(f"{source} is not valid JSON: {error}") from error
    for key in ("id2label", "names", "classes", "labels"):
        stated = stated.get(key, stated) if isinstance(stated, dict) else stated
    items = stated if isinstance(stated, list) else [stated]
    for key, value in stated.items() if isinstance(stated, dict) else [("", item) for item in items]:
        parts = value if isinstance(value, list) else [value]
        if not all(isinstance(part, str | int) for part in parts):
            raise InputError(f'{source} is not a list of classes. Write it like {{"1": "cat", "2": "dog"}}.')
        yield ":".join(map(class_name, [key, *parts]))
