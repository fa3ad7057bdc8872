"""Arrow files, as Hugging Face's `save_to_disk` writes them, and Feather."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from perturb.core.records import ImageRef
from perturb.sources import files


class ArrowReader:
    """Has the calls of `ParquetReader` that a question table needs. A group is one record batch."""

    def __init__(self, ref: ImageRef) -> None:
        head = files.read_document(ref, 8)
        with files.reading(files.describe(ref)):
            with files.open_ref(ref) as stored:
                is_plain = ref.member is None and not files.is_url(ref.path) and stored.read(8) == head
            # A mapped file takes no memory, however many pictures it holds.
            source = pa.memory_map(ref.path) if is_plain else pa.BufferReader(files.read_document(ref))
            opener = pa.ipc.open_file if head.startswith(b"ARROW1") else pa.ipc.open_stream
            table = opener(source, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
        self.schema: pa.Schema = table.schema
        self._batches = table.to_batches()
        self.group_rows: list[int] = [batch.num_rows for batch in self._batches]

    def group(self, group: int, columns: Sequence[str]) -> pa.RecordBatch:
        return self._batches[group].select(columns)

    def batches(self, rows: int, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for batch in self._batches:
            yield from (batch.select(columns).slice(start, rows) for start in range(0, len(batch), rows))
