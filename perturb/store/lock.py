"""One build at a time in a folder: a file lock on a disk, and a lease on an object store."""

import json
import os
import socket
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from perturb.core.errors import InputError, RunError
from perturb.core.hashing import digest
from perturb.store.folder import Folder
from perturb.store.shards import WORK

LEASES = f"{WORK}/leases"
RENEW_SECONDS = 5.0
LAPSE_SECONDS = 60.0


class BusyError(InputError):
    """A living process holds the folder."""


@contextmanager
def locked(folder: Folder) -> Iterator[Callable[[], None]]:
    """Yields a function that raises if another build has since taken the folder over."""
    if folder.is_local:
        with _file_lock(Path(folder.path(f"{WORK}/perturb.lock")), folder):
            yield lambda: None
        return
    path = Path(tempfile.gettempdir(), f"perturb-{digest(folder.url, str(Path.home()))[:16]}.lock")
    with _file_lock(path, folder):
        # Whoever holds this lock knows that a lease with its token was left by a dead build.
        token = path.with_suffix(".token")
        if not token.exists() or not token.read_text():
            token.write_text(uuid.uuid4().hex)
        with Lease(folder, machine=digest(token.read_text(), socket.gethostname())) as lease:
            yield lease.confirm


class Lease:
    """The highest-numbered file in `LEASES` holds the folder. Only one build can create the next number.

    The holder rewrites its file every few seconds. Others watch it change, so no clocks need agree.
    """

    def __init__(self, folder: Folder, machine: str) -> None:
        self._folder = folder
        self._holder = {"machine": machine, "host": socket.gethostname(), "pid": os.getpid()}
        self._name = ""
        self._ending = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)

    def __enter__(self) -> "Lease":
        earlier = self._names()
        if earlier:
            self._outlast(earlier[-1])
        self._name = f"{int(earlier[-1]) + 1 if earlier else 0:012d}"
        created = self._folder.create(f"{LEASES}/{self._name}", self._state(held=True))
        if not created or self._names()[-1] != self._name:
            raise _busy(self._folder)
        for name in earlier:
            self._folder.remove(f"{LEASES}/{name}")
        self._renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.set()
        self._renewer.join()
        self._write(held=False)

    def confirm(self) -> None:
        if self._names()[-1:] != [self._name]:
            raise RunError(
                f"Another build took over {self._folder} while this one could not reach it. "
                "Nothing was published. Let that one finish: it uses the shards made here."
            )

    def _outlast(self, name: str) -> None:
        """Returns once that lease is known to be over."""
        try:
            seen = self._folder.read(f"{LEASES}/{name}")
            holder = json.loads(seen)
            if not holder["held"] or holder["machine"] == self._holder["machine"]:
                return
            lapses = time.monotonic() + LAPSE_SECONDS
            while time.monotonic() < lapses:
                time.sleep(RENEW_SECONDS / 5)
                if (now := self._folder.read(f"{LEASES}/{name}")) != seen:
                    if json.loads(now)["held"]:
                        raise _busy(self._folder, f" (process {holder['pid']} on {holder['host']})")
                    return
        except FileNotFoundError as error:
            raise _busy(self._folder) from error

    def _renew(self) -> None:
        while not self._ending.wait(RENEW_SECONDS):
            self._write(held=True)

    def _write(self, *, held: bool) -> None:
        # Each store has its own errors. A lease that cannot be written lapses, and `confirm` tells.
        with suppress(Exception):
            self._folder.write(f"{LEASES}/{self._name}", self._state(held=held))

    def _state(self, *, held: bool) -> bytes:
        return json.dumps({**self._holder, "held": held, "beat": uuid.uuid4().hex}).encode()

    def _names(self) -> list[str]:
        return [name for name in self._folder.children(LEASES) if name.isdigit()]


@contextmanager
def _file_lock(path: Path, folder: Folder) -> Iterator[None]:
    """The system frees it when its holder dies."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path)
        lock.acquire(blocking=False)
    except Timeout as error:
        raise _busy(folder) from error
    except (PermissionError, NotADirectoryError) as error:
        raise InputError(f"{folder} cannot be written ({error.strerror}). Change --out.") from error
    try:
        yield
    finally:
        lock.release()


def _busy(folder: Folder, who: str = "") -> InputError:
    return BusyError(f"Another build{who} is writing to {folder}. Wait for it, or change --out.")
