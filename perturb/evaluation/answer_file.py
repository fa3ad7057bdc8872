"""`file:PATH`: answers that were made elsewhere, by a script or by a tool that read an export."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from perturb.core.errors import InputError
from perturb.core.hashing import digest, sha256
from perturb.core.plain_text import for_spreadsheet
from perturb.core.records import ImageRef
from perturb.evaluation.protocol import ModelBackend, Reply, Request
from perturb.sources import files
from perturb.sources.folders import InputFolder
from perturb.sources.formats import Format, recognise
from perturb.sources.json_files import JsonFile, as_text, required
from perturb.sources.rows import Record, find_table, json_lines, plain_heading
from perturb.store.parquet import ParquetReader

_FORM = "Give each answer an `id` and a `prediction`."
_SUFFIXES = (".jsonl", ".json", ".tsv", ".csv", ".xlsx", ".xls", ".ods", ".parquet")
_VLMEVALKIT_FAILURE = "Failed to obtain answer via API"

# Plain headings: those of a row's id, best first, and those that a model's reply goes by.
_IDS = ("id", "rowid", "questionid", "qid", "sampleid")
_MODEL = "(?:model|llm|vlm|raw|generated|predicted|pred|my)"
_PREDICTIONS = re.compile(
    rf"(?:{_MODEL}|final)?(?:pred|predict|prediction|response|reply|output|completion|generation)s?(?:text)?"
    rf"|{_MODEL}(?:answer|ans|text|label)|text|raw|predicted"
)
# What may stand beside `answer` without being a model's reply itself.
_DESCRIBING = re.compile(
    r"(?:row|question|image|answer|model|sample)?(?:id|type)|index|question|prompt|image(?:path|name)?"
    r"|split|category|model(?:name)?|metadata|score|confidence"
    r"|label|target|(?:gt|gold|true|correct|reference|groundtruth)(?:answers?)?"
)


def question_number(row_id: str) -> int:
    """A row's `question_id` in the VQA layout, whose ids are integers. It is exact as a JSON number."""
    return int(sha256(row_id.encode())[:13], 16)


class AnswerFile:
    batch_size = 10_000

    def __init__(self, path: str, column: str | None = None) -> None:
        self.path = path
        self.answers: dict[str, str | None] = {}
        for ref in _documents(path):
            for where, record in _records(ref, column):
                id_, answer = _id_and_answer(record, column, where)
                if self.answers.setdefault(id_, answer) != answer:
                    raise InputError(f"{where} gives row {id_} a second, different answer. Keep one.")
        if not self.answers:
            raise InputError(f"{path} holds no answers. {_FORM}")
        self.identity: Mapping[str, Any] = {"answers_sha256": digest(self.answers)}

    def match_rows(self, row_ids: Iterable[str]) -> None:
        """Put each row's id in the place of what an export made of it: a number, or a spreadsheet's text."""
        for row_id in row_ids:
            if row_id not in self.answers:
                for alias in {str(question_number(row_id)), for_spreadsheet(row_id)} & self.answers.keys():
                    self.answers[row_id] = self.answers.pop(alias)

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        texts = (self.answers[request.id] for request in requests)
        return [Reply(error="the prediction is null") if text is None else Reply(text) for text in texts]


def _documents(path: str) -> list[ImageRef]:
    """A folder's files count as one. Of a harness's output, only the files that hold answers are read."""
    if not files.is_folder(path):
        return files.documents(path)
    folder = InputFolder(path)
    names = [name for name in folder.names if name.removesuffix(".gz").endswith(_SUFFIXES)]
    logs = [name for name in names if "_samples_" in name and ".jsonl" in name]
    if len({log.rpartition("_samples_")[0] for log in logs}) > 1:
        raise InputError(f"{path} holds several runs of lmms-eval. Pick one, such as file:{path}/{logs[-1]}")
    tables = [name for name in names if re.search(r"_openended_[0-9a-f]+\.\w+$", name)]  # VLMEvalKit's.
    return [folder.ref(name) for name in logs or tables or names]


