"""What an answer rests on, told from a sentence's words without knowing its form."""

from functools import cached_property

from perturb.language.claims import ANYTHING, Mention
from perturb.language.grammar.exchange import Exchange
from perturb.language.grammar.opinions import judging_words
from perturb.language.grammar.sentence import Sentence
from perturb.language.grammar.tokens import Role, Token

_ASKING = (Role.WHAT, Role.WHO)
_NOT_IN_A_CUT_OUT = (
    *(Role.SETTING, Role.WHEREABOUTS, Role.WHERE, Role.WHY, Role.MODAL, Role.YOU),
    *(Role.TEXT, Role.NOTION, Role.ANYTHING),
)
_SEEN_IN_A_CUT_OUT = {"pose", "resting", "wearing", "contact", "linking"}
_IMPLYING = (Role.VERB, Role.SETTING, Role.NOTION)
_BINDING = {"contact", "wearing"}
_ONE_THING = {"anything", "something"}
_OWN_LOOKS = {"size", "age", "gender"}
_IDLE = ("do", "hang", "mount", "grow", "float")
_NOT_TURNED = {"upright", "vertical", "horizontal"}
_PLURAL_PRONOUNS = ("they", "them", "their", "themselves")


class Needs(Exchange):
    @cached_property
    def implied(self) -> frozenset[str]:
        """The things that matter though nobody names them: skis to skiing, and all things to "empty"."""
        implies = self.lexicon.entries.implies
        # To water needs a hose or a can, and the water does not.
        meant = [one for one in self.tokens if one.role in _IMPLYING or Role.VERB not in one.roles]
        names = {name for one in meant for word in (one.text, one.lemma) for name in implies.get(word, ())}
        names.update(*(part.modifiers for part in self.both))
        # "What are they cutting?" needs those who cut, and not just the cake.
        alive = any(self.lexicon.is_a(one.name, "person", "animal") for one in self.things)
        if any(one.text in _PLURAL_PRONOUNS for one in self.words) and not (alive or self._has_antecedent):
            names |= {"person", "animal"}
        return frozenset(names | ANYTHING if self._anything_matters else names)

    @cached_property
    def others(self) -> bool:
        """Whether an object that is neither named nor implied could be the evidence."""
        # An opinion may rest on anything, unless it is of a thing's own size, age or sex.
        asked = (one for one in judging_words(self) if one in self.question.tokens)
        if any(not one.groups & _OWN_LOOKS for one in asked) or self._listed(self.lexicon.entries.plenty):
            return True
        if any(self._aims(part, index) for part in self.both for index in range(len(part.parts))):
            return True
        ambience = self.lexicon.entries.ambience
        about = [one for one in self.question.having(Role.SETTING, Role.TEXT) if one.lemma not in ambience]
        return bool(about) and all(map(self._is_backdrop, self.asked_about))

    @cached_property
    def surroundings(self) -> bool:
        """Whether the answer would be lost, or hard to see, with the named things in another scene."""
        if self.others or self._anything_matters or not self.things:
            return True
        if any(one.role in _NOT_IN_A_CUT_OUT for one in self.words):
            return True
        verbs = [one for one in self.words if one.role is Role.VERB]
        if len(self.things) < 2 and any("contact" in one.groups for one in verbs):
            return True  # "Is the giraffe eating?" hangs on leaves that nobody named.
        return any(
            one.text == "parked" or "action" in one.groups or not one.groups & _SEEN_IN_A_CUT_OUT
            for one in verbs
        )

    def horizon(self, denied: bool) -> bool:
        """Whether a thing is said to be turned, which may show only against its own scene's horizon."""
        words = self._listed(self.lexicon.entries.orientations)
        if len(self.things) > 1:
            words -= {"lean"}  # It leans on the other thing, which is cut out with it.
        return bool(words & _NOT_TURNED if denied else words)

    @cached_property
    def points(self) -> bool:
        """Whether "it" or "this" stands for a thing that the words have not named before."""
        of_the_photo = any(one.text in ("time", "taken") for one in self.words)
        if of_the_photo or self.question.having(Role.SETTING, Role.WHEREABOUTS):
            return False  # It is sunny, and this is a kitchen.
        for part in self.question.parts:
            if isinstance(part, Mention) and part.definite:
                return False
            if isinstance(part, Token) and part.role is Role.THIS:
                return not (part.text in _PLURAL_PRONOUNS and self.question.having(Role.VERB))
        return not (
            self.things or self.implied or self.question.having(Role.TEXT, Role.NOTION, Role.ANYTHING)
        )

    @cached_property
    def is_open(self) -> bool:
        """Whether it asks for a thing of any kind, so that a newcomer could be a second right answer."""
        roles = self.question.roles
        asking = next((at for at, role in enumerate(roles) if role in _ASKING), None)
        if asking is None or self.bound or Role.OR in roles:
            return False
        rest = [role for role in roles[asking + 1 :] if role not in (Role.SORT_OF, Role.OF)]
        kinded = bool(rest) and rest[0] in (Role.THING, Role.ATTRIBUTE_TYPE, Role.SETTING, Role.TEXT)
        return not kinded and bool(self.answer.mentions or self.answer.having(Role.ANYTHING, Role.NOT))

    @cached_property
    def bound(self) -> bool:
        """Whether what is asked for is held or worn by a named thing, lies in one, bears it, or is active."""
        parts = self.question.parts
        if Role.NOT in self.question.roles:
            return False
        # A newcomer only stands or lies there: it sprays no water, and flies only where that is implied.
        if any(
            one.groups == {"action"} and one.lemma not in _IDLE for one in self.question.having(Role.VERB)
        ):
            return True
        if not (self.question.mentions or self.question.having(Role.THIS)):
            return False
        if any(
            one.role is Role.HAVE or one.groups & _BINDING
            for one in self.question.having(Role.HAVE, Role.VERB)
        ):
            return True
        hangs = any(one.lemma == "hang" for one in self.words)
        upon = [*self.lexicon.entries.relations["upon"], *(("from", "around") if hangs else ())]
        for index, part in enumerate(parts):
            if isinstance(part, Token) and part.text in upon:
                place = self.question.mention_at(index + 1)
                return index + 1 == len(parts) or bool(place and not self._has_room(place))
        return False

    @cached_property
    def _anything_matters(self) -> bool:
        question = self.question
        named = [one for one in question.mentions if not self._is_backdrop(one)]
        # "What is there? Only the sky" denies all else, where "Any people? Only a dog" denies people.
        if not named and any(one.text in ("only", "just") for one in self.answer.tokens):
            return bool(question.parts) and not self.answer.having(Role.NUMBER)
        # "What is the main color?" is of the whole picture.
        colours = any("color" in one.groups for one in question.having(Role.ATTRIBUTE_TYPE))
        if colours and not self.things and question.having(Role.WHAT):
            return bool(question.having(Role.SETTING, Role.COMPARISON, Role.NOTION, Role.PORTION))
        words = self._listed(self.lexicon.entries.anything)
        # "Is he holding anything?" and "a woman eats something" leave the rest of the photo alone.
        return bool(words - _ONE_THING if self.bound or not question.having(Role.ANYTHING) else words)

    def _listed(self, listed: list[str]) -> set[str]:
        """Its words among these. A full cup says nothing of what else is there, and a full table does."""
        words = {
            word for one in self.asserted for word in (one.text, one.lemma) if one.role is not Role.THING
        }
        return words.intersection(listed).difference(
            () if self._has_place else self.lexicon.entries.of_places
        )

    @property
    def _has_antecedent(self) -> bool:
        """Whether "they" can be things that are named: "What are they? Bananas"."""
        named = self.asked_about if self.question.having(Role.VERB) else self.things
        return any(one.plural for one in named)

    @property
    def _has_place(self) -> bool:
        return (
            not self.things
            or any(map(self._has_room, self.things))
            or any(one.role is Role.SETTING for one in self.words)
        )

    def _has_room(self, thing: Mention) -> bool:
        """Whether a newcomer could be put on it."""
        lexicon = self.lexicon
        return (
            self._is_backdrop(thing) or lexicon.is_a(thing.name, "furniture") or not lexicon.noun(thing.name)
        )

    def _is_backdrop(self, thing: Mention) -> bool:
        return self.lexicon.is_scenery(thing.name) or thing.name == "object"

    @staticmethod
    def _aims(sentence: Sentence, index: int) -> bool:
        """ "Looking at" and "waiting", but not "looks wet"."""
        verb = sentence.parts[index]
        if not isinstance(verb, Token) or "aiming" not in verb.groups:
            return False
        return "linking" not in verb.groups or verb.text.endswith("ing")
