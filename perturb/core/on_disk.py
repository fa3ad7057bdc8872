"""A list and a table of groups that keep their items in temporary files, so that memory stays flat.

Items must not be changed once added. The files have no names, and go when the objects do.
"""

import errno
import pickle
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar, overload

from perturb.core.errors import needing_space

T = TypeVar("T")

_PAGE = 32  # Items that are pickled together store what they share once.
_IN_MEMORY = 1 << 20


class DiskList(Sequence[T]):
    """It only grows. Reading in order is far faster than jumping about."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._ends, self._seeking = [0], threading.Lock()
        self._last: list[T] = []
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        self._last.append(item)
        if len(self._last) == _PAGE:
            content = memoryview(pickle.dumps(self._last, pickle.HIGHEST_PROTOCOL))
            with self._seeking, _needing_room():
                self._file.seek(self._ends[-1])
                while content:  # A disk that fills takes a part of it first.
                    content = content[self._file.write(content) :]
                self._ends.append(self._file.tell())
            self._last = []

    def __len__(self) -> int:
        return _PAGE * (len(self._ends) - 1) + len(self._last)

    def __iter__(self) -> Iterator[T]:
        for number in range(len(self._ends)):
            yield from self._page(number)

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> list[T]: ...
    def __getitem__(self, at: int | slice) -> T | list[T]:
        if isinstance(at, int):
            number, place = divmod(range(len(self))[at], _PAGE)
            return self._page(number)[place]
        found, opened, page = [], -1, self._last
        for number, place in (divmod(index, _PAGE) for index in range(len(self))[at]):
            if number != opened:
                opened, page = number, self._page(number)
            found.append(page[place])
        return found

    def __eq__(self, other: object) -> bool:
        same_length = isinstance(other, Sequence) and len(other) == len(self)
        return same_length and all(a == b for a, b in zip(self, other, strict=True))  # type: ignore[call-overload]

    def __reduce__(self) -> tuple[Any, ...]:
        return DiskList, (list(self),)

    def _page(self, number: int) -> list[T]:
        if number + 1 == len(self._ends):
            return self._last
        with self._seeking:
            self._file.seek(self._ends[number])
            content = self._file.read(self._ends[number + 1] - self._ends[number])
        page: list[T] = pickle.loads(content)
        return page


class DiskGroups(Mapping[str, list[T]]):
    """Items by key. Keys, and the items of each, come back in the order in which they were added."""

    def __init__(self) -> None:
        self._store = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._store.close)
        self._store.executescript(
            "PRAGMA journal_mode = OFF; CREATE TABLE items (key, item); CREATE INDEX by_key ON items (key);"
        )

    def add(self, key: str, item: T) -> None:
        self._run("INSERT INTO items VALUES (?, ?)", _bytes(key), pickle.dumps(item, pickle.HIGHEST_PROTOCOL))

    def add_first(self, key: str, item: T) -> bool:
        """Add it only if the key has no item yet, and say whether that was so."""
        statement = "INSERT INTO items SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM items WHERE key = ?1)"
        return self._run(statement, _bytes(key), pickle.dumps(item, pickle.HIGHEST_PROTOCOL)).rowcount > 0

    def __getitem__(self, key: str) -> list[T]:
        rows = self._run("SELECT item FROM items WHERE key = ? ORDER BY rowid", _bytes(key)).fetchall()
        if not rows:
            raise KeyError(key)
        return [pickle.loads(item) for (item,) in rows]

    def __iter__(self) -> Iterator[str]:
        keys = self._run("SELECT key FROM items GROUP BY key ORDER BY MIN(rowid)")
        return (key.decode(errors="surrogatepass") for (key,) in keys)

    def __len__(self) -> int:
        return int(self._run("SELECT COUNT(DISTINCT key) FROM items").fetchone()[0])

    def _run(self, statement: str, *values: bytes) -> sqlite3.Cursor:
        try:
            return self._store.execute(statement, values)
        except sqlite3.OperationalError as error:
            with _needing_room():
                is_full = error.sqlite_errorcode == sqlite3.SQLITE_FULL
                raise OSError(errno.ENOSPC if is_full else errno.EIO, f"A temporary file: {error}") from error


def _bytes(key: str) -> bytes:
    """A file's name need not be valid UTF-8."""
    return key.encode(errors="surrogatepass")


def _needing_room() -> AbstractContextManager[None]:
    return needing_space(
        "sorting the inputs in a temporary file", "run again, or point TMPDIR at a larger disk"
    )