def _records(ref: ImageRef, column: str | None) -> Iterator[Record]:
    kind = recognise(ref)
    if kind in (Format.DELIMITED, Format.WORKBOOK):
        table = find_table(ref, lambda cells: bool(_id_column(cells) and cells[1:]), _FORM)
        wanted = [_id_column(table.header) or "", _prediction_column(table.header, column, table.where)]
        for where, cells in table.records(wanted):
            yield where, dict.fromkeys(wanted) | cells
    elif kind is Format.PARQUET:
        with files.open_document(ref) as stream:
            parquet = ParquetReader(stream)
            names = parquet.schema.names
            rows = parquet.table(
                [_id_column(names) or "", _prediction_column(names, column, files.describe(ref))]
            )
        yield from ((f"{files.describe(ref)}, row {n}", row) for n, row in enumerate(rows.to_pylist(), 1))
    elif kind is Format.BINARY:
        raise InputError(
            f"{files.describe(ref)} holds {kind}. Save the answers as JSON Lines, CSV or a workbook."
        )
    elif kind is Format.JSON_ROWS:
        yield from JsonFile(ref).records()
    elif kind is not Format.EMPTY:
        for where, record in json_lines(ref):
            by_id = kind is Format.OTHER_JSON and not _id_column(record) and "filtered_resps" not in record
            pairs = ({"id": id_, column or "prediction": said} for id_, said in record.items())
            yield from ((where, one) for one in (pairs if by_id else [record]))


def _id_column(headings: Iterable[str]) -> str | None:
    plain = {plain_heading(heading): heading for heading in headings}
    return next((plain[name] for name in _IDS if name in plain), None)


def _prediction_column(headings: Sequence[str], chosen: str | None, where: str) -> str:
    """`answer` is the truth in most harnesses' files, and the prediction only in VQA's results."""
    plain = {plain_heading(heading): heading for heading in headings if heading}
    if chosen:
        found = [plain[name] for name in plain if name == plain_heading(chosen)]
    elif "prediction" in plain:
        found = [plain["prediction"]]
    else:
        found = [plain[name] for name in plain if _PREDICTIONS.fullmatch(name)]
        if found == [plain.get("text")] and "answer" in plain:
            found.append(plain["answer"])  # LLaVA's scripts call both a question and a reply `text`.
        elif not found and {"questionid", "answer"} <= plain.keys():
            found = [plain[name] for name in plain if not _DESCRIBING.fullmatch(name)]
    if len(found) == 1:
        return found[0]
    problem = (
        f"could have its prediction in {' or '.join(found)}"
        if found
        else f"has no prediction among {', '.join(plain.values()):.200}"
    )
    raise InputError(f"{where} {problem}. Say which holds the model's answers, with --set column=NAME.")


def _id_and_answer(record: dict[str, Any], column: str | None, where: str) -> tuple[str, str | None]:
    if "filtered_resps" in record:
        id_, said = _logged_id(record, where), record["filtered_resps"]
    else:
        heading = _prediction_column(list(record), column, where)
        id_heading = "question_id" if heading == "answer" and "question_id" in record else _id_column(record)
        id_, said = required(record, id_heading or "id", where), record[heading]
    while isinstance(said, list) and len(said) == 1:
        said = said[0]
    if isinstance(said, str):
        said = said.encode(errors="replace").decode()  # A token limit can cut an emoji in half.
    answer = None if said is None else as_text(said, where)
    return id_, None if (answer or "").startswith(_VLMEVALKIT_FAILURE) else answer


def _logged_id(sample: dict[str, Any], where: str) -> str:
    with suppress(ValueError, TypeError, KeyError):
        return str(json.loads(sample["target"])["id"])
    raise InputError(
        f"{where} is a sample of another lmms-eval task. Run the one that `perturb export` writes."
    )


BACKEND = ModelBackend(
    lambda path, settings: AnswerFile(path, settings.column), lambda path: Path(path.removesuffix(".gz")).stem
)
