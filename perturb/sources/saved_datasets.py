"""The table files in a folder: a data set that Hugging Face's `save_to_disk` wrote, or Parquet parts."""

import posixpath

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.sources.folders import InputFolder
from perturb.sources.json_files import JsonFile
from perturb.sources.remarks import Remarks

_STATE, _SPLITS = "state.json", "dataset_dict.json"


def is_saved_dataset(folder: InputFolder) -> bool:
    return folder.holds(_SPLITS) or (folder.holds(_STATE) and folder.holds("dataset_info.json"))


def table_parts(folder: InputFolder, remarks: Remarks) -> list[ImageRef]:
    if is_saved_dataset(folder):
        return _saved_parts(folder, remarks)
    for suffixes in ((".parquet", ".parq", ".pq"), (".arrow", ".feather")):
        # `datasets` leaves what `map` and `filter` made beside the data.
        names = (name for name in folder.names if not posixpath.basename(name).startswith("cache-"))
        if parts := [folder.ref(name) for name in names if name.lower().endswith(suffixes)]:
            return parts
    tables = [name for name in folder.names if name.lower().endswith((".csv", ".tsv", ".xlsx", ".jsonl"))]
    raise InputError(
        f"{folder.path} is a folder without Parquet or Arrow files. Give --questions the table's own path"
        + (f", such as {folder.path}/{tables[0]}" if tables else ".")
    )


def _saved_parts(folder: InputFolder, remarks: Remarks) -> list[ImageRef]:
    prefixes = [""]
    if folder.holds(_SPLITS):
        splits = [str(split) for split in _listed(folder, _SPLITS, "splits")]
        prefixes = [f"{split}/" for split in splits]
        if len(splits) > 1:
            remarks.say(
                f"{folder.path} has the splits {', '.join(splits)}, and all are read. "
                f"For one, give its folder, such as {folder.path}/{splits[-1]}"
            )
    return [
        folder.ref(folder.name_of(f"{prefix}{one.get('filename')}", f"{folder.path}/{prefix}{_STATE}"))
        for prefix in prefixes
        for one in _listed(folder, prefix + _STATE, "_data_files")
        if isinstance(one, dict)
    ]


def _listed(folder: InputFolder, name: str, key: str) -> list[object]:
    if not isinstance(items := JsonFile(folder.ref(name)).value(key), list):
        raise InputError(f"{folder.path}/{name} has no list of {key!r}. Call save_to_disk again.")
    return items
