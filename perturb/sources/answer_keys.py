"""Which option an answer names: by its text, its letter or its number.

One row cannot always tell. With the options 1, 2 and 3, the answer 2 is a count or a place, and a place may
count from 0 or from 1. So the whole table is looked at first.
"""

import re
import string
from collections.abc import Iterable
from itertools import product

from perturb.core.errors import InputError
from perturb.replies.words import normalise
from perturb.sources.answers import UnclearAnswerError, whole_number
from perturb.sources.choices import Choices

_PREFIX = r"(?:(?:the )?(?:correct )?answer(?: is)?:?\s+)?(?:(?:option|choice)[\s_]*)?"
_LETTER = re.compile(rf"\**{_PREFIX}[(\[]?([a-z])[)\]]?[.:]?\**", re.IGNORECASE)
_NUMBER = re.compile(rf"{_PREFIX}[(\[#]?(\d\d?)[)\]]?[.:]?", re.IGNORECASE)
_WITH_TEXT = re.compile(
    rf"{_PREFIX}[(\[]?([a-z]|\d\d?)(?:[)\]][.:]?|[.:,](?!\d)|\s+[-\u2013]\s|\s+(?=\())\s*(\S.*)",
    re.IGNORECASE | re.DOTALL,
)
_SEVERAL_LETTERS = re.compile(r"[A-H](?:(?:[,;&/ ]+| and )?[A-H])+")


class AnswerKeys:
    """How one table names its right options.

    `rows` has each answer, after the words that locate it. `heading` is that of the answers' column.
    """

    def __init__(self, rows: Iterable[tuple[str, str, Choices]], heading: str = "") -> None:
        # The ways that some row is beyond doubt written in, and "stray" for a number that may be a slip.
        self._shown: set[str] = set()
        sure, possible = [], []
        for where, answer, choices in rows:
            if not (answer and choices.texts):
                continue
            number, size, by_text = _number(answer), len(choices.texts), by_its_text(answer, choices)
            if _by_letter(answer, choices) is not None:
                self._shown |= {"letter"} if by_text is None else set()
            elif number is None or number > size:
                self._shown |= set() if by_text is None else {"text"}
            elif _could_be_meant(number, choices):
                self._shown |= {"stray"} if by_text is None and _has_numbers(choices) else set()
                possible.append((where, number, size))
            else:
                self._shown.add("number")
                sure.append((where, number, size))
        if re.search("index|idx", heading, re.IGNORECASE):
            self._shown.add("number")
        elif not self._shown and re.search("option|choice|key", heading.replace("multiple_choice", ""), re.I):
            self._shown.add("stray")
        if "number" in self._shown:
            self._shown.discard("stray")
        places = sure + possible if self._shown <= {"number"} else sure
        self._from_zero = next((where for where, number, _ in places if number == 0), "")
        self._from_one = next((where for where, number, size in places if number == size), "")

    @property
    def unproven(self) -> bool:
        """No row shows how the table names its options."""
        return not self._shown

    def place(self, where: str, answer: str, choices: Choices) -> int | None:
        """None where the answer is none of the options. Raises `UnclearAnswerError`."""
        by_text, number = by_its_text(answer, choices), _number(answer)
        if (by_letter := _by_letter(answer, choices)) is not None:
            if by_text in (None, by_letter) or self._shown == {"letter"}:
                return by_letter
            if "letter" in self._shown or (choices.labels and "text" not in self._shown):
                raise _two_readings(answer, "letter")
        elif number is not None and number <= len(choices.texts):
            return self._place_of_number(where, number, by_text, choices)
        if by_text is not None:
            return by_text
        letter, _, rest = answer.partition(" ")
        if (by_letter := _by_letter(letter, choices)) is not None and by_its_text(rest, choices) == by_letter:
            return by_letter
        if found := _WITH_TEXT.fullmatch(answer):
            by_text, by_letter = by_its_text(found[2], choices), _by_letter(found[1], choices)
            if by_text is not None and (found[1].isdecimal() or by_letter == by_text):
                return by_text
            if by_text is not None or by_letter is not None:
                raise UnclearAnswerError(
                    f"The label and the text of {answer!r} are not those of one option. Correct one of them."
                )
        if (
            _LETTER.fullmatch(answer)
            or _SEVERAL_LETTERS.fullmatch(answer)
            or (number and self._shown == {"number"})
        ):
            raise UnclearAnswerError(
                f"{answer!r} does not name one of the {len(choices.texts)} options. Give one option's text."
            )
        return None

    def _place_of_number(self, where: str, number: int, by_text: int | None, choices: Choices) -> int:
        if self._shown == {"number"} or not _could_be_meant(number, choices):
            return self._counted(where, number, choices)
        numbered = "".join(choices.labels).isdecimal()
        own_label = choices.labels.index(str(number)) if str(number) in choices.labels else None
        if by_text is None:  # 1 and 0 may be yes and no, or the count that no option has.
            said = by_its_text(("no", "yes")[number], choices) if number < 2 else None
            if said is not None and said == (own_label if numbered else number):
                return said
            raise UnclearAnswerError(
                f"{number} may be the answer itself or an option's number. Write the option's letter or text."
            )
        may_count = self._shown & {"number", "stray"} or (numbered and not self._shown)
        if may_count and by_text != own_label:
            raise _two_readings(str(number), "number")
        return by_text

    def _counted(self, where: str, number: int, choices: Choices) -> int:
        if str(number) in choices.labels and not self._from_zero:
            return choices.labels.index(str(number))
        if bool(self._from_zero) != bool(self._from_one) or (
            choices.labels[:1] == ("0",) and not self._from_one
        ):
            place = number - bool(self._from_one)
            # An empty column leaves a gap in the labels, and the number counts columns.
            labels = _labels_from(choices.labels[0])[place:] if choices.labels and place >= 0 else []
            if labels and labels[0] in choices.labels:
                return choices.labels.index(labels[0])
            if not choices.labels and 0 <= place < len(choices.texts):
                return place
            raise UnclearAnswerError(f"There is no option {number}. Give one option's text.")
        cause = "no row shows whether they count from 0 or from 1"
        if self._from_zero:
            cause = f"{self._from_zero} counts from 0 and {self._from_one} from 1"
        message = (
            f"The answer {number} is an option's number, but {cause}. "
            "Write it as a letter (A for the first option), or as the option's text."
        )
        if self._shown == {"number"}:
            raise InputError(f"{where}: {message}")
        raise UnclearAnswerError(message)


