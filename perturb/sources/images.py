"""Reading and decoding photos and masks. Every failure is a BadPhotoError."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.hashing import sha256
from perturb.core.records import ImageRef, Instance, Photo, Rle
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.outlines import mask_box, to_rle
from perturb.sources import files
from perturb.sources.folders import RAW_SUFFIXES
from perturb.sources.frames import ORIENTATION_OF_ROTATION_CCW, Frame, Size, known_orientation, turn_image
from perturb.sources.parquet import read_cell
from perturb.sources.sideways import SidewaysError, is_in_doubt, settled

# It turns a photo upright as it decodes, and resets the EXIF tag.
pillow_heif.register_heif_opener()

# Pillow also opens formats that run other programs, such as EPS.
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "AVIF", "HEIF", "PPM", "JPEG2000")
MAX_MASK_PIXELS = 150_000_000


@dataclass(frozen=True, slots=True)
class LoadedPhoto:
    """`sha256` is of the file's bytes. Instances are in the frame of `rgb`, and their outlines are `Rle`."""

    rgb: Rgb
    sha256: str
    instances: tuple[Instance, ...] | None


def read_bytes(ref: ImageRef) -> bytes:
    with _fetching(ref):
        if ref.column is None:
            with files.open_ref(ref) as stream:
                return stream.read()
        content = read_cell(ref)
    if content is None:
        raise BadPhotoError(f"{files.describe(ref)} holds no image. Fill or remove the row.")
    return content


def decode_rgb(content: bytes, ref: ImageRef, max_pixels: int) -> Rgb:
    """The upright photo. What is transparent becomes white."""
    return _decode(content, ref, max_pixels)[0]


def load_photo(photo: Photo, max_pixels: int) -> LoadedPhoto:
    content = read_bytes(photo.image)
    rgb, frame = _decode(content, photo.image, max_pixels)
    if photo.instances is None:
        return LoadedPhoto(rgb, sha256(content), None)
    with _fitting(photo.image):
        if is_in_doubt(photo, frame):
            photo = settled(photo, frame, rgb)
        drawn_wh = photo.size_wh or frame.size_wh
        instances = tuple(_aligned(instance, frame, drawn_wh) for instance in photo.instances or ())
    return LoadedPhoto(rgb, sha256(content), instances)


def check_header(photo: Photo, max_pixels: int) -> Frame:
    """Finds the faults that `load_photo` would, short of damaged pixels, and mostly without decoding."""
    frame = read_frame(photo.image, max_pixels)
    with _fitting(photo.image):
        if is_in_doubt(photo, frame) or any(isinstance(i.outline, ImageRef) for i in photo.instances or ()):
            load_photo(photo, max_pixels)
        elif photo.instances and photo.size_wh:
            frame.turn_for(photo.size_wh)
    return frame


def read_frame(ref: ImageRef, max_pixels: int | None = None) -> Frame:
    """The size and orientation of a photo, from its header."""
    with (
        _fetching(ref),
        files.open_ref(ref) if ref.column is None else io.BytesIO(read_bytes(ref)) as stream,
        _opened(stream, ref, max_pixels) as image,
    ):
        if image.format == "TIFF":
            return _upright(image, ref)[1]
        return Frame.of_stored(image.size, _orientation(image, ref))


def read_mask_image(ref: ImageRef) -> Image.Image:
    """Upright, and with its values as they are stored."""
    with _opened(io.BytesIO(read_bytes(ref)), ref, MAX_MASK_PIXELS) as stored:
        return _upright(stored, ref)[0].copy()


def read_mask(ref: ImageRef) -> Mask:
    """The opaque part of an image that has a transparent one; otherwise what stands out from the ground."""
    image = read_mask_image(ref)
    if (opaque := _opaque_part(image)) is not None:
        return opaque
    plain = image if image.mode in ("1", "L") or _is_deep(image) else image.convert("RGB")
    pixels = np.atleast_3d(np.asarray(plain))
    mask = np.asarray(pixels.any(axis=2))
    # A mask that is lit all around is black on white, a plot with its axes, or has a coloured background.
    if not rim(mask).all():
        return mask
    if not mask.all() or (lighter := _lighter_part(pixels)) is None:
        raise BadPhotoError(
            f"{files.describe(ref)} has no black or transparent background, so its object is not known. "
            "Save the mask as white on black."
        )
    return lighter


def is_cut_out(ref: ImageRef) -> bool:
    """Whether the alpha channel outlines something. Many are opaque all over, or nearly."""
    with _fetching(ref), files.open_ref(ref) as stream, _opened(stream, ref, MAX_MASK_PIXELS) as image:
        opaque = _opaque_part(image)
    return opaque is not None and bool(0 < opaque.mean() < 0.98)


