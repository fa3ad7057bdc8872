"""Open Images: CSVs of boxes, masks, photos and classes, told apart by their headers."""

import csv
import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from perturb.core.errors import InputError
from perturb.core.hashing import digest
from perturb.core.records import Box, DonorObject, DonorPhoto, ImageRef
from perturb.imaging.boxes import iou
from perturb.sources import files
from perturb.sources.annotations.export import Export, named, read_text
from perturb.sources.annotations.marks import Annotations, Listed, Marks, box_shape, class_name, number
from perturb.sources.folders import InputFolder, stem
from perturb.sources.frames import ORIENTATION_OF_ROTATION_CCW, turn_fractions
from perturb.sources.sideways import UNIT

FLAWS = ("IsOccluded", "IsTruncated", "IsGroupOf", "IsDepiction", "IsInside")
_BOX = ("XMin", "YMin", "XMax", "YMax")
_MASK_BOX = tuple(f"Box{edge}" for edge in _BOX)
# A mask's box is a copy of a row in the boxes file, to within rounding and later corrections.
_SAME_BOX_IOU = 0.8

_OVERHANG = 0.5
_STREAM_ABOVE_BYTES = 16 << 20
_TITLE_LINES = 10
_DELIMITERS = ",;\t|"
_COLUMNS = (
    "ImageID",
    "LabelName",
    "MaskPath",
    "Confidence",
    "License",
    "Rotation",
    *_BOX,
    *_MASK_BOX,
    *FLAWS,
)
_HEADINGS = {column.lower(): column for column in _COLUMNS}
_CODE = re.compile(r"/[mg]/\w+")

Cells = dict[str, str]


@dataclass(frozen=True, slots=True)
class Table:
    """`header_line` counts from 0."""

    ref: ImageRef
    columns: tuple[str, ...]
    delimiter: str
    header_line: int


@dataclass
class Tables:
    masks: list[Table] = field(default_factory=list)
    boxes: list[Table] = field(default_factory=list)
    metadata: list[Table] = field(default_factory=list)
    classes: list[ImageRef] = field(default_factory=list)


def find_tables(export: Export) -> Tables | None:
    tables = Tables()
    for name, ref in export.refs.items():
        if not (export.single or name.lower().endswith((".csv", ".csv.gz", ".tsv"))):
            continue
        table = _table(ref)
        columns = set(table.columns if table else ())
        if table and {"LabelName", "MaskPath", *_MASK_BOX} <= columns:
            tables.masks.append(table)
        elif table and {"LabelName", *_BOX} <= columns:
            tables.boxes.append(table)
        elif table and {"Rotation", "License"} & columns:
            tables.metadata.append(table)
        elif table and export.single and (missing := [c for c in ("LabelName", *_BOX) if c not in columns]):
            raise InputError(f"{files.describe(ref)} has no column {missing[0]}. Open Images boxes need it.")
        elif not table and _lists_classes(ref):
            tables.classes.append(ref)
    return tables if tables.masks or tables.boxes else None


def find_open_images(export: Export) -> list[Annotations]:
    return [OpenImagesFiles(export, tables)] if (tables := find_tables(export)) else []


class OpenImagesFiles:
    def __init__(self, export: Export, tables: Tables) -> None:
        self.name, self._tables = export.path, tables
        self.notices: list[str] = []
        nearby = named(next(export.around(), []), lambda name: name.endswith(".csv")) if export.single else []
        self._class_lists = tables.classes or list(filter(_lists_classes, nearby))
        self._masks = {stem(name): ref for name, ref in export.refs.items() if name.lower().endswith(".png")}
        self.refs = [
            *(table.ref for table in (*tables.boxes, *tables.masks, *tables.metadata)),
            *self._class_lists,
        ]

    @cached_property
    def listed(self) -> dict[str, Listed]:
        batches = (
            batch for table in (*self._tables.boxes, *self._tables.masks) for batch in _batches(table, ())
        )
        ids = (image_id for batch in batches for image_id in pc.unique(batch["ImageID"]).to_pylist())
        return {image_id: Listed((image_id,)) for image_id in ids if image_id}

    def marks(self, keys: Iterable[str]) -> dict[str, Marks]:
        classes, found = _class_names(self._class_lists), {}
        for image_id, marks, about in _images(self.name, self._tables, list(keys)):
            names = [class_name(classes.get(mark.label, mark.label)) for mark in marks]
            if code := next(filter(_CODE.fullmatch, names), None):
                raise InputError(
                    f"{self.name}: nothing names the class {code}. "
                    "Put class-descriptions-boxable.csv of the same release beside the boxes."
                )
            # Open Images had a class boxed only in the photos where it was known to be.
            found[image_id] = Marks(UNIT, frozenset(names), license=about.get("License") or None)
            for name, mark in zip(names, marks, strict=True):
                shape, mask = box_shape(*mark.box), self._masks.get(stem(mark.mask_path))
                found[image_id].add(name, shape and (shape[0], mask), crowd=mark.group)
        return found


