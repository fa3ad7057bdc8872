"""Running the bulk of a network in half precision, without moving its boxes and scores."""

from collections.abc import Callable
from typing import Any

import torch
from accelerate.utils import convert_outputs_to_fp32
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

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
        forward = torch.autocast(device.type, dtype)(part.forward)
        if (device.type, dtype) == ("cpu", torch.bfloat16):
            forward = _with_plain_attention(forward)
        part.forward = convert_outputs_to_fp32(forward)


def _with_plain_attention(forward: Callable[..., Any]) -> Callable[..., Any]:
    def run(*args: Any, **kwargs: Any) -> Any:
        with _PlainAttention():
            return forward(*args, **kwargs)

    return run


class _PlainAttention(TorchFunctionMode):
    """On a CPU, torch's fused attention gains nothing from bfloat16. Two plain products take half as long."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is nn.functional.scaled_dot_product_attention and len(args) == 3:
            bias, unusual = kwargs.get("attn_mask"), kwargs.get("is_causal") or kwargs.get("enable_gqa")
            if not unusual and (bias is None or bias.is_floating_point()):
                return _attention(args[0], args[1], args[2], bias, kwargs.get("scale"))
        return func(*args, **kwargs)


def _attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, scale: float | None) -> Tensor:
    scores = (query * (scale or query.shape[-1] ** -0.5)) @ key.mT
    if bias is not None:
        scores += bias
    return scores.softmax(-1) @ value
