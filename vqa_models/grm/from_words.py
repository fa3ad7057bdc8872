"""A program for any plain question, from the grammar's reading of it.

It is a model's best guess, and passes over words that it cannot use. No label may rest on it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from perturb.language.claims import Mention
from perturb.language.grammar.sentence import Sentence, read_sentence
from perturb.language.grammar.tokens import Role, Token, Tokenizer
from perturb.language.grammar.typed import plain_question
from perturb.language.lexicon import Lexicon
from perturb.language.programs.facts import LEFT_OF, RIGHT_OF
from perturb.language.programs.templates import then
from perturb.language.programs.vocabulary import Vocabulary
from perturb.language.readers.rules import MAX_WORDS
from perturb.sources.programs import SCENE, Op, Program, Step
from vqa_models.grm.common_sense import common_sense
from vqa_models.grm.rewording import in_plain_order, reworded

_AXES = {"hposition": ("left", "right"), "vposition": ("bottom", "top")}
_SIDES = {side: axis for axis, sides in _AXES.items() for side in sides}
_LINKING = (Role.VERB, Role.RELATION, Role.HAVE, Role.OF)
_OF_THE_PHOTO = re.compile(r"\b(picture|photo|photograph|image|scene)\b")
_TYPES = {"colour": "color", "made of": "material", "made from": "material", "doing": "activity"}
_VERBS = {"wear": "wearing", "hold": "holding", "carry": "carrying", "have": "with"}
_IDLE_VERBS = ("call", "look", "seem", "appear", "think", "show")
_ADJECTIVES = {"wooden": "wood", "metallic": "metal", "grey": "gray", "silver": "gray", "big": "large"}
# A guess at any other kind of attribute is too poor to pick a thing out by.
_OF_THINGS, _OF_THE_SCENE = ("color", "material"), ("weather", "location", "place", "sport")
_ANY = "_"
_EXIST = Step(Op.EXIST)

Part = Token | Mention


@dataclass(frozen=True, slots=True)
class Asked:
    """With `counts`, the answer is how many objects the program's last step is about."""

    program: Program
    counts: bool = False

    def loosened(self) -> Iterator[Program]:
        """The program, then what is left without the things that only help to pick its subject out."""
        yield self.program
        is_chain = all(step.inputs == (at,) for at, step in enumerate(self.program[1:]))
        for at, step in enumerate(self.program if is_chain else ()):
            if step.op is Op.RELATE and step.name != _ANY:
                yield then((Step(Op.SELECT, name=step.name),), *self.program[at + 1 :])


