"""Opening input files: local or at an fsspec URL; plain, gzipped or zipped."""

import gzip
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, cast

import chardet

from perturb.core.errors import InputError
from perturb.core.hashing import file_sha256
from perturb.core.records import ImageRef
from perturb.store.folder import open_filesystem

READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile)
# With more to choose from, a short Windows-1252 file would be taken for another code page.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp932 gb18030 cp949".split()  # noqa: SIM905
_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def is_url(path: str) -> bool:
    return "://" in path


def absolute(path: str) -> str:
    """The same place, whatever the working directory of the process that opens it."""
    if is_url(path) and not path.startswith("file://"):
        return path.rstrip("/")
    return os.path.abspath(Path(path.removeprefix("file://")).expanduser())  # noqa: PTH100 (keeps symlinks)


def filesystem(path: str) -> tuple[Any, str]:
    return open_filesystem(absolute(path))


def is_folder(path: str) -> bool:
    store, inner = filesystem(path)
    # A web server calls everything that it serves a folder.
    return bool(store.isdir(inner)) and not (path.startswith(("http://", "https://")) and Path(inner).suffix)


def open_raw(path: str) -> IO[bytes]:
    if not is_url(path):
        return Path(path).expanduser().open("rb")
    store, inner = filesystem(path)
    return cast(IO[bytes], store.open(inner, "rb"))


def version_of(path: str) -> tuple[int, ...]:
    """A key for open handles, which neither a forked worker nor a rewritten file may share."""
    if is_url(path):
        return (os.getpid(),)
    status = Path(path).expanduser().stat()
    return (os.getpid(), status.st_mtime_ns, status.st_size)


def archive(path: str) -> zipfile.ZipFile:
    """Kept open, since the index of a large archive is slow to read."""
    return _archive(path, version_of(path))


@lru_cache(maxsize=32)
def _archive(path: str, _version: tuple[int, ...]) -> zipfile.ZipFile:
    return zipfile.ZipFile(open_raw(path) if is_url(path) else Path(path).expanduser())


def is_junk(name: str) -> bool:
    """Hidden files, and what macOS adds to an archive."""
    return any(part.startswith(".") or part == "__MACOSX" for part in name.split("/"))


def members(path: str) -> list[str]:
    return sorted(name for name in archive(path).namelist() if not name.endswith("/") and not is_junk(name))


def is_zip(path: str) -> bool:
    with reading(path), open_raw(path) as stream:
        return stream.read(4) in _ZIP_MAGIC


def open_ref(ref: ImageRef) -> IO[bytes]:
    return open_raw(ref.path) if ref.member is None else archive(ref.path).open(ref.member)


def describe(ref: ImageRef) -> str:
    if ref.row is not None:
        return f"{ref.path}, row {ref.row + 1}"
    return ref.path if ref.member is None else f"{ref.path}/{ref.member}"


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn a failure to read into a message."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(f"{name} does not exist. Check the path.") from error
    except IsADirectoryError as error:
        raise InputError(f"{name} is a folder. Give the file in it.") from error
    except PermissionError as error:
        raise InputError(f"{name} may not be read. Check its permissions.") from error
    except READ_ERRORS as error:
        raise InputError(f"{name} cannot be read ({error}). Download or copy it again.") from error


def documents(path: str) -> list[ImageRef]:
    """The file itself, or each file in it when it is a zip archive. `archive.zip/member` picks one."""
    outer, separator, member = path.partition(".zip/")
    if separator and not is_folder(f"{outer}.zip"):
        with reading(path):
            if member not in members(f"{outer}.zip"):
                raise FileNotFoundError(path)
        return [ImageRef(absolute(f"{outer}.zip"), member)]
    if not is_zip(path) or is_workbook(ImageRef(path)):
        return [ImageRef(absolute(path))]
    with reading(path):
        return [ImageRef(absolute(path), name) for name in members(path)]


def is_workbook(ref: ImageRef) -> bool:
    with open_document(ref) as stream:
        if (magic := stream.read(4)) not in _ZIP_MAGIC:
            return magic == _OLD_EXCEL_MAGIC
        return not _WORKBOOK_MEMBERS.isdisjoint(zipfile.ZipFile(stream).namelist())


@contextmanager
def open_document(ref: ImageRef) -> Iterator[IO[bytes]]:
    """The uncompressed bytes."""
    with reading(describe(ref)), ExitStack() as stack:
        stream = stack.enter_context(open_ref(ref))
        gzipped = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        yield cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream))) if gzipped else stream


def read_document(ref: ImageRef, size: int = -1) -> bytes:
    with open_document(ref) as stream:
        return stream.read(size)


def stored_size(ref: ImageRef) -> int:
    """In bytes, without reading it. 0 where a server does not say."""
    if ref.member is not None:
        return archive(ref.path).getinfo(ref.member).file_size
    store, inner = filesystem(ref.path)
    return int(store.size(inner) or 0)


def document_sha256(ref: ImageRef) -> str:
    """The hash of the file as it is stored, or of the member of an archive."""
    with reading(describe(ref)), open_ref(ref) as stream:
        return file_sha256(stream)


def decode_text(content: bytes) -> str:
    """Text as editors and spreadsheets save it."""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    return content.decode(found["encoding"] or "cp1252", "replace").lstrip("\ufeff")
