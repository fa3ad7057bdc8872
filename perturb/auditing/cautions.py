"""Reasons not to trust a judge, from what it said of the unedited rows."""

from collections.abc import Iterator, Sequence

from perturb.auditing.result import JudgedRow
from perturb.core.splits import Split

_FEWEST_ROWS = 10
_LEAST_VALID = 0.8  # A source's own labels have errors too, and so a good judge rejects a few.
_LEAST_RIGHT = 0.6
_MOST_DECOYS_ACCEPTED = 0.3
_MOST_UNREADABLE = 0.1


def doubts(name: str, rows: Sequence[JudgedRow]) -> list[str]:
    """The ways in which the judge is poor."""
    unedited = [row for row in rows if row.split == Split.ORIGINAL]
    valid = [row.valid for row in unedited if row.valid is not None]
    right = [row.answered_right for row in unedited if row.answered_right is not None]
    fooled = [row.accepts_decoy for row in unedited if row.accepts_decoy is not None]
    found = []
    if sum(valid) < _LEAST_VALID * len(valid):
        found.append(
            f"{name} is poor on the unedited rows: it rejects {valid.count(False):,} of their {len(valid):,} "
            "labels. Unless those labels are wrong, many of its flags are false."
        )
    if sum(right) < _LEAST_RIGHT * len(right):
        found.append(
            f"{name} is poor on the unedited rows: it answers only {sum(right):,} of {len(right):,} right. "
            "Its verdicts may say more about it than about the edits."
        )
    if sum(fooled) > _MOST_DECOYS_ACCEPTED * len(fooled):
        found.append(
            f"{name} is poor on the unedited rows: it accepts {sum(fooled):,} of {len(fooled):,} labels that "
            "were made wrong on purpose. That it finds a row valid says little."
        )
    return found


def gaps(name: str, rows: Sequence[JudgedRow]) -> Iterator[str]:
    """What is missing to know the judge."""
    tested = sum(row.split == Split.ORIGINAL and row.valid is not None for row in rows)
    if tested < _FEWEST_ROWS:
        yield (
            f"{name} has judged only {tested} of the unedited rows, too few to tell whether it judges well. "
            f"Audit {_FEWEST_ROWS} or more, such as with --split original."
        )
    replied = [row for row in rows if not row.error]
    unreadable = [row.note for row in replied if row.valid is None]
    if len(unreadable) > _MOST_UNREADABLE * len(replied):
        yield (
            f"{len(unreadable):,} of {name}'s {len(replied):,} replies are no verdict, such as "
            f"{unreadable[0]!r:.80}. The rows that it did judge may not be typical."
        )
