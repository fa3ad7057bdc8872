"""An answer as a person or a spreadsheet wrote it, and the plain answer that it stands for.

Only the kind of question tells: "Y" is a yes to "Is there a cat?", and a letter to "What is on the sign?".
An answer that the planner and the scores read as it stands, such as "Yes." or "Two", is left as it is.
"""

import re

from perturb.replies.question import Asked, Wanted, read_question
from perturb.replies.words import (
    COPULAS,
    DETERMINERS,
    NUMBER_WORDS,
    PRONOUNS,
    QUESTION_WORDS,
    WordSet,
    normalise,
    tokens,
)

_YES_OR_NO = {
    **dict.fromkeys(WordSet("yes y true t yeah yep yup 1 ✓ ✔ ✅ ☑"), "yes"),
    **dict.fromkeys(WordSet("no n false f nope 0 ✗ ✘ ❌"), "no"),
}
_WHOLE_NUMBER = re.compile(r"0*(\d{1,9})(?:[.,]00?)?")
# What ends a short answer that a remark follows.
_PAUSE = r"\s*[,;:.!(\u2013\u2014]|\s+-\s"
_WITH_REMARK = re.compile(
    rf"(?:(yes|yeah|yep|nope)\b|(no)(?={_PAUSE}|\s+(?:it|there|they|he|she|this|that|the|i)\b)"
    rf"|(true|false|y|n)(?={_PAUSE}))(.*)",
    re.IGNORECASE | re.DOTALL,
)
_DOUBTS = WordSet(
    "maybe perhaps possibly probably likely unlikely think guess sure unsure unclear seems might could if "
    "unless depends about around roughly approximately least or more partly partially sort"
)
_NOTHING_THERE = re.compile(r"#(?:N/A|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!)|NaN|nan|<NA>|NULL|null|\\N")
_THOUSANDS = re.compile(r"\d,\d{3}(?!\d)")
_BETWEEN_VOTES = re.compile(r"[,;|\n]| / ")
_FILLERS = COPULAS | DETERMINERS | PRONOUNS | WordSet("i see can only just exactly total in of")
_LISTING = WordSet("colors colours order sequence list")
_LARGEST_READ_WORD = 20
_LONGEST_REWORDED = 500  # Characters. More is an essay, and stays one.
_LOOSE_YES_OR_NO = re.compile(
    r"^(?:true or false|yes or no|any )|, (?:right|correct|yes|no)\?$", re.IGNORECASE
)
_REWORDED = {
    *_YES_OR_NO,
    "none",
    *(word for word, value in NUMBER_WORDS.items() if value > _LARGEST_READ_WORD),
}


class UnclearAnswerError(ValueError):
    """The answer has several readings. The message names them, and the fix."""


class TruthValue(str):
    """A spreadsheet's TRUE or FALSE. It reads "yes" or "no", unless the question asks what is written."""


def is_blank(answer: str) -> bool:
    """What tools write where a value is missing. "None" and "N/A" can be meant."""
    return not answer or bool(_NOTHING_THERE.fullmatch(answer))


def whole_number(text: str) -> int | None:
    """Of "2", "2.0" or "2,00". Three zeros could be a thousand."""
    found = _WHOLE_NUMBER.fullmatch(text)
    return int(found[1]) if found else None


def wants_yes_or_no(question: str) -> bool:
    """False of a request such as "Can you read the sign?", which is answered with what was asked for."""
    asked = read_question(question)
    is_request = asked.words[:1] in (("can",), ("could",), ("would",), ("will",)) and "you" in asked.words[:2]
    if is_request and (asked.words[2:3] != ("see",) or not QUESTION_WORDS.isdisjoint(asked.words)):
        return False
    is_loose = bool(_LOOSE_YES_OR_NO.search(question)) and QUESTION_WORDS.isdisjoint(asked.words)
    return asked.wanted is Wanted.YES_OR_NO or is_loose


def names_what_is_offered(answer: str, question: str) -> bool:
    """The 1 of "Is there one dog or two?" is no yes, although the question opens like one that takes it."""
    words = read_question(question).words
    if whole_number(answer) is not None:
        return "many" in words or ("or" in words and any(word.isdecimal() for word in words))
    return "or" in words and len(answer) == 1 and answer.lower() in words


def plain_answer(answer: str, question: str, *, digits_say_yes: bool = True) -> str:
    """With `digits_say_yes`, 1 and 0 answer a yes/no question. Raises `UnclearAnswerError`."""
    word = answer.lower().rstrip(".")
    # Most answers are one plain word, and need no look at the question.
    if word in ("yes", "no", "") or (word.isalpha() and word not in _REWORDED):
        return answer
    if len(answer) > _LONGEST_REWORDED:
        return answer
    if wants_yes_or_no(question):
        return answer if names_what_is_offered(answer, question) else _yes_or_no(answer, digits_say_yes)
    asked = read_question(question)
    if asked.wanted is Wanted.COUNT or asked.words[:2] == ("number", "of"):
        return _count(answer, asked)
    if asked.wanted in (Wanted.COLOUR, Wanted.SIDE) or (asked.wanted is Wanted.THING and _names_one(asked)):
        return _without_subject(answer, asked)
    return answer