def names_an_option(answer: str, choices: Choices) -> bool:
    """By its text or its letter, or both."""
    found = _WITH_TEXT.fullmatch(answer)
    letter, text = (found[1], found[2]) if found else (answer, answer)
    places = (by_its_text(answer, choices), by_its_text(text, choices), _by_letter(letter, choices))
    return any(place is not None for place in places)


def _two_readings(answer: str, way: str) -> UnclearAnswerError:
    return UnclearAnswerError(
        f"{answer!r} is the text of one option, and may be the {way} of another. "
        "Write the right option's letter and text, as in B. dog."
    )


def _has_numbers(choices: Choices) -> bool:
    return any(_spelled(text).isdecimal() for text in (*choices.texts, *choices.plain))


def _could_be_meant(number: int, choices: Choices) -> bool:
    """Whether the number could be the answer itself: a count, or 1 for yes and 0 for no."""
    return _has_numbers(choices) or (number < 2 and {"yes", "no"} == set(map(normalise, choices.plain)))


def _labels_from(first: str) -> list[str]:
    if first.isdecimal():
        return [str(number) for number in range(min(int(first), 1), 100)]
    return list(string.ascii_uppercase)


def _number(answer: str) -> int | None:
    found = _NUMBER.fullmatch(answer)
    return int(found[1]) if found else whole_number(answer)


def _by_letter(answer: str, choices: Choices) -> int | None:
    if not (found := _LETTER.fullmatch(answer)):
        return None
    lettered = choices.labels and not choices.labels[0].isdecimal()
    labels = choices.labels if lettered else tuple(string.ascii_uppercase[: len(choices.texts)])
    return labels.index(found[1].upper()) if found[1].upper() in labels else None


def by_its_text(answer: str, choices: Choices) -> int | None:
    """The strictest spelling first, so that options which differ in case alone are told apart."""
    if answer in choices.texts:
        return choices.texts.index(answer)
    for spelling, written in product((str.casefold, _spelled), (choices.texts, choices.plain)):
        texts = list(map(spelling, written))
        if spelling(answer) and texts.count(spelling(answer)) == 1:
            return texts.index(spelling(answer))
    return None


def _spelled(text: str) -> str:
    if (number := whole_number(text)) is not None:
        return str(number)
    # A sign belongs to the value, and the "A" of "A. dog" is no article.
    return text if re.search(r"[-+<>]\s*\d|\d\s*\+", text) or _WITH_TEXT.fullmatch(text) else normalise(text)
