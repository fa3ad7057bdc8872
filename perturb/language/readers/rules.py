"""The default reader. It always says what a question mentions, and what it asks where it knows the form."""

from dataclasses import replace
from functools import cache

from perturb.core.rejects import Reason, Refusal
from perturb.language.claims import SCENE, Ask, Claims, Mention
from perturb.language.grammar.needs import Needs
from perturb.language.grammar.opinions import disputed, fallible
from perturb.language.grammar.sentence import read_sentence
from perturb.language.grammar.tokens import Role, Token, Tokenizer
from perturb.language.grammar.typed import hedge_in, plain, plain_answer, plain_question
from perturb.language.grammar.whole_reading import whole_reading
from perturb.language.lexicon import Lexicon
from perturb.language.sides import is_handed

MAX_WORDS = 80
_MOST_UNKNOWN_THINGS = 2

_tokenizer = cache(Tokenizer)


class RuleReader:
    """Reads English by the lexicon's words and a table of sentence forms."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def read(self, text: str, answer: str) -> Claims | Refusal:
        question = plain_question(text)
        reply = plain_answer(answer, question) if text else plain(answer)
        if not reply or (text and not question):
            return Refusal(Reason.UNKNOWN_FORM)
        if question.count(" ") + reply.count(" ") + 2 > MAX_WORDS:
            return Refusal(Reason.UNKNOWN_FORM, f"over {MAX_WORDS} words")
        asked = _tokenizer(self._lexicon).tokens(question)
        said = [] if reply in ("yes", "no") else self._answer_tokens(reply, asked)
        if unknown := self._unknown([*asked, *said]):
            return Refusal(Reason.UNKNOWN_WORD, " ".join(unknown))
        needs = Needs(read_sentence(asked, self._lexicon), read_sentence(said, self._lexicon), self._lexicon)
        claims = whole_reading(needs, reply) or _partial_reading(needs, reply)
        colours = self._lexicon.entries.attributes["color"]
        return replace(
            claims,
            maybe=claims.maybe | needs.implied,
            needs_others=needs.others,
            needs_surroundings=claims.needs_surroundings or needs.horizon(denied=reply == "no"),
            bound=needs.bound,
            disputed=disputed(needs) or (hedge_in(answer) if text and said else None),
            fallible=fallible(needs),
            colour_words=frozenset(token.text for token in (*asked, *said) if token.text in colours),
            handed=is_handed(text, answer, self._lexicon) if text else is_handed(answer, "", self._lexicon),
        )

    def _answer_tokens(self, reply: str, asked: list[Token]) -> list[Token]:
        """What is read off a sign or a label names no thing in the photo."""
        tokens = _tokenizer(self._lexicon).tokens(reply)
        is_read = any(one.role is Role.TEXT for one in asked) and asked[0].role is not Role.BE
        return [Token(one.text, Role.TEXT) for one in tokens] if is_read else tokens

    def _unknown(self, tokens: list[Token]) -> list[str]:
        """A noun or two can be looked for in the photo. More are another language, or another field."""
        things = [one.text for one in tokens if one.role is Role.THING and not self._lexicon.noun(one.text)]
        words = [one.text for one in tokens if one.role is Role.UNKNOWN]
        too_many = len(things) > _MOST_UNKNOWN_THINGS or 2 * len(things) > len(tokens)
        return [*words, *things] if words or too_many else []


def _partial_reading(needs: Needs, reply: str) -> Claims:
    """The things alone. One is taken to be there only where nothing in the words could deny it."""
    question, answer = needs.question, needs.answer
    doubting = (Role.NOT, Role.OR, Role.MODAL, Role.JOINER)
    denied = reply in ("no", "nothing") or bool(answer.having(Role.NOT))
    counted = Role.HOW_MANY in question.roles and reply == "0"
    affirmed = not (denied or counted or question.having(*doubting))
    present = [
        *(
            one
            for one in (*question.mentions, *question.owners)
            if affirmed or (one.definite and not counted)
        ),
        *(one for one in (*answer.mentions, *answer.owners) if not answer.having(*doubting)),
    ]
    present = [one for one in present if one.name != "object"]
    # A word that was taken for a verb or an adjective may have been a noun after all.
    nouns = (needs.lexicon.noun(one.text) for one in (*question.tokens, *answer.tokens))
    maybe = {noun.name for noun in nouns if noun} | {one.name for one in needs.things}
    compared = any(part.having(Role.COMPARISON, Role.POSITION) for part in (question, answer))
    target, *others = present or [Mention(SCENE)]
    return Claims(
        ask=Ask.OTHER,
        target=target,
        others=tuple(others),
        maybe=frozenset(maybe) - {one.name for one in present},
        yes_or_no=reply in ("yes", "no"),
        denied=denied,
        points_at_target=needs.points,
        located=True,
        open_ended=needs.is_open,
        needs_surroundings=needs.surroundings or needs.points or needs.is_open or compared or not affirmed,
    )
