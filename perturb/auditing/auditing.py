"""Have a model judge whether a dataset's labels hold, and store its verdicts as reviews."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing

from perturb.auditing import cautions, choosing, wording
from perturb.auditing.decoys import decoys
from perturb.auditing.hearing import Hearing
from perturb.auditing.result import Audit, JudgedRow, by_split, judged_row
from perturb.core.errors import InputError, RunError
from perturb.core.meter import Meter, no_meter
from perturb.core.phrases import counted
from perturb.core.splits import Split, in_split_order
from perturb.evaluation.evaluating import as_model, run_name
from perturb.evaluation.protocol import Model
from perturb.evaluation.requests import request_batches
from perturb.evaluation.settings import ModelSettings, model_settings
from perturb.metrics.flags import own_judge_warning
from perturb.metrics.labels import LABEL_COLUMNS
from perturb.metrics.synonyms import Synonyms
from perturb.store.dataset import Dataset
from perturb.store.lookup import rows_with
from perturb.store.predictions import Run, check_writable
from perturb.store.reviews import ReviewerKind, label_of, read_reviews, with_their_edits
from perturb.store.verdicts import Verdict, Verdicts, VerdictWriter, judge_names

_COLUMNS = ("id", "split", "image_id", "image_sha256", *LABEL_COLUMNS)
_WHO_CAN = (
    "A judge must follow written instructions about a picture. "
    "Give a chat model that sees, as hf:ID or openai:MODEL@URL, or python:MODULE:NAME."
)


def audit(
    dataset_dir: str | os.PathLike[str],
    judge: str | Model | Callable[..., object],
    *,
    rows: int | None = None,
    all_rows: bool = False,
    ids: Iterable[str] | None = None,
    splits: Sequence[str] | None = None,
    seed: int | None = None,
    name: str | None = None,
    settings: Mapping[str, object] | None = None,
    overwrite: bool = False,
    warn: Callable[[str], None] = lambda _: None,
    meter: Meter = no_meter,
) -> Audit:
    """Ask `judge` (a spec, a `Model` or a function) for its own answer, and then whether the label holds.

    It judges a sample of `rows` (200), or `all_rows`, or exactly `ids`, except what it has judged before.
    `warn` gets each of the result's warnings as soon as it is known.
    """
    dataset = Dataset.open(dataset_dir)
    chosen = _choose(dataset, rows, all_rows, ids, splits, seed)
    how = model_settings(settings or {})
    model = _load_judge(judge, how)
    store = Verdicts(dataset.folder, run_name(judge, "", how) if name is None else name)
    run = Run(model=json.loads(json.dumps(dict(model.identity), default=str)), prompt=wording.BOTH)
    resumes = not overwrite and _is_resumed(store, run)
    if warnings := own_judge_warning(dataset.folder, store.name, run):
        warn(warnings[0])

    stored = store.read() if resumes else []
    known = {row["id"]: row for row in rows_with(dataset, _COLUMNS, {*chosen, *(one.id for one in stored)})}
    verdicts = {one.id: one for one in stored if one.id in known and _is_current(one, known[one.id])}
    pending = {id_ for id_ in chosen if id_ not in verdicts or verdicts[id_].error}
    if pending:
        _check_no_reviewer_is_called(dataset, store)
        check_writable(store.folder)

    synonyms, writer = Synonyms(dataset.manifest.synonyms), VerdictWriter(store, None if resumes else run)
    tests = decoys([known[id_] for id_ in chosen if known[id_]["split"] == Split.ORIGINAL], synonyms)
    size = getattr(model, "batch_size", None) or how.batch_size
    unfinished = in_split_order(known[id_]["split"] for id_ in pending)
    firsts = request_batches(dataset, pending, unfinished, wording.FIRST, pictures=True, size=size)
    with meter("Judging", len(pending), "rows") as advance, closing(firsts):

        def keep(verdict: Verdict) -> None:
            verdicts[verdict.id] = verdict
            writer.add(verdict)
            advance(1)

        hearing = Hearing(known, tests, pending & verdicts.keys(), keep)
        try:
            if pending:
                hearing.hold(model, firsts, size)
        finally:
            writer.save()
    if unasked := [id_ for id_ in chosen if id_ not in verdicts]:
        raise RunError(f"{store.name} left {counted(len(unasked), 'row')} without a reply. Run it again.")
    if all(verdicts[id_].error for id_ in chosen):
        last = verdicts[chosen[-1]].error
        raise RunError(f"{store.name} judged none of {counted(len(chosen), 'row')}. The last error: {last}")

    # All its verdicts count in --skip-flagged, so the judge is measured on all, and not only the chosen.
    judged = {id_: judged_row(one, known[id_], synonyms) for id_, one in verdicts.items()}
    for warning in _cautions(dataset, dataset_dir, store.name, list(judged.values())):
        warnings.append(warning)
        warn(warning)
    shown = [judged[id_] for id_ in chosen]
    return Audit(
        name=store.name,
        splits=by_split(shown),
        warnings=warnings,
        reused=len(chosen) - len(pending),
        input_tokens=hearing.input_tokens,
        output_tokens=hearing.output_tokens,
        rows=shown,
    )


def withdraw(dataset_dir: str | os.PathLike[str], name: str) -> None:
    """Delete all that this judge said, and no other review."""
    dataset = Dataset.open(dataset_dir)
    store, names = Verdicts(dataset.folder, name), judge_names(dataset.folder)
    if name not in names and not store.parts():
        raise InputError(
            f"{dataset.folder} has no judge named {name!r}. Its judges are: {', '.join(names) or 'none'}."
        )
    store.withdraw()


def withdraw_command(dataset_dir: str | os.PathLike[str], name: str) -> str:
    return shlex.join(["perturb", "audit", os.fspath(dataset_dir), "--withdraw", name])


def _choose(
    dataset: Dataset,
    rows: int | None,
    all_rows: bool,
    ids: Iterable[str] | None,
    splits: Sequence[str] | None,
    seed: int | None,
) -> list[str]:
    shapes_sample = rows is not None or seed is not None
    if ids is not None:
        if shapes_sample or all_rows or splits:
            raise InputError("--ids names the rows. Leave out --rows, --seed, --all and --split.")
        return choosing.listed(dataset, ids)
    if all_rows and shapes_sample:
        raise InputError(
            "--rows and --seed shape a sample, and --all takes every row. Give one or the other."
        )
    if rows is not None and rows < 1:
        raise InputError(f"--rows {rows} leaves nothing to audit. Give 1 or more.")
    among = choosing.in_splits(dataset, splits)
    if all_rows:
        return [row["id"] for row in among]
    return choosing.sample(among, rows or choosing.SAMPLE_ROWS, seed or 0)


def _load_judge(judge: str | Model | Callable[..., object], how: ModelSettings) -> Model:
    if isinstance(judge, str) and judge.startswith("file:"):
        raise InputError(
            f"{judge} cannot judge: a file cannot be asked about a label. {_WHO_CAN} "
            "docs/review.md shows how to bring in verdicts that were made elsewhere."
        )
    if how.regions:
        raise InputError("A judge is shown the picture, and not its regions. Leave out --set regions.")
    try:
        model = as_model(judge, how)
    except InputError as error:
        if "names no model" in str(error):
            raise InputError(f"--judge {judge!r} names no model. {_WHO_CAN}") from error
        raise
    if not getattr(model, "reads_prompts", True):
        raise InputError(f"{judge if isinstance(judge, str) else 'This model'} cannot judge. {_WHO_CAN}")
    return model


def _is_resumed(store: Verdicts, run: Run) -> bool:
    earlier = store.judge()
    differences = (
        earlier.differences(run) if earlier else ["its judge is not on record"] * bool(store.parts())
    )
    if differences:
        raise InputError(
            f"{store.folder} holds another judge's verdicts under the name {store.name}: "
            f"{'; '.join(differences)}. Give this judge its own --name, or replace them with --overwrite."
        )
    return earlier is not None


def _check_no_reviewer_is_called(dataset: Dataset, store: Verdicts) -> None:
    named = (store.name, ReviewerKind.MODEL)
    labels = [one.label for one in read_reviews(dataset) if (one.reviewer, one.reviewer_kind) == named]
    if None in labels or (labels and not store.parts()):
        raise InputError(
            f"{store.folder} holds reviews by a model named {store.name} that no audit made. "
            "Give this judge its own --name."
        )


def _is_current(verdict: Verdict, row: choosing.Row) -> bool:
    return (verdict.image_sha256, verdict.label) == (row["image_sha256"], label_of(row))


def _cautions(
    dataset: Dataset, given_as: str | os.PathLike[str], name: str, rows: Sequence[JudgedRow]
) -> Iterator[str]:
    yield from (doubts := cautions.doubts(name, rows))
    yield from cautions.gaps(name, rows)
    if doubts:
        flagged = {row.id for row in rows if row.valid is False}
        lost = len(with_their_edits(dataset, flagged))
        effect = (
            f"With --skip-flagged, its {counted(len(flagged), 'flag')} would drop {lost:,} of "
            f"{dataset.manifest.counts.total_rows:,} rows from every score, true rows too: "
            "a flagged unedited row takes its edits with it."
            if flagged
            else "It flagged nothing, so --skip-flagged keeps any false row, and the report calls it valid."
        )
        yield f"{effect} Withdraw its verdicts with: {withdraw_command(given_as, name)}"
