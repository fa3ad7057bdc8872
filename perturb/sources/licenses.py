"""Whether a photo's licence allows edited copies. It reads what the input states, and is no legal advice."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from perturb.core.errors import InputError
from perturb.core.on_disk import DiskList
from perturb.core.records import DonorPhoto, ScenePhoto
from perturb.core.rejects import Reason, Reject

if TYPE_CHECKING:
    from perturb.sources.photos import SourcePhotos

Lender = TypeVar("Lender", DonorPhoto, ScenePhoto)

_FORBIDS = re.compile(r"\bnd\b|\bno ?deriv|all rights reserved")
_ALLOWS = re.compile(
    r"creativecommons org (licenses by|publicdomain)\b|^cc ?(by|0|zero)\b|^(creative commons )?attribution\b"
    r"|^public domain|^no known copyright|flickr com commons usage|usa gov copyright|government work"
)
_NON_COMMERCIAL = re.compile(r"\bnc\b|\bnon ?commercial")
_SHARE_ALIKE = re.compile(r"\bsa\b|\bshare ?alike")
_REMEDY = "Set `licenses` to derivatives-or-unknown if you know that you may edit those that state none."


@lru_cache(maxsize=256)
def allows_derivatives(stated: str | None) -> bool | None:
    """`stated` is a URL, a name or an SPDX id. None means that it is absent or not known here."""
    if _FORBIDS.search(_words(stated)):
        return False
    return True if _ALLOWS.search(_words(stated)) else None


def is_non_commercial(stated: str) -> bool:
    return _NON_COMMERCIAL.search(_words(stated)) is not None


def is_share_alike(stated: str) -> bool:
    return _SHARE_ALIKE.search(_words(stated)) is not None


def permits(policy: str, stated: str | None) -> bool:
    """`policy` is a recipe's `licenses`."""
    allowed = allows_derivatives(stated)
    return policy == "any" or (policy == "derivatives-or-unknown" if allowed is None else allowed)


def licensed_photos(source: "SourcePhotos", policy: str) -> "SourcePhotos":
    """The questions of the other photos become rejects."""
    if policy == "any":
        return source
    kept = DiskList(photo for photo in source.photos if permits(policy, photo.license))
    if source.photos and not kept:
        raise InputError(
            f"None of the {len(source.photos):,} photos has a licence that allows derivatives. "
            f"Licences are read from --instances. {_REMEDY}"
        )
    refused = (
        Reject(question.id, photo.id, None, Reason.LICENSE, photo.license or "no licence is stated")
        for photo in source.photos
        if not permits(policy, photo.license)
        for question in photo.questions
    )
    return replace(source, photos=kept, rejects=(*source.rejects, *refused))


def licensed(read: Callable[[str], Iterable[Lender]], policy: str) -> Callable[[str], Iterator[Lender]]:
    """A reader of donors or scenes that passes over those that the policy rules out."""

    def read_licensed(path: str) -> Iterator[Lender]:
        seen = kept = False
        for photo in read(path):
            seen = True
            if permits(policy, photo.license):
                kept = True
                yield photo
        if seen and not kept:
            raise InputError(f"No photo in {path} has a licence that allows derivatives. {_REMEDY}")

    return read_licensed


def _words(stated: str | None) -> str:
    return re.sub(r"[\W_]+", " ", (stated or "").lower()).strip()