def as_written(cell: object, text: str, question: str) -> str:
    """`text` is the cell's, in which a truth value is "yes" or "no"."""
    if isinstance(cell, bool | TruthValue) and read_question(question).wanted is Wanted.WRITING:
        return "true" if text == "yes" else "false"
    return text


def answers_in_cell(cell: str, question: str) -> tuple[str, ...]:
    """The votes of "cat, cat, cat", or the answers of "cat|kitten". "Red, white" is one answer."""
    parts = tuple(filter(None, map(str.strip, _BETWEEN_VOTES.split(cell))))
    if len(parts) < 2 or _THOUSANDS.search(cell):
        return (cell,)
    asked = read_question(question)
    if wants_yes_or_no(question):
        each_is_one = all(_bare(part) in _YES_OR_NO for part in parts)
    elif asked.wanted is Wanted.COUNT:
        each_is_one = all(whole_number(part) is not None or normalise(part).isdecimal() for part in parts)
        if whole_number(cell) is not None:
            return (cell,)
    elif asked.wanted is Wanted.WRITING or re.fullmatch(r"\d+,\d+", cell):
        return (cell,)
    else:
        different = len(set(map(normalise, parts)))
        # "Red, white, red" answers a question about several things, and is no vote for red.
        lists = asked.for_several or not _LISTING.isdisjoint(asked.words)
        each_is_one = different == 1 or (different < len(parts) and not lists)
    if each_is_one:
        return parts
    return tuple(filter(None, map(str.strip, cell.split("|")))) or (cell,)


def _bare(answer: str) -> str:
    number = whole_number(answer)
    return answer.lower().strip(" .!'\"*()\u201c\u201d\ufe0f") if number is None else str(number)


def _yes_or_no(answer: str, digits_say_yes: bool) -> str:
    bare = _bare(answer)
    if bare.isdecimal() and not digits_say_yes:
        raise UnclearAnswerError(
            f"{answer!r} answers a yes/no question, in a table whose numbers are not just 1 for yes and "
            "0 for no. Write yes or no."
        )
    if bare in _YES_OR_NO:
        return _YES_OR_NO[bare]
    if not (found := _WITH_REMARK.fullmatch(answer)):
        return answer
    said, rest = _YES_OR_NO[(found[1] or found[2] or found[3]).lower()], tokens(found[4])
    # "Yes, with no collar" is a yes, but "yes and no" is neither.
    takes_back = "yes" in rest if said == "no" else rest[-1:] == ["no"]
    if takes_back or "?" in answer or not _DOUBTS.isdisjoint(rest):
        raise UnclearAnswerError(f"{answer!r} is not a sure yes or no. Write one of the two.")
    # The remark need not be true of an edited picture.
    return said


def _count(answer: str, asked: Asked) -> str:
    if (number := whole_number(answer)) is not None:
        return str(number)
    short, *remark = re.split(r"\s*[,;(]\s*(?!\d)|\s+-\s+(?!\d)", answer, maxsplit=1)
    words, rest = tokens(short), tokens("".join(remark))
    left = [word for word in words if word.isdecimal() or not (word in _FILLERS or asked.repeats(word))]
    if left in (["none"], ["no"]) and not rest:
        return "0"
    if len(left) != 1 or not left[0].isdecimal() or re.search(r"[-+~<>?%\u2212]\s*\d|\d\s*[-+?%]|\?", short):
        return answer
    if not _DOUBTS.isdisjoint(rest) or any(word.isdecimal() for word in rest):
        raise UnclearAnswerError(f"{answer!r} is not one sure number. Write just the number.")
    return answer if words == left and not rest and int(left[0][:9]) <= _LARGEST_READ_WORD else left[0]


def _names_one(asked: Asked) -> bool:
    """True of "What animal is this?" and "What is this?". "What is on the sign?" may take a sentence."""
    return asked.kind is not None or bool(asked.choices) or not asked.needed


def _without_subject(answer: str, asked: Asked) -> str:
    """ "It is red" and "The car is red" are "red", where the question asked about the car."""
    found = re.fullmatch(r"(.{1,60}?)(?:['\u2019](?:s|re)| is| are) +(?:an? +)?(\w[^.]*)\.?", answer)
    if not found:
        return answer
    subject = tokens(found[1])
    # In "the man's hat", nothing is said to be anything.
    is_owner = answer[found.end(1)] != " " and not PRONOUNS.issuperset(subject)
    repeats = all(word in PRONOUNS or word in DETERMINERS or asked.repeats(word) for word in subject)
    is_named = not any(word.isdecimal() or word in asked.choices for word in subject)
    return found[2] if subject and repeats and is_named and not is_owner else answer
