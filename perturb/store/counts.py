"""What a build read, made and refused, in numbers that add up across shards."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from perturb.core.records import PROBE_PREFIX, Origin
from perturb.core.rejects import Reason, Reject
from perturb.core.splits import Split
from perturb.store.schema import Row

NO_CLASS = "(none)"


@dataclass(slots=True)
class Yield:
    """The asked questions that got a row, and those refused, for one class in one split."""

    questions: int = 0
    refused: int = 0
    rows: int = 0


class Counts(BaseModel):
    """`rows` is by split and origin, `rejects` by reason, and `yields` by class and split."""

    photos: int = 0
    bad_photos: int = 0
    questions: int = 0
    questions_with_rows: int = 0
    rows: dict[str, dict[str, int]] = {}
    rejects: dict[str, int] = {}
    yields: dict[str, dict[str, Yield]] = {}

    @property
    def total_rows(self) -> int:
        return sum(sum(origins.values()) for origins in self.rows.values())

    @property
    def coverage(self) -> str:
        if not self.questions:
            return f"The {self.photos:,} photos came without questions, so every row is a probe."
        asked = f"{self.questions:,} questions on {self.photos:,} photos"
        return f"{self.questions_with_rows:,} of {asked} have edited rows."


def count_photo(questions: int, rows: Sequence[Row], rejects: Sequence[Reject]) -> Counts:
    asked = [row for row in rows if row.origin == Origin.ASKED and row.split != Split.ORIGINAL]
    counts = Counts(
        photos=1,
        bad_photos=int(any(reject.reason == Reason.BAD_PHOTO for reject in rejects)),
        questions=questions,
        questions_with_rows=len({row.source_id for row in asked}),
        rejects=Counter(str(reject.reason) for reject in rejects),
    )
    for (split, origin), n in Counter((row.split, row.origin) for row in rows).items():
        counts.rows.setdefault(str(split), {})[str(origin)] = n

    def cell(target_class: str | None, split: str) -> Yield:
        return counts.yields.setdefault(target_class or NO_CLASS, {}).setdefault(str(split), Yield())

    made = Counter((row.target_class, row.split, row.source_id) for row in asked)
    for (target_class, split, _), n in made.items():
        cell(target_class, split).questions += 1
        cell(target_class, split).rows += n
    # A question that lost one variant and kept another was not refused.
    settled = {(split, source_id) for _, split, source_id in made}
    settled |= {(row.split, row.source_id) for row in rows}
    for reject in (one for one in rejects if not one.source_id.startswith(PROBE_PREFIX)):
        if reject.split and (reject.split, reject.source_id) not in settled:
            settled.add((reject.split, reject.source_id))
            cell(reject.target_class, reject.split).refused += 1
    return counts


def add_counts(parts: Iterable[Counts]) -> Counts:
    total: dict[str, Any] = {}
    for part in parts:
        _add_into(total, part.model_dump())
    return Counts.model_validate(total)


def _add_into(total: dict[str, Any], part: dict[str, Any]) -> None:
    for key, value in part.items():
        if isinstance(value, dict):
            _add_into(total.setdefault(key, {}), value)
        else:
            total[key] = total.get(key, 0) + value
