"""Seeded orders of rows that do not depend on how the rows are stored."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import zip_longest
from typing import TypeVar

import numpy as np

from perturb.core.hashing import draw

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


def in_turns(
    ids: Sequence[str], groups: Sequence[tuple[str, ...]], once: Sequence[Hashable], seed: int
) -> Iterator[str]:
    """Ids, with their `groups` taking turns. Of the ids that have the same `once`, only one comes."""
    strata = defaultdict(list)
    for at in seeded_order(ids, seed):
        strata[groups[at]].append(at)
    seen = set()

    def unseen(positions: list[int]) -> Iterator[str]:
        for at in positions:
            if once[at] not in seen:
                seen.add(once[at])
                yield ids[at]

    rarest_first = sorted(strata, key=lambda key: (len(strata[key]), key))
    for one_each in rounds(unseen(strata[key]) for key in rarest_first):
        # Each round is shuffled, or a row's position would tell its group.
        yield from sorted(one_each, key=lambda id_: draw(seed, id_))
