"""Arrays to file bytes, and back."""

import io
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from perturb.imaging.arrays import Mask


def encode_image(image: NDArray[np.uint8], kind: Literal["jpeg", "png"], quality: int = 95) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(image).save(stream, kind, quality=quality, compress_level=3)
    return stream.getvalue()


def encode_mask(mask: Mask) -> bytes:
    """A 1-bit PNG."""
    stream = io.BytesIO()
    Image.fromarray(mask).save(stream, "png", compress_level=1)
    return stream.getvalue()


def decode_image(content: bytes) -> NDArray[np.uint8]:
    """For files that `encode_image` wrote."""
    return np.array(Image.open(io.BytesIO(content)))
