"""JSON files of any size."""

import codecs
import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import ijson

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.sources import files
from perturb.sources.nesting import ShallowStream, check_depth, within_stack

STREAM_ABOVE_BYTES = 16 << 20
# A terminal's colours, and characters that take no room. They come along when text is copied.
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\0\xad\u200b\u2060\ufeff]")
_HALF = re.compile(r"[\ud800-\udfff]")


class JsonFile:
    """A small file is parsed once; a large one is streamed for each list that is asked for."""

    def __init__(self, ref: ImageRef) -> None:
        self.ref = ref
        self.name = files.describe(ref)

    def records(self, key: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
        """Each object in the list at `key`, or in the top-level list, after the words that locate it."""
        for index, record in enumerate(self._items(key)):
            where = f"{self.name}, {key}[{index}]"
            if not isinstance(record, dict):
                raise InputError(f"{where} is {record!r:.40}. Make it an object with named fields.")
            yield where, record

    def members(self) -> Iterator[tuple[str, Any]]:
        """Each key of the top-level object, with its value."""
        if self._whole is None:
            with self._stream() as stream:
                yield from ijson.kvitems(stream, "", use_float=True)
        elif isinstance(self._whole, dict):
            yield from self._whole.items()

    def value(self, key: str) -> Any:
        """The value at a path such as `data.answers`, or None."""
        if (found := self._whole) is not None:
            for part in key.split("."):
                found = found.get(part) if isinstance(found, dict) else None
            return found
        with self._stream() as stream:
            return next(ijson.items(stream, key, use_float=True), None)

    def _items(self, key: str) -> Iterator[Any]:
        if self._whole is None:
            with self._stream() as stream:
                yield from ijson.items(stream, f"{key}.item" if key else "item", use_float=True)
        elif isinstance(items := self.value(key) if key else self._whole, list):
            yield from items

    @cached_property
    def _whole(self) -> Any:
        content = files.read_document(self.ref, STREAM_ABOVE_BYTES + 1)
        if len(content) > STREAM_ABOVE_BYTES:
            return None
        try:
            with within_stack(self.name):
                whole = json.loads(text := files.decode_text(content))
        except json.JSONDecodeError as error:
            raise InputError(
                f"{self.name}, line {error.lineno}, column {error.colno} is not valid JSON ({error.msg}). "
                "Repair the file, or download it again."
            ) from error
        check_depth(text, self.name)
        return whole

    @contextmanager
    def _stream(self) -> Iterator[ShallowStream]:
        with files.open_document(self.ref) as stream:
            if stream.read(3) != codecs.BOM_UTF8:
                stream.seek(0)
            try:
                yield ShallowStream(stream, self.name)
            except (ijson.JSONError, UnicodeError) as error:
                cause = str(error).splitlines()[0]
                raise InputError(
                    f"{self.name} is not valid UTF-8 JSON ({cause}). Repair the file, or download it again."
                ) from error


def required(record: dict[str, Any], key: str, where: str) -> str:
    """A field that must hold text or a number."""
    if text := as_text(record.get(key), where):
        return text
    raise InputError(f"{where} has no {key!r}. Add it, or remove the record.")


def whole_characters(text: str, where: str) -> str:
    """JSON can spell one half of a pair of UTF-16 codes, which no file can store as text."""
    if half := _HALF.search(text):
        raise InputError(
            f"{where} has half a character, {half[0]!a}, as when an emoji is cut in two. Remove it."
        )
    return text


def as_text(value: object, where: str) -> str:
    """A single value as a person would write it. "None" and "007" stay as they are."""
    if isinstance(value, str):
        visible = value if value.isprintable() else _UNSEEN.sub("", whole_characters(value, where))
        return unicodedata.normalize("NFC", visible.strip())
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or value != value:
        return ""
    if isinstance(value, list | dict | bytes):
        raise InputError(f"{where} has {value!r:.40} where one value belongs. Give text or a number.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
