"""A table's answers and options, as the plain label of each row."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from perturb.core.on_disk import DiskList
from perturb.core.records import VQA_ANNOTATORS, are_votes
from perturb.core.rejects import Reason, Refusal
from perturb.replies.question import Wanted, read_question
from perturb.replies.words import normalise
from perturb.sources import choices as layouts
from perturb.sources.answer_keys import AnswerKeys, by_its_text, names_an_option
from perturb.sources.answers import (
    UnclearAnswerError,
    answers_in_cell,
    as_written,
    is_blank,
    names_what_is_offered,
    plain_answer,
    wants_yes_or_no,
    whole_number,
)
from perturb.sources.choices import Choices
from perturb.sources.headings import heading_key
from perturb.sources.json_files import as_text
from perturb.sources.question_text import bare_question
from perturb.sources.questions import commonest, text_list
from perturb.sources.remarks import Remarks
from perturb.sources.table_photos import TableRow


class Answered(NamedTuple):
    """A row's question and label. `used` are the columns that its options and votes came from."""

    text: str
    answer: str = ""
    answers: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    voted: bool = False
    used: tuple[str, ...] = ()
    refusal: Refusal | None = None


class _Written(NamedTuple):
    where: str
    said: Answered
    choices: Choices

    @property
    def main(self) -> str:
        return self.said.answer or commonest(self.said.answers)


def read_answers(rows: Sequence[TableRow], remarks: Remarks) -> Sequence[Answered]:
    written = DiskList(_as_written(row, remarks) for row in rows)
    if not _letters_head_options(rows, written):
        written = DiskList(
            _as_written(row, Remarks(), option_columns=False) if _is_lettered(row) else one
            for row, one in zip(rows, written, strict=True)
        )
    heading = rows[0].columns.roles.get("answer", "") if rows else ""
    keys = AnswerKeys(((one.where, one.main, one.choices) for one in written), heading)
    digits_say_yes, found = _digits_say_yes(written), DiskList[Answered]()
    for one in written:
        try:
            plain = _chosen(one, keys, remarks) if one.choices.texts else _open(one, digits_say_yes, remarks)
        except UnclearAnswerError as error:
            remarks.add("Left out, as the answer is unclear", one.where, str(error))
            plain = one.said._replace(refusal=Refusal(Reason.UNCLEAR_ANSWER, str(error)))
        found.append(plain)
    return found


def _as_written(row: TableRow, remarks: Remarks, *, option_columns: bool = True) -> _Written:
    where, columns = row.where, row.columns
    cells = {role: row.cells.get(column) for role, column in columns.roles.items()}
    whole = as_text(cells.get("question"), where)
    text, in_text = layouts.in_question(bare := bare_question(whole))
    if bare != whole:
        remarks.add("An instruction or <image> token is taken out of the question", where, f"{whole!r:.120}")
    in_columns = {label: row.cells.get(column) for label, column in columns.options.items()}
    choices = layouts.in_columns(in_columns if option_columns else {}, where)
    choices = choices if choices.texts else layouts.in_cell(cells.get("options"), where)
    if not choices.texts:
        choices = in_text
    elif list(map(normalise, choices.texts)) != list(map(normalise, in_text.texts)):
        text = bare
    text = " ".join(bare_question(text).split())
    answer, answers, voted = _stated(row, cells.get("answer"), cells.get("answers"), text, choices)
    used = (*(columns.options.values() if option_columns else ()), *columns.votes)
    said = Answered(text, answer, answers, choices.texts, voted, used)
    if choices.texts:
        choices = replace(choices, plain=_plain_options(choices.texts, text))
    return _Written(where, said, choices)


def _stated(
    row: TableRow, cell: object, listed: object, question: str, choices: Choices
) -> tuple[str, tuple[str, ...], bool]:
    """The one answer, the several, and whether those are known to be votes."""
    if row.columns.votes:
        votes = text_list([row.cells.get(column) for column in row.columns.votes], row.where)
        return "", tuple(vote for vote in votes if not is_blank(vote)), True
    answers = text_list(listed, row.where)
    if isinstance(cell, list | dict) or (isinstance(cell, str) and _is_list(cell)):
        return "", answers or text_list(cell, row.where), False
    answer = as_written(cell, as_text(cell, row.where), question)
    answer = "" if is_blank(answer) else answer
    if len(answers) == 1 and isinstance(listed, str) and not _is_list(listed):
        parts = answers_in_cell(answers[0], question)
        return answer, parts, len(parts) > 1
    if answers or not answer or (choices.texts and names_an_option(answer, choices)):
        return answer, answers, False
    parts = answers_in_cell(answer, question)
    return ("", parts, "|" not in answer) if len(parts) > 1 else (answer, (), False)


def _is_list(cell: str) -> bool:
    """As Python or JSON prints one. "[A]" is an option's letter, and "[1, 2, 3, 4]" may be a box."""
    return cell.startswith(("['", '["', "[{")) and cell.endswith("]")


