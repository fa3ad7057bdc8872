"""Start a new version from the one before it, so that its build pays only for what has changed."""

from collections.abc import Iterable

from perturb.store.card import CARD
from perturb.store.folder import Folder
from perturb.store.manifest import MANIFEST
from perturb.store.packs import PACKS
from perturb.store.shards import LEDGER, STAGED, WORK
from perturb.store.versions import dated_versions
from perturb.store.workspace import BANKS, mark_as_built

_BEGUN = f"{WORK}/begun"


def begin_version(root: Folder, name: str) -> Folder:
    """It takes over the shards of the newest earlier version, also of one whose build never finished."""
    folder = root / name
    if not folder.exists(_BEGUN):
        mark_as_built(folder)
        if earlier := _before(root, name):
            _copy(earlier, folder, ["data", "rejects", "reviews", BANKS, STAGED, PACKS, LEDGER])
            _copy_files(earlier, folder, filter(earlier.exists, (CARD, MANIFEST)))
        folder.write(_BEGUN, b"This version holds all that it takes from the one before.\n")
    return folder


def inherit_predictions(root: Folder, name: str, model: str) -> None:
    folder, under = root / name, f"predictions/{model}"
    if not folder.names(under) and (earlier := _before(root, name)):
        # run.json sorts last, and answers without it do not count.
        _copy(earlier, folder, [under])


def _before(root: Folder, name: str) -> Folder | None:
    earlier = (root / other for other in reversed(dated_versions(root)) if other < name)
    return next((folder for folder in earlier if folder.exists(_BEGUN)), None)


def _copy(source: Folder, target: Folder, folders: Iterable[str]) -> None:
    for under in folders:
        _copy_files(source, target, sorted(set(source.names(under)) - set(target.names(under))))


def _copy_files(source: Folder, target: Folder, names: Iterable[str]) -> None:
    for name in names:
        source.copy_to(target, name)
