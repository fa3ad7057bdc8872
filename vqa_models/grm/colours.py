"""What the pixels in a box suggest of its object's colour."""

from collections.abc import Sequence

import numpy as np

from perturb.imaging.arrays import Rgb
from perturb.imaging.colours import hsv, in_colour

_SAMPLED_SIDE = 32
_MARGIN = 0.15  # Of the box, on each side: what lies there is the backdrop.
_SPREAD = 0.25
_BACKDROP = 0.9  # How much of a colour's share round the box counts against it.
# People name a thing by its paint, and pass over its shadows, glass and tyres.
_NOTICED = {
    **dict.fromkeys(("red", "orange", "yellow", "green", "blue", "purple", "pink"), 1.6),
    **{"brown": 0.9, "white": 1.2, "gray": 0.6, "black": 0.8},
}


def colours_in(image: Rgb, box_xyxy: Sequence[float]) -> dict[str, float]:
    """From 0 to 1 for each colour. The middle of the box is the likeliest to be the object."""
    x0, y0, x1, y1 = box_xyxy
    steps = np.linspace(-_MARGIN, 1 + _MARGIN, _SAMPLED_SIDE)
    rows = (y0 + steps * (y1 - y0)).astype(int).clip(0, image.shape[0] - 1)
    columns = (x0 + steps * (x1 - x0)).astype(int).clip(0, image.shape[1] - 1)
    planes = hsv(image[rows[:, None], columns])
    near = np.exp(-(((steps - 0.5) / _SPREAD) ** 2) / 2) * (np.abs(steps - 0.5) <= 0.5)
    weights = np.outer(near, near)
    shares = {}
    for name, noticed in _NOTICED.items():
        has = in_colour(name, *planes)
        inside, around = np.average(has, weights=weights), has[weights == 0].mean()
        shares[name] = float(noticed * inside * (1 - _BACKDROP * around))
    most = max(1.0, *shares.values())
    return {name: share / most for name, share in shares.items()}