def read_open_images(folder: InputFolder, tables: Tables) -> Iterator[DonorPhoto]:
    classes = _class_names(tables.classes)
    names = {stem(name): name for name in folder.photos}
    spellings = {posixpath.basename(name): name for name in folder.photos} | names
    for image_id, marks, about in _images(folder.path, tables, spellings):
        if not classes and any(_CODE.fullmatch(mark.label) for mark in marks):
            raise InputError(
                f"{folder.path} has no list of class names. Add class-descriptions-boxable.csv to it."
            )
        try:
            rotation = _rotation(about.get("Rotation", ""))
        except ValueError as error:
            raise _malformed(folder.path, image_id, error) from error
        objects = {}
        for mark in marks:
            mask_name = names.get(stem(posixpath.basename(mark.mask_path)))
            object_id = f"openimages:{image_id}:{digest(mark.label, mark.box)[:8]}"
            objects[object_id] = DonorObject(
                object_id,
                classes.get(mark.label, mark.label),
                # Boxes and masks were drawn on the stored pixels.
                turn_fractions(mark.box, ORIENTATION_OF_ROTATION_CCW[rotation]),
                folder.ref(mask_name, rotation) if mask_name else None,
                mark.flawed,
            )
        image = folder.ref(spellings[image_id], rotation)
        yield DonorPhoto(
            f"openimages:{image_id}", image, tuple(objects.values()), license=about.get("License") or None
        )


@dataclass
class _Mark:
    label: str
    box: Box
    flawed: bool = False
    mask_path: str = ""
    group: bool = False


def _images(
    name: str, tables: Tables, image_ids: Collection[str]
) -> Iterator[tuple[str, list[_Mark], Cells]]:
    """The objects and the metadata of each of these images that has a row."""
    masks = _rows_by_image(tables.masks, image_ids, ("LabelName", "MaskPath", *_MASK_BOX))
    boxes = _rows_by_image(tables.boxes, image_ids, ("LabelName", "Confidence", *_BOX, *FLAWS))
    metadata = _rows_by_image(tables.metadata, image_ids, ("License", "Rotation"))
    for image_id in sorted(masks.keys() | boxes.keys()):
        try:
            marks = _join(masks[image_id], boxes[image_id])
        except ValueError as error:
            raise _malformed(name, image_id, error) from error
        yield image_id, marks, metadata[image_id][0] if metadata[image_id] else {}


def _malformed(name: str, image_id: str, error: ValueError) -> InputError:
    return InputError(f"{name}: a CSV row of image {image_id} is malformed ({error}). Correct it.")


def _join(mask_rows: list[Cells], box_rows: list[Cells]) -> list[_Mark]:
    """An object's mask comes from one file and its flags from the other. A flag of -1 is unknown."""
    if not all(row["LabelName"] for row in (*mask_rows, *box_rows)):
        raise ValueError("it has no LabelName")
    distinct = {tuple(row.values()): row for row in box_rows}.values()
    marks = [
        _Mark(
            row["LabelName"],
            _box(row, _BOX),
            any(_is_set(row[f]) for f in FLAWS),
            "",
            _is_set(row["IsGroupOf"]),
        )
        for row in distinct
        if number(row["Confidence"] or 1) > 0
    ]
    for row in mask_rows:
        label, box = row["LabelName"], _box(row, _MASK_BOX)
        free = [mark for mark in marks if mark.label == label and not mark.mask_path]
        nearest = max(free, key=lambda mark: iou(mark.box, box), default=None)
        if nearest and iou(nearest.box, box) >= _SAME_BOX_IOU:
            nearest.mask_path = row["MaskPath"]
        else:
            marks.append(_Mark(label, box, mask_path=row["MaskPath"]))
    return marks


