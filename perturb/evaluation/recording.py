"""Keeping a model's replies as they come, so that a stopped evaluation loses little."""

import json
import time

from perturb.core.errors import InputError
from perturb.evaluation.protocol import Reply, Request
from perturb.replies.reading import read_answer
from perturb.replies.words import normalise
from perturb.replies.wrappers import final_text
from perturb.store.predictions import Prediction, Predictions, Run

_SAVE_EVERY_S = 30
_SAVE_EVERY_ROWS = 20_000
_EMPTY = "the model gave no text. Check that it takes this prompt, and has room to think (max_new_tokens)"
_ONLY_THINKING = "the reply was cut off before its answer. Give the model room to think (max_new_tokens)"


class OtherRunError(InputError):
    """The name holds the answers of another model, prompt or setting."""


class Recorder:
    """`answered` and `failed` hold the (id, image hash) pairs of earlier attempts at the same run."""

    def __init__(self, store: Predictions, run: Run, *, overwrite: bool) -> None:
        self._store, self._run = store, run
        self._unsaved: dict[str, Prediction] = {}
        self._saved_at = time.monotonic()
        self.answered: set[tuple[str, str]] = set()
        self.failed: set[tuple[str, str]] = set()
        earlier = None if overwrite else store.run()
        self._started, self._outdated = earlier is not None, False
        if earlier is None:
            return
        if differences := earlier.differences(run):
            raise OtherRunError(
                f"{store.folder} holds another run's answers: {'; '.join(differences)}. "
                "Give this run its own --name, or replace them with --overwrite."
            )
        self._outdated = earlier != run
        for batch in store.table(["id", "image_sha256", "raw"]).to_batches(max_chunksize=4096):
            for one in batch.to_pylist():
                # Release 0.1 stored blank replies, and those cut off while thinking, as answers.
                answered = one["raw"] is not None and final_text(one["raw"])
                (self.answered if answered else self.failed).add((one["id"], one["image_sha256"]))

    def add(self, request: Request, image_sha256: str, reply: Reply) -> Prediction:
        prediction = prediction_of(request, image_sha256, reply)
        self._unsaved[prediction.id] = prediction
        if len(self._unsaved) >= _SAVE_EVERY_ROWS or time.monotonic() - self._saved_at > _SAVE_EVERY_S:
            self._save()
        return prediction

    def close(self) -> None:
        self._save()
        if self._started:
            self._store.drop_replaced()

    def _save(self) -> None:
        # A model that never answers neither claims the name nor destroys the answers it was to replace.
        if not self._started and any(one.error is None for one in self._unsaved.values()):
            self._store.start(self._run)
            self._started = True
        if self._started and self._unsaved:
            if self._outdated:
                self._store.record(self._run)
            self._store.append(list(self._unsaved.values()))
            self._unsaved, self._saved_at, self._outdated = {}, time.monotonic(), False


def prediction_of(request: Request, image_sha256: str, reply: Reply) -> Prediction:
    """The reply as text that can be stored, or else with an `error`."""
    raw, error = reply.text, reply.error
    if reply.ranks is not None and len(reply.ranks) != len(request.options):
        error = f"the model gave {len(reply.ranks)} ranks for {len(request.options)} options"
    elif raw is None and reply.ranks is not None and request.options:
        raw = request.options[min(range(len(request.options)), key=reply.ranks.__getitem__)]
    if error is not None or not isinstance(raw, str) or not final_text(raw):
        error = error or (_ONLY_THINKING if isinstance(raw, str) and raw.strip() else _EMPTY)
        return Prediction(id=request.id, image_sha256=image_sha256, raw=None, prediction=None, error=error)
    raw = raw.encode(errors="replace").decode()  # Half an emoji, cut off by the token limit, is not UTF-8.
    return Prediction(
        id=request.id,
        image_sha256=image_sha256,
        raw=raw,
        prediction=read_answer(raw, request.question, request.options) or normalise(final_text(raw)),
        ranks=reply.ranks,
        attention=reply.attention,
        trace=None if reply.trace is None else json.dumps(reply.trace),
    )
