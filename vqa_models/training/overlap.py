"""Whether a test photo was also a training photo, even at another size or under another name."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import cv2
import numpy as np
import torch

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.phrases import counted
from perturb.core.records import Photo
from perturb.core.settings import Limits
from perturb.sources.images import decode_rgb, read_bytes

_SIDE = 16
# In grey levels. Shrinking and compressing a photo move its thumbnail less than another photo's ever is.
_USUAL_GAP, _WIDEST_GAP = 3.0, 16.0
_COMPARED_AT_ONCE = 256


def check_unseen(lessons: Iterable[Photo], tests: Iterable[Photo], where: str, *, by_id: bool) -> None:
    """`by_id` is for data without photos. Otherwise ids prove nothing: any two folders may have a 1.jpg."""
    if by_id:
        learned = {photo.id for photo in lessons}
        shared = {photo.id: photo.id for photo in tests if photo.id in learned}
    else:
        shared = dict(_same_pictures(lessons, tests))
    if shared:
        tested, trained = next(iter(shared.items()))
        alias = "" if trained == tested else f", there called {trained}"
        raise InputError(
            f"{where} has {counted(len(shared), 'photo')} that the models would also learn from, such as "
            f"{tested}{alias}. A score on those would flatter them. "
            "Take them out of the training or the test files."
        )


def _same_pictures(lessons: Iterable[Photo], tests: Iterable[Photo]) -> Iterator[tuple[str, str]]:
    learned, known = _thumbnails(lessons)
    tested, shown = _thumbnails(tests if learned else ())
    for start in range(0, len(tested), _COMPARED_AT_ONCE):
        some = shown[start : start + _COMPARED_AT_ONCE]
        for row, column in (torch.cdist(some, known) < _USUAL_GAP * known.shape[1] ** 0.5).nonzero().tolist():
            if (some[row] - known[column]).abs().max() < _WIDEST_GAP:
                yield tested[start + row], learned[column]


def _thumbnails(photos: Iterable[Photo]) -> tuple[list[str], torch.Tensor]:
    found = {}
    for photo in photos:
        with suppress(BadPhotoError):  # It is neither learned from nor tested on.
            image = decode_rgb(read_bytes(photo.image), photo.image, Limits().max_pixels)
            found[photo.id] = cv2.resize(image, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).ravel()
    return list(found), torch.from_numpy(np.array(list(found.values()), np.float32)) - 128
