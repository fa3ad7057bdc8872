"""A model's attention and its program's steps, reduced to what the page draws."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from perturb.reporting.words import clipped

_MOST_REGIONS = 64
_MOST_STEPS = 16
_MOST_STEP_BOXES = 8

WeightedBox = list[float]
"""x0, y0, x1, y1 in the picture's pixels, then a weight in 0..1."""


def explanation(prediction: Mapping[str, Any]) -> dict[str, Any]:
    """A trace may be any JSON, so one in another shape is passed over."""
    attention = _strongest(
        ((one["box_xyxy"], one["weight"]) for one in prediction["attention"] or ()), _MOST_REGIONS
    )
    if attention:
        peak = attention[0][4]
        attention = [[*box, round(weight / peak, 2)] for *box, weight in attention]
    found = {"attention": attention, "steps": _steps(prediction["trace"])}
    return {name: value for name, value in found.items() if value}


def _steps(trace: str | None) -> list[dict[str, Any]]:
    try:
        stated = json.loads(trace or "null")
        return [_step(one) for one in (stated["steps"] if isinstance(stated, dict) else stated)[:_MOST_STEPS]]
    except (ValueError, TypeError, KeyError, AttributeError):
        return []


def _step(step: Mapping[str, Any]) -> dict[str, Any]:
    boxes = step.get("boxes") or []
    strongest = _strongest(zip(boxes, step.get("scores") or [1] * len(boxes), strict=True), _MOST_STEP_BOXES)
    return {
        "operation": clipped(str(step["operation"]), 80),
        "result": None if step.get("result") is None else clipped(str(step["result"]), 80),
        "boxes": [[*box, round(min(score, 1), 2)] for *box, score in strongest],
    }


def _strongest(pairs: Iterable[tuple[Any, Any]], count: int) -> list[WeightedBox]:
    drawable = [
        [*(round(side, 1) for side in box), weight]
        for box, weight in pairs
        if len(box) == 4 and all(map(math.isfinite, [*box, weight]))
        if weight > 0 and box[0] < box[2] and box[1] < box[3]
    ]
    return sorted(drawable, key=lambda one: -one[4])[:count]
