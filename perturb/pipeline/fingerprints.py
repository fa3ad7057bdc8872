"""Digests of what rows are made from: each photo, and the code."""

import inspect
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from perturb.core.errors import BadPhotoError
from perturb.core.hashing import digest, sha256
from perturb.core.reader_spec import model_of
from perturb.core.records import ImageRef, Photo
from perturb.core.registry import DETECTORS, EDITS, INPAINTERS, READERS, SEGMENTERS
from perturb.core.settings import Recipe
from perturb.sources.files import is_url
from perturb.sources.images import read_bytes
from perturb.store.manifest import FORMAT

_FETCHES_AT_ONCE = 10
_FETCHES_QUEUED = 200

# The layers that make rows. A change to any other, such as the report's, lets a build resume.
_ROW_MAKERS = "core imaging replies store sources language vision banks edits planning synthetic pipeline"


def code_revision(recipe: Recipe | None = None) -> str:
    """The version, and a digest of the code that makes rows, with the modules of other packages' parts."""
    root = Path(__file__).parents[1]
    paths = [path for layer in _ROW_MAKERS.split() for path in sorted((root / layer).rglob("*.py"))]
    if recipe:
        parts = [(EDITS, split) for split in recipe.splits]
        parts += [] if model_of(recipe.reader) else [(READERS, recipe.reader)]
        parts += [(INPAINTERS, recipe.inpainter.backend)]
        parts += [(DETECTORS, DETECTORS.choose(spec)[0]) for spec in recipe.detector.specs]
        parts += [(SEGMENTERS, SEGMENTERS.choose(recipe.segmenter.model)[0])]
        paths += [Path(inspect.getfile(kind[name])) for kind, name in parts if name not in kind.own]
    return f"{version(FORMAT)}+{digest([sha256(path.read_bytes()) for path in paths])[:10]}"


class Fingerprint(NamedTuple):
    """`problem` says why one of the photo's files could not be read."""

    digest: str
    problem: str | None


def fingerprint(photo: Photo) -> Fingerprint:
    """Covers the image's bytes, the questions and the instances, with the bytes of their mask files."""
    problem = None

    def by_content(ref: ImageRef) -> ImageRef:
        nonlocal problem
        try:
            content = sha256(read_bytes(ref))
        except BadPhotoError as error:
            content, problem = "unreadable", str(error)
        return ImageRef(content, rotation_ccw=ref.rotation_ccw)

    instances = photo.instances and tuple(
        replace(instance, outline=by_content(instance.outline))
        if isinstance(instance.outline, ImageRef)
        else instance
        for instance in photo.instances
    )
    placeless = replace(photo, image=by_content(photo.image), instances=instances)
    return Fingerprint(digest(placeless)[:32], problem)


def fingerprints(photos: Sequence[Photo]) -> Iterator[tuple[str, Fingerprint]]:
    """By id, in order. Photos on an object store are fetched many at once, since the time goes in waiting."""
    if not all(is_url(p.image.path) and p.image.member is None and p.image.column is None for p in photos):
        yield from ((photo.id, fingerprint(photo)) for photo in photos)
        return
    with ThreadPoolExecutor(_FETCHES_AT_ONCE) as pool:
        for start in range(0, len(photos), _FETCHES_QUEUED):
            some = photos[start : start + _FETCHES_QUEUED]
            yield from zip((photo.id for photo in some), pool.map(fingerprint, some), strict=True)
