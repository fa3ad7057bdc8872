"""Wrong labels for unedited rows. A judge that accepts anything finds every row valid, and these too."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from perturb.auditing.choosing import Row
from perturb.core.hashing import draw
from perturb.metrics.labels import AcceptedAnswers
from perturb.metrics.synonyms import Synonyms
from perturb.replies.options import OPTION_LETTERS
from perturb.replies.words import normalise

MOST_DECOYS = 100
_OPPOSITE = {"yes": "no", "no": "yes"}


def decoys(unedited: Sequence[Row], synonyms: Synonyms) -> dict[str, str]:
    """By row id: another option, the opposite, or the label of a question that opens the same way."""
    alike = defaultdict(set)
    for row in unedited:
        if row["answer"]:
            alike[_opening(row)].add(row["answer"])
    ordered = sorted(unedited, key=lambda row: draw(row["id"]))
    found = ((row["id"], _wrong_label(row, alike[_opening(row)], synonyms)) for row in ordered)
    return dict(islice(((id_, label) for id_, label in found if label), MOST_DECOYS))


def _wrong_label(row: Row, others: set[str], synonyms: Synonyms) -> str | None:
    if not (accepted := AcceptedAnswers.of(row, synonyms)):
        return None
    if opposite := _OPPOSITE.get(normalise(row["answer"])):
        others = {opposite}
    elif row["options"]:
        # Many of a dialog's hundred candidates are true.
        others = set(row["options"]) if len(row["options"]) <= len(OPTION_LETTERS) else set()
    wrong = (one for one in others if not accepted.credit([normalise(one)]))
    return min(wrong, key=lambda one: draw(row["id"], one), default=None)


def _opening(row: Row) -> tuple[str, ...]:
    return tuple(row["question"].casefold().split()[:2])