class ProgramsFromWords:
    def __init__(self, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self._lexicon, self._vocabulary, self._tokenizer = lexicon, vocabulary, Tokenizer(lexicon)

    def __call__(self, question: str) -> Asked | None:
        text = plain_question(question)
        if not text or text.count(" ") >= MAX_WORDS:
            return None
        sentence = in_plain_order(read_sentence(self._tokenizer.tokens(reworded(text)), self._lexicon))
        reading = _Reading(sentence, self._lexicon, self._vocabulary)
        if Role.HOW_MANY in sentence.roles:
            return Asked(reading.any_of(reading.things), counts=True) if reading.things else None
        program = reading.side() or reading.choice() or reading.attribute() or reading.other()
        return Asked(program) if program else None


class _Reading:
    """`things` are the places of the sentence's mentions."""

    def __init__(self, sentence: Sentence, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self._sentence, self._lexicon, self._vocabulary = sentence, lexicon, vocabulary
        self._parts, self._roles = sentence.parts, sentence.roles
        self._said = " ".join(token.text for token in sentence.tokens)
        asking = sentence.having(Role.WHAT, Role.WHO, Role.WHERE, Role.WHY)
        # In "Is the man who stands tall?", the "who" asks nothing.
        self._is_open = bool(asking) and self._roles[0] not in (Role.BE, Role.DO)
        self.things = [at for at, part in enumerate(self._parts) if isinstance(part, Mention)]

    def side(self) -> Program | None:
        """ "Is the cup left or right of the plate?", and "Which side is the cup on?"."""
        words = {word for part in self._parts if isinstance(part, Token) for word in part.text.split()}
        axis = next((axis for axis, sides in _AXES.items() if words >= {*sides, "or"}), None)
        if not self.things or not (axis or re.search(r"\b(which|what) (side|half)\b", self._said)):
            return None
        verb = next((at for at, role in enumerate(self._roles) if role is Role.BE), -1)
        subject = next((at for at in self.things if at > verb), self.things[0])
        others = [
            at for at in self.things if self._before(at).endswith((" of", "than", "with")) and at != subject
        ]
        if others and axis != "vposition":
            step = Step(
                Op.CHOOSE_REL, name=self._name(subject), values=(LEFT_OF, RIGHT_OF), named_is_subject=True
            )
            return then(self._found(others[0], until=subject if subject > others[0] else None), step)
        axis = axis or "hposition"
        return then(self._found(subject, sides=False), Step(Op.CHOOSE, type=axis, values=_AXES[axis]))

    def choice(self) -> Program | None:
        """ "Is this a cat or a dog?", and "Is the bus red or blue?"."""
        at = max((at for at, role in enumerate(self._roles[:-1]) if role is Role.OR), default=0)
        if not at or Role.THERE in self._roles:
            return None
        options = self._parts[at - 1], self._parts[at + 1]
        values = tuple(sorted(one.name if isinstance(one, Mention) else one.text for one in options))
        earlier = [one for one in self.things if one < at - 1]
        later = [one for one in self.things if one > at + 1]
        if earlier and later and all(map(self._links, options)):  # "Is it behind or in front of the tree?"
            step = Step(Op.CHOOSE_REL, name=self._name(earlier[0]), values=values, named_is_subject=True)
            return then(self._found(later[0]), step)
        if all(isinstance(one, Mention) for one in options):
            scales = self._vocabulary.entries.comparatives
            if scale := next((one.text for one in self._sentence.tokens if one.text in scales), None):
                return (*(Step(Op.SELECT, name=one) for one in values), Step(Op.COMPARE, (0, 1), type=scale))
            if not (self._is_open or Role.THIS in self._roles or earlier):
                return None
            return (Step(Op.SELECT, name=_ANY), Step(Op.CHOOSE, (0,), type="name", values=values))
        first, second = map(self._types_of, values)
        if not (types := first & second or first or second):
            return None
        subject = self._found(earlier[0], until=at - 1) if earlier else (Step(Op.SELECT, name=SCENE),)
        return then(subject, Step(Op.CHOOSE, type=min(types), values=values))

    def attribute(self) -> Program | None:
        """ "What color is the bus?", and "What room is this?"."""
        known = self._vocabulary.entries.attribute_types
        texts = (part.text for part in self._parts if isinstance(part, Token))
        wanted = next((one for text in texts if (one := _TYPES.get(text, text)) in known), None)
        if not wanted and (scale := re.match(r"how (\w+)", self._said)):  # "How tall is it?"
            wanted = min(self._types_of(scale[1]), default=None)
        if not (wanted and self._is_open):
            return None
        subject = self._found(self.things[0]) if self.things else (Step(Op.SELECT, name=SCENE),)
        return then(subject, Step(Op.QUERY, type=wanted))

    def other(self) -> Program | None:
        if not self.things and Role.WHO in self._roles:
            stated = self._stated(0, len(self._parts), _OF_THINGS)
            return then((Step(Op.SELECT, name="person"),), *stated, Step(Op.QUERY, type="name"))
        if Role.WHERE in self._roles and not (self.things and Role.WHY in self._roles):
            return (Step(Op.SELECT, name=SCENE), Step(Op.QUERY, (0,), type="place"))
        if not self.things and not self._is_open:  # "Is it cloudy?"
            stated = self._stated(0, len(self._parts), _OF_THE_SCENE)
            return then((Step(Op.SELECT, name=SCENE),), replace(stated[0], op=Op.VERIFY)) if stated else None
        if not self.things or Role.WHY in self._roles:
            return None
        return then(self._meant(), Step(Op.QUERY, type="name")) if self._is_open else self._yes_or_no()

    def any_of(self, things: list[int]) -> Program:
        return then(self._found(things[0]), _EXIST)

    def _yes_or_no(self) -> Program:
        first, *rest = self.things
        joiner = self._roles[first + 1] if rest and rest[0] == first + 2 else None
        if joiner in (Role.OR, Role.AND):
            one, other = (then(self._found(at, until=at + 1), _EXIST) for at in (first, rest[0]))
            moved = [replace(step, inputs=tuple(len(one) + at for at in step.inputs)) for step in other]
            return (*one, *moved, Step(Op(joiner), (len(one) - 1, len(one) + len(other) - 1)))
        end = self.things[-1] + 1
        is_clause = self._roles[end : end + 1] == [Role.JOINER] or self._opens_clause(end - 1)
        # Of a thing that is taken to be there, a faint sighting is enough to judge by.
        if self._mention(first).definite and not is_clause:
            stated = self._stated(end, len(self._parts), None)
            stated = [step for step in stated if not (rest and step.type in _AXES)]
            if stated:
                surest = min(stated, key=lambda step: step.type != "color")
                return then(self._found(first, until=end), replace(surest, op=Op.VERIFY))
        return self.any_of(self.things)

    def _meant(self) -> Program:
        """What an open question asks for the name of."""
        first, last = self.things[0], self.things[-1]
        names_its_kind = self._roles[first - 1] in (Role.WHAT, Role.SORT_OF) and first > 0
        others = self.things[1:] if names_its_kind else self.things
        kind = self._name(first) if names_its_kind else "person" if Role.WHO in self._roles else _ANY
        # In "What is in the bowl that looks black?", the relation comes before the thing.
        leads = others and self._link(first + 1 if names_its_kind else 0, others[0])
        link = "" if self._opens_clause(last) else self._link(last + 1, len(self._parts))
        if others and not leads and link:  # "What is he holding?"
            kind = "clothing" if (kind, link) == (_ANY, "wearing") else kind
            until = next(at for at in range(last + 1, len(self._parts)) if self._links(self._parts[at]))
            return then(self._found(others[0], until=until), Step(Op.RELATE, name=kind, values=(link,)))
        if others and not names_its_kind and (link := self._link(0, first)):  # "Who wears the hat?"
            return then(self._found(first), Step(Op.RELATE, name=kind, values=(link,), named_is_subject=True))
        return self._found(first)

    def _found(self, at: int, until: int | None = None, *, sides: bool = True) -> Program:
        """The thing at this place, narrowed by its qualifiers, its owner and what follows it."""
        mention, until = self._mention(at), len(self._parts) if until is None else until
        following = next((one for one in self.things if at < one < until), None)
        link = self._link(at + 1, following) if following else ""
        negated = Role.NOT in self._roles[at + 1 : following or until]
        filters = [step for text in mention.qualifiers for step in self._filters(text, _OF_THINGS)]
        filters += self._stated(at + 1, following or until, _OF_THINGS)
        filters = [step for step in filters if sides or step.type not in _AXES]
        if following and link and not negated:
            step = Step(Op.RELATE, name=mention.name, values=(link,), named_is_subject=True)
            return then(self._found(following, until), step, *filters)
        if following and self._opens_clause(following):  # "the hat that the man wears"
            after = next((one for one in self.things if following < one < until), until)
            if link := self._link(following + 1, after):
                step = Step(Op.RELATE, name=mention.name, values=(link,))
                return then(self._found(following, until=following + 1), step, *filters)
        if self._sentence.owners and at == self.things[0]:
            step = Step(Op.RELATE, name=mention.name, values=("of",), named_is_subject=True)
            return then((Step(Op.SELECT, name=self._sentence.owners[0].name),), step, *filters)
        return then((Step(Op.SELECT, name=mention.name),), *filters)

    def _opens_clause(self, at: int) -> bool:
        before = [role for role in self._roles[:at] if role not in (Role.JOINER, Role.THIS)]
        return before[-1:] == [Role.THING]

    def _stated(self, start: int, end: int, types: tuple[str, ...] | None) -> list[Step]:
        """What the words between two places say of a thing."""
        words = [one.text for one in self._parts[start:end] if isinstance(one, Token)]
        steps = [step for word in words if not word.endswith(" of") for step in self._filters(word, types)]
        return [replace(step, negated=Role.NOT in self._roles[start:end]) for step in steps]

    def _filters(self, text: str, types: tuple[str, ...] | None) -> list[Step]:
        """A side, or an attribute of one of these types. None stands for all that can be guessed."""
        for type_ in types or ("color", *common_sense().attributes):
            if type_ in self._types_of(text):
                return [Step(Op.FILTER, type=type_, values=(_ADJECTIVES.get(text, text),))]
        return [
            Step(Op.FILTER, type=_SIDES[word], values=(word,)) for word in text.split() if word in _SIDES
        ][:1]

    def _types_of(self, word: str) -> frozenset[str]:
        return self._vocabulary.types_of(_ADJECTIVES.get(word, word))

    def _link(self, start: int, end: int) -> str:
        """The relation that the words between two places state, if any."""
        between = [part for part in self._parts[start:end] if isinstance(part, Token)]
        said = " ".join(part.text for part in between if self._links(part))
        if _OF_THE_PHOTO.search(" ".join(part.text for part in between)):
            return ""
        if side := re.search(r"\b(left|right)\b.* of$", said):
            return LEFT_OF if side[1] == "left" else RIGHT_OF
        return next((_VERBS[part.lemma] for part in between if part.lemma in _VERBS), said)

    def _links(self, part: Part) -> bool:
        if not isinstance(part, Token) or part.lemma in _IDLE_VERBS:
            return False
        return part.role in _LINKING or Role.RELATION in part.roles

    def _before(self, at: int) -> str:
        return " ".join(part.text for part in self._parts[max(0, at - 2) : at] if isinstance(part, Token))

    def _mention(self, at: int) -> Mention:
        mention = self._sentence.mention_at(at)
        assert mention
        return replace(mention, name=self._name(at))

    def _name(self, at: int) -> str:
        """As it was typed, if programs know that word: "table" is wider than the lexicon's "dining table"."""
        name, vocabulary = getattr(self._parts[at], "name", ""), self._vocabulary
        typed = (vocabulary.singular(one.text) for one in self._sentence.tokens if one.lemma == name)
        known = (one for one in (*typed, name, *self._lexicon.accepted(name)) if one in vocabulary.nouns)
        return _ANY if name == "object" else next(known, name)
