"""What a shard's rows depend on. Paths, worker counts and limits on the amount of work are not among it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from perturb.errors import BadPhotoError
from perturb.hashing import digest, sha256
from perturb.records import ImageRef, Photo
from perturb.sources.images import read_bytes

# Inputs count by content instead: photos by their digests, banks by theirs, the lexicon as a revision.
_NEUTRAL_KEYS = {
    "name",
    "limit",
    "inputs",
    "limits.failure_budget",
    "compute.workers",
    "compute.shard_photos",
    "compute.cache",
}


def output_settings(recipe: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The settings that can change a row, by dotted key, from a recipe as plain JSON."""
    settings: dict[str, Any] = {}
    for name, value in recipe.items():
        key = f"{prefix}{name}"
        if key not in _NEUTRAL_KEYS:
            settings |= output_settings(value, f"{key}.") if isinstance(value, Mapping) else {key: value}
    return settings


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


def changed_revisions(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """A model that only one side names is no change: new photos may need a detector that the old did not."""
    return sorted(name for name in old.keys() & new.keys() if old[name] != new[name])
