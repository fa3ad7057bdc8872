"""One score for how likely an edit is to pass for a photo, from the flaws that it is expected to have."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter, mul
from typing import TypeVar

import numpy as np

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Flaws:
    """Each is 0 where there is no such flaw, and about 1 where it is glaring."""

    support: float = 0.0  # It does not rest on what it rested on.
    setting: float = 0.0  # Its surroundings are unlike its own.
    viewpoint: float = 0.0
    size: float = 0.0
    light: float = 0.0
    blur: float = 0.0
    scraps: float = 0.0  # Parts of it may be missing.
    fill: float = 0.0  # Of the inpainted area that shows.
    paste: float = 0.0  # What any paste costs. The larger, the more is seen of it.

    @property
    def plausibility(self) -> float:
        """From 0 to 1. It ranks an edit's candidates, and is no measured probability."""
        return round(1 / (1 + math.exp(min(30.0, sum(map(mul, each_flaw(self), _WEIGHTS)) - _FLAWLESS))), 4)


each_flaw = attrgetter(*(one.name for one in fields(Flaws)))  # `astuple` copies, and takes 50 times as long.
_WEIGHTS = each_flaw(
    Flaws(
        support=3.0,
        setting=3.0,
        viewpoint=1.5,
        size=1.5,
        light=1.0,
        blur=1.0,
        scraps=2.0,
        fill=2.5,
        paste=1.5,
    )
)
_FLAWLESS = 5.0


def unlikeness(traits: Sequence[float], others: Sequence[float]) -> float:
    """Of two unit vectors. Where either is unknown, nothing speaks against them."""
    return 1 - max(0.0, float(np.dot(traits, others))) if len(traits) and len(others) else 0.0


def blur(enlargement: float) -> float:
    return max(0.0, math.log2(max(enlargement, 1e-6) / 1.1))


def best_first(candidates: Iterable[T], flaws: Callable[[T], Flaws]) -> list[T]:
    """Equals keep their order, which is the seed's draw."""
    return sorted(candidates, key=lambda one: -flaws(one).plausibility)
