"""One pass of a model's vision tower for each picture, however many questions are asked about it."""

from collections.abc import Callable
from typing import Any

import torch


def share_vision_passes(network: Any) -> bool:
    """Make the tower skip the images it has just seen. False if the model has no tower of a known form."""
    for owner in (network.base_model, network):
        for name in ("vision_model", "vision_tower"):
            if isinstance(tower := getattr(owner, name, None), torch.nn.Module):
                tower.forward = _SharedForward(tower.forward)
                return True
    return False


class _SharedForward:
    """Stands in for a tower that maps a batch of images (or tiles) to a batch of features.

    Images are matched by their pixels, so the result is right in whatever order or tiling they come.
    Those of the previous call are remembered, since a picture's questions can span two batches.
    """

    def __init__(self, forward: Callable[..., Any]) -> None:
        self.__wrapped__ = forward
        self._seen: list[tuple[list[torch.Tensor], Any]] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        tensors = [value for value in (*args, *kwargs.values()) if isinstance(value, torch.Tensor)]
        if not tensors or tensors[0].ndim != 4 or any(t.shape[:1] != tensors[0].shape[:1] for t in tensors):
            return self.__wrapped__(*args, **kwargs)
        count = len(tensors[0])
        inputs = [[tensor[index] for tensor in tensors] for index in range(count)]
        known = [one for one, _ in self._seen]
        places, fresh = [], []
        for index, one in enumerate(inputs):
            place = next((at for at, other in enumerate(known) if _equal(one, other)), len(known))
            if place == len(known):
                known.append(one)
                fresh.append(index)
            places.append(place)

        outputs = [output for _, output in self._seen]
        # On a CPU a batch outgrows the caches, and is slower than its images one by one.
        at_once = 1 if tensors[0].device.type == "cpu" else count
        for start in range(0, len(fresh), at_once):
            part = fresh[start : start + at_once]
            output = self._forward_rows(part, args, kwargs)
            try:
                outputs += [_combine([output], _row(at, len(part))) for at in range(len(part))]
            except _NotByImageError:
                return output if len(part) == count else self.__wrapped__(*args, **kwargs)
        self._seen = [(known[place], outputs[place]) for place in set(places)]
        return _combine([outputs[place] for place in places], torch.cat)

    def _forward_rows(self, rows: list[int], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        def cut(value: Any) -> Any:
            return value[rows] if isinstance(value, torch.Tensor) else value

        return self.__wrapped__(*map(cut, args), **{key: cut(value) for key, value in kwargs.items()})


class _NotByImageError(Exception):
    """The tower's output does not have one entry for each image, so it cannot be shared."""


def _equal(first: list[torch.Tensor], second: list[torch.Tensor]) -> bool:
    return len(first) == len(second) and all(map(torch.equal, first, second))


def _row(index: int, count: int) -> Callable[[list[torch.Tensor]], torch.Tensor]:
    def take(tensors: list[torch.Tensor]) -> torch.Tensor:
        if len(tensors[0]) != count:
            raise _NotByImageError
        return tensors[0][index : index + 1]

    return take


def _combine(outputs: list[Any], merge: Callable[[list[torch.Tensor]], torch.Tensor]) -> Any:
    """An output of the same form, with each tensor made from the matching ones of `outputs`."""
    first = outputs[0]
    if isinstance(first, torch.Tensor):
        return merge(outputs)
    if isinstance(first, dict):
        return type(first)(**{key: _combine([one[key] for one in outputs], merge) for key in first})
    if isinstance(first, tuple | list):
        return type(first)(_combine(list(column), merge) for column in zip(*outputs, strict=True))
    return first
