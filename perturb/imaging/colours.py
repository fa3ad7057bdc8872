"""Naming an object's colour as people would."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.measures import around
from perturb.imaging.shapes import grown

Plane = NDArray[np.float32]

# Hue in degrees, then saturation and value. The ranges overlap where people would use either word.
_RANGES = {
    "red": ((335, 16), (0.42, 1), (0.22, 1)),
    "orange": ((9, 43), (0.45, 1), (0.55, 1)),
    "yellow": ((34, 70), (0.3, 1), (0.5, 1)),
    "green": ((64, 192), (0.2, 1), (0.15, 1)),
    "blue": ((172, 256), (0.2, 1), (0.15, 1)),
    "purple": ((245, 322), (0.2, 1), (0.15, 1)),
    "pink": ((300, 12), (0.2, 0.6), (0.55, 1)),
    "brown": ((6, 46), (0.2, 1), (0.15, 0.72)),
    "tan": ((15, 60), (0.12, 0.5), (0.45, 1)),
    "maroon": ((315, 10), (0.2, 1), (0.1, 0.42)),
    "magenta": ((305, 344), (0.55, 1), (0.55, 1)),
    "olive": ((44, 76), (0.2, 1), (0.15, 0.62)),
    "white": ((0, 360), (0, 0.22), (0.62, 1)),
    "gray": ((0, 360), (0, 0.3), (0.22, 0.76)),
    "black": ((0, 360), (0, 1), (0, 0.28)),
}
_SHADES = {
    "grey": "gray",
    "silver": "gray",
    "maroon": "red",
    "navy": "blue",
    "tan": "brown",
    "magenta": "pink",
}
_HUE_REACH = 22
_FLECK = 0.02
_SPARSE = 4
_BURNT = 245


@dataclass(frozen=True, slots=True)
class Colouring:
    """An object's main colour. `names` are all the words that would be fair for it.

    `share` of the object has it, and `rival` has the next colour that somebody might mention.
    `hue` is None for white, grey and black. `saturation` and `value` are those of its well-lit parts.
    `backdrop` is the share of its surroundings that has the same colour, as under a coloured light.
    `cast` is that share of all the lit parts of the photo, and `glare` the object's that is burnt out.
    """

    names: frozenset[str]
    share: float
    rival: float
    hue: float | None = None
    saturation: float = 0.0
    value: float = 0.0
    backdrop: float = 0.0
    cast: float = 0.0
    glare: float = 0.0

    @property
    def name(self) -> str | None:
        """The one word that everybody would use, if there is one."""
        return min(self.names) if len(self.names) == 1 else None

    def could_be(self, word: str) -> bool:
        return basic_colour(word) in map(basic_colour, self.names)


def basic_colour(word: str) -> str:
    """Navy is blue, and silver is gray."""
    return _SHADES.get(word, word)


def can_measure(word: str) -> bool:
    """Whether pixels can be tested for this colour, as they cannot for gold."""
    return basic_colour(word) in _RANGES


def edge_reach(mask: Mask) -> int:
    """How far, in pixels, a drawn outline may lie from the object's true edge."""
    return max(2, round(0.025 * float(np.sqrt(np.count_nonzero(mask)))))


def hsv(image: Rgb) -> tuple[Plane, Plane, Plane]:
    planes = np.asarray(cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2HSV), np.float32)
    return planes[..., 0], planes[..., 1], planes[..., 2]


def hue_offset(hue: Plane, other: float) -> Plane:
    """The short way round, in degrees from -180 to 180."""
    return np.asarray((hue - other + 180) % 360 - 180, np.float32)


def fair_names(hue: float, saturation: float, value: float) -> frozenset[str]:
    return frozenset(name for name in _RANGES if in_colour(name, hue, saturation, value))


def colouring(image: Rgb, mask: Mask) -> Colouring:
    if not mask.any():
        return Colouring(frozenset(), 0.0, 0.0)
    reach = edge_reach(mask)
    window, own = around(mask, 4 * reach), _main_colour(image[mask])
    ring = grown(mask[window], 4 * reach) & ~grown(mask[window], reach)
    sparse = image[::_SPARSE, ::_SPARSE]
    lit = ~mask[::_SPARSE, ::_SPARSE] & (sparse.max(axis=2) > max(64, 0.3 * 255 * own.value))
    return replace(
        own,
        backdrop=share_in_colour(image[window], ring, own),
        cast=0.0 if own.hue is None else share_in_colour(sparse, lit, own),
        glare=float(np.mean(image[mask].min(axis=1) >= _BURNT)),
    )


