"""Refusing JSON that is nested too deep. Parsers spend gigabytes on it, or run out of stack."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from perturb.core.errors import MAX_DEPTH, too_deep

_NO_MARK = bytes(set(range(256)) - set(b'"[]{}'))


class Nesting:
    """Follows the brackets of JSON that comes in pieces."""

    def __init__(self, where: str) -> None:
        self._where, self._depth, self._quotes, self._escape = where, 0, 0, b""

    def check(self, piece: bytes) -> None:
        plain = (self._escape + piece).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._escape = b"\\" * plain.endswith(b"\\")
        marks = np.frombuffer(plain.translate(None, _NO_MARK), np.uint8)
        quotes = self._quotes + np.cumsum(marks == ord('"'))
        steps = np.isin(marks, list(b"[{")).astype(np.int8) - np.isin(marks, list(b"]}"))
        depths = self._depth + np.cumsum(steps * (quotes % 2 == 0))
        if depths.max(initial=0) > MAX_DEPTH:
            raise too_deep(self._where)
        if len(marks):
            self._depth, self._quotes = int(depths[-1]), int(quotes[-1])


class ShallowStream:
    """Each piece is checked before a streaming parser sees it."""

    def __init__(self, stream: IO[bytes], where: str) -> None:
        self._stream, self._nesting = stream, Nesting(where)

    def read(self, size: int = -1) -> bytes:
        self._nesting.check(piece := self._stream.read(size))
        return piece


def check_depth(text: str, where: str) -> None:
    """Of text that has been parsed, so that a broken file is called broken."""
    if text.count("[") + text.count("{") > MAX_DEPTH:
        Nesting(where).check(text.encode(errors="replace"))


@contextmanager
def within_stack(where: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise too_deep(where) from None
