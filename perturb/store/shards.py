"""Write the rows of a few photos as one shard: its files first, then its entry in the ledger."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from perturb.core.hashing import digest, file_sha256
from perturb.core.rejects import Reason, Reject
from perturb.store.counts import Counts, add_counts, count_photo
from perturb.store.folder import Folder
from perturb.store.manifest import Part
from perturb.store.schema import REJECT_SCHEMA, ROW_SCHEMA, Row, rejects_table, rows_table

WORK = ".build"
LEDGER = f"{WORK}/ledger"
STAGED = f"{WORK}/staged"
SCRATCH = f"{WORK}/scratch"

ROW_GROUP_ROWS = 100
REJECT_GROUP_ROWS = 10_000


@dataclass(frozen=True, slots=True)  # A build holds one for each photo, and a model is five times as large.
class ShardPhoto:
    """`problem` says why the photo could not be used at all."""

    id: str
    digest: str
    rows: int
    problem: str | None = None


class Shard(BaseModel):
    """A ledger entry. `build_key` stands for the settings and the bank that made the rows."""

    build_key: str
    model_revisions: dict[str, str]
    photos: list[ShardPhoto]
    files: list[Part]
    counts: Counts
    seconds: dict[str, float]

    @property
    def key(self) -> str:
        return digest(self.build_key, self.model_revisions, [photo.digest for photo in self.photos])[:24]


class ShardWriter:
    """Holds at most one row group a split in memory. Nothing counts until `finish` has returned."""

    def __init__(self, folder: Folder, build_key: str, model_revisions: Mapping[str, str]) -> None:
        self._folder = folder
        self._build_key = build_key
        self._model_revisions = dict(model_revisions)
        self._scratch = scratch_directory(folder)
        self._spools: dict[str | None, Spool] = {}
        self._photos: list[ShardPhoto] = []
        self._counts: list[Counts] = []
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def __enter__(self) -> "ShardWriter":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            for spool in self._spools.values():
                spool.writer.close()
        finally:
            self._scratch.cleanup()

    def add_photo(
        self,
        photo_id: str,
        photo_digest: str,
        *,
        questions: int,
        rows: Sequence[Row] = (),
        rejects: Sequence[Reject] = (),
        seconds: Mapping[str, float] | None = None,
    ) -> None:
        started = time.perf_counter()
        for row in rows:
            self._spool(row.split).add(row)
        for reject in rejects:
            self._spool(None).add(reject)
        self._seconds["write"] += time.perf_counter() - started
        problem = next((reject.detail for reject in rejects if reject.reason == Reason.BAD_PHOTO), None)
        self._photos.append(ShardPhoto(id=photo_id, digest=photo_digest, rows=len(rows), problem=problem))
        self._counts.append(count_photo(questions, rows, rejects))
        for stage, spent in (seconds or {}).items():
            self._seconds[stage] += spent

    def finish(self) -> Shard:
        started = time.perf_counter()
        files = [spool.stage(self._folder) for spool in self._spools.values()]
        self._seconds["write"] += time.perf_counter() - started
        shard = Shard(
            build_key=self._build_key,
            model_revisions=self._model_revisions,
            photos=self._photos,
            files=files,
            counts=add_counts(self._counts),
            seconds=dict(self._seconds),
        )
        self._folder.write(f"{LEDGER}/{shard.key}.json", shard.model_dump_json().encode())
        return shard

    def _spool(self, split: str | None) -> "Spool":
        if split not in self._spools:
            self._spools[split] = Spool(Path(self._scratch.name), split)
        return self._spools[split]


def stage_rejects(folder: Folder, rejects: Sequence[Reject]) -> list[Part]:
    """Stage the rejects that belong to no shard, such as those of reading the input."""
    if not rejects:
        return []
    with scratch_directory(folder) as scratch:
        spool = Spool(Path(scratch), None)
        for reject in rejects:
            spool.add(reject)
        return [spool.stage(folder)]


def scratch_directory(folder: Folder) -> tempfile.TemporaryDirectory[str]:
    """Inside a local dataset, where the next build clears what a killed one left."""
    if not folder.is_local:
        return tempfile.TemporaryDirectory(prefix="perturb-")
    parent = Path(folder.path(SCRATCH))
    parent.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=parent)


class Spool:
    """One growing Parquet file: the rows of a split, or the rejects for None."""

    def __init__(self, scratch: Path, split: str | None, least_group_rows: int = 0) -> None:
        self._split = split
        self._file = scratch / (split or "rejects")
        self._to_table: Callable[[Sequence[Any]], pa.Table] = rows_table if split else rejects_table
        self._group_rows = max(ROW_GROUP_ROWS if split else REJECT_GROUP_ROWS, least_group_rows)
        self._waiting: list[Row | Reject] = []
        self._rows = 0
        self._copied = (ROW_SCHEMA if split else REJECT_SCHEMA).empty_table()
        self.writer = pq.ParquetWriter(self._file, self._copied.schema)

    def __enter__(self) -> "Spool":
        return self

    def __exit__(self, *_: object) -> None:
        self.writer.close()

    def add_batches(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Rows that were written before. A spool takes these or records, and not both."""
        for batch in batches:
            self._copied = pa.concat_tables([self._copied, pa.table(batch).cast(self._copied.schema)])
            self._rows += len(batch)
            while len(self._copied) >= self._group_rows:
                self.writer.write_table(self._copied[: self._group_rows].combine_chunks())
                self._copied = self._copied[self._group_rows :]
                pa.default_memory_pool().release_unused()  # Or what it keeps grows with the dataset.

    def add(self, record: Row | Reject) -> None:
        self._waiting.append(record)
        self._rows += 1
        if len(self._waiting) == self._group_rows:
            self._flush()

    def stage(self, folder: Folder) -> Part:
        self._flush()
        if len(self._copied):
            self.writer.write_table(self._copied.combine_chunks())
        self.writer.close()
        with self._file.open("rb") as stream:
            sha256 = file_sha256(stream)
        under = f"data/{self._split}" if self._split else "rejects"
        path = f"{under}/part-{sha256[:16]}.parquet"
        folder.put(f"{STAGED}/{path}", self._file)
        size = self._file.stat().st_size
        return Part(path=path, split=self._split, rows=self._rows, size=size, sha256=sha256)

    def _flush(self) -> None:
        if self._waiting:
            self.writer.write_table(self._to_table(self._waiting))
            self._waiting = []
