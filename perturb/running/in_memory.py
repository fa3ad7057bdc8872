"""Questions and photos that a notebook holds, written as the files that a build reads."""

import io
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from perturb.core.errors import InputError
from perturb.core.hashing import sha256
from perturb.sources.class_labels import label_features, with_names
from perturb.sources.headings import columns_by_role
from perturb.sources.table_photos import held_picture

_NOT_PNG = ("CMYK", "YCbCr", "HSV", "LAB", "F")


def as_inputs(images: Any, questions: Any, scratch: Path) -> dict[str, Any]:
    """A recipe's `images` and `questions`. What is not a path already is written under `scratch`."""
    photos, inputs = scratch / "photos", {"images": images, "questions": questions}
    photos.mkdir()
    if not _is_path(questions):
        records = list(_records(questions))
        if not (_is_path(images) and images and all(_is_path(record[column]) for record, column in records)):
            inputs["images"] = photos
            _save_pictures(records, images, photos)
        if not records:
            raise InputError("`questions` is empty. Add at least one, or leave it out.")
        inputs["questions"] = scratch / "questions.jsonl"
        inputs["questions"].write_text("\n".join(json.dumps(record, default=_plain) for record, _ in records))
    elif not _is_path(images):
        if questions:
            raise InputError(
                "A file of questions names files. Give `images` their folder, or read the table."
            )
        inputs["images"] = photos
        listed = [images] if isinstance(images, Image.Image) else images
        for key, picture in images.items() if isinstance(images, Mapping) else enumerate(listed):
            _save(picture, photos, f"images[{key!r}]")
    return {key: path for key, path in inputs.items() if path is not None}


def _is_path(value: object) -> bool:
    return value is None or isinstance(value, str | os.PathLike)


def _save_pictures(records: list[tuple[dict[str, Any], str]], images: Any, folder: Path) -> None:
    """Each picture cell comes to hold a file's name."""
    cells = [record[column] for record, column in records]
    # The table reader knows base64, and the rows that point at another row's picture.
    if all(isinstance(cell, str | int | None) for cell in cells) and any(map(held_picture, cells)):
        return
    for number, (record, column) in enumerate(records, 1):
        cell, where = record[column], f"questions, row {number}"
        if isinstance(cell, list | tuple):
            record[column] = [_save(_picture(one, images), folder, where) for one in cell]
        else:
            record[column] = _save(_picture(cell, images), folder, where)


def _picture(cell: Any, images: Any) -> Any:
    """A cell holds a picture, or names one of `images`."""
    if images is None or not isinstance(cell, str | int | os.PathLike):
        return cell
    if _is_path(images):
        return Path(images, str(cell))
    with suppress(LookupError, TypeError):
        return images[cell]
    return cell


def _records(table: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each row, with the heading of its picture."""
    # A `datasets.Dataset` has its ClassLabel names in its features, and an Arrow table in its schema.
    schema = getattr(getattr(table, "features", None), "arrow_schema", getattr(table, "schema", None))
    features = (
        {} if hasattr(table, "iterrows") else label_features(getattr(schema, "metadata", None), "`questions`")
    )
    if hasattr(table, "iterrows"):
        table = table.astype(object).where(table.notna(), None).to_dict("records")
    elif hasattr(table, "to_pylist"):
        table = table.to_pylist()
    elif hasattr(table, "to_dicts"):
        table = table.to_dicts()
    elif (
        isinstance(table, Mapping)
        and len(table) == 1
        and hasattr(only := next(iter(table.values())), "features")
    ):
        yield from _records(only)
        return
    for number, record in enumerate(table, 1):
        if not isinstance(record, Mapping):
            raise InputError(
                f"`questions` holds {record!r:.40} where a row belongs. Give a DataFrame, one split of a "
                "dataset, or a list of dicts that each have an image, a question and an answer."
            )
        row = {str(heading): cell for heading, cell in record.items()}
        if features:
            labels = {
                column: json.loads(json.dumps(row[column], default=_plain))
                for column in features.keys() & row
            }
            row |= with_names(labels, features, f"questions, row {number}")
        if not (column := columns_by_role(row).get("image")):
            raise InputError(f"`questions` has no image column among {', '.join(row)}. Name one image.")
        yield row, column


def _save(picture: Any, folder: Path, where: str) -> str:
    """Its file's name, which follows its content: a rerun finds the same photos, in whatever order."""
    if isinstance(picture, Mapping):
        picture = picture.get("bytes") or picture.get("path")
    if isinstance(picture, Image.Image):
        upright = ImageOps.exif_transpose(picture)
        upright = upright.convert("RGB") if upright.mode in _NOT_PNG else upright
        upright.save(stream := io.BytesIO(), "PNG", compress_level=1)
        content, name = stream.getvalue(), ".png"
    elif isinstance(picture, bytes):
        content, name = picture, ".jpg"
    elif picture is not None and _is_path(picture) and Path(picture).is_file():
        content, name = Path(picture).read_bytes(), f"/{Path(picture).name}"
    else:
        raise InputError(
            f"{where}: {picture!r:.80} is no picture. Give a PIL image, a file's bytes or path, "
            "or a name in `images`."
        )
    name = sha256(content)[:16] + name
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content)
    return name


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, paths and dates. A second picture in the row is left out."""
    if isinstance(value, Image.Image | bytes):
        return None
    return value.tolist() if hasattr(value, "tolist") else str(value)