def _is_set(flag: str) -> bool:
    return flag.lower() == "true" or (flag.lower() not in ("", "false") and number(flag) > 0)


def _box(row: Cells, columns: tuple[str, ...]) -> Box:
    for column in columns:
        if not -_OVERHANG <= number(row[column]) <= 1 + _OVERHANG:
            raise ValueError(f"{column} is {row[column]}, and not a fraction from 0 to 1")
    x0, y0, x1, y1 = (min(max(number(row[column]), 0.0), 1.0) for column in columns)
    return (x0, y0, x1, y1)


def _rotation(cell: str) -> int:
    degrees = 0.0 if cell.lower() in ("", "nan") else float(cell) % 360
    if degrees not in ORIENTATION_OF_ROTATION_CCW:
        raise ValueError(f"Rotation is {cell}, not 0, 90, 180 or 270")
    return int(degrees)


def _first_lines(ref: ImageRef) -> list[str]:
    return files.decode_text(files.read_document(ref, 4096)).replace("\0", "").splitlines()[:_TITLE_LINES]


def _table(ref: ImageRef) -> Table | None:
    """None for a file with no ImageID among its headings."""
    for count, line in enumerate(_first_lines(ref)):
        for delimiter in _DELIMITERS:
            cells = _cells(line, delimiter)
            columns = [
                _HEADINGS.get(re.sub(r"[\W_]", "", cell.lower()), str(n)) for n, cell in enumerate(cells)
            ]
            if "ImageID" in columns and len(columns) > 1:
                return Table(ref, tuple(columns), delimiter, count)
    return None


def _lists_classes(ref: ImageRef) -> bool:
    return bool(_classes_in(_first_lines(ref)))


def _class_names(refs: list[ImageRef]) -> dict[str, str]:
    return _classes_in([line for ref in refs for line in read_text(ref).splitlines()])


def _classes_in(lines: list[str]) -> dict[str, str]:
    """The list has no header in most releases, so a row is known by its class code."""
    classes = {}
    for line in lines:
        cells = [cell.strip() for cell in _cells(line, max(_DELIMITERS, key=line.count))]
        codes, names = [c for c in cells if c[:1] == "/"], [c for c in cells if c and c[0] != "/"]
        if len(codes) == 1 and 0 < len(names) < 3:
            classes[codes[0]] = names[0]
    return classes


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _rows_by_image(
    tables: list[Table], image_ids: Collection[str], columns: tuple[str, ...]
) -> defaultdict[str, list[Cells]]:
    wanted = pa.array(list(image_ids), pa.string())
    rows: defaultdict[str, list[Cells]] = defaultdict(list)
    for table in tables:
        for batch in _batches(table, columns):
            for row in batch.filter(pc.is_in(batch["ImageID"], wanted)).to_pylist():
                rows[row["ImageID"]].append({column: (row[column] or "").strip() for column in columns})
    return rows


def _batches(table: Table, columns: tuple[str, ...]) -> Iterator[pa.RecordBatch]:
    """Streamed, since the training files have gigabytes of rows on photos that are not here."""
    types = dict.fromkeys(("ImageID", *columns), pa.string())
    with files.open_document(table.ref) as stream:
        start = stream.read(_STREAM_ABOVE_BYTES + 1)
        stream.seek(0)
        small = len(start) <= _STREAM_ABOVE_BYTES
        try:
            for batch in arrow_csv.open_csv(
                io.BytesIO(files.decode_text(start).encode()) if small else stream,
                read_options=arrow_csv.ReadOptions(
                    block_size=16 << 20,
                    use_threads=False,
                    skip_rows=table.header_line + 1,
                    column_names=table.columns,
                ),
                parse_options=arrow_csv.ParseOptions(
                    delimiter=table.delimiter,
                    newlines_in_values=True,
                    invalid_row_handler=lambda row: "error" if re.search(r"\w", row.text) else "skip",
                ),
                convert_options=arrow_csv.ConvertOptions(
                    column_types=types, include_columns=list(types), include_missing_columns=True
                ),
            ):
                yield batch.set_column(0, "ImageID", pc.utf8_trim_whitespace(batch["ImageID"]))
        except pa.ArrowException as error:
            raise InputError(
                f"{files.describe(table.ref)} is malformed ({error}). Correct it, or download it again."
            ) from error
