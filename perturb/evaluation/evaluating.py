"""Run a model over a dataset and store its answers."""

import json
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from perturb.core.errors import InputError, RunError, needing_space
from perturb.core.splits import Split
from perturb.evaluation.answer_file import AnswerFile
from perturb.evaluation.blind import AskOnce
from perturb.evaluation.choosing import choose_rows
from perturb.evaluation.conversation import originals_of, second_turns
from perturb.evaluation.prompts import allows_abstaining, resolve_prompt
from perturb.evaluation.protocol import Model, Reply, Request, ask
from perturb.evaluation.python_model import PythonModel
from perturb.evaluation.recording import Recorder
from perturb.evaluation.regions import OnRegions, region_splits
from perturb.evaluation.requests import request_batches
from perturb.evaluation.settings import ModelSettings, model_settings
from perturb.evaluation.specs import default_name, load_model
from perturb.store.dataset import Dataset
from perturb.store.predictions import Predictions, Run

_MOST_FAILURES_IN_A_ROW = 32


@dataclass(frozen=True, slots=True)
class Evaluation:
    """What became of the chosen `rows`. `missing` and `unknown_ids` are what a `file:` lacks and has over."""

    name: str
    folder: str
    rows: int
    answered: int
    reused: int
    errors: int
    missing: int
    unknown_ids: int
    last_error: str | None
    input_tokens: int = 0
    output_tokens: int = 0


def evaluate(
    dataset_dir: str | os.PathLike[str],
    model: str | Model | Callable[..., object],
    *,
    name: str | None = None,
    prompt: str = "short",
    blind: bool = False,
    limit: int | None = None,
    splits: Sequence[str] | None = None,
    origin: str | None = None,
    settings: Mapping[str, object] | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
    max_rows: int | None = None,
    conversation: bool = False,
) -> Evaluation:
    """Ask `model` (a spec, a `Model` or a function) the rows that it has not answered yet.

    `limit` counts photos, and `max_rows` rows. `progress` is called with the rows done and the rows to do.
    In a `conversation` each edited picture is the second turn, after the model's reply about the original.
    """
    dataset = Dataset.open(dataset_dir)
    template, how = resolve_prompt(prompt), model_settings(settings or {})
    if how.regions:
        splits = region_splits(how.regions, splits, blind=blind)
    if conversation and blind:
        raise InputError(
            "A conversation shows two pictures, and a blind run none. Give one of the two flags."
        )
    if conversation and splits:
        splits = [Split.ORIGINAL, *splits]
    chosen = choose_rows(dataset, limit, splits, origin, max_rows)
    may_abstain = allows_abstaining(template)
    if name is None:
        name = run_name(model, template, how, blind=blind, conversation=conversation)
    store = Predictions(dataset.folder, name)
    loaded = as_model(model, how)
    if how.regions:
        loaded = OnRegions(loaded, how.regions, dataset)
    if conversation:
        check_holds_conversations(loaded, name)
    identity = json.loads(json.dumps(dict(loaded.identity), default=str))
    known = getattr(loaded, "answer_vocabulary", None)
    run = Run(
        model=identity,
        prompt=template,
        may_abstain=may_abstain,
        blind=blind,
        conversation=conversation,
        answer_vocabulary=known,
    )
    recorder = Recorder(store, run, overwrite=overwrite)

    pending = {id_: picture for id_, picture in chosen.items() if (id_, picture) not in recorder.answered}
    reused, unknown_ids = len(chosen) - len(pending), 0
    size = getattr(loaded, "batch_size", None) or how.batch_size
    pictures = not blind
    if isinstance(loaded, AnswerFile):
        loaded.match_rows(id_ for _, id_ in _splits_and_ids(dataset))
        unknown_ids = _count_unknown_ids(loaded, dataset)
        pending, pictures = {id_: pending[id_] for id_ in pending if id_ in loaded.answers}, False
    elif blind:
        loaded = AskOnce(loaded)

    unfinished = list(dict.fromkeys(split for split, id_ in _splits_and_ids(dataset) if id_ in pending))
    second = originals_of(dataset, pending.keys()).keys() if conversation else set[str]()
    batches = request_batches(
        dataset, pending.keys() - second, unfinished, template, pictures=pictures, size=size
    )
    if isinstance(loaded, OnRegions):
        batches = loaded.batches(pending.keys(), template, size)
    if pending:
        store.check_writable()
    tally = _Tally(pending, recorder, progress or (lambda *_: None))
    # The second turns quote the stored replies, so they begin only when the first are saved.
    for turn in [batches, second_turns(dataset, store, second, unfinished, template, size)][
        : 1 + bool(second)
    ]:
        with (
            needing_space(f"keeping the answers in {store.folder}", "the same command asks only the rest"),
            closing(recorder),
            closing(turn),
            closing(_one_ahead(turn)) as coming,
        ):
            ask(loaded, tally.while_hopeful(coming), tally.keep)
    tally.errors += len(second - tally.done)  # Their originals failed.
    answered = len(pending) - tally.errors
    if tally.errors and not answered and not reused:
        raise RunError(f"{name} answered none of {tally.errors} rows. The last error: {tally.last_error}")
    return Evaluation(
        name=name,
        folder=str(store.folder),
        rows=len(chosen),
        answered=answered,
        reused=reused,
        errors=tally.errors,
        missing=len(chosen) - reused - len(pending),
        unknown_ids=unknown_ids,
        last_error=tally.last_error,
        input_tokens=tally.input_tokens,
        output_tokens=tally.output_tokens,
    )


