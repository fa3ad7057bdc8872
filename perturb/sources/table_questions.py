"""From the rows of a table, in whatever format, to its questions."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from perturb.core.errors import InputError
from perturb.core.hashing import digest
from perturb.core.on_disk import DiskGroups, DiskList
from perturb.core.rejects import Reason, Refusal
from perturb.replies.words import normalise
from perturb.sources.given_boxes import box_columns, read_boxes
from perturb.sources.headings import is_rival_answer
from perturb.sources.json_files import as_text, whole_characters
from perturb.sources.question_text import is_instruction
from perturb.sources.questions import QuestionRecord, as_votes, make_question
from perturb.sources.remarks import Remarks
from perturb.sources.source import InputFiles
from perturb.sources.table_answers import Answered, read_answers
from perturb.sources.table_photos import RowPhoto, TableRow, with_photos

_LONGEST_KEPT_CELL = 1000


def table_questions(
    given: InputFiles, table: Iterable[TableRow], *, typed: bool = True
) -> Iterator[QuestionRecord]:
    """A `typed` table is one that its user can mend: there, a repeated id or a lost question is an error."""
    if given.inputs.answers:
        raise InputError(f"{given.inputs.questions} is a table, which holds its own answers. Drop --answers.")
    rows, photos, remarks = DiskList[TableRow](), DiskList[RowPhoto](), given.remarks
    for row, photo in with_photos(given, table):
        rows.append(row)
        photos.append(photo)
    boxes = read_boxes(((row.where, row.cells) for row in rows), remarks)
    labels = read_answers(rows, remarks)
    id_columns = _id_columns(rows, photos, labels, typed, remarks)
    for row, photo, label, own, id_column in zip(rows, photos, labels, boxes, id_columns, strict=True):
        record = QuestionRecord(row.where, photo.id, photo.image, photo.file_name, None, boxes=own)
        if not label.text:
            only_points = box_columns(tuple(row.cells)) and not (label.answer or label.answers)
            if not only_points and (typed or "question" in row.columns.roles):
                raise InputError(f"{row.where} has no 'question'. Add it, or remove the record.")
            yield record
            continue
        text, stated_id = _with_hint(label.text, row, remarks), as_text(row.cells.get(id_column), row.where)
        # A row without an id gets one from its photo and text, so that moving it changes nothing.
        question_id = stated_id or digest(photo.id, text, label.options)[:16]
        question = make_question(question_id, text, label.answer, label.answers, label.options)
        roles = [column for role, column in row.columns.roles.items() if role != "id"]
        drawn = box_columns(tuple(row.cells)) if own else None
        used = {*roles, id_column, *label.used, *(drawn.numbers if drawn else ())}
        question = replace(question, user_columns=_user_columns(row, used, remarks))
        _check_rivals(row, remarks)
        refusal = Refusal(Reason.SEVERAL_PHOTOS) if photo.several else label.refusal
        if photo.several:
            remarks.add("Left out, as the question has several photos", row.where)
        yield record._replace(
            question=as_votes(question) if label.voted else question, merges=not stated_id, refusal=refusal
        )


def _id_columns(
    rows: Sequence[TableRow],
    photos: Sequence[RowPhoto],
    labels: Sequence[Answered],
    typed: bool,
    remarks: Remarks,
) -> list[str]:
    """Each row's best id column that tells the questions apart, or "" for none.

    A set that was joined from several files, as POPE is on the Hub, numbers each of them from 1.
    """
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    ranked = [shared.setdefault(own := row.columns.candidates["id"] or ("",), own) for row in rows]
    best = [columns[0] for columns in ranked]
    repeated = ""
    for rank in range(max(map(len, ranked), default=0)):
        chosen = [columns[min(rank, len(columns) - 1)] for columns in ranked]
        seen = DiskGroups[tuple[str, str]]()
        for row, photo, label, column in zip(rows, photos, labels, chosen, strict=True):
            stated, asked = as_text(row.cells.get(column), row.where), (photo.id, label.text)
            if stated and label.text and not seen.add_first(stated, asked) and seen[stated] != [asked]:
                repeated = repeated or f"{row.where} repeats the {column} {stated!r}"
                break
        else:
            if repeated:
                remarks.say(f"{repeated}, so the ids are taken from the column {chosen[0]!r}.")
            return chosen
    if typed or not rows:
        return best
    remarks.say(f"{repeated}, so the ids are made from each question's photo and text.")
    return [""] * len(rows)


def _with_hint(text: str, row: TableRow, remarks: Remarks) -> str:
    """The answer may rest on the hint, and an edit may make the hint false. So it joins the question."""
    hint = " ".join(as_text(row.cells.get(row.columns.hint or ""), row.where).split())
    if hint.lower() in ("", "nan", "none") or is_instruction(hint):
        return text
    remarks.add(
        "The hint is put before the question, which then gets few edits. Rename the column to leave it out",
        row.where,
    )
    return f"Hint: {hint} Question: {text}"


def _check_rivals(row: TableRow, remarks: Remarks) -> None:
    """Two columns that could each be the answer."""
    best, *others = row.columns.candidates["answer"] or ("",)
    for other in filter(is_rival_answer, others):
        cells = (row.cells.get(column) for column in (best, other))
        if len({normalise(str(cell)) for cell in cells if cell not in (None, "")}) > 1:
            remarks.add(f"The answer is taken from {best!r}, though {other!r} differs", row.where)


def _user_columns(row: TableRow, used: Collection[str], remarks: Remarks) -> str | None:
    """Single, short values. Lists and pictures are nothing to group by."""
    kept: dict[str, str] = {}
    for name, cell in row.cells.items():
        if name in used:
            continue
        single = not isinstance(cell, list | dict | bytes)
        if single and len(text := as_text(cell, row.where)) <= _LONGEST_KEPT_CELL:
            kept |= {whole_characters(name, row.where): text} if text else {}
        elif cell:
            limit = f"{_LONGEST_KEPT_CELL:,} characters"
            remarks.add(f"{name!r} is not kept where it holds a list, a picture or over {limit}", row.where)
    return json.dumps(kept) if kept else None
