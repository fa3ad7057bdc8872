"""Names for the arrays that imaging passes around."""

import numpy as np
from numpy.typing import NDArray

Rgb = NDArray[np.uint8]
"""Height x width x 3, 0..255."""

Rgba = NDArray[np.uint8]
"""Height x width x 4, 0..255, with straight alpha."""

Mask = NDArray[np.bool_]
"""Height x width."""

Floats = NDArray[np.float32]
