"""What a reader says about input that it reworded or left out. The build goes on."""

import sys
from collections import Counter

from perturb.core.phrases import counted


def remark(text: str) -> None:
    print(f"note: {text}", file=sys.stderr, flush=True)


class RowRemarks:
    """One line for each thing that happened to a table's rows: how often, and where first."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._firsts: dict[str, str] = {}

    def add(self, what: str, where: str, example: str = "") -> None:
        self._counts[what] += 1
        self._firsts.setdefault(what, f"{where}: {example}" if example else where)

    def tell(self) -> None:
        for what, count in self._counts.items():
            remark(f"{what} ({counted(count, 'row')}, first at {self._firsts[what]})")
