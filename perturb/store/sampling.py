"""Seeded orders of rows that do not depend on how the rows are stored."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import zip_longest
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def seeded_order(ids: Sequence[str], seed: int) -> list[int]:
    """Positions in `ids`, shuffled. New ids slot in without moving the others past one another."""
    keys = b"".join(blake2b(f"{seed}:{id_}".encode(), digest_size=8).digest() for id_ in ids)
    order: list[int] = np.argsort(np.frombuffer(keys, ">u8"), kind="stable").tolist()
    return order


def rounds(groups: Iterable[Iterable[T]]) -> Iterator[list[T]]:
    """The first of each group, then the second of each, for as long as any has more."""
    for one_each in zip_longest(*groups):
        yield [item for item in one_each if item is not None]
