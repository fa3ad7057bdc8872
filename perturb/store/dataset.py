"""Read a published dataset."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa

from perturb.core.errors import InputError
from perturb.core.splits import Split, in_split_order
from perturb.store.folder import Folder
from perturb.store.manifest import Manifest, Part, read_manifest
from perturb.store.parquet import ParquetReader
from perturb.store.schema import IMAGE_COLUMNS, REJECT_SCHEMA, ROW_SCHEMA
from perturb.store.versions import current

IMAGE_BATCH_ROWS = 100
TEXT_BATCH_ROWS = 10_000


@dataclass(frozen=True)
class Dataset:
    """The files that the manifest lists, and no others."""

    folder: Folder
    manifest: Manifest

    @classmethod
    def open(cls, location: str | os.PathLike[str] | Folder) -> "Dataset":
        """A root of versions, or its `latest`, opens the current version."""
        folder = current(location if isinstance(location, Folder) else Folder(location))
        return cls(folder, read_manifest(folder))

    @property
    def splits(self) -> tuple[str, ...]:
        """The splits that have rows."""
        return self.manifest.splits

    def table(self, columns: Sequence[str], splits: Iterable[str] | None = None) -> pa.Table:
        """These columns in memory. Read `image` and `mask` through `batches` instead."""
        return pa.Table.from_batches(self.batches(columns, splits), _schema_of(columns))

    def batches(
        self, columns: Sequence[str], splits: Iterable[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """Stream these columns, split by split. A split without rows gives nothing."""
        schema = _schema_of(columns)
        for split in self.splits if splits is None else known_splits(splits, self.manifest):
            for part in self.manifest.parts(split):
                yield from self._read(part, schema)

    def rejects(self) -> pa.Table:
        return pa.Table.from_batches(reject_batches(self), REJECT_SCHEMA)

    def _read(self, part: Part, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        rows = IMAGE_BATCH_ROWS if set(schema.names) & set(IMAGE_COLUMNS) else TEXT_BATCH_ROWS
        with open_part(self, part.path) as file:
            for batch in file.batches(rows, schema.names):
                yield _conformed(batch, schema)


def reject_batches(dataset: Dataset) -> Iterator[pa.RecordBatch]:
    for part in dataset.manifest.parts(None):
        yield from dataset._read(part, REJECT_SCHEMA)


@contextmanager
def open_part(dataset: Dataset, path: str) -> Iterator[ParquetReader]:
    try:
        with dataset.folder.open(path) as stream:
            yield ParquetReader(stream)
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{dataset.folder}/{path} cannot be read ({error}). Run `perturb verify {dataset.folder}`."
        ) from error


def _conformed(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """A column that is newer than the file reads as null."""
    columns = [
        batch[field.name].cast(field.type)
        if field.name in batch.schema.names
        else pa.nulls(batch.num_rows, field.type)
        for field in schema
    ]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _schema_of(columns: Sequence[str]) -> pa.Schema:
    for name in columns:
        if name not in ROW_SCHEMA.names:
            raise InputError(f"There is no column {name!r}. The columns are {', '.join(ROW_SCHEMA.names)}.")
    return pa.schema([ROW_SCHEMA.field(name) for name in dict.fromkeys(columns)])


def known_splits(splits: Iterable[str], manifest: Manifest) -> list[str]:
    """Each name once. A split of the papers is known even where it has no rows."""
    names = [splits] if isinstance(splits, str) else list(dict.fromkeys(splits))
    known = in_split_order([*Split, *manifest.edits, *manifest.splits, *manifest.omitted_splits])
    for name in names:
        if name not in known:
            raise InputError(f"There is no split {name!r}. The splits are {', '.join(known)}.")
    return names
