"""A model's ranks of unedited dialogs, kept in Parquet under a digest of the model and the dialogs."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from perturb.core.hashing import digest
from perturb.core.meter import meter
from perturb.evaluation.settings import model_settings
from perturb.evaluation.specs import default_name, load_model
from perturb.sources.folders import InputFolder
from perturb.sources.visdial import Dialog
from perturb.store.folder import Folder
from perturb.store.parquet import parquet_bytes
from vqa_models.dialog.benchmark import Ranks, rank_rounds
from vqa_models.dialog.commands import reads_photos


def stored_ranks(
    folder: Folder, spec: str, dialogs: Sequence[Dialog], images: str | None, settings: Mapping[str, object]
) -> Ranks:
    model, name = load_model(spec, model_settings(settings)), default_name(spec)
    shown = InputFolder(images) if images and reads_photos(spec) else None
    file = f"{name}-{digest(dict(model.identity), list(dialogs), shown and shown.path)[:12]}.parquet"
    if not folder.exists(file):
        with meter(name, len(dialogs), "dialogs", quiet=True) as advance:
            ranks = rank_rounds(model, dialogs, shown, advance)
        columns = {"round": list(ranks), "ranks": [list(map(float, one)) for one in ranks.values()]}
        folder.write(file, parquet_bytes(pa.table(columns)))
    table = pq.read_table(pa.BufferReader(folder.read(file)))
    return dict(zip(table["round"].to_pylist(), table["ranks"].to_pylist(), strict=True))
