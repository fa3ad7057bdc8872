"""A dataset's frozen stock of cut-outs and scenes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from perturb.core.hashing import digest, draw
from perturb.core.records import Rle
from perturb.core.settings import BankSettings
from perturb.imaging.encode import decode_image
from perturb.imaging.light import Light
from perturb.store.folder import Folder
from perturb.vision.appearance import Appearance

_INDEX = "index.json"


@dataclass(frozen=True, slots=True)
class Cutout:
    """`colours` are words that clearly describe it. `brightness` and `light` are its own photo's.

    `photo_side` is that photo's long side, at the cut-out's scale. `photo_file` is a small copy of it, and
    `outline` is the object there: `Bank.described` works out the `appearance` from them.
    """

    id: str
    name: str
    size_wh: tuple[int, int]
    file: str = ""
    photo_id: str = ""
    photo_sha256: str = ""
    colours: tuple[str, ...] = ()
    greyscale: bool = False
    brightness: float = 128.0
    license: str | None = None
    light: Light = field(default=Light(), compare=False)
    appearance: Appearance = field(default=Appearance(), compare=False, repr=False)
    photo_side: float = 640.0
    photo_file: str = ""
    outline: Rle | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Scene:
    """`shows` are the classes that may be in it, on faint evidence; `busy` means it has a clear object.

    Both are known only once it is `Bank.surveyed`.
    """

    id: str
    size_wh: tuple[int, int]
    file: str = ""
    photo_sha256: str = ""
    category: str | None = None
    shows: tuple[str, ...] = ()
    busy: bool = False
    license: str | None = None
    light: Light = field(default=Light(), compare=False)
    scenery: str = field(default="", compare=False, repr=False)  # Packed, without its traits.


@dataclass(frozen=True, slots=True)
class BankItem:
    """A cut-out or a scene with its encoded pictures by file name, on its way into the bank."""

    item: Cutout | Scene
    files: Mapping[str, bytes]


class _Index(BaseModel):
    cutouts: list[Cutout]
    scenes: list[Scene]


class Bank:
    """The cut-outs and scenes that a build pastes. A folder holds their pictures and an index.

    This one takes each as it is, as the GRE paper does. `VettedBank` has models look at them.
    """

    def __init__(self, folder: Folder, cutouts: Iterable[Cutout], scenes: Iterable[Scene]) -> None:
        self.cutouts = tuple(cutouts)
        self.scenes = tuple(scenes)
        self.digest = digest(self.cutouts, self.scenes)
        self.by_class: dict[str, list[Cutout]] = {}
        for cutout in self.cutouts:
            self.by_class.setdefault(cutout.name, []).append(cutout)
        self._folder, self._pixels = folder, lru_cache(maxsize=128)(self._finished)

    def pixels(self, item: Cutout | Scene) -> NDArray[np.uint8]:
        """RGBA for a cut-out and RGB for a scene. The array is shared: do not write to it."""
        return self._pixels(item)

    def described(self, cutout: Cutout) -> Cutout | None:
        """With its appearance, to rank it by. None if that already rules it out."""
        return cutout

    def is_recognised(self, cutout: Cutout) -> bool:
        """Only such a one may be pasted. It costs more than ranking, so ask it of the best alone."""
        return True

    def with_scenery(self, scene: Scene) -> Scene:
        return scene

    def surveyed(self, scene: Scene) -> Scene:
        return scene

    def _finished(self, item: Cutout | Scene) -> NDArray[np.uint8]:
        return self._read(item.file)

    def _read(self, name: str) -> NDArray[np.uint8]:
        return decode_image(self._folder.read(name))

    @classmethod
    def open(cls, folder: Folder) -> "Bank":
        index = _Index.model_validate_json(folder.read(_INDEX))
        return cls(folder, index.cutouts, index.scenes)

    @classmethod
    def freeze(cls, items: Iterable[BankItem], folder: Folder, settings: BankSettings) -> "Bank":
        by_class: dict[str, dict[str, Cutout]] = defaultdict(dict)
        scenes: dict[str, Scene] = {}
        written: set[str] = set()
        for entry in items:
            for name in entry.files.keys() - written:
                folder.write(name, entry.files[name])
                written.add(name)
            if isinstance(entry.item, Cutout):
                by_class[entry.item.name][entry.item.id] = entry.item
            else:
                scenes[entry.item.id] = entry.item
        cutouts = [
            found[key]
            for _, found in sorted(by_class.items())
            for key in sorted(found, key=draw)[: settings.per_class]
        ]
        kept = {name for one in cutouts for name in (one.file, one.photo_file)}
        for name in written - kept - {one.file for one in scenes.values()}:
            folder.remove(name)
        index = _Index(cutouts=cutouts, scenes=[scenes[key] for key in sorted(scenes)])
        folder.write(_INDEX, index.model_dump_json().encode())
        return cls.open(folder)
