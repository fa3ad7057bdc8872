"""Parquet files as Python streams and bytes, read in the calling thread alone.

Arrow's own threads let go of a Python object some time after the read has returned, and need the interpreter
to do so. If it is shutting down by then, the process aborts. So no Python object is ever handed to them.
"""

from collections.abc import Iterator, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq


def parquet_bytes(table: pa.Table) -> bytes:
    pq.write_table(table, sink := pa.BufferOutputStream())
    return bytes(sink.getvalue())


class ParquetReader:
    """A column that is newer than the file is left out of what is read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._file = pq.ParquetFile(stream, pre_buffer=False)
        self.schema: pa.Schema = self._file.schema_arrow
        groups = range(self._file.num_row_groups)
        self.group_rows: list[int] = [self._file.metadata.row_group(group).num_rows for group in groups]

    def table(self, columns: Sequence[str]) -> pa.Table:
        return self._file.read(self._present(columns), use_threads=False)

    def group(self, group: int, columns: Sequence[str]) -> pa.Table:
        return self._file.read_row_group(group, self._present(columns), use_threads=False)

    def batches(self, rows: int, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        yield from self._file.iter_batches(rows, columns=self._present(columns), use_threads=False)

    def span(self, rows: range) -> Iterator[pa.RecordBatch]:
        """These rows with all their columns, a row group at a time."""
        start = 0
        for group, count in enumerate(self.group_rows):
            first, end = max(0, rows.start - start), min(count, rows.stop - start)
            if first < end:
                yield from self.group(group, self.schema.names)[first:end].to_batches()
            start += count

    def _present(self, columns: Sequence[str]) -> list[str]:
        return [name for name in columns if name in self.schema.names]
