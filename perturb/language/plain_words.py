"""What a text plainly says, found without any reader: its nouns, colours, numbers, and yes or no."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from perturb.language.lexicon import Lexicon
from perturb.replies.words import ARTICLES, NUMBER_WORDS, WordSet, normalise

_WORD = re.compile(r"'s\b|[^\W_]+|[^\w\s'-]")
_YES, _NO = WordSet("yes yeah yep yup"), WordSet("no nope")
_OTHER_NUMBERS = {"none": 0, "no": 0, "nobody": 0, "single": 1, "both": 2, "pair": 2, "couple": 2}
_LONGEST_PHRASE = 5
_NOT_NOUNS = (
    *("attributes", "attribute_types", "relations", "positions", "comparisons", "setting", "whereabouts"),
    *("text", "notions", "portions", "fillers", "pictures", "sort_of"),
)


def words_of(text: str) -> list[str]:
    """In lower case. A mark of punctuation is a word, and so is "'s"."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).replace("\u2019", "'").casefold())


def polarity(answer: str) -> bool | None:
    """Whether the answer opens with an English yes, or with a no."""
    first = next((word for word in words_of(answer) if word.isalnum()), "")
    return True if first in _YES else False if first in _NO else None


def is_yes_or_no(answer: str) -> bool:
    return polarity(answer) is not None and sum(word.isalnum() for word in words_of(answer)) == 1


def numbers_in(text: str) -> set[int]:
    """ "Twenty one" is 21."""
    words = {*words_of(normalise(text)), *(set(words_of(text)) - NUMBER_WORDS.keys())}
    digits = {int(word) for word in words if word.isdecimal() and len(word) < 10}
    return digits | {value for word, value in (NUMBER_WORDS | _OTHER_NUMBERS).items() if word in words}


def colours_in(text: str, lexicon: Lexicon) -> frozenset[str]:
    spaced = f" {' '.join(words_of(text))} "
    return frozenset(one for one in lexicon.entries.attributes.get("color", ()) if f" {one} " in spaced)


def possible_nouns(text: str, lexicon: Lexicon) -> set[str]:
    """The name of every noun that any of the words could be."""
    words = words_of(text)
    phrases = (phrase for start in range(len(words)) for phrase in _starting(words, start))
    return {lexicon.nouns[phrase].name for phrase in phrases if phrase in lexicon.nouns}


def sure_nouns(text: str, lexicon: Lexicon) -> set[str]:
    """The things that the text names, unless their word could be another part of speech where it stands."""
    phrases = list(_longest_phrases(words_of(text), lexicon))
    verbs, others = _listed(lexicon, ("verbs",)), _listed(lexicon, _NOT_NOUNS)
    names = set()
    for before, phrase, after in zip(["", *phrases], phrases, [*phrases[1:], ""], strict=False):
        noun = lexicon.nouns.get(phrase)
        if noun is None or phrase in others or (phrase in verbs and before not in ARTICLES):
            continue
        modifies = not noun.plural and after in lexicon.nouns and after not in others and after not in verbs
        if not modifies:
            names.add(noun.name)
    return names


def _longest_phrases(words: Sequence[str], lexicon: Lexicon) -> Iterator[str]:
    start, others = 0, _listed(lexicon, _NOT_NOUNS)
    while start < len(words):
        known = (one for one in _starting(words, start) if one in lexicon.nouns or one in others)
        yield (phrase := next(known, words[start]))
        start += phrase.count(" ") + 1


def _starting(words: Sequence[str], start: int) -> Iterator[str]:
    """The longest first."""
    for end in range(min(len(words), start + _LONGEST_PHRASE), start, -1):
        yield " ".join(words[start:end])


@cache
def _listed(lexicon: Lexicon, sections: tuple[str, ...]) -> frozenset[str]:
    found: set[str] = set()
    for section in (getattr(lexicon.entries, name) for name in sections):
        found.update(*(section.values() if isinstance(section, Mapping) else [section]))
    return frozenset(found)
