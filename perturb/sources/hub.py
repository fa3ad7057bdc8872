"""One split of a data set on the Hugging Face Hub, downloaded into the Hub's own cache."""

import glob
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, HTTPError  # type: ignore[attr-defined]
from huggingface_hub.utils import filter_repo_objects  # type: ignore[attr-defined]

from perturb.core.errors import InputError, RunError
from perturb.core.hub_address import HubAddress
from perturb.sources import files
from perturb.sources.folders import IMAGE_SUFFIXES

# Of a split that comes in several formats, the first.
_TABLES = (".parquet", ".arrow", ".jsonl", ".csv", ".tsv", ".json", ".xlsx")
_NOT_TABLES = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json", "config.json")
_SPLITS = {
    "train": "train|training",
    "validation": "validation|valid|val|dev",
    "test": "test|testing|eval|evaluation",
}
_DEFAULT = "default"

Splits = dict[tuple[str, str], list[str]]
"""The files of each config and split."""


def download_tables(address: HubAddress, *, with_photos: bool) -> list[str]:
    """The tables' local paths. `with_photos` also fetches the photos that lie in a text table's folder."""
    with _hub_errors(address):
        info = HfApi().dataset_info(address.repo, revision=address.revision)
        names = [one.rfilename for one in info.siblings or () if not files.is_junk(one.rfilename)]
        configs = info.card_data.get("configs") if info.card_data else None
        splits, default = _declared(configs if isinstance(configs, list) else [], names)
        tables = _chosen(address, splits or _by_name(_DEFAULT, names), default)
        wanted = list(map(glob.escape, tables))
        names_photos = not tables[0].endswith((".parquet", ".arrow")) or "metadata." in tables[0]
        # Each would name photos in its own folder, and a build has one folder of photos.
        if names_photos and len(set(map(posixpath.dirname, tables))) > 1:
            raise InputError(
                f"{address} has tables in several folders. "
                f"Give one, such as hf://datasets/{address.repo}/{tables[0]}"
            )
        if with_photos and names_photos:
            inside = glob.escape(posixpath.join(posixpath.dirname(tables[0]), ""))
            suffixes = {posixpath.splitext(name)[1] for name in names}
            wanted += [f"{inside}*{suffix}" for suffix in suffixes if suffix.lower() in IMAGE_SUFFIXES]
        root = snapshot_download(address.repo, repo_type="dataset", revision=info.sha, allow_patterns=wanted)
    return [Path(root, name).as_posix() for name in tables]


def _declared(configs: Sequence[Any], names: list[str]) -> tuple[Splits, str]:
    """The splits that the data set's card lists, and the config that is meant where none is named."""
    splits: Splits = {}
    default = _DEFAULT
    for config in (one for one in configs if isinstance(one, Mapping)):
        name, listed = str(config.get("config_name", _DEFAULT)), config.get("data_files")
        default = name if config.get("default") else default
        folder = posixpath.join(config.get("data_dir") or "", "")
        if not listed:
            splits |= _by_name(name, [one for one in names if one.startswith(folder)])
            continue
        if isinstance(listed, Mapping):
            listed = [{"split": split, "path": path} for split, path in listed.items()]
        elif isinstance(listed, str) or isinstance(listed[0], str):
            listed = [{"split": "train", "path": listed}]
        for one in listed:
            paths = [one["path"]] if isinstance(one["path"], str) else one["path"]
            patterns = [posixpath.normpath(folder + path).replace("**/", "*") for path in paths]
            splits[name, str(one["split"])] = _tables(
                list(filter_repo_objects(names, allow_patterns=patterns))
            )
    return splits, default


def _by_name(config: str, names: list[str]) -> Splits:
    """Without a card, a word in a file's path tells its split. Files that have none are `train`."""
    splits: Splits = {}
    for name in _tables(names):
        sharded = re.fullmatch(r"(?:.*/)?data/(\w+)-\d{5}-of-\d{5}.*", name)
        said = (
            split for split, words in _SPLITS.items() if re.search(rf"(?<![a-z])({words})(?![a-z])", name)
        )
        splits.setdefault((config, sharded[1] if sharded else next(said, "train")), []).append(name)
    return splits


def _tables(names: list[str]) -> list[str]:
    names = sorted(name for name in names if posixpath.basename(name) not in _NOT_TABLES)
    by_format = ([name for name in names if name.removesuffix(".gz").endswith(one)] for one in _TABLES)
    return next(filter(None, by_format), [])


def _chosen(address: HubAddress, splits: Splits, default: str) -> list[str]:
    if not (splits := {key: tables for key, tables in splits.items() if tables}):
        raise InputError(
            f"{address} holds no Parquet, Arrow, CSV or JSON table. Load it with the datasets library, "
            "call save_to_disk, and give that folder."
        )
    names = address.names
    fitting = [key for key in splits if key == names or (len(names) < 2 and set(names) <= set(key))]
    fitting = [key for key in fitting if key[0] == default] or fitting
    if len(fitting) == 1:
        return splits[fitting[0]]
    choices = [str(address._replace(names=key)) for key in fitting or splits]
    problem = "has several splits" if fitting else "names no config or split of the data set"
    raise InputError(f"{address} {problem}. Give one of: {', '.join(choices[:20])}")


@contextmanager
def _hub_errors(address: HubAddress) -> Iterator[None]:
    try:
        yield
    except HFValidationError as error:
        raise InputError(f"{address} is not a data set's name: {error}") from error
    except (HTTPError, OSError) as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise InputError(
                f"The Hub answers {error.response.status_code} for {address}. Check the name. "
                "If it is private or gated, give a token through `hf auth login` or HF_TOKEN."
            ) from error
        raise RunError(
            f"{address} could not be fetched from the Hub ({' '.join(str(error).split())}). "
            "The same command resumes."
        ) from error
