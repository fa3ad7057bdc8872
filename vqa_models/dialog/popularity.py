"""`popular:PATH`: the baseline that ranks options by how often they were right in a training file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from perturb.core.errors import InputError
from perturb.core.hashing import digest
from perturb.evaluation.protocol import Reply, Request
from perturb.metrics.ranking import ranks_of
from perturb.sources.visdial import read_dialogs


class Popularity:
    reads_prompts = False

    def __init__(self, path: str, _settings: object = None) -> None:
        asked = (question for dialog in read_dialogs(path) for _, question in dialog.questions())
        self._counts = Counter(question.answer for question in asked if question.answer)
        if not self._counts:
            raise InputError(f"{path} has no answers to count. Give popular: a VisDial training file.")
        self.identity: Mapping[str, Any] = {"popular": digest(self._counts)}

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return [self._reply(request.options) for request in requests]

    def _reply(self, options: Sequence[str]) -> Reply:
        if not options:
            return Reply(self._counts.most_common(1)[0][0])
        ranks = ranks_of([self._counts[option] for option in options])
        return Reply(min(zip(ranks, options, strict=True))[1], ranks=ranks)
