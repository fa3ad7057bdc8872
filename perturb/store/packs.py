"""Joining the shards' small files into a few large ones, without losing which rows are whose.

A shard's own file is a *piece*. A *pack* holds whole pieces of one split, one after another.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, groupby
from pathlib import Path

import pyarrow as pa
from pydantic import BaseModel, ValidationError

from perturb.core.errors import RunError
from perturb.store.folder import Folder
from perturb.store.manifest import Part
from perturb.store.parquet import ParquetReader
from perturb.store.shards import STAGED, WORK, Spool, scratch_directory

PACKS = f"{WORK}/packs"
PACK_BYTES = 256 << 20
PACK_ROWS = 40_000  # Only tiny pictures reach it. It bounds a row group, which is held whole.
# Versions and copies share a file only while it is unchanged, so small ones are joined only now and then.
MOST_SMALL_PACKS = 8
# A writer keeps over 100 kB for each until it closes, and a pack of tiny pictures would have thousands.
MOST_ROW_GROUPS = 100


class Pack(BaseModel):
    file: Part
    pieces: list[Part]

    @property
    def record(self) -> str:
        return f"{PACKS}/{self.file.sha256[:16]}.json"


class Packs:
    """Where each piece's rows are now: in a pack, or still in its own file."""

    def __init__(self, folder: Folder, published: Sequence[Part] = ()) -> None:
        self._folder, self._published = folder, {part.path for part in published}
        recorded = []
        for name in folder.names(PACKS):
            with suppress(ValidationError):  # Its photos are built again.
                recorded.append(Pack.model_validate_json(folder.read(name)))
        # A stopped build can leave a piece in two packs. The larger is the later.
        self._packs = sorted((one for one in recorded if self._name(one.file)), key=lambda p: -len(p.pieces))
        self._pack_of = {piece.path: pack for pack in self._packs[::-1] for piece in pack.pieces}

    def holds(self, piece: Part) -> bool:
        return piece.path in self._pack_of or self._name(piece) is not None

    def pack(self, pieces: Sequence[Part]) -> list[Pack]:
        """Stage the packs that are missing. Those returned hold exactly these pieces."""
        by_split: dict[str | None, list[Part]] = defaultdict(list)
        for piece in pieces:
            by_split[piece.split].append(piece)
        return [pack for own in by_split.values() for pack in self._pack_split(own)]

    def _pack_split(self, pieces: list[Part]) -> list[Pack]:
        place = {piece.path: at for at, piece in enumerate(pieces)}
        loose, kept = set(place), []
        alone = (Pack(file=one, pieces=[one]) for one in pieces if one.path in self._published)
        for pack in (*self._packs, *(one for one in alone if self._name(one.file))):
            if (own := {piece.path for piece in pack.pieces}) <= loose:
                kept.append(pack)
                loose -= own
        small = [pack for pack in kept if _share_of_pack(pack.file) < 1 / 4]
        if loose and len(small) >= MOST_SMALL_PACKS:
            kept = [pack for pack in kept if pack not in small]
            loose |= {piece.path for pack in small for piece in pack.pieces}
        made = [self._joined(group) for group in _groups([one for one in pieces if one.path in loose])]
        return sorted(kept + made, key=lambda pack: place[pack.pieces[0].path])

    def _joined(self, pieces: list[Part]) -> Pack:
        if len(pieces) == 1 and self._name(pieces[0]):
            return Pack(file=pieces[0], pieces=pieces)
        split, group_rows = pieces[0].split, math.ceil(sum(piece.rows for piece in pieces) / MOST_ROW_GROUPS)
        with scratch_directory(self._folder) as scratch, Spool(Path(scratch), split, group_rows) as spool:
            for source, own in groupby(pieces, self._source):
                spool.add_batches(self._rows(source, list(own)))
            pack = Pack(file=spool.stage(self._folder), pieces=pieces)
        self._folder.write(pack.record, pack.model_dump_json().encode())
        for piece in pieces:  # Now, or the dataset would need its room twice.
            if piece.path != pack.file.path:
                self._folder.remove(f"{STAGED}/{piece.path}")
        return pack

    def _source(self, piece: Part) -> Pack:
        return self._pack_of.get(piece.path) or Pack(file=piece, pieces=[piece])

    def _rows(self, source: Pack, wanted: list[Part]) -> Iterator[pa.RecordBatch]:
        """Pieces that lie side by side are read as one, since many share a row group."""
        name = self._name(source.file) or source.file.path
        starts = accumulate((piece.rows for piece in source.pieces), initial=0)
        start_of = dict(zip((piece.path for piece in source.pieces), starts, strict=False))
        spans: list[range] = []
        for piece in wanted:
            start = start_of[piece.path]
            first = spans.pop().start if spans and spans[-1].stop == start else start
            spans.append(range(first, start + piece.rows))
        with self._folder.open(name) as stream:
            try:
                reader = ParquetReader(stream)
                for span in spans:
                    yield from reader.span(span)
            except pa.ArrowException as error:
                raise RunError(
                    f"{self._folder}/{name} cannot be read ({error}). Delete it, and build again."
                ) from error

    def _name(self, part: Part) -> str | None:
        names = part.path, f"{STAGED}/{part.path}"
        return next((name for name in names if self._folder.size(name) == part.size), None)


def _share_of_pack(part: Part) -> float:
    return max(part.size / PACK_BYTES, part.rows / PACK_ROWS if part.split else 0)


def _groups(pieces: list[Part]) -> Iterator[list[Part]]:
    group: list[Part] = []
    filled = 0.0
    for piece in pieces:
        if group and filled + _share_of_pack(piece) > 1:
            yield group
            group, filled = [], 0
        group.append(piece)
        filled += _share_of_pack(piece)
    if group:
        yield group
