"""One model's answers to a dataset: `predictions/<name>/run.json` beside Parquet parts."""

import re
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict, ValidationError

from perturb.core.errors import InputError
from perturb.core.hashing import sha256
from perturb.core.records import Box
from perturb.store.folder import PARTIAL_SUFFIX, Folder
from perturb.store.parquet import ParquetReader, parquet_bytes

_RUN_FILE = "run.json"
_NAME = re.compile(r"\w[\w.+-]{0,99}")
_PART = re.compile(r"part-(\d+)-[0-9a-f]+\.parquet")


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    """`raw` is the model's text and `prediction` the answer read from it. Both are None after an error."""

    id: str
    image_sha256: str
    raw: str | None
    prediction: str | None
    error: str | None = None
    ranks: tuple[float, ...] | None = None
    attention: tuple[tuple[Box, float], ...] | None = None
    trace: str | None = None


_NOT_STRINGS = {
    "ranks": pa.list_(pa.float32()),
    "attention": pa.list_(pa.struct([("box_xyxy", pa.list_(pa.float32())), ("weight", pa.float32())])),
}
PREDICTION_SCHEMA = pa.schema(
    [(field.name, _NOT_STRINGS.get(field.name, pa.string())) for field in fields(Prediction)]
)


class Run(BaseModel):
    """All that an answer depends on besides its row. Answers from unequal runs never share a name."""

    model_config = ConfigDict(frozen=True)

    model: dict[str, Any]
    prompt: str
    may_abstain: bool = False
    blind: bool = False
    conversation: bool = False
    answer_vocabulary: tuple[str, ...] | None = None

    def differences(self, other: "Run") -> list[str]:
        """Empty where the answers of both may share a name."""
        mine, theirs = ({**run.model, **run.model_dump(exclude={"model"})} for run in (self, other))
        for one, another in ((mine, theirs), (theirs, mine)):
            # Runs of release 0.1 state a temperature for every server, and know a function by its file alone.
            if "openai" in one:
                one.pop("temperature", None)
            if "code_sha256" not in one and one.get("source_sha256") and "<" not in one.get("python", ""):
                another.pop("code_sha256", None)
        return [
            f"{key} was {mine.get(key)!r:.200} and is now {theirs.get(key)!r:.200}"
            for key in sorted(mine.keys() | theirs.keys())
            if mine.get(key) != theirs.get(key)
        ]


def check_name(name: str, of: str = "a model's predictions") -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name {of}. Use up to 100 letters, digits and . _ + -")


def check_writable(folder: Folder) -> None:
    """Answers can cost money and hours, so a folder that would lose them is found out first."""
    probe = f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}"
    try:
        folder.write(probe, b"\n")
        folder.remove(probe)
    except (OSError, NotImplementedError) as error:
        raise InputError(
            f"{folder} cannot be written ({error}), so no answer could be kept. "
            "Check its permissions and free space, or evaluate a copy of the dataset."
        ) from error


def prediction_names(dataset_folder: Folder) -> list[str]:
    paths = (name.split("/") for name in dataset_folder.names("predictions"))
    return sorted(path[1] for path in paths if path[2:] == [_RUN_FILE] and _NAME.fullmatch(path[1]))


class Predictions:
    """Parts are numbered as they are written, and a later answer to a row replaces an earlier one."""

    def __init__(self, dataset_folder: Folder, name: str) -> None:
        check_name(name)
        self.name = name
        self.folder = dataset_folder / f"predictions/{name}"

    def run(self) -> Run | None:
        if not self.folder.exists(_RUN_FILE):
            return None
        try:
            return Run.model_validate_json(self.folder.read(_RUN_FILE))
        except ValidationError as error:
            raise InputError(
                f"{self.folder}/{_RUN_FILE} is damaged. Evaluate the model again with --overwrite."
            ) from error

    def start(self, run: Run) -> None:
        """Discard any answers under this name, and record the run that replaces them."""
        for part in self._parts():
            self.folder.remove(part)
        self.record(run)

    def record(self, run: Run) -> None:
        self.folder.write(_RUN_FILE, run.model_dump_json(indent=2).encode())

    def check_writable(self) -> None:
        check_writable(self.folder)

    def append(self, predictions: Sequence[Prediction]) -> None:
        cells = [{name: getattr(one, name) for name in PREDICTION_SCHEMA.names} for one in predictions]
        parts = self._parts()
        self._write(_number(parts[-1]) + 1 if parts else 0, pa.Table.from_pylist(cells, PREDICTION_SCHEMA))

    def table(
        self, columns: Sequence[str] = tuple(PREDICTION_SCHEMA.names), ids: Collection[str] | None = None
    ) -> pa.Table:
        """The latest answer to each row, or to each of `ids`."""
        read = list(dict.fromkeys(["id", *columns]))
        empty = PREDICTION_SCHEMA.empty_table().select(read)
        parts = (self._read(part, read) for part in self._parts())
        if ids is not None:
            parts = (part.filter(pc.field("id").isin(pa.array(list(ids), pa.string()))) for part in parts)
        table = pa.concat_tables([empty, *parts])
        places = pa.table({"id": table["id"], "at": np.arange(len(table))})
        latest = places.group_by("id", use_threads=False).aggregate([("at", "max")])["at_max"]
        table = table.select(list(columns))
        return table if len(latest) == len(table) else table.take(latest)

    def drop_replaced(self) -> None:
        """Leave one record a row in the files, so that other tools can join them as they are."""
        seen: set[str] = set()
        for part in reversed(self._parts()):
            ids = self._read(part, ["id"])["id"].to_pylist()
            if replaced := seen.intersection(ids):
                table = self._read(part, PREDICTION_SCHEMA.names)
                self._write(_number(part), table.filter(~pc.field("id").isin(list(replaced))))
                self.folder.remove(part)
            seen.update(ids)

    def _parts(self) -> list[str]:
        return sorted(filter(_PART.fullmatch, self.folder.names()), key=_number)

    def _read(self, part: str, columns: Sequence[str]) -> pa.Table:
        try:
            with self.folder.open(part) as stream:
                return ParquetReader(stream).table(columns)
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{self.folder}/{part} cannot be read ({error}). Delete it and evaluate the model again."
            ) from error

    def _write(self, number: int, table: pa.Table) -> None:
        if table.num_rows:
            content = parquet_bytes(table)
            self.folder.write(f"part-{number:06d}-{sha256(content)[:12]}.parquet", content)


def _number(part: str) -> int:
    return int(part.split("-")[1])
