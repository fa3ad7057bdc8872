"""A question and its answer, taken apart."""

from dataclasses import dataclass
from functools import cached_property

from perturb.language.claims import Mention
from perturb.language.grammar.sentence import Sentence
from perturb.language.grammar.tokens import NAMING, Role, Token
from perturb.language.lexicon import Lexicon


@dataclass(frozen=True)
class Exchange:
    """`question` has no parts for a caption. `answer` has none for a bare "yes" or "no"."""

    question: Sentence
    answer: Sentence
    lexicon: Lexicon

    @property
    def both(self) -> tuple[Sentence, Sentence]:
        return self.question, self.answer

    @cached_property
    def things(self) -> list[Mention]:
        return [one for part in self.both for one in (*part.mentions, *part.owners)]

    @property
    def asked_about(self) -> list[Mention]:
        return [*self.question.mentions, *self.question.owners]

    @cached_property
    def tokens(self) -> list[Token]:
        return [one for part in self.both for one in part.tokens]

    @cached_property
    def words(self) -> list[Token]:
        """Those that are not part of a thing's name: the kitchen of "the kitchen table" is no setting."""
        return [one for part in self.both for one in part.parts if isinstance(one, Token)]

    @cached_property
    def asserted(self) -> list[Token]:
        """The words that claim something. "The little girl" only picks her out, unlike "a little girl"."""
        picking = {
            one
            for part in self.both
            for before, one, after in zip(part.tokens, part.tokens[1:], part.tokens[2:], strict=False)
            if before.text == "the" and one.role is Role.ATTRIBUTE and after.role in NAMING
        }
        qualifiers = {word for one in self.things if not one.definite for word in one.qualifiers}
        rest = (one for one in self.tokens if one.role is Role.FILLER or one.text in qualifiers)
        return [*(one for one in self.words if one not in picking), *rest]