def _plain_options(options: tuple[str, ...], question: str) -> tuple[str, ...]:
    """As they are, where two would become one: "Yes, a black one" and "Yes, a white one"."""
    with suppress(UnclearAnswerError):
        plain = tuple(plain_answer(option, question, digits_say_yes=False) for option in options)
        if len(set(map(normalise, plain))) == len(set(map(normalise, options))):
            return plain
    return options


def _is_lettered(row: TableRow) -> bool:
    return heading_key(row.columns.options.get("A", "")) in ("a", "answera")


def _letters_head_options(rows: Sequence[TableRow], written: Sequence[_Written]) -> bool:
    """Columns named A and B may be the user's own. They are options if most answers pick from them."""
    picks = [
        names_an_option(one.main, one.choices)
        or (whole_number(one.main) is not None and read_question(one.said.text).wanted is not Wanted.COUNT)
        for row, one in zip(rows, written, strict=True)
        if _is_lettered(row) and one.main and one.choices.texts
    ]
    return 2 * sum(picks) >= len(picks)


def _digits_say_yes(written: Sequence[_Written]) -> bool:
    """False where the numbers look like codes: a 2 to a yes/no question, or nothing but numbers to any."""
    answered = (
        (one.said.text, whole_number(one.main)) for one in written if one.main and not one.choices.texts
    )
    numbers, has_words = [], False
    for text, number in answered:
        has_words |= number is None
        numbers += [] if number is None else [(text, number)]
    above_one = ((text, str(number)) for text, number in numbers if number > 1)
    if any(wants_yes_or_no(text) and not names_what_is_offered(number, text) for text, number in above_one):
        return False
    names = (read_question(text).wanted in (Wanted.THING, Wanted.COLOUR) for text, _ in numbers)
    return has_words or not any(names)


def _open(one: _Written, digits_say_yes: bool, remarks: Remarks) -> Answered:
    said = one.said
    plain = _mapped(one, partial(plain_answer, question=said.text, digits_say_yes=digits_say_yes))
    if said.voted:  # "Cat" and "cat" are two votes for one answer.
        spellings = {normalise(vote): vote for vote in reversed(plain.answers)}
        plain = plain._replace(answers=tuple(spellings[normalise(vote)] for vote in plain.answers))
    if (label := plain.answer or commonest(plain.answers)) != one.main:
        remarks.add("The answer is read as a plain one", one.where, f"{one.main!r:.60} as {label!r:.40}")
    elif label in ("A", "B", "C", "D") and read_question(said.text).wanted is not Wanted.WRITING:
        remarks.add("The answer is a letter, but no options were found. Put them in columns A, B", one.where)
    if said.voted and not said.answer:
        remarks.add("Several answers in a row are read as votes", one.where, ", ".join(said.answers)[:80])
    return plain


def _chosen(one: _Written, keys: AnswerKeys, remarks: Remarks) -> Answered:
    said, choices = one.said, one.choices

    def place(answer: str) -> int | None:
        if whole_number(answer) is not None or names_an_option(answer, choices):
            return keys.place(one.where, answer, choices)
        # "Y" or "two dogs", for the option "Yes" or "2".
        found = by_its_text(plain_answer(answer, said.text), choices)
        return keys.place(one.where, answer, choices) if found is None else found

    if not one.main:
        return said
    if (right := place(one.main)) is None:
        remarks.add("The answer is none of the options", one.where, f"{one.main!r:.60}")
        return said
    if whole_number(one.main) is not None and by_its_text(one.main, choices) != right:
        example = f"{one.main} as {choices.texts[right]!r:.60}"
        remarks.add("The answer is read as an option's number", one.where, example)
    elif keys.unproven:
        remarks.add(
            "The answer is read as an option's text, though it could be a letter or number", one.where
        )
    reworded = choices.plain[right] != choices.texts[right] or wants_yes_or_no(said.text)
    options = choices.plain if reworded else choices.texts

    def option(answer: str) -> str:
        return answer if (found := place(answer)) is None else options[found]

    return _mapped(one, option)._replace(options=options)


def _mapped(one: _Written, plain: Callable[[str], str]) -> Answered:
    """With each answer made plain. Only the label itself has to be clear."""
    said, label = one.said, plain(one.main)
    # VQA's ten votes are scored as they were given.
    if not said.answers or (label == one.main and len(said.answers) >= VQA_ANNOTATORS and not said.voted):
        return said._replace(answer=said.answer and label)
    answers = list(said.answers)
    for at, answer in enumerate(answers):
        with suppress(UnclearAnswerError):
            answers[at] = plain(answer)
    # A repeat would turn a list of accepted answers into votes.
    if not are_votes(said.answers, said.voted) and len(set(answers)) < len(answers):
        harmless = label == one.main and not wants_yes_or_no(said.text)
        answers = list(said.answers if harmless else dict.fromkeys(answers))
    return said._replace(answer=said.answer and label, answers=tuple(answers))
