"""What a question reader says about input that it reworded or left out. The build goes on."""

from collections import Counter

from perturb.core.phrases import counted


class Remarks:
    """Each thing is said once, with how many rows it happened to and where first."""

    def __init__(self) -> None:
        self._of_files: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._firsts: dict[str, str] = {}

    def say(self, sentence: str, *, topic: str = "") -> None:
        """Of a whole file. Of the sentences that a set's parts give on one `topic`, the first is kept."""
        self._of_files.setdefault(topic or sentence, sentence)

    def add(self, what: str, where: str, example: str = "") -> None:
        """Of one row."""
        self._counts[what] += 1
        self._firsts.setdefault(what, f"{where}: {example.rstrip('.')}" if example else where)

    def lines(self) -> list[str]:
        of_rows = (
            f"{what} ({counted(count, 'row')}, first at {self._firsts[what]})."
            for what, count in self._counts.items()
        )
        return [*self._of_files.values(), *of_rows]