def _lighter_part(pixels: np.ndarray) -> Mask | None:
    """The object in a mask without black, such as one that was saved through a colour map."""
    first = np.asarray((pixels == pixels[0, 0]).all(axis=2))
    if first.all():
        # A grey mask is full. A colour map gives its lowest colour to a mask that is empty.
        return first if len(set(pixels[0, 0])) == 1 else ~first
    others = pixels[~first]
    if (others != others[0]).any():
        return None
    weights = (0.299, 0.587, 0.114) if pixels.shape[2] == 3 else (1.0,)
    lighter = first if pixels[0, 0] @ weights > others[0] @ weights else ~first
    return lighter if rim(lighter).mean() < 0.5 else None


def rim(mask: Mask) -> Mask:
    return np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])


def _aligned(instance: Instance, frame: Frame, drawn_wh: Size) -> Instance:
    outline = instance.outline
    if isinstance(outline, ImageRef):
        mask = frame.mask(read_mask(outline))
    elif isinstance(outline, Rle) and outline.size_wh != drawn_wh:
        mask = frame.outline(outline, outline.size_wh)
    else:
        fitted = None if outline is None else to_rle(frame.outline(outline, drawn_wh))
        return replace(instance, box_xyxy=frame.box(instance.box_xyxy, drawn_wh), outline=fitted)
    return replace(instance, box_xyxy=mask_box(mask), outline=to_rle(mask))


def _decode(content: bytes, ref: ImageRef, max_pixels: int) -> tuple[Rgb, Frame]:
    with _opened(io.BytesIO(content), ref, max_pixels) as stored:
        image, frame = _upright(stored, ref)
        if _is_deep(image):
            image = _eight_bit(image)
        elif image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return np.array(image.convert("RGB")), frame


def _upright(stored: Image.Image, ref: ImageRef) -> tuple[Image.Image, Frame]:
    # Pillow turns a TIFF as it loads, and then drops the tag.
    stored.load()
    orientation = _orientation(stored, ref)
    return turn_image(stored, orientation), Frame.of_stored(stored.size, orientation)


def _orientation(image: Image.Image, ref: ImageRef) -> int:
    """A stated rotation stands for the EXIF tag that a host stripped, so the two never add up."""
    if ref.rotation_ccw % 360:
        return ORIENTATION_OF_ROTATION_CCW[ref.rotation_ccw % 360]
    try:
        return known_orientation(image.getexif().get(ExifTags.Base.Orientation))
    except (SyntaxError, ValueError, struct.error):
        return 1


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit photo white."""
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    peak = float(values.max())
    ranges = (
        (65535,) if image.mode.startswith("I;16") else (1, 255, 65535) if image.mode == "F" else (255, 65535)
    )
    white = next((top for top in ranges if peak <= top), peak)
    return Image.fromarray(np.rint(np.clip(values / white, 0, 1) * 255).astype(np.uint8))


def _opaque_part(image: Image.Image) -> Mask | None:
    if not image.has_transparency_data:
        return None
    opaque = np.asarray(image.convert("RGBA").getchannel("A")) >= 128
    return None if opaque.all() else opaque


@contextmanager
def _fitting(ref: ImageRef) -> Iterator[None]:
    try:
        yield
    except BadPhotoError:
        raise
    except SidewaysError as error:
        raise BadPhotoError(f"{files.describe(ref)} {error}") from error
    except ValueError as error:
        raise BadPhotoError(
            f"{files.describe(ref)} does not fit its annotations: {error}. "
            "Use the photo that was annotated, or correct the annotation."
        ) from error


@contextmanager
def _fetching(ref: ImageRef) -> Iterator[None]:
    name = files.describe(ref)
    try:
        yield
    except BadPhotoError:
        raise
    except InputError as error:
        raise BadPhotoError(str(error)) from error
    except (FileNotFoundError, KeyError) as error:
        raise BadPhotoError(f"{name} is missing. Add the photo, or check the folder's path.") from error
    except (*files.READ_ERRORS, RuntimeError) as error:
        raise BadPhotoError(f"{name} cannot be read ({error}). Copy it again.") from error


@contextmanager
def _opened(stream: IO[bytes], ref: ImageRef, max_pixels: int | None) -> Iterator[Image.Image]:
    name = files.describe(ref)
    # Many are TIFF files inside, of which Pillow would open the thumbnail.
    if name.lower().endswith(RAW_SUFFIXES):
        raise BadPhotoError(f"{name} is a camera's RAW file. Export it as a JPEG.")
    try:
        # Pillow warns of damaged metadata, and of sizes that are checked here.
        with warnings.catch_warnings(action="ignore"), Image.open(stream, formats=_FORMATS) as image:
            if max_pixels is not None and image.width * image.height > max_pixels:
                raise BadPhotoError(
                    f"{name} is too large: {image.width}x{image.height} is over {max_pixels:,} pixels. "
                    "Shrink it, or raise limits.max_pixels."
                )
            yield image
    except BadPhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise BadPhotoError(
            f"{name} is too large: it has more pixels than Pillow opens. Shrink it."
        ) from error
    except UnidentifiedImageError as error:
        raise BadPhotoError(f"{name} is not an image. Replace it with a JPEG or PNG.") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error) as error:
        raise BadPhotoError(f"{name} is truncated or damaged ({error}). Download it again.") from error
