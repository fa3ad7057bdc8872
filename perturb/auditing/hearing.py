"""Asking a judge about rows: for its own answer first, and then about the label."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from datetime import UTC, datetime

from perturb.auditing.choosing import Row
from perturb.auditing.wording import read_verdict, second_request
from perturb.core.errors import RunError
from perturb.evaluation.protocol import Model, Reply, Request, ask
from perturb.evaluation.recording import prediction_of
from perturb.store.predictions import Prediction
from perturb.store.reviews import label_of
from perturb.store.verdicts import Verdict

_MOST_FAILURES_IN_A_ROW = 32

Steps = Generator[Request, Prediction, Verdict]


def _steps(first: Request, row: Row, decoy: str | None) -> Steps:
    """Yields each request about one row, and is sent the reply to it."""
    label = label_of(row)
    verdict = Verdict(id=row["id"], image_sha256=row["image_sha256"], label=label)
    own = yield first
    if own.raw is None:
        return replace(verdict, error=own.error)
    said = yield second_request(first, own.raw, label)
    verdict = replace(verdict, answer=own.raw, note=said.raw, error=said.error)
    if said.raw is None:
        return verdict
    verdict = replace(verdict, valid=read_verdict(said.raw, first.question, label))
    if decoy and (tested := (yield second_request(first, own.raw, decoy)).raw):
        return replace(verdict, decoy=decoy, accepts_decoy=read_verdict(tested, first.question, decoy))
    return verdict


class Hearing:
    """A row's next request goes ahead of new rows, so that few rows are ever half done.

    The rows that `failed_before` do not count towards giving up, or they could keep a rerun from the rest.
    """

    def __init__(
        self,
        rows: Mapping[str, Row],
        decoys: Mapping[str, str],
        failed_before: Set[str],
        keep: Callable[[Verdict], None],
    ) -> None:
        self._rows, self._decoys, self._failed_before, self._keep = rows, decoys, failed_before, keep
        self._open: dict[str, tuple[Steps, Request]] = {}
        self._ready: deque[Request] = deque()
        self._failures: list[str] = []
        self.input_tokens = self.output_tokens = 0

    def hold(self, judge: Model, firsts: Iterable[list[Request]], size: int) -> None:
        ask(judge, self._batches(firsts, size), self._take)
        while self._ready:  # A server's last replies come after the last batch was sent.
            ask(judge, self._waiting(size), self._take)

    def _batches(self, firsts: Iterable[list[Request]], size: int) -> Iterator[list[Request]]:
        for batch in firsts:
            if len(self._failures) >= _MOST_FAILURES_IN_A_ROW:
                raise RunError(
                    f"Stopped after {len(self._failures)} failures in a row. The last: {self._failures[-1]}\n"
                    "The verdicts so far are kept: mend the cause and run the same command again."
                )
            yield list(map(self._begin, batch))
            yield from self._waiting(size)

    def _waiting(self, size: int) -> Iterator[list[Request]]:
        while self._ready:
            yield [self._ready.popleft() for _ in range(min(size, len(self._ready)))]

    def _begin(self, request: Request) -> Request:
        # The boxes would tell what was edited.
        unmarked = replace(request, kept_boxes=None, removed_boxes=None)
        steps = _steps(unmarked, self._rows[request.id], self._decoys.get(request.id))
        self._open[request.id] = steps, (first := next(steps))
        return first

    def _take(self, request: Request, reply: Reply) -> None:
        steps, awaited = self._open.get(request.id, (None, request))
        if steps is None or awaited.prompt != request.prompt:  # A model may hand in a reply twice.
            return
        self.input_tokens += reply.input_tokens
        self.output_tokens += reply.output_tokens
        try:
            following = steps.send(prediction_of(request, "", reply))
        except StopIteration as done:
            del self._open[request.id]
            self._finish(done.value)
        else:
            self._open[request.id] = steps, following
            self._ready.append(following)

    def _finish(self, verdict: Verdict) -> None:
        if not verdict.error:
            self._failures.clear()
        elif verdict.id not in self._failed_before:
            self._failures.append(verdict.error)
        self._keep(replace(verdict, created=datetime.now(UTC).isoformat(timespec="microseconds")))
