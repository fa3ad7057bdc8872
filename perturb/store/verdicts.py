"""What one judge of `perturb audit` said, in `reviews/`.

`part-audit-NAME-*.parquet` has its verdicts, which are reviews. `unjudged-NAME-*.parquet` has the rows that
got none: a review without a flag would clear its row. `judge-NAME.json` says which model it is.
"""

import io
import re
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa
from pydantic import ValidationError

from perturb.core.errors import InputError
from perturb.store.folder import Folder
from perturb.store.parquet import ParquetReader, parquet_bytes
from perturb.store.predictions import Predictions, Run, check_name, prediction_names
from perturb.store.reviews import ReviewerKind

_REASON = "label does not hold"
_JUDGED, _UNJUDGED = "part-audit", "unjudged"
_JUDGE_FILE = re.compile(r"judge-(.+)\.json")
_SAVE_EVERY_S = 5
_PART_ROWS = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """`answer` is the judge's reply before it saw the `label`, and `note` its reply after.

    `valid` is None after an `error`, and where the note cannot be read as a verdict.
    `decoy` is a wrong label that the judge was shown as well, to test it.
    """

    id: str
    image_sha256: str
    label: str
    answer: str | None = None
    note: str | None = None
    valid: bool | None = None
    error: str | None = None
    decoy: str | None = None
    accepts_decoy: bool | None = None
    created: str = ""


_OWN = [field.name for field in fields(Verdict)]
_SCHEMA = pa.schema(
    (name, pa.bool_() if name in ("valid", "accepts_decoy") else pa.string())
    for name in (*_OWN, "reviewer", "reviewer_kind", "invalid_reason")
)


def judge_names(dataset_folder: Folder) -> list[str]:
    return [found[1] for name in dataset_folder.children("reviews") if (found := _JUDGE_FILE.fullmatch(name))]


def under_test(dataset_folder: Folder, name: str, judge: Run) -> list[str]:
    """The names of the predictions that this judge made too, with whatever prompt and settings."""
    runs = {one: Predictions(dataset_folder, one).run() for one in prediction_names(dataset_folder)}
    return [
        one for one, run in runs.items() if one == name or (run and _model(run.model) == _model(judge.model))
    ]


def _model(identity: Mapping[str, Any]) -> object:
    """An identity without its settings. A hub's model keeps its last name on a server."""
    if name := identity.get("hf") or identity.get("openai"):
        return PurePosixPath(name).name.casefold()
    if "python" in identity:
        return identity["python"], identity.get("code_sha256"), identity.get("revision")
    return identity.get("revision") or identity


class Verdicts:
    def __init__(self, dataset_folder: Folder, name: str) -> None:
        check_name(name, "a judge")
        self.name, self.folder = name, dataset_folder / "reviews"
        self._judge_file = f"judge-{name}.json"
        self._part = re.compile(rf"(?:{_JUDGED}|{_UNJUDGED})-{re.escape(name)}-[0-9a-f]{{16}}\.parquet")

    def judge(self) -> Run | None:
        if not self.folder.exists(self._judge_file):
            return None
        try:
            return Run.model_validate_json(self.folder.read(self._judge_file))
        except ValidationError as error:
            raise InputError(
                f"{self.folder}/{self._judge_file} is damaged. Audit again with --overwrite, "
                f"or --withdraw {self.name}."
            ) from error

    def start(self, judge: Run) -> None:
        """Discard any verdicts under this name, and record the judge whose verdicts replace them."""
        self.withdraw()
        self.folder.write(self._judge_file, judge.model_dump_json(indent=2).encode())

    def withdraw(self) -> None:
        for name in (*self.parts(), self._judge_file):
            self.folder.remove(name)

    def parts(self) -> list[str]:
        return list(filter(self._part.fullmatch, self.folder.names()))

    def read(self) -> list[Verdict]:
        """The oldest first."""
        found: list[Verdict] = []
        for part in self.parts():
            try:
                table = ParquetReader(io.BytesIO(self.folder.read(part))).table(_OWN)
            except (pa.ArrowException, OSError) as error:
                raise InputError(
                    f"{self.folder}/{part} cannot be read ({error}). Delete it and audit again."
                ) from error
            found += (Verdict(**record) for record in table.to_pylist())
        return sorted(found, key=lambda one: one.created)


class VerdictWriter:
    """Replaces its newest files every few seconds, and begins others when those are full.

    So a kill loses little, the files stay few, and the cost of a row does not grow with their number.
    A `new_judge` takes the name at its first reply: one that only fails destroys nothing.
    """

    def __init__(self, store: Verdicts, new_judge: Run | None) -> None:
        self._store, self._new_judge = store, new_judge
        self._newest: list[Verdict] = []
        self._part, self._saved, self._saved_at = uuid.uuid4().hex[:16], 0, time.monotonic()

    def add(self, verdict: Verdict) -> None:
        self._newest.append(verdict)
        if len(self._newest) >= _PART_ROWS or time.monotonic() - self._saved_at > _SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        if self._new_judge and not all(one.error for one in self._newest):
            self._store.start(self._new_judge)
            self._new_judge = None
        if self._new_judge or len(self._newest) == self._saved:
            return
        for kind, judged in ((_JUDGED, True), (_UNJUDGED, False)):
            if records := [self._record(one) for one in self._newest if (one.valid is not None) == judged]:
                content = parquet_bytes(pa.Table.from_pylist(records, _SCHEMA))
                self._store.folder.write(f"{kind}-{self._store.name}-{self._part}.parquet", content)
        if len(self._newest) >= _PART_ROWS:
            self._newest, self._part = [], uuid.uuid4().hex[:16]
        self._saved, self._saved_at = len(self._newest), time.monotonic()

    def _record(self, verdict: Verdict) -> dict[str, Any]:
        return {name: getattr(verdict, name) for name in _OWN} | {
            "reviewer": self._store.name,
            "reviewer_kind": ReviewerKind.MODEL,
            "invalid_reason": _REASON if verdict.valid is False else None,
        }
