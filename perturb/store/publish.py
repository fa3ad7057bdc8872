"""Turn finished shards into the dataset that readers see."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from perturb.core.errors import RunError
from perturb.core.rejects import Reason, Reject
from perturb.core.splits import SPLIT_NAME
from perturb.store.card import CARD, card_text
from perturb.store.counts import Counts, add_counts
from perturb.store.folder import Folder
from perturb.store.manifest import MANIFEST, PART_NAME, Manifest, Provenance
from perturb.store.packs import PACKS, Pack, Packs
from perturb.store.shards import LEDGER, SCRATCH, STAGED, Shard, stage_rejects


def publish(
    folder: Folder,
    shards: Sequence[Shard],
    provenance: Provenance,
    *,
    input_rejects: Sequence[Reject] = (),
    seconds: Mapping[str, float] | None = None,
    previous: Manifest | None = None,
) -> Manifest:
    """Packed files move in, the card and the manifest switch over, and only then do the old files go.

    It can be stopped anywhere and run again. `input_rejects` are questions that reached no shard.
    """
    unread = Counts(
        questions=len({reject.source_id for reject in input_rejects}),
        rejects=Counter(str(reject.reason) for reject in input_rejects),
    )
    counts = add_counts([unread, *(shard.counts for shard in shards)])
    if not counts.total_rows:
        raise RunError(_why_no_rows(counts))
    spent: Counter[str] = Counter(seconds or {})
    for shard in shards:
        spent.update(shard.seconds)
    pieces = [*(part for shard in shards for part in shard.files), *stage_rejects(folder, input_rejects)]
    packs = Packs(folder, previous.files if previous else ()).pack(pieces)
    manifest = Manifest(
        **dict(provenance),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        counts=counts,
        seconds={stage: round(value, 3) for stage, value in sorted(spent.items())},
        files=[pack.file for pack in packs],
        shards=[shard.key for shard in shards],
    )
    if previous and previous.files == manifest.files:
        manifest.created, manifest.seconds = previous.created, previous.seconds
    for part in manifest.files:
        if folder.exists(f"{STAGED}/{part.path}"):
            folder.move(f"{STAGED}/{part.path}", part.path)
    folder.write(CARD, card_text(manifest).encode())
    folder.write(MANIFEST, manifest.model_dump_json(indent=1).encode())
    _sweep(folder, manifest, packs)
    return manifest


def _sweep(folder: Folder, manifest: Manifest, packs: Sequence[Pack]) -> None:
    """Remove what earlier builds wrote and this one does not use. Nothing else is touched."""
    listed = {part.path for part in manifest.files}
    for name in folder.names("data") + folder.names("rejects"):
        if name not in listed and re.match(PART_NAME, name):
            folder.remove(name)
    splits = [split for split in folder.children("data") if re.fullmatch(SPLIT_NAME, split)]
    for name in ("rejects", *(f"data/{split}" for split in splits)):
        if not folder.children(name):
            folder.remove(name)
    used = {f"{LEDGER}/{key}.json" for key in manifest.shards} | {pack.record for pack in packs}
    for name in {*folder.names(LEDGER), *folder.names(PACKS)} - used:
        folder.remove(name)
    folder.remove(STAGED)
    folder.remove(SCRATCH)


def _why_no_rows(counts: Counts) -> str:
    opening = f"No rows came from {counts.questions:,} questions on {counts.photos:,} photos"
    if not counts.rejects:
        return f"{opening}: nothing was there to edit. Check the questions, --classes and the splits."
    reasons = sorted(counts.rejects.items(), key=lambda item: -item[1])
    lines = [f"  {n:>7,}  {reason}: {Reason(reason).meaning}" for reason, n in reasons]
    return "\n".join([f"{opening}, so nothing was published. The rejects, by reason:", *lines])
