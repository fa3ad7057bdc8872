"""The errors that users are meant to read."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

MAX_DEPTH = 100  # Of lists and objects within each other.


class InputError(ValueError):
    """Bad input. The message names the file, the record and the remedy. Exit status 2."""


class RunError(RuntimeError):
    """A run that could not finish, although its input was well formed. Exit status 1."""


class BadPhotoError(InputError):
    """One photo cannot be used. A build counts it as a reject and goes on."""


class DiskFullError(RunError, OSError):
    """A write found no room."""


@contextmanager
def needing_space(doing: str, then: str = "run the same command again") -> Iterator[None]:
    """The system's own words for a full disk name neither the place nor what was kept."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT) or isinstance(error, DiskFullError):
            raise
        full = DiskFullError(f"The disk filled up while {doing}. Free some space, and {then}.")
        full.errno = error.errno
        raise full from error


def too_deep(where: object) -> InputError:
    return InputError(f"{where} nests lists or objects over {MAX_DEPTH} deep. Flatten or remove that part.")


def first_problem(error: "ValidationError", *within: str) -> str:
    """What is wrong first, as "dotted.key: why"."""
    first = error.errors()[0]
    return f"{'.'.join(map(str, (*within, *first['loc']))) or 'top level'}: {first['msg']}"


def refused_setting(error: "ValidationError") -> tuple[str, object, str]:
    """The dotted key of the first setting that is wrong, its value, and why."""
    first = error.errors()[0]
    return ".".join(part for part in first["loc"] if isinstance(part, str)), first["input"], first["msg"]
