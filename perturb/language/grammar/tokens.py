"""Cutting a plain sentence into phrases, each with one role."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

import lemminflect

from perturb.language.lexicon import Lexicon
from perturb.replies.words import NUMBER_WORDS


class Role(StrEnum):
    """What a phrase does in its sentence. Sentence forms are written with these names."""

    WHAT = auto()
    WHO = auto()
    WHERE = auto()
    HOW_MANY = auto()
    WHY = auto()
    BE = auto()
    DO = auto()
    HAVE = auto()
    MODAL = auto()
    NOT = auto()
    THERE = auto()
    THIS = auto()
    ARTICLE = auto()
    HE = auto()
    YOU = auto()
    POSSESSIVE = auto()
    OF = auto()
    OR = auto()
    AND = auto()
    JOINER = auto()
    NUMBER = auto()
    THING = auto()
    ATTRIBUTE = auto()
    ATTRIBUTE_TYPE = auto()
    SORT_OF = auto()
    VERB = auto()
    RELATION = auto()
    POSITION = auto()
    WHEREABOUTS = auto()
    COMPARISON = auto()
    SETTING = auto()
    TEXT = auto()
    PORTION = auto()
    NOTION = auto()
    ANYTHING = auto()
    FILLER = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Token:
    """`groups` are the lexicon's headings for the phrase in this role: `color`, `pose`, `beside`...

    `lemma` is its dictionary form. `roles` are all that it can have, in this sentence or another.
    """

    text: str
    role: Role
    lemma: str = ""
    groups: frozenset[str] = frozenset()
    roles: frozenset[Role] = frozenset()

    @property
    def number(self) -> int:
        """The value of a `Role.NUMBER`."""
        return NUMBER_WORDS[self.text] if self.text in NUMBER_WORDS else int(self.text[:9])


@dataclass(frozen=True, slots=True)
class _Sense:
    lemma: str
    groups: frozenset[str] = frozenset()


_Senses = Mapping[Role, _Sense]

_GRAMMAR = {
    Role.WHAT: "what, which",
    Role.WHO: "who, whom",
    Role.WHERE: "where",
    Role.HOW_MANY: "how many, what number of",
    Role.WHY: "why, how, when, whose",
    Role.BE: "is, are, am, be",
    Role.DO: "do, does",
    Role.HAVE: "have, has, having",
    Role.MODAL: "can, could, would, should, will, shall, may, might, must, was, were, been, did, had",
    Role.NOT: "not, no, never, none, neither, nor, without, except, besides, other than, apart from",
    Role.THERE: "there",
    Role.THIS: "this, that, these, those, it, its, itself, they, them, their, themselves, ones, others",
    Role.ARTICLE: "a, an, the, any, some",
    Role.HE: "he, she, him, his, her, hers, himself, herself",
    Role.YOU: "you, your, i, me, my, we, our, us",
    Role.POSSESSIVE: "'s",
    Role.OF: "of",
    Role.OR: "or",
    Role.AND: "and",
    Role.JOINER: "but, if, because, while, as, so, whether, though, although, then, either, yes, yeah, nope",
    Role.NUMBER: ", ".join(NUMBER_WORDS),
}
# Where a phrase has several, the earlier is the likelier.
NAMING = (
    *(Role.ATTRIBUTE_TYPE, Role.SORT_OF, Role.THING, Role.SETTING, Role.TEXT),
    *(Role.PORTION, Role.NOTION, Role.ANYTHING),
)
_DESCRIBING = (Role.ATTRIBUTE, Role.COMPARISON)
_DETERMINING = (Role.ARTICLE, Role.POSSESSIVE, Role.HOW_MANY, Role.SORT_OF, Role.NUMBER)
_OPENS_PHRASE = (
    *_DETERMINING,
    *_DESCRIBING,
    None,
    Role.THIS,
    Role.HE,
    Role.WHAT,
    Role.RELATION,
    Role.OF,
    Role.HAVE,
)
_SUBJECT_PRONOUNS = ("he", "she", "it", "they", "you", "i", "we", "them", "him")
_OPENING_WORDS = ("a", "an", "the", "his", "her", "its", "their")
_FRAMING = ("on", "above", "over", "hanging", "hang", "framed", "frame", "frames")


class Tokenizer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._senses: dict[str, dict[Role, _Sense]] = defaultdict(dict)
        for phrase, role, lemma, group in _phrases(lexicon):
            known = self._senses[phrase].get(role, _Sense(lemma))
            self._senses[phrase][role] = _Sense(known.lemma, known.groups | {group} - {""})
        self._longest = max(len(phrase.split()) for phrase in self._senses)

    def tokens(self, plain: str) -> list[Token]:
        phrases = list(self._longest_matches(plain.split()))
        tokens: list[Token] = []
        for index, (phrase, senses) in enumerate(phrases):
            following = phrases[index + 1] if index + 1 < len(phrases) else ("", {})
            senses = senses or _guessed(phrase, tokens, following[1])
            role = self._role(phrase, senses, tokens, *following)
            tokens.append(Token(phrase, role, senses[role].lemma, senses[role].groups, frozenset(senses)))
        return tokens

    def _longest_matches(self, words: list[str]) -> Iterator[tuple[str, _Senses]]:
        start = 0
        while start < len(words):
            for end in range(min(len(words), start + self._longest), start, -1):
                if (phrase := " ".join(words[start:end])) in self._senses:
                    break
            yield phrase, self._senses.get(phrase, {})
            start = end

    def _role(self, phrase: str, senses: _Senses, before: list[Token], word: str, following: _Senses) -> Role:
        """The neighbours settle a word with several roles: an orange cat, an orange, the cat is orange."""
        last = before[-1] if before else None
        previous = last.role if last else None
        naming, describing = (next((r for r in own if r in senses), None) for own in (NAMING, _DESCRIBING))
        if naming is Role.THING and phrase.removesuffix("s") in self._lexicon.entries.pictures:
            # "Pictures on the wall" are things, and "this picture" is the photo itself.
            return Role.THING if previous is Role.HOW_MANY or word in _FRAMING else Role.SETTING
        if grammar := next((role for role in senses if role in _GRAMMAR), None):
            return naming if naming and previous in (Role.ARTICLE, Role.ATTRIBUTE) else grammar
        if len(senses) == 1:
            return next(iter(senses))
        if Role.PORTION in senses and word == "of":
            return Role.PORTION
        if Role.FILLER in senses and previous not in _DETERMINING:
            return Role.FILLER
        if Role.RELATION in senses and previous not in _DETERMINING:
            is_last = not word or Role.FILLER in following or Role.OR in following
            if previous is Role.VERB or not is_last or not (describing or Role.WHEREABOUTS in senses):
                return Role.RELATION
            return describing or Role.WHEREABOUTS
        before_noun = any(role in following for role in (Role.THING, *_DESCRIBING)) or (
            word and not following
        )
        is_verb = Role.VERB in senses and _is_verb_here(phrase, senses[Role.VERB].lemma, before, word)
        if describing and before_noun and Role.RELATION not in following and not is_verb:
            return describing
        if is_verb and Role.TEXT not in senses:
            return describing if describing and not word and not phrase.endswith("ing") else Role.VERB
        if naming and (previous in _OPENS_PHRASE or not describing or self._is_part(phrase, last)):
            return naming
        return describing or naming or next(iter(senses))

    def _is_part(self, phrase: str, owner: Token | None) -> bool:
        noun = self._lexicon.noun(phrase)
        return bool(noun and owner and owner.role is Role.THING and self._lexicon.hosts_of(noun.name))


def _is_verb_here(phrase: str, lemma: str, before: list[Token], following: str) -> bool:
    """ "The man rides" and "does he ride", but "a ride", "the bus stop" and "the building"."""
    last = before[-1] if before else None
    if last and (last.text in _SUBJECT_PRONOUNS or last.role is Role.MODAL):
        return phrase != lemma or last.text not in ("it", "they") or before[0].role is not Role.BE
    if last and (last.role in _DETERMINING or last.text in ("his", "her", "its", "their")):
        return False
    if phrase != lemma and not phrase.endswith("s"):  # A participle.
        return not (last and last.role in (Role.RELATION, Role.OF, Role.ATTRIBUTE, Role.VERB))
    if phrase != lemma and last and last.role in (Role.THING, Role.AND):
        # "A dog stands" cannot be several stands, and "waves its tail" has an object.
        opener = next(
            (one.text for one in reversed(before) if one.role not in (Role.THING, *_DESCRIBING)), ""
        )
        return following in _OPENING_WORDS or (opener in ("a", "an") and last.role is Role.THING)
    awaited = any(one.role in (Role.DO, Role.MODAL) for one in before) and phrase == lemma
    has_verb = any(one.role in (Role.VERB, Role.HAVE) for one in before)
    return bool(
        last
        and ((awaited and not has_verb and last.role in (Role.THING, Role.THIS)) or last.role is Role.WHO)
    )


def _guessed(word: str, before: list[Token], following: _Senses) -> _Senses:
    """A word that the lexicon lacks is a thing if it stands where one would, and a dictionary agrees."""
    if word.isdecimal():
        return {Role.NUMBER: _Sense(word)}
    if word.isascii() and (len(word) == 1 or word[0].isdecimal()):
        return {Role.NOTION: _Sense(word)}  # A letter, an age or a rank: "a t", "20s", "2nd".
    listed = lemminflect.getAllLemmas(word)
    placed = not before or before[-1].role in (*_OPENS_PHRASE, Role.VERB, Role.HAVE, Role.AND, Role.OR)
    placed = placed or (
        before[-1].role is Role.THING and (Role.BE in following or Role.RELATION in following)
    )
    is_noun = set(listed) == {"NOUN"} or (placed and "ADJ" not in listed and (not listed or "NOUN" in listed))
    is_noun = is_noun and not (
        word.endswith(("ing", "ed")) and before and before[-1].role is not Role.ARTICLE
    )
    if is_noun and word.isascii() and word.isalpha() and len(word) > 2:
        return {Role.THING: _Sense(lemminflect.getLemma(word, "NOUN")[0])}
    return {Role.UNKNOWN: _Sense(word)}


def _phrases(lexicon: Lexicon) -> Iterator[tuple[str, Role, str, str]]:
    """Every phrase with each of its roles, its dictionary form and its group."""
    entries = lexicon.entries
    frames = [f"{article}{word}" for article in ("", "the ", "this ", "that ") for word in entries.pictures]
    plain = {
        **{role: words.split(", ") for role, words in _GRAMMAR.items()},
        Role.FILLER: [*entries.fillers, *entries.minor, *(f"in {frame}" for frame in frames)],
        Role.POSITION: [
            f"{position}{frame}"
            for position in entries.positions
            for frame in ("", *(f" of {frame}" for frame in frames))
        ],
        Role.WHEREABOUTS: entries.whereabouts,
        Role.COMPARISON: entries.comparisons,
        Role.SORT_OF: [*entries.sort_of, "the name of", "the type of", "the kind of"],
    }
    for role, phrases in plain.items():
        yield from ((phrase, role, phrase, "") for phrase in phrases)
    yield from ((phrase, Role.THING, noun.name, "") for phrase, noun in lexicon.nouns.items())
    nouns = {
        Role.SETTING: [*entries.setting, *entries.ambience, *entries.pictures],
        Role.TEXT: entries.text,
        Role.PORTION: entries.portions,
        Role.NOTION: [*entries.notions, *entries.plenty],
        Role.ANYTHING: entries.anything,
    }
    for role, words in nouns.items():
        yield from ((phrase, role, word, "") for word in words for phrase in (word, lexicon.plural(word)))
    grouped = {
        Role.ATTRIBUTE: entries.attributes,
        Role.ATTRIBUTE_TYPE: entries.attribute_types,
        Role.RELATION: entries.relations,
    }
    for role, groups in grouped.items():
        yield from ((phrase, role, phrase, group) for group, phrases in groups.items() for phrase in phrases)
    for group, verbs in entries.verbs.items():
        yield from ((phrase, Role.VERB, verb, group) for verb in verbs for phrase in _inflected(verb))


def _inflected(verb: str) -> set[str]:
    first, space, rest = verb.partition(" ")
    forms = lemminflect.getAllInflections(first, "VERB")
    if not forms and not first.endswith(("ing", "ed")):
        forms = lemminflect.getAllInflectionsOOV(first, "VERB")
    return {verb, *(f"{form}{space}{rest}" for spellings in forms.values() for form in spellings)}
