"""The one place where a file's format is recognised, by its content."""

import io
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from enum import StrEnum

import ijson

from perturb.core.errors import InputError
from perturb.core.phrases import joined
from perturb.core.records import ImageRef
from perturb.sources import files
from perturb.sources.headings import columns_by_role
from perturb.sources.nesting import ShallowStream, within_stack

_HEAD_BYTES = 1 << 20
_PIECE_BYTES = 1024  # Small, so that the parser meets a fault before its stray brackets add up.


class Format(StrEnum):
    """Each value is how messages name the format."""

    VQA_QUESTIONS = "VQA questions"
    VQA_ANSWERS = "VQA answers"
    COCO = "COCO annotations"
    PARQUET = "a Parquet table"
    ARROW = "an Arrow table"
    DELIMITED = "a text table"
    WORKBOOK = "a workbook"
    JSON_LINES = "JSON Lines"
    JSON_ROWS = "a JSON list"
    GQA_QUESTIONS = "GQA questions"
    GQA_SCENE_GRAPHS = "GQA scene graphs"
    VISDIAL = "VisDial dialogs"
    OTHER_JSON = "JSON of an unknown layout"
    BINARY = "binary data (NUL bytes)"
    EMPTY = "nothing"


def recognise(ref: ImageRef) -> Format:
    head = files.read_document(ref, _HEAD_BYTES)
    if head.startswith(b"PAR1"):
        return Format.PARQUET
    if head.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        return Format.ARROW
    if files.is_workbook(ref):
        return Format.WORKBOOK
    text = files.decode_text(head).strip()
    if not text:
        return Format.EMPTY
    if "\0" in text[:4096]:
        return Format.BINARY
    if text[0] == "[" and text[1:].lstrip()[:1] in ("{", "]"):
        return Format.JSON_ROWS
    return _recognise_object(text, files.describe(ref)) if text[0] == "{" else Format.DELIMITED


def find_document(path: str, flag: str, wanted: Collection[Format]) -> tuple[ImageRef, Format]:
    """The one file at `path`, which may be an archive, that has a wanted format."""
    found = [(ref, recognise(ref)) for ref in files.documents(path)]
    fitting = [(ref, kind) for ref, kind in found if kind in wanted]
    if len(fitting) > 1:
        fitting = [pair for pair in fitting if not _is_note(pair[0])] or fitting
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        names = ", ".join(str(ref.member) for ref, _ in fitting[:8])
        raise InputError(
            f"{path} holds several files ({names}). Pick one: {flag} {path}/{fitting[0][0].member}"
        )
    held = ", ".join(sorted({kind for _, kind in found})) or Format.EMPTY
    raise InputError(f"{path} holds {held}, but {flag} takes {joined(list(wanted), 'or')}. Give such a file.")


def rows_key(ref: ImageRef) -> str:
    """Where the list of a JSON table is: at the top, or under a key such as `data`."""
    head = files.decode_text(files.read_document(ref, _HEAD_BYTES))
    return _rows_key(_keys_by_path(head, files.describe(ref))) or ""


def _rows_key(keys: Mapping[str, set[str]]) -> str | None:
    lists = (key for key in sorted(keys.get("", ())) if _is_question_row(keys.get(f"{key}.item", ())))
    return next(lists, None)


def _is_question_row(keys: Iterable[str]) -> bool:
    return {"image", "question"} <= columns_by_role(keys).keys()


def _is_note(ref: ImageRef) -> bool:
    return (ref.member or "").lower().rpartition("/")[2].startswith(("readme", "licen"))


def _recognise_object(head: str, name: str) -> Format:
    keys = _keys_by_path(head, name)
    top, questions, annotations = keys[""], keys["questions.item"], keys["annotations.item"]
    if "question" in questions and (
        {"question_id", "image_id"} <= questions or not _is_question_row(questions)
    ):
        return Format.VQA_QUESTIONS
    if "question_id" in annotations:
        return Format.VQA_ANSWERS
    if "file_name" in keys["images.item"] or {"category_id", "segmentation"} & annotations:
        return Format.COCO
    if {"dialogs", "questions", "answers"} & keys["data"]:
        return Format.VISDIAL
    if any({"imageId", "question"} <= keys[key] for key in top):
        return Format.GQA_QUESTIONS
    if any({"objects", "width"} <= keys[key] for key in top):
        return Format.GQA_SCENE_GRAPHS
    if "question" in {key.strip().lower() for key in top} or _is_question_row(top):
        return Format.JSON_LINES
    if _rows_key(keys):
        return Format.JSON_ROWS
    with within_stack(name), suppress(ValueError):
        if head[json.JSONDecoder().raw_decode(head)[1] :].lstrip().startswith("{"):
            return Format.JSON_LINES
    return Format.OTHER_JSON


def _keys_by_path(head: str, name: str) -> defaultdict[str, set[str]]:
    """The keys of the first object, as far as the head of the file shows them."""
    keys: defaultdict[str, set[str]] = defaultdict(set)
    with suppress(ijson.JSONError, UnicodeError):
        stream = ShallowStream(io.BytesIO(head.encode()), name)
        events = ijson.parse(stream, buf_size=_PIECE_BYTES, multiple_values=True)
        for count, (path, event, value) in enumerate(events):
            if event == "map_key":
                keys[path].add(value)
            elif (event == "end_map" and not path) or count > 50_000:
                break
    return keys
