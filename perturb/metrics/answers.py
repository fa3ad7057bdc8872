"""Reading a short answer out of a model's text. Nothing here sees the label."""

import re
import string
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

ABSTAINED = "unanswerable"
OPTION_LETTERS = string.ascii_uppercase

_LONGEST_ANSWER_WORDS = 4
_ARTICLES = {"a", "an", "the"}
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_DIGITS = {word: str(value) for value, word in enumerate(_SMALL_NUMBERS.split())}
_COPULAS = {"is", "are", "was", "were", "its", "theyre", "hes", "shes", "thats", "theres", "see"}
_SUBJECTS = {"it", "this", "that", "these", "those", "they", "he", "she", "there", "i", "can", "answer"}
_PREPOSITIONS = {"in", "on", "of", "at", "with", "from", "for", "by", "to"}

_PUNCTUATION = re.compile(r"(?!(?<=\d)[.:]\d)[^\w\s]|_")
_PREAMBLE = re.compile(r"^\W*(?:(?:final|short) )?(?:answer|assistant)\W*:\W*?(?=[\w(])", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!\bSt)(?<!\bMr)(?<!\bDr)(?<!\bMt)(?<!\b[A-Z])[.!?](?:\s|$)|\n")
_THE_PICTURE = re.compile(
    r"\b(?:(?:shown|visible|seen|pictured) )?in (?:this )?(?:image|picture|photo|photograph)\b"
    r"|^(?:this )?(?:image|picture|photo) shows\b"
)
_ABSTENTION = re.compile(
    r"\b(?:unanswerable|(?:cannot|cant|can not|unable to|impossible to|not possible to|no way to|hard to)"
    r" (?:be )?(?:tell|told|say|know|answer|determine)\w*|(?:dont|do not) know|not sure|unsure|no idea"
    r"|(?:not enough|insufficient) information)\b|^(?:it is |its )?(?:unknown|unclear)$"
)
_POLAR_QUESTION = re.compile(
    r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|might)(?:nt)?\b"
)
_COUNT_QUESTION = re.compile(r"\bhow many\b|\bnumber of\b")
_LETTER = re.compile(
    r"\W*(?:(?:the )?(?:correct )?(?:answer is|option|choice)\W+)?([a-z])(?:[.:)]|\W*$)", re.IGNORECASE
)


@lru_cache(maxsize=2**16)
def normalise(text: str) -> str:
    """Lower case, without punctuation or articles, and with small numbers as digits."""
    text = unicodedata.normalize("NFKC", text).casefold()
    text = re.sub(r"['\u2019]|(?<=\d),(?=\d{3})", "", text)
    words = [_DIGITS.get(word, word) for word in _PUNCTUATION.sub(" ", text).split()]
    # "A" can be the whole answer, as the letter on a sign.
    return " ".join([word for word in words if word not in _ARTICLES] or words)


def parse_answer(raw: str, question: str, options: Sequence[str] | None = None) -> str | None:
    """The normalised answer that `raw` gives, `ABSTAINED`, or None when it gives no single answer."""
    raw = _PREAMBLE.sub("", raw.strip())
    if options and (chosen := _named_option(raw, options)) is not None:
        return chosen
    sentence = _SENTENCE_END.split(raw, maxsplit=1)[0]
    answer = _free_answer(sentence, normalise(question))
    if not options or answer == ABSTAINED:
        return answer
    return answer if answer in set(map(normalise, options)) else None


def _named_option(raw: str, options: Sequence[str]) -> str | None:
    if normalise(raw) in map(normalise, options):
        return normalise(raw)
    if len(options) <= len(OPTION_LETTERS) and (letter := _LETTER.match(raw)):
        index = OPTION_LETTERS.find(letter[1].upper())
        return normalise(options[index]) if 0 <= index < len(options) else None
    return None


def _free_answer(sentence: str, question: str) -> str | None:
    text = normalise(sentence)
    if _ABSTENTION.search(text):
        return ABSTAINED
    words = _THE_PICTURE.sub(" ", text).split()
    if not words:
        return None
    if _COUNT_QUESTION.search(question):
        return _count(words, question)
    if re.match(r"\W*(?:yes\b|no\s*,)", sentence, re.IGNORECASE) or _POLAR_QUESTION.match(question):
        verdict = _yes_or_no(words, question)
        # "Is it red or blue?" opens like a yes/no question and is not one.
        if verdict or "or" not in question.split() or {"yes", "no"} <= set(words):
            return verdict
    words = _without_restatement(words, set(question.split()))
    return " ".join(words) if 0 < len(words) <= _LONGEST_ANSWER_WORDS else None


def _count(words: list[str], question: str) -> str | None:
    numbers = {word for word in words if word.isdecimal()}
    if len(numbers) > 1:
        numbers -= set(question.split())
    if numbers:
        return numbers.pop() if len(numbers) == 1 else None
    return "0" if re.match(r"(?:there (?:is|are) )?(?:no \w|none\b)", " ".join(words)) else None


def _yes_or_no(words: list[str], question: str) -> str | None:
    text = " ".join(words).removeprefix("answer is ")
    if re.match(r"(?:yes|no) (?:or |and )?(?:yes|no)$", text) and {"yes", "no"} <= set(words):
        return None
    if stated := re.match(r"(yes|no)\b", text):
        return stated[1]
    # "There is a cat" does not answer "Is there a dog?": it has to speak of what was asked.
    asked = re.match(r"(?:is|are) there (.*)", question)
    said = re.fullmatch(
        r"(?:there is|there are|theres|there(?= isnt| arent))( no| not| isnt| arent)?( .*)?", text
    )
    if asked and said and set((said[2] or "").split()) <= {*asked[1].split(), "any"}:
        return "no" if said[1] else "yes"
    return None


def _without_restatement(words: list[str], asked: set[str]) -> list[str]:
    """`man is holding kite` becomes `kite` when the question was what the man is holding."""
    for index, word in enumerate(words):
        if word in _COPULAS:
            rest = words[index + 1 :]
            while len(rest) > 1 and rest[0] in asked and _links_to_answer(rest[0]):
                rest = rest[1:]
            return rest
        if word not in asked and word not in _SUBJECTS and word not in _PREPOSITIONS:
            break
    return words


def _links_to_answer(word: str) -> bool:
    return word in _PREPOSITIONS or word == "made" or word.endswith(("ing", "ed"))
