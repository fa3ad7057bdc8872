"""Without the image, all the variants of a question are one request."""

from collections.abc import Mapping, Sequence
from typing import Any

from perturb.hashing import digest
from vqa_models.protocol import Model, Reply, Request


class AskOnce:
    def __init__(self, model: Model) -> None:
        self.identity: Mapping[str, Any] = model.identity
        self._model = model
        self._replies: dict[str, Reply] = {}

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        keys = [digest(request.prompt, request.program) for request in requests]
        new = {key: request for key, request in zip(keys, requests, strict=True) if key not in self._replies}
        fresh = dict(zip(new, self._model.answer(list(new.values())), strict=True)) if new else {}
        self._replies.update({key: reply for key, reply in fresh.items() if reply.error is None})
        return [fresh.get(key) or self._replies[key] for key in keys]
