"""From a model's record to claims. What could change a label is taken from the words, not from the model."""

import re
from dataclasses import replace

from perturb.core.rejects import Reason, Refusal
from perturb.language import plain_words as plain
from perturb.language.claims import ANYTHING, SCENE, Ask, Claims, ColourAsk, Mention
from perturb.language.lexicon import Lexicon
from perturb.language.record import Record, Thing
from perturb.replies.words import AUXILIARIES, DETERMINERS, NUMBER_WORDS, QUESTION_WORDS, WordSet, stem

_ENGLISH = QUESTION_WORDS | WordSet("is are does can the there this any")
_HE_OR_SHE = WordSet("he she him his her")
_THE_PICTURE = re.compile(r"\b(?:in |on |does )(?:the|this) (?:picture|photo|photograph|image|scene)\b")
# All that a question without a condition may say beside the name of its target.
_SEEING = WordSet("there any see seen visible present shown pictured show contain appear")
_BARE = {
    "existence": _SEEING | WordSet("is are can do you be a an some here"),
    "count": _SEEING | WordSet("how many what 's is are can do you be the number of count in total here"),
    "colour": WordSet("what which 's is are the this that his her color colour of or"),
}


def claims_of(record: Record, text: str, answer: str, lexicon: Lexicon) -> Claims | Refusal:
    """Without a `text`, the `answer` is a caption."""
    for thing in record.things:
        if not (_occurs(thing.words, text) or _occurs(thing.words, answer)):
            return Refusal(Reason.BAD_READING, f"{thing.words!r} is not in the question or the answer")
    return _Pair(record, text, answer, lexicon).claims()


