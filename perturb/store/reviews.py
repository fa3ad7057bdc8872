"""What reviewers answered and flagged: `reviews/part-*.parquet`."""

import io
import re
import threading
import uuid
from collections.abc import Iterator, Mapping, Set
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any

import pyarrow as pa

from perturb.core.errors import InputError
from perturb.core.splits import Split
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.store.lookup import rows_with
from perturb.store.parquet import ParquetReader, parquet_bytes

INVALID_REASONS = {
    "unrecognisable": "The object asked about cannot be made out",
    "remnant": "Part of a removed object still shows",
    "ambiguous": "More than one answer fits",
    "misfit": "The question does not fit the picture",
    "other": "Something else",
}

_PART = re.compile(r"reviews/part-[^/]*\.parquet")
_REQUIRED = ("id", "reviewer", "reviewer_kind")


class ReviewerKind(StrEnum):
    HUMAN = "human"
    MODEL = "model"


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    """One reviewer's word on one row. A row is flagged when it has an `invalid_reason`.

    `label` is given by a reviewer who was shown it.
    """

    id: str
    reviewer: str
    reviewer_kind: ReviewerKind
    answer: str | None = None
    invalid_reason: str | None = None
    note: str | None = None
    image_sha256: str | None = None
    created: str | None = None
    label: str | None = None


REVIEW_SCHEMA = pa.schema([(field.name, pa.string()) for field in fields(Review)])


class ReviewWriter:
    """Owns one file and replaces it whole at each review, so writers never meet and a crash loses nothing."""

    def __init__(self, dataset_folder: Folder) -> None:
        self._folder = dataset_folder
        self._name = f"reviews/part-{uuid.uuid4().hex[:16]}.parquet"
        self._written: dict[tuple[str, str, str], dict[str, str | None]] = {}
        self._lock = threading.Lock()

    def add(self, *reviews: Review) -> None:
        with self._lock:
            written = self._written | {_key(review): asdict(review) for review in reviews}
            table = pa.Table.from_pylist(list(written.values()), REVIEW_SCHEMA)
            self._folder.write(self._name, parquet_bytes(table))
            self._written = written


def read_reviews(dataset: Dataset) -> list[Review]:
    """Each reviewer's latest word on each row, unless a later build changed what they saw of it."""
    names = filter(_PART.fullmatch, dataset.folder.names("reviews"))
    stored = [review for name in names for review in _read(dataset.folder, name)]
    if not stored:
        return []
    rows = rows_with(dataset, ["id", "image_sha256", "answer"], {review.id for review in stored})
    pictures = {row["id"]: row["image_sha256"] for row in rows}
    labels = {row["id"]: label_of(row) for row in rows}
    latest = {
        _key(review): review
        for review in sorted(stored, key=lambda review: review.created or "")
        if review.id in pictures and review.image_sha256 in (None, pictures[review.id])
        if review.label in (None, labels[review.id])
    }
    return list(latest.values())


def label_of(row: Mapping[str, Any]) -> str:
    """A row's `answer` as a review's `label` has it."""
    return (row["answer"] or "").strip() or "unanswerable"


def flagged_ids(dataset: Dataset) -> frozenset[str]:
    """The rows that any reviewer flagged. A flagged `original` takes its question's edited rows with it."""
    return with_their_edits(dataset, {review.id for review in read_reviews(dataset) if review.invalid_reason})


def with_their_edits(dataset: Dataset, flagged: Set[str]) -> frozenset[str]:
    """These rows, and all the rows of each question whose `original` is among them."""
    if not flagged:
        return frozenset()
    columns = ["id", "split", "image_id", "source_id"]
    originals = [row for row in rows_with(dataset, columns, flagged) if row["split"] == Split.ORIGINAL]
    questions = {(row["image_id"], row["source_id"]) for row in originals}
    relatives = rows_with(dataset, columns, {source_id for _, source_id in questions}, by="source_id")
    return frozenset(flagged).union(
        r["id"] for r in relatives if (r["image_id"], r["source_id"]) in questions
    )


def _key(review: Review) -> tuple[str, str, str]:
    return review.id, review.reviewer, review.reviewer_kind


def _read(folder: Folder, name: str) -> Iterator[Review]:
    try:
        table = ParquetReader(io.BytesIO(folder.read(name))).table(REVIEW_SCHEMA.names)
        present = pa.schema([field for field in REVIEW_SCHEMA if field.name in table.column_names])
        records = table.select(present.names).cast(present).to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{folder}/{name} cannot be read ({error}). Restore it, or move it away.") from error
    for number, record in enumerate(records, 1):
        cells = {column: (value or "").strip() or None for column, value in record.items()}
        if not all(map(cells.get, _REQUIRED)) or cells["reviewer_kind"] not in tuple(ReviewerKind):
            raise InputError(
                f"{folder}/{name}, record {number}: a review needs an id, a reviewer, "
                "and a reviewer_kind of 'human' or 'model'. Add what is missing."
            )
        given: dict[str, Any] = cells | {"reviewer_kind": ReviewerKind(record["reviewer_kind"].strip())}
        yield Review(**given)
