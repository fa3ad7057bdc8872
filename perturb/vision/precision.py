"""Running the bulk of a network in half precision, without moving its boxes and scores."""

import torch
from accelerate.utils import convert_outputs_to_fp32
from torch import nn

from perturb.core.settings import Compute
from perturb.vision.arithmetic import precision_on
from perturb.vision.devices import resolve_device, resolve_dtype, use_threads


def placed(network: nn.Module, bulk: list[nn.Module], compute: Compute) -> None:
    """Put a float32 network on its device. Only the matrix products of `bulk` take the chosen precision.

    Sums, norms and heads stay in float32: bfloat16 cannot name a pixel, and float16 overflows in a norm.
    """
    use_threads(compute.threads)
    device = resolve_device(compute.device)
    dtype = resolve_dtype(precision_on(device.type, compute.precision), device)
    network.to(device).eval()
    for part in bulk if dtype != torch.float32 else ():
        for layer in part.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d):
                layer.to(dtype)  # Autocast would convert the weights again at every call.
        part.forward = convert_outputs_to_fp32(torch.autocast(device.type, dtype)(part.forward))
