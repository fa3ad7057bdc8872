"""Grouping tokens into the things that they name, which leaves a sentence's form."""

from dataclasses import dataclass, replace

from perturb.language.claims import Mention
from perturb.language.grammar.tokens import Role, Token
from perturb.language.lexicon import Lexicon

INDEFINITE = {"a", "an", "any", "some", "no", "anyone", "anybody", "someone", "somebody"}
_SEVERAL = {"both", "other"}
_OWNING = {"his", "her"}
_NARROWING = (Role.ATTRIBUTE, Role.NUMBER, Role.COMPARISON)
_ONLY_MODIFYING = (Role.SETTING, Role.NOTION, Role.PORTION)


@dataclass(frozen=True, slots=True)
class Sentence:
    """`parts` are its things and the words between them. Some things are kept apart:

    `owners` are "the man's" and "his". `modifiers` are the cat of "cat bed" and the train of "train station".
    """

    tokens: tuple[Token, ...]
    parts: tuple[Token | Mention, ...]
    owners: tuple[Mention, ...]
    modifiers: frozenset[str]

    @property
    def roles(self) -> list[Role]:
        return [Role.THING if isinstance(part, Mention) else part.role for part in self.parts]

    @property
    def mentions(self) -> list[Mention]:
        return [part for part in self.parts if isinstance(part, Mention)]

    def having(self, *roles: Role) -> list[Token]:
        return [part for part in self.parts if isinstance(part, Token) and part.role in roles]

    def mention_at(self, index: int) -> Mention | None:
        part = self.parts[index] if 0 <= index < len(self.parts) else None
        return part if isinstance(part, Mention) else None


def read_sentence(tokens: list[Token], lexicon: Lexicon) -> Sentence:
    words = _without_fillers(tokens)
    parts: list[Token | Mention] = []
    owners: list[Mention] = []
    modifiers: set[str] = set()
    index, is_owned = 0, False
    while index < len(words):
        if (end := _end_of_phrase(words, index, lexicon)) is None:
            if words[index].role is not Role.ARTICLE:
                parts.append(words[index])
            index, is_owned = index + 1, False
            continue
        phrase, index = words[index:end], end
        if (
            end == len(words)
            and phrase[0].role is Role.THIS
            and [one.role for one in words[: -len(phrase)]] == [Role.BE]
        ):
            parts.append(phrase[0])  # "Are these zebras?" asks what they are.
            phrase[0] = Token("some", Role.ARTICLE)
        if phrase[0].role is Role.HE and len(phrase) > 1:
            # In "the man and his dog", the owner has been named.
            alive = (one for one in parts if isinstance(one, Mention))
            named = any(lexicon.is_a(one.name, "person", "animal") for one in alive)
            owners += [] if named else [Mention("person", pronoun=True)]
        modifiers.update(word.lemma for word in phrase[:-1] if word.role is Role.THING)
        mention, following = _mention(phrase, lexicon), words[index] if index < len(words) else None
        mention, is_owned = replace(mention, definite=mention.definite or is_owned), False
        if following and following.role is Role.POSSESSIVE:
            is_owned = True
            owners.append(mention)
            index += 1
        elif following and _has_part(phrase[-1], following, lexicon):
            is_owned = mention.definite
            owners.append(mention)
        elif following and following.role is Role.SETTING and not mention.definite:
            modifiers.add(mention.name)
        else:
            parts.append(mention)
    return Sentence(tuple(tokens), tuple(parts), tuple(owners), frozenset(modifiers))


def _end_of_phrase(words: list[Token], start: int, lexicon: Lexicon) -> int | None:
    """A determiner, qualifiers and nouns, as in "the two red coffee mugs"; or a lone "he"."""
    first = words[start]
    determined = first.role in (Role.ARTICLE, Role.THIS) or first.text in _OWNING
    at = start + (determined and first.text not in ("it", "they", "them"))
    opened = determined or (start > 0 and words[start - 1].role in (Role.HOW_MANY, Role.POSSESSIVE))
    while at < len(words) and _qualifies(words, at, opened and first.role is not Role.THIS):
        at += 1
    if at == len(words) or words[at].role is not Role.THING:
        return start + 1 if first.role is Role.HE else None
    while at + 1 < len(words) and words[at + 1].role is Role.THING:
        # "Are the animals zebras?" has two things, and "the bus headlights" an owner.
        noun = lexicon.noun(words[at].text)
        if (noun and noun.plural) or _has_part(words[at], words[at + 1], lexicon):
            break
        at += 1
    return at + 1


def _qualifies(words: list[Token], at: int, opened: bool) -> bool:
    word, following = words[at], words[at + 1].role if at + 1 < len(words) else None
    if word.role is Role.AND:
        return at > 0 and words[at - 1].role is Role.ATTRIBUTE and following is Role.ATTRIBUTE
    if word.role in (*_ONLY_MODIFYING, Role.VERB):  # The kitchen table, the parked car.
        return opened and following is Role.THING
    return word.role in _NARROWING


def _without_fillers(tokens: list[Token]) -> list[Token]:
    if (
        len(tokens) > 2
        and tokens[0].role is Role.WHAT
        and tokens[1].text.startswith(("is ", "are ", "can be "))
    ):
        tokens = [tokens[0], Token("is", Role.BE), *tokens[2:]]  # "What is seen above ...?"
    return [token for token in tokens if token.role is not Role.FILLER]


def _mention(words: list[Token], lexicon: Lexicon) -> Mention:
    head = words[-1]
    if head.role is Role.HE:
        return Mention("person", qualifiers=(head.text,), pronoun=True)
    noun = lexicon.noun(head.text)
    plural = noun.plural if noun else head.text != head.lemma
    determined = words[0].role in (Role.ARTICLE, Role.THIS, Role.HE)
    qualifiers = tuple(word.text for word in words[determined:-1] if word.role is not Role.AND)
    counts = [word.number if word.role is Role.NUMBER else 2 * (word.text in _SEVERAL) for word in words]
    return replace(
        Mention(head.lemma, plural, qualifiers),
        definite=not ((plural and not determined) or words[0].text in INDEFINITE),
        at_least=max(1, *counts),
    )


def _has_part(owner: Token, part: Token, lexicon: Lexicon) -> bool:
    """Owners often come without their apostrophe: "the bus headlights", "the boys shirt"."""
    return part.role is Role.THING and lexicon.is_a(owner.lemma, *lexicon.hosts_of(part.lemma))
