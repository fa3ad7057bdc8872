"""The table of official files, and the mirror that may stand in for their hosts."""

import posixpath
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from perturb.core.errors import InputError, first_problem
from perturb.core.settings import Section
from perturb.core.yaml_files import load_yaml
from perturb.sources.files import decode_text
from perturb.transfer.download import Expected
from perturb.transfer.web import is_web


@dataclass(frozen=True, slots=True)
class OfficialFile:
    key: str
    url: str
    expected: Expected

    @property
    def name(self) -> str:
        return posixpath.basename(self.url.partition("?")[0])


class DownloadEntry(Section):
    host: str
    path: str
    size: int | None = None
    md5: str | None = None
    sha256: str | None = None


class DownloadTable(Section):
    mirror: str | None = None
    hosts: dict[str, str]
    files: dict[str, DownloadEntry]

    def file(self, key: str, part: str = "") -> OfficialFile:
        """`part` fills the `{}` of an entry that stands for many files."""
        entry = self.files[key]
        base = f"{self.mirror.rstrip('/')}/{entry.host}" if self.mirror else self.hosts[entry.host]
        url = f"{base.rstrip('/')}/{entry.path.replace('{}', part)}"
        return OfficialFile(key, url, Expected(entry.size, entry.md5, entry.sha256))


def load_table(mirror: str | None = None) -> DownloadTable:
    """`mirror` is a URL that has a folder for each host, or a YAML file of changes to the table."""
    table = yaml.safe_load(files("perturb_data").joinpath("downloads.yaml").read_bytes())
    if not mirror or is_web(mirror):
        return DownloadTable(**table, mirror=mirror)
    changes = _read_changes(mirror)
    for section in ("hosts", "files"):
        given = changes.pop(section, None) or {}
        if not isinstance(given, dict) or given.keys() - table[section].keys():
            raise InputError(f"{mirror}: `{section}` takes these keys: {', '.join(table[section])}.")
        for key, value in given.items():
            merges = section == "files" and isinstance(value, dict)
            table[section][key] = table[section][key] | value if merges else value
    try:
        changed = DownloadTable.model_validate(table | changes)
    except ValidationError as error:
        raise InputError(f"{mirror}, {first_problem(error)}.") from None
    for key, entry in changed.files.items():
        if entry.host not in changed.hosts or not is_web(changed.file(key).url):
            raise InputError(f"{mirror} leaves {key} without an http:// or https:// host. Give it one.")
    return changed


def _read_changes(path: str) -> dict[str, Any]:
    try:
        changes = load_yaml(decode_text(Path(path).expanduser().read_bytes()), path)
    except OSError as error:
        raise InputError(
            f"--mirror {path}: {error.strerror}. Give an http:// or https:// URL, or a YAML file."
        ) from error
    if not isinstance(changes, dict):
        raise InputError(f"{path} changes nothing. Give it a `mirror`, `hosts` or `files` key.")
    return changes