def share_in_colour(image: Rgb, mask: Mask, colour: Colouring) -> float:
    if not mask.any():
        return 0.0
    hue, saturation, value = hsv(image[mask][None])
    if colour.hue is None:
        return float(np.mean((saturation < colour.saturation + 0.1) & (np.abs(value - colour.value) < 0.15)))
    vivid = (saturation > max(0.15, 0.4 * colour.saturation)) & (value > 0.3 * colour.value)
    return float(np.mean(vivid & (np.abs(hue_offset(hue, colour.hue)) <= 0.7 * _HUE_REACH)))


def _main_colour(pixels: NDArray[np.uint8]) -> Colouring:
    """A hue counts before white, and white before grey and black, which are mostly shade, glass and tyres."""
    hue, saturation, value = (plane[0] for plane in hsv(pixels[None]))
    coloured = (saturation > 0.25) & (saturation * value > 0.11)
    peak = _commonest_hue(hue[coloured])
    main = coloured & (np.abs(hue_offset(hue, peak)) <= _HUE_REACH)
    rest = coloured & (np.abs(hue_offset(hue, peak)) > 1.5 * _HUE_REACH)
    light, dark = ~coloured & (value > 0.45), ~coloured & (value < 0.25)
    if main.mean() >= 0.6 * max(light.mean(), 0.5 * dark.mean(), 0.25):
        lit = main & (value >= np.median(value[main]))
        own = float((peak + np.median(hue_offset(hue[lit], peak))) % 360), *_medians(lit, saturation, value)
        rival = max(rest.mean(), (light & (value > 0.6)).mean())
        return Colouring(fair_names(*own), float(main.mean()), float(rival), *own)
    main, other = (light, dark) if light.mean() >= dark.mean() else (dark, light)
    if not main.any():
        return Colouring(frozenset(), 0.0, 1.0)
    lit = main & (value >= np.median(value[main]))
    tone = _medians(lit, saturation, value)
    rival = max(coloured.mean(), 0.6 * other.mean())
    return Colouring(
        fair_names(float(np.median(hue[lit])), *tone), float(main.mean()), float(rival), None, *tone
    )


def skin_around(image: Rgb, mask: Mask) -> Mask:
    """What may be skin of any tone, with wood and sand. Vivid cloth is not, nor are flecks in `mask`."""
    hue, saturation, value = hsv(image)
    reddish = (hue < 8) | (hue > 340)
    vivid = np.where(reddish, 0.55, np.where(value < 0.6, 0.85, 0.72))
    skin = (reddish | (hue < 42)) & (saturation > 0.14) & (saturation < vivid) & (value > 0.1)
    skin = grown(grown(skin, -1), 1)  # The thin fringe of a red thing is pale too.
    count, labels = cv2.connectedComponents(skin.astype(np.uint8))
    sizes, within = np.bincount(labels.ravel()), np.bincount(labels[mask], minlength=count)
    is_fleck = (within >= 0.9 * sizes) & (sizes < _FLECK * np.count_nonzero(mask))
    return np.asarray(skin & ~is_fleck[np.asarray(labels, np.intp)])


def count_in_colour(image: Rgb, mask: Mask, name: str) -> int:
    """The masked pixels that somebody might give this name, the dull and the dark ones too."""
    if not mask.any():
        return 0
    hue, saturation, value = hsv(image[mask][None])
    found = in_colour(name, hue, saturation, value)
    if _RANGES[name][0] != (0, 360):
        for turn in (-8, 8):
            found |= in_colour(name, hue + turn, np.minimum(1.5 * saturation, 1), np.minimum(1.3 * value, 1))
    return int(np.count_nonzero(found))


def in_colour(name: str, hue: Any, saturation: Any, value: Any) -> Any:
    """Of numbers or of arrays."""
    (first, last), (pale, vivid), (dark, light) = _RANGES[name]
    in_hue = (hue - first) % 360 <= ((last - first) % 360 or 360)
    return in_hue & (pale <= saturation) & (saturation <= vivid) & (dark <= value) & (value <= light)


def _commonest_hue(hues: Plane) -> float:
    counts = np.bincount(hues.astype(int) % 360, minlength=360)
    return float(np.convolve(np.tile(counts, 3), np.hanning(31), "same")[360:720].argmax())


def _medians(chosen: Mask, saturation: Plane, value: Plane) -> tuple[float, float]:
    return float(np.median(saturation[chosen])), float(np.median(value[chosen]))