class _Pair:
    """A question and its answer, beside the record of them."""

    def __init__(self, record: Record, text: str, answer: str, lexicon: Lexicon) -> None:
        self.record, self.text, self.answer, self.lexicon = record, text, answer, lexicon
        named = (one.model_copy(update={"name": lexicon.class_of(one.name)}) for one in record.things)
        self.things = [one for one in named if one.name != SCENE]
        wanted = lexicon.class_of(record.target or "")
        self.target = next((one for one in self.things if one.name == wanted), None)
        self.kind = lexicon.class_of(record.kind) if record.kind else None
        self.options = frozenset(map(lexicon.class_of, record.options))
        self.asked, self.said = _words(text), _words(answer)
        self.is_english = not _ENGLISH.isdisjoint(self.asked)
        self.is_closed = bool(self.asked) and self.asked[0] in AUXILIARIES and "or" not in self.asked
        is_polar = text and (self.is_closed or plain.is_yes_or_no(answer))
        self.yes = plain.polarity(answer) if is_polar else None

    def claims(self) -> Claims:
        partial = self._partial()
        whole = self._whole(partial, self.target) if self.text and self.target else None
        return whole or replace(self._unasked(partial), located=True)

    def _partial(self) -> Claims:
        """The things and the flags, which are all that an edit needs if it keeps the answer."""
        record, colours = self.record, self.record.colour_words
        present = [one for one in self.things if one.presence == "present" and one.name != "object"]
        present.sort(key=lambda one: one is not self.target)
        target, *others = dict.fromkeys(map(self._mention, present)) or [Mention(SCENE)]
        maybe = {one.name for one in self.things if one not in present}
        return Claims(
            ask=Ask.OTHER,
            target=target,
            others=tuple(others),
            maybe=frozenset(maybe | (ANYTHING if record.any_thing_matters or "object" in maybe else set())),
            yes_or_no=self.yes is not None,
            denied=self.yes is False,
            needs_surroundings=record.needs_surroundings,
            needs_others=record.needs_others,
            disputed=self.answer if record.disputed else None,
            colour_words=None if colours is None else frozenset(word.lower() for word in colours),
            handed=record.handed,
        )

    def _unasked(self, claims: Claims) -> Claims:
        """What the kind of question would have guarded against is now said outright."""
        is_open = self.record.ask == "identity" and not self.options and self.kind in (None, "object")
        answers = ANYTHING if is_open else self.options | ({self.kind} if self.kind else set())
        # A new scene is searched for absent things only after a "no", and could hide what is counted.
        unvetted = not claims.denied and any(one.presence != "present" for one in self.things)
        whole_scene = unvetted or self.record.ask in ("count", "identity") or claims.target.name == SCENE
        return replace(
            claims, maybe=claims.maybe | answers, needs_surroundings=claims.needs_surroundings or whole_scene
        )

    def _whole(self, claims: Claims, target: Thing) -> Claims | None:
        """New labels are English, so another language gets none but a count in digits."""
        if target.name == "object":
            return None
        if self.record.ask == "count":
            return self._count(claims, target)
        if not self.is_english or (self.is_closed and self.yes is None):
            return None
        if self.record.ask == "existence":
            is_bare = self._is_bare(target) and not _SEEING.isdisjoint(self.asked)
            if self.yes is None or not is_bare:
                return None
            return self._of_class(claims, Ask.EXISTENCE, target, is_there=self.yes)
        if target.presence != "present" or self.record.ask == "other":
            return None
        if self.record.ask == "identity":
            return self._identity(claims, target)
        ask = Ask.RELATION if self.record.ask == "relation" else Ask.ATTRIBUTE
        colour_ask = self._colour_ask(target) if self.record.ask == "colour" else None
        return replace(self._unasked(claims), ask=ask, colour_ask=colour_ask)

    def _count(self, claims: Claims, target: Thing) -> Claims | None:
        said = self.answer.strip().rstrip(".").lower()
        in_digits = re.fullmatch("[0-9]{1,4}", said)
        count = int(said) if in_digits else NUMBER_WORDS.get(said) if self.is_english else None
        # In another language, only the model can tell that there is no condition.
        is_foreign = not (self.is_english or self._spells(target.words, target.name))
        if count is None or not (self.record.plain if is_foreign else self._is_bare(target)):
            return None
        found = self._of_class(claims, Ask.COUNT, target, is_there=count > 0)
        return found and replace(found, count=count)

    def _of_class(self, claims: Claims, ask: Ask, target: Thing, *, is_there: bool) -> Claims | None:
        if len(self.things) > 1 or target.presence != ("present" if is_there else "absent"):
            return None
        return replace(
            claims,
            ask=ask,
            target=replace(self._mention(target), definite=False),
            maybe=ANYTHING if self.record.any_thing_matters else frozenset(),
            needs_looks=self.record.needs_looks,
        )

    def _identity(self, claims: Claims, target: Thing) -> Claims | None:
        lexicon, kind = self.lexicon, self.kind
        of_kind = not (kind and lexicon.noun(target.name)) or kind in {
            "object",
            *lexicon.kinds_of(target.name),
        }
        offered = not self.options or target.name in self.options
        if not (self._spells(self.answer, target.name) and of_kind and offered) or kind == target.name:
            return None
        # A new object would have to be of the colour that picks the old one out.
        is_described = bool(claims.colour_words or plain.colours_in(self.text, lexicon))
        others = tuple(one for one in claims.others if one.name != kind)
        return replace(
            claims,
            ask=Ask.IDENTITY,
            others=others,
            maybe=claims.maybe - self.options,
            kind=kind,
            options=self.options,
            places=frozenset(one.name for one in others),
            located=bool(others),
            plural=target.plural,
            bound=self.record.bound and bool(others),
            needs_looks=self.record.needs_looks or is_described,
        )

    def _colour_ask(self, target: Thing) -> ColourAsk | None:
        colours = self.lexicon.entries.attributes["color"]
        rest = self._beside(target)
        # In "the man's shirt" the owner is no condition: a shirt is found on its wearer.
        rest = [word for word, after in zip(rest, [*rest[1:], ""], strict=False) if after != "'s"]
        offered = tuple(word for word in rest if word in colours)
        if not self._is_bare(target, [word for word in rest if word not in colours]):
            return None
        # "Is the red bus a ..." and "What colour is the red bus?" use a colour to point.
        if offered and self.asked[-1] != offered[-1]:
            return None
        if self.yes is not None:
            return ColourAsk(offered[0] if self.yes else None, offered) if len(offered) == 1 else None
        stated = " ".join(self.said)
        is_choice = len(offered) == 2 and stated in offered and "or" in rest
        return ColourAsk(stated, offered) if stated in colours and (is_choice or not offered) else None

    def _is_bare(self, target: Thing, rest: list[str] | None = None) -> bool:
        """Whether the model and the words agree that nothing narrows the target's class."""
        lexicon = self.lexicon
        # A model may put the condition into the name: "sleeping dog".
        is_narrowed = not lexicon.noun(target.name) and plain.possible_nouns(target.name, lexicon)
        if not self.record.plain or is_narrowed or not self._spells(target.words, target.name):
            return False
        rest = self._beside(target) if rest is None else rest
        return _occurs(target.words, self.text) and _BARE[self.record.ask].issuperset(rest)

    def _beside(self, thing: Thing) -> list[str]:
        """The question's words without the thing's, and without "in this picture"."""
        rest = f" {_THE_PICTURE.sub('', ' '.join(self.asked))} "
        return rest.replace(f" {' '.join(_words(thing.words))} ", " ", 1).split()

    def _spells(self, typed: str, name: str) -> bool:
        """Whether these words are that English name, and no narrower one."""
        words = [word for word in _words(typed) if word not in DETERMINERS]
        same_stems = list(map(stem, words)) == list(map(stem, _words(name)))
        return same_stems or self.lexicon.class_of(" ".join(words)) == name

    def _mention(self, thing: Thing) -> Mention:
        words = _words(thing.words)
        is_any = words[:1] in (["a"], ["an"], ["any"]) or any(
            _occurs(f"{article} {thing.words}", self.text) for article in ("a", "an", "any")
        )
        return Mention(
            thing.name,
            plural=thing.plural,
            definite=not is_any,
            at_least=max(1, thing.at_least),
            pronoun=thing.name == "person" and _HE_OR_SHE.issuperset(words),
        )


def _words(text: str) -> list[str]:
    """A vowel sign or an accent counts as a mark, so words of other scripts come out in pieces."""
    return [word for word in plain.words_of(text) if word.isalnum() or word == "'s"]


def _occurs(typed: str, text: str) -> bool:
    """As whole words, except in scripts that join them."""
    part, whole = " ".join(_words(typed)), " ".join(_words(text))
    is_spaced = part.isascii() and whole.isascii()
    return bool(part) and (f" {part} " in f" {whole} " if is_spaced else part in whole)
