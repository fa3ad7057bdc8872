"""A dataset folder as one build holds it: what is published, what is finished, and what may not change."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from pydantic import ValidationError

from perturb.core.errors import InputError
from perturb.core.settings import Recipe
from perturb.store.folder import Folder
from perturb.store.identity import ARITHMETIC, changed_revisions, output_settings
from perturb.store.lock import locked
from perturb.store.manifest import FORMAT, MANIFEST, Manifest, read_manifest
from perturb.store.packs import Packs
from perturb.store.shards import LEDGER, SCRATCH, WORK, Shard

BANKS = f"{WORK}/banks"
_NEW_BANK = f"{BANKS}/new"
_STOCKED = "stocked"
_SOURCES = "sources"
_OTHER_BANK = "it was built with other objects or scenes"
_MARKER = f"{WORK}/README.perturb"
_MARKER_TEXT = b"The working files of `perturb build`. It needs them to resume, or to add photos.\n"
_HARMLESS = {".DS_Store", "lost+found"}


class RowsWouldChangeError(InputError):
    """The build can go ahead only with `overwrite`."""


def check_destination(folder: Folder, recipe: Recipe, *, overwrite: bool) -> Manifest | None:
    """The dataset that is published there, if any. Refuses what a build would spoil, and writes nothing."""
    if folder.fs.isfile(folder.root):
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if not folder.exists(MANIFEST):
        others = set(folder.children()) - _HARMLESS - {WORK}
        if others and not overwrite and not folder.exists(_MARKER):
            raise InputError(
                f"{folder} holds files that no build wrote, such as {min(others)}. Give --out an empty "
                "folder, or pass --overwrite to build beside them and replace any README.md."
            )
        return None
    try:
        published = read_manifest(folder)
    except InputError:
        if overwrite:
            return None
        raise
    # A setting that is newer than the dataset had its default.
    old = output_settings(Recipe().model_dump(mode="json")) | output_settings(published.recipe)
    new = output_settings(recipe.model_dump(mode="json"))
    changes = [f"{key} was {old.get(key)!r} and is {new[key]!r}" for key in new if old.get(key) != new[key]]
    if changes and not overwrite:
        raise _refusal(folder, f"its recipe differs ({'; '.join(changes[:3])})")
    return published


def mark_as_built(folder: Folder) -> None:
    """From now on, a build may resume there whatever the folder holds."""
    if not folder.exists(_MARKER):
        folder.write(_MARKER, _MARKER_TEXT)


@contextmanager
def open_workspace(folder: Folder, recipe: Recipe, *, overwrite: bool) -> Iterator["Workspace"]:
    check_destination(folder, recipe, overwrite=overwrite)
    with locked(folder) as confirm_lock:
        # Another build may have published between the check and the lock.
        published = check_destination(folder, recipe, overwrite=overwrite)
        mark_as_built(folder)
        folder.remove(SCRATCH)
        yield Workspace(folder, published, overwrite, confirm_lock)


@dataclass(frozen=True)
class Workspace:
    folder: Folder
    published: Manifest | None
    overwrite: bool
    confirm_lock: Callable[[], None]

    def check_revisions(self, revisions: Mapping[str, str]) -> None:
        if self._protected and (changed := changed_revisions(self._protected.model_revisions, revisions)):
            built_with = self._protected.model_revisions
            if FORMAT in changed:
                raise _refusal(
                    self.folder, f"it was built by another version of {FORMAT} ({built_with[FORMAT]})"
                )
            was, now = built_with[changed[0]], revisions[changed[0]]
            what = "another" if changed[0] == ARITHMETIC else "another revision of"
            raise _refusal(
                self.folder, f"it was built with {what} {', '.join(changed)} ({was:.16}, and now {now:.16})"
            )

    def check_photos(self, digests: Mapping[str, str]) -> None:
        """Every photo that has published rows must still be there as it was. `digests` is by photo id."""
        for key in self._protected.shards if self._protected else ():
            if key not in self._ledger:
                raise _refusal(self.folder, f"{LEDGER}, the record of its photos, is missing or damaged")
            for photo in self._ledger[key].photos:
                if photo.rows and photo.id not in digests:
                    raise _refusal(self.folder, f"its photo {photo.id} is not among this build's")
                if photo.rows and digests[photo.id] != photo.digest:
                    what = f"the image, questions or objects of its photo {photo.id} changed"
                    raise _refusal(self.folder, what)

    def frozen_bank(self, recipe: Recipe) -> str | None:
        """The digest of the published bank, if it serves this build as it is."""
        if not self._protected or not self.folder.exists(_stocked(self._protected.bank_digest)):
            return None
        old, new = self._protected.recipe["inputs"], recipe.inputs
        same = (tuple(old["objects"]), tuple(old["scenes"])) == (new.objects, new.scenes)
        return self._protected.bank_digest if same else None

    def check_bank_sources(self, sources: str) -> None:
        """Stocking takes minutes, so a bank of other photos is refused by a digest of their names."""
        if self._protected:
            name = f"{BANKS}/{self._protected.bank_digest}/{_SOURCES}"
            if self.folder.exists(name) and self.folder.read(name) != sources.encode():
                raise _refusal(self.folder, _OTHER_BANK)

    def unpublished_bank(self, stock_key: str) -> str | None:
        """The digest of the bank that a stopped build stocked from the same jobs."""
        for name in set(self.folder.children(BANKS)) - {"new"}:
            if self.folder.exists(_stocked(name)) and self.folder.read(_stocked(name)) == stock_key.encode():
                self._check_bank(name)
                return name
        return None

    def new_bank_folder(self) -> Folder:
        self.folder.remove(_NEW_BANK)
        return self.folder / _NEW_BANK

    def keep_new_bank(self, bank_digest: str, stock_key: str, sources: str) -> None:
        """A bank counts once its `stocked` file is there, since an object store moves it file by file."""
        self._check_bank(bank_digest)
        self.folder.write(f"{_NEW_BANK}/{_SOURCES}", sources.encode())
        self.folder.remove(_stocked(bank_digest))
        self.folder.remove(f"{BANKS}/{bank_digest}")
        self.folder.move(_NEW_BANK, f"{BANKS}/{bank_digest}")
        self.folder.write(_stocked(bank_digest), stock_key.encode())

    def close_bank(self, bank_digest: str) -> None:
        """The build has ended: the next that may change the bank stocks it anew."""
        self.folder.write(_stocked(bank_digest), b"settled")

    def bank_folder(self, bank_digest: str) -> Folder:
        return self.folder / f"{BANKS}/{bank_digest}"

    def drop_other_banks(self, bank_digest: str) -> None:
        for name in set(self.folder.children(BANKS)) - {bank_digest}:
            self.folder.remove(f"{BANKS}/{name}")

    def finished_shards(
        self, build_key: str, revisions: Mapping[str, str], digests: Mapping[str, str]
    ) -> list[Shard]:
        """The whole shards that this build would make again, no two sharing a photo. Published ones win."""
        published = set(self.published.shards if self.published else ())
        open_photos = set(digests.items())
        packs, shards = Packs(self.folder), []
        for key in sorted(self._ledger, key=lambda key: key not in published):
            shard = self._ledger[key]
            photos = {(photo.id, photo.digest) for photo in shard.photos}
            if (
                shard.build_key == build_key
                and not changed_revisions(shard.model_revisions, revisions)
                and photos <= open_photos
                and all(map(packs.holds, shard.files))
            ):
                open_photos -= photos
                shards.append(shard)
        return shards

    def _check_bank(self, bank_digest: str) -> None:
        if self._protected and self._protected.bank_digest != bank_digest:
            self.folder.remove(_NEW_BANK)
            raise _refusal(self.folder, _OTHER_BANK)

    @property
    def _protected(self) -> Manifest | None:
        return None if self.overwrite else self.published

    @cached_property
    def _ledger(self) -> dict[str, Shard]:
        shards = {}
        for name in self.folder.names(LEDGER):
            try:
                shard = Shard.model_validate_json(self.folder.read(name))
            except ValidationError:
                continue  # Its photos are built again.
            shards[shard.key] = shard
        return shards


def _stocked(bank_digest: str) -> str:
    return f"{BANKS}/{bank_digest}/{_STOCKED}"


def _refusal(folder: Folder, why: str) -> InputError:
    return RowsWouldChangeError(
        f"{folder} holds a dataset whose rows this build would drop or change: {why}. "
        "Give --out another folder, or pass --overwrite to replace the rows."
    )
