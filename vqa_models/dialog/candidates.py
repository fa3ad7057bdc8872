"""VisDial's way to make 100 candidates for an answer or a question, and the file that holds them."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from perturb.sources.visdial import Dialog

VERSION = 2  # Raise it when the candidates change, so that a study makes its files anew.
CANDIDATES, PLAUSIBLE, POPULAR = 100, 50, 30
DISTANCES_AT_ONCE = 1 << 22
_MOST_DRAWS = 1000  # Where a few texts make up most rounds, chance is slow to find the others.


class Pool:
    """The answers, or the questions, of all rounds. A text comes as often as it was said."""

    def __init__(self, said: Iterable[str]) -> None:
        counts = Counter(said)
        self.by_popularity = sorted(counts, key=lambda text: (-counts[text], text))
        self._rarer = [text for text in self.by_popularity[POPULAR:] for _ in range(counts[text])]

    def candidates(self, right: str, plausible: Iterable[str], chance: random.Random) -> tuple[str, ...]:
        """The right, plausible and popular texts, filled up with those of random rounds, and shuffled."""
        chosen = dict.fromkeys([right, *plausible, *self.by_popularity[:POPULAR]])
        drawn = (chance.choice(self._rarer) for _ in range(_MOST_DRAWS if self._rarer else 0))
        for text in chain(drawn, self.by_popularity):
            if len(chosen) >= min(CANDIDATES, len(self.by_popularity)):
                break
            chosen[text] = None
        return tuple(chance.sample(list(chosen), len(chosen)))


def first_distinct(texts: Iterable[str], count: int) -> tuple[str, ...]:
    found: dict[str, None] = {}
    for text in texts:
        found[text] = None
        if len(found) == count:
            break
    return tuple(found)


def visdial_json(dialogs: Sequence[Dialog]) -> bytes:
    """VisDial's layout. VisDial-Q has `question_options` and `question_gt_index` in place of the answers'."""
    asks = any(one.question_options for dialog in dialogs for one in dialog.rounds)
    questions: dict[str, int] = {}
    answers: dict[str, int] = {}
    records = []
    for dialog in dialogs:
        rounds = []
        for one in dialog.rounds:
            cells: dict[str, object] = {"question": questions.setdefault(one.question, len(questions))}
            if one.answer is not None:
                cells["answer"] = answers.setdefault(one.answer, len(answers))
            if one.question_options:
                cells["question_options"] = [
                    questions.setdefault(q, len(questions)) for q in one.question_options
                ]
                cells["question_gt_index"] = one.question_options.index(one.question)
            elif one.options and not asks:
                cells["answer_options"] = [answers.setdefault(text, len(answers)) for text in one.options]
                cells["gt_index"] = one.answer_index
            rounds.append(cells)
        records.append({"image_id": dialog.stated_id, "caption": dialog.caption, "dialog": rounds})
    data = {"questions": list(questions), "answers": list(answers), "dialogs": records}
    document = {"version": "VisDial-Q" if asks else "VisDial", "data": data}
    return json.dumps(document, separators=(",", ":")).encode()
