"""What an answer earns against a row's label."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from perturb.metrics.answers import normalise
from perturb.records import Expect, Origin

_VQA_ANNOTATORS = 10
_FULL_AGREEMENT = 3


def vqa_accuracy(matches: int, humans: int) -> float:
    """The mean, over the ways to leave one human out, of min(matches / 3, 1)."""
    without_a_match = matches * min(matches - 1, _FULL_AGREEMENT)
    without_another = (humans - matches) * min(matches, _FULL_AGREEMENT)
    return (without_a_match + without_another) / (_FULL_AGREEMENT * humans)


@dataclass(frozen=True, slots=True)
class Label:
    """`answers` are human votes when `voted`, and otherwise alternatives that are each fully right."""

    answer: str
    answers: tuple[str, ...]
    voted: bool = False

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Label | None":
        """None for an unanswerable row."""
        if row["expect"] == Expect.UNANSWERABLE or row["answer"] is None:
            return None
        if row["options"] and row["answer_index"] is not None:
            return cls.exactly(row["options"][row["answer_index"]])
        given = row["answers"] or ()
        from_people = row["origin"] == Origin.ASKED and row["expect"] == Expect.SAME and not row["options"]
        # The formula cannot reach 1 with three answers or fewer, nor with a short list of alternatives.
        a_poll = len(given) >= _VQA_ANNOTATORS or len(given) > max(_FULL_AGREEMENT, len(set(given)))
        return cls(_key(row["answer"]), tuple(map(_key, given)), voted=from_people and a_poll)

    @classmethod
    def exactly(cls, answer: str) -> "Label":
        return cls(_key(answer), ())

    def credit(self, prediction: str | None) -> float:
        if prediction is None:
            return 0.0
        key = _key(prediction)
        if self.voted:
            return vqa_accuracy(self.answers.count(key), len(self.answers))
        return float(key == self.answer or key in self.answers)

    def accepts(self, prediction: str | None) -> bool:
        """Right or wrong, for flips and for pairs whose two labels are of different kinds."""
        return prediction is not None and (_key(prediction) == self.answer or self.credit(prediction) > 0.5)


def _key(answer: str) -> str:
    # The official VQA evaluation counts "none" as a number. An answer such as "?" has no words to keep.
    text = normalise(answer) or answer.strip()
    return "0" if text == "none" else text
