"""DINOv2's description of each small square of a picture."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from perturb.core.errors import InputError
from perturb.core.settings import Compute, DetectorSettings
from perturb.imaging.arrays import Rgb
from perturb.imaging.overlay import resized
from perturb.vision.devices import quiet_libraries
from perturb.vision.precision import placed
from perturb.vision.weights import pretrained_source

_PATCH = 14
_PATCHES_A_SIDE = 30
_PIXEL_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
_PIXEL_STD = np.array([58.395, 57.12, 57.375], np.float32)


class PatchFeatures:
    def __init__(self, settings: DetectorSettings, compute: Compute) -> None:
        self._weights, self._compute = settings.model, compute

    @torch.inference_mode()
    def __call__(self, image: Rgb) -> NDArray[np.float32]:
        """Rows x columns x features, of length 1. The grid spans the whole picture."""
        rows, columns = (
            max(1, round(_PATCHES_A_SIDE * side / max(image.shape[:2]))) for side in image.shape[:2]
        )
        pixels = (resized(image, (columns * _PATCH, rows * _PATCH)) - _PIXEL_MEAN) / _PIXEL_STD
        batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._network.device)
        patches = self._network(batch).last_hidden_state[0, 1:].float().cpu()
        return torch.nn.functional.normalize(patches, dim=1).reshape(rows, columns, -1).numpy()

    @cached_property
    def _network(self) -> Any:
        quiet_libraries()
        from transformers import Dinov2Model

        name, revision = pretrained_source(self._weights)
        try:
            network = Dinov2Model.from_pretrained(name, revision=revision, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self._weights} does not load as DINOv2 ({str(error).splitlines()[0]}). "
                "Set scenery_model to a copy of facebook/dinov2-small, or to none."
            ) from error
        placed(network, [network.encoder], self._compute)
        return network
