"""What a frozen backbone sees in a picture, computed once and kept on disk by the picture's hash."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.hashing import digest, sha256
from perturb.core.records import ImageRef
from perturb.core.settings import Compute, Limits
from perturb.evaluation.protocol import Request
from perturb.evaluation.regions import RegionRequest, noise_like
from perturb.imaging.arrays import Rgb
from perturb.sources.images import decode_rgb, read_bytes
from perturb.store.folder import Folder
from perturb.vision.cache import cache_folder
from perturb.vision.devices import resolve_precision
from vqa_models.training.backbone import backbone_revision, feature_maps
from vqa_models.training.feature_files import FeatureFiles
from vqa_models.training.regions import RegionFinder, cell_boxes, pool_boxes
from vqa_models.training.settings import VisionSettings

_PICTURES_AT_ONCE = 16
_MEMORY_BYTES = 2 << 30


@dataclass(frozen=True, slots=True)
class Sight:
    """`vectors` is N x width in float16: a grid's cells row by row, regions, or one for the whole picture.

    `boxes` is N x 4, `(x0, y0, x1, y1)` in 0..1 of the picture. N is never 0.
    """

    vectors: Tensor
    boxes: Tensor


def stacked(sights: Sequence[Sight]) -> dict[str, Tensor]:
    """`vectors` and `boxes` padded to the longest, and `present`, which is false on the padding."""
    counts = torch.tensor([len(sight.boxes) for sight in sights])
    return {
        "vectors": pad_sequence([sight.vectors for sight in sights], batch_first=True).float(),
        "boxes": pad_sequence([sight.boxes for sight in sights], batch_first=True),
        "present": torch.arange(int(counts.max())) < counts[:, None],
    }


class Features:
    def __init__(self, settings: VisionSettings, device: torch.device, cache: str | None = None) -> None:
        self.settings = settings
        self._device = device
        precision = resolve_precision("auto", device)
        self._compute = Compute(
            cache=cache, device=str(device), precision=precision, threads=torch.get_num_threads()
        )
        self._hashes: dict[ImageRef, str] = {}
        self._held: dict[str, Sight] = {}
        self._held_bytes = 0
        self._files = None
        if settings.files and settings.layout != "blind":
            if settings.layout != "regions":
                raise InputError("vision.files holds regions. Set vision.layout=regions, or leave it out.")
            self._files = FeatureFiles(settings.files, Folder(cache_folder(self._compute)) / "offsets")

    @cached_property
    def revisions(self) -> dict[str, str]:
        """The weights that the features come from."""
        if self.settings.layout == "blind":
            return {}
        if self._files:
            return {"files": f"{self.width} features a region"}
        found = {"backbone": backbone_revision(self.settings.backbone)}
        return found | ({"detector": self._finder.revision} if self.settings.layout == "regions" else {})

    @cached_property
    def width(self) -> int:
        if self.settings.layout == "blind":
            return 1
        if self._files:
            return self._files.width
        return self._sight("blank", lambda: np.zeros((64, 64, 3), np.uint8)).vectors.shape[1]

    def as_grid(self) -> "Features":
        """The same backbone's cells."""
        if self._files:
            raise InputError("This model needs a backbone's grid, which vision.files lacks. Leave it out.")
        kept = self.settings.model_dump(include={"backbone", "size", "stage"})
        return Features(VisionSettings(**kept), self._device, self._compute.cache)

    def of_file(self, ref: ImageRef) -> Sight:
        if self.settings.layout == "blind":
            return self._nothing
        if self._files:
            if ref.row is not None:
                raise BadPhotoError(
                    f"{ref.path} holds pictures without file names, which vision.files cannot be matched "
                    "to. Give photos as files, and no --dataset."
                )
            return self._from_files(self._files, ref.member or ref.path)
        if ref not in self._hashes:
            self._hashes[ref] = sha256(read_bytes(ref))
        return self._sight(self._hashes[ref], lambda: _decoded(read_bytes(ref), ref))

    def of_request(self, request: Request) -> Sight:
        """Zeros for a request without a picture."""
        if request.image is None or self.settings.layout == "blind":
            return self._nothing
        image = request.image
        if self._files:
            if not isinstance(request, RegionRequest):
                raise InputError(
                    "The checkpoint reads its regions from files, so it cannot see an edited picture. "
                    "Add --set regions=drop or --set regions=random."
                )
            return self._altered(self._from_files(self._files, request.photo_id), request)
        key = request.image_sha256 or digest(sha256(image.tobytes()), image.size)
        sight = self._sight(key, lambda: np.array(image))
        return self._altered(sight, request) if isinstance(request, RegionRequest) else sight

    def prepare(self, refs: Iterable[ImageRef], advance: Callable[[int], None]) -> dict[ImageRef, str]:
        """Fill the cache. Returns each unusable picture with the reason."""
        unusable: dict[ImageRef, str] = {}
        waiting: dict[str, Rgb] = {}
        for ref in refs if self.settings.layout != "blind" else ():
            try:
                if self._files:
                    self._hashes[ref] = sha256(self.of_file(ref).vectors.numpy().tobytes())
                else:
                    content = read_bytes(ref)
                    key = self._hashes[ref] = sha256(content)
                    if key not in self._held and not self._folder.exists(_file_name(key)):
                        waiting[key] = _decoded(content, ref)
            except BadPhotoError as error:
                unusable[ref] = str(error)
            if len(waiting) == _PICTURES_AT_ONCE:
                self._look(waiting)
                waiting = {}
            advance(1)
        self._look(waiting)
        return unusable

    def picture_hash(self, ref: ImageRef) -> str | None:
        """Known once the picture has been read."""
        return self._hashes.get(ref)

    @cached_property
    def _nothing(self) -> Sight:
        return Sight(torch.zeros(1, self.width, dtype=torch.float16), cell_boxes(1, 1))

    @cached_property
    def _finder(self) -> RegionFinder:
        return RegionFinder(self.settings, self._compute)

    @cached_property
    def _folder(self) -> Folder:
        names = self._finder.names if self.settings.layout == "regions" else ()
        identity = digest(self.settings.model_dump(exclude={"files"}), self.revisions, names)[:16]
        return Folder(cache_folder(self._compute)) / "features" / identity

    def _sight(self, key: str, read: Callable[[], Rgb]) -> Sight:
        if key in self._held:
            return self._held[key]
        with suppress(OSError, SafetensorError):
            return self._hold(key, Sight(**load(self._folder.read(_file_name(key)))))
        return self._look({key: read()})[key]

    def _from_files(self, files: FeatureFiles, photo: str) -> Sight:
        if photo in self._held:
            return self._held[photo]
        vectors, boxes = (torch.tensor(one[: self.settings.max_regions]) for one in files.of(photo))
        return self._hold(photo, Sight(vectors.half(), boxes.float()))

    def _altered(self, sight: Sight, request: RegionRequest) -> Sight:
        """Noise replaces a grid too, but only regions can be dropped. Our whole-picture region stays."""
        if request.survivors is None:
            noise = noise_like(sight.vectors.float().numpy(), request.id)
            return Sight(torch.from_numpy(noise).half(), sight.boxes)
        if self.settings.layout != "regions" or request.image is None:
            return sight
        stays = torch.tensor(request.survivors((sight.boxes * torch.tensor(request.image.size * 2)).tolist()))
        stays[0] |= self._files is None
        return Sight(sight.vectors[stays], sight.boxes[stays]) if stays.any() else self._nothing

    def _hold(self, key: str, sight: Sight) -> Sight:
        if self._held_bytes < _MEMORY_BYTES:
            self._held[key] = sight
            self._held_bytes += sight.vectors.nbytes
        return sight

    def _look(self, images: dict[str, Rgb]) -> dict[str, Sight]:
        if not images:
            return {}
        how, pooled = self.settings, self.settings.layout == "pooled"
        pixels = list(images.values())
        maps = feature_maps(how.backbone, pixels, how.size, how.stage, self._device, pooled=pooled)
        sights = {}
        for (key, image), grid in zip(images.items(), maps, strict=True):
            if how.layout == "regions":
                boxes = self._finder.find(image)
                vectors = pool_boxes(grid, boxes)
            else:
                boxes, vectors = cell_boxes(grid.shape[1], grid.shape[2]), grid.flatten(1).T
            sight = sights[key] = self._hold(key, Sight(vectors.half().contiguous(), boxes))
            with suppress(OSError):  # A cache that cannot be written only costs time.
                self._folder.write(_file_name(key), save({"vectors": sight.vectors, "boxes": sight.boxes}))
        return sights


def _file_name(key: str) -> str:
    return f"{key[:2]}/{key}.safetensors"


def _decoded(content: bytes, ref: ImageRef) -> Rgb:
    return decode_rgb(content, ref, Limits().max_pixels)