def as_model(model: str | Model | Callable[..., object], how: ModelSettings) -> Model:
    return load_model(model, how) if isinstance(model, str) else PythonModel(model, how.revision)


def run_name(
    model: object, template: str, how: ModelSettings, *, blind: bool = False, conversation: bool = False
) -> str:
    """What the answers are called where the user gives no name."""
    spec = model if isinstance(model, str) else f"python::{getattr(model, '__name__', type(model).__name__)}"
    ways = {"abstain": allows_abstaining(template), "conversation": conversation, "blind": blind}
    return "-".join(filter(None, [default_name(spec), *(way for way in ways if ways[way]), how.regions]))


def check_holds_conversations(model: Model, name: str) -> None:
    if not getattr(model, "holds_conversations", False):
        raise InputError(
            f"{name} takes one picture and one question at a time. Leave out --conversation, "
            "or give a chat model, or a function that has a parameter named `earlier`."
        )


def _splits_and_ids(dataset: Dataset) -> Iterator[tuple[str, str]]:
    for batch in dataset.batches(["split", "id"]):
        yield from zip(batch["split"].to_pylist(), batch["id"].to_pylist(), strict=True)


def _count_unknown_ids(file: AnswerFile, dataset: Dataset) -> int:
    unknown = file.answers.keys() - {id_ for _, id_ in _splits_and_ids(dataset)}
    if len(unknown) == len(file.answers):
        raise InputError(
            f"{file.path}: none of its ids (such as {min(unknown)!r}) is a row of {dataset.folder}. "
            "Use the values of the dataset's `id` column."
        )
    return len(unknown)


def _one_ahead(batches: Iterator[list[Request]]) -> Generator[list[Request], None, None]:
    """Read and decode the next batch while the model works on this one."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while batch := coming.result():
            coming = reader.submit(next, batches, None)
            yield batch


class _Tally:
    """Records each reply as it comes, shows the progress, and stops a run that only fails."""

    def __init__(
        self, pending: Mapping[str, str], recorder: Recorder, progress: Callable[[int, int], Any]
    ) -> None:
        self._pending, self._recorder, self._progress = pending, recorder, progress
        self.done: set[str] = set()
        self.errors = self.input_tokens = self.output_tokens = self._in_a_row = 0
        self.last_error: str | None = None
        progress(0, len(pending))

    def keep(self, request: Request, reply: Reply) -> None:
        if request.id in self.done:
            return
        row = request.id, self._pending[request.id]
        error = self._recorder.add(request, row[1], reply).error
        self.done.add(request.id)
        self.input_tokens += reply.input_tokens
        self.output_tokens += reply.output_tokens
        if error:
            self.errors, self.last_error = self.errors + 1, error
        # Rows that failed before must not keep a resumed run from reaching the rest.
        self._in_a_row = self._in_a_row + (row not in self._recorder.failed) if error else 0
        self._progress(len(self.done), len(self._pending))

    def while_hopeful(self, batches: Iterable[list[Request]]) -> Iterator[list[Request]]:
        for batch in batches:
            if self._in_a_row >= _MOST_FAILURES_IN_A_ROW:
                raise RunError(
                    f"Stopped after {self._in_a_row} failures in a row. The last: {self.last_error}\n"
                    "The answers so far are kept: mend the cause and run the same command again."
                )
            yield batch
