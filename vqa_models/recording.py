"""Keeping a model's replies as they come, so that a stopped evaluation loses little."""

import json
import time

from perturb.errors import InputError
from perturb.metrics.answers import normalise, parse_answer
from perturb.store.predictions import Prediction, Predictions, Run
from vqa_models.protocol import Reply, Request

_SAVE_EVERY_S = 30
_SAVE_EVERY_ROWS = 20_000


class OtherRunError(InputError):
    """The name holds the answers of another model, prompt or setting."""


class Recorder:
    """`answered` and `failed` hold the (id, image hash) pairs of earlier attempts at the same run."""

    def __init__(self, store: Predictions, run: Run, *, overwrite: bool) -> None:
        self._store, self._run = store, run
        self._unsaved: list[Prediction] = []
        self._saved_at = time.monotonic()
        self.answered: set[tuple[str, str]] = set()
        self.failed: set[tuple[str, str]] = set()
        earlier = None if overwrite else store.run()
        self._started = earlier is not None
        if earlier is None:
            return
        if earlier != run:
            raise OtherRunError(
                f"{store.folder} holds another run's answers: {'; '.join(earlier.differences(run))}. "
                "Give this run its own --name, or replace them with --overwrite."
            )
        for one in store.table(["id", "image_sha256", "error"]).to_pylist():
            (self.answered if one["error"] is None else self.failed).add((one["id"], one["image_sha256"]))

    def add(self, request: Request, image_sha256: str, reply: Reply) -> Prediction:
        prediction = _prediction(request, image_sha256, reply)
        self._unsaved.append(prediction)
        if len(self._unsaved) >= _SAVE_EVERY_ROWS or time.monotonic() - self._saved_at > _SAVE_EVERY_S:
            self._save()
        return prediction

    def close(self) -> None:
        self._save()
        if self._started:
            self._store.drop_replaced()

    def _save(self) -> None:
        # A model that never answers neither claims the name nor destroys the answers it was to replace.
        if not self._started and any(one.error is None for one in self._unsaved):
            self._store.start(self._run)
            self._started = True
        if self._started:
            self._store.append(self._unsaved)
            self._unsaved, self._saved_at = [], time.monotonic()


def _prediction(request: Request, image_sha256: str, reply: Reply) -> Prediction:
    raw, error = reply.text, reply.error
    if reply.ranks is not None and len(reply.ranks) != len(request.options):
        error = f"the model gave {len(reply.ranks)} ranks for {len(request.options)} options"
    elif raw is None and reply.ranks is not None and request.options:
        raw = request.options[min(range(len(request.options)), key=reply.ranks.__getitem__)]
    if error is not None or not isinstance(raw, str):
        error = error or "the model gave no text"
        return Prediction(id=request.id, image_sha256=image_sha256, raw=None, prediction=None, error=error)
    raw = raw.encode(errors="replace").decode()  # Half an emoji, cut off by the token limit, is not UTF-8.
    return Prediction(
        id=request.id,
        image_sha256=image_sha256,
        raw=raw,
        prediction=parse_answer(raw, request.question, request.options) or normalise(raw),
        ranks=reply.ranks,
        attention=reply.attention,
        trace=None if reply.trace is None else json.dumps(reply.trace),
    )
