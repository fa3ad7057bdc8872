"""The words that make an answer a guess, a taste, or one of several right ones."""

from perturb.language.grammar.exchange import Exchange
from perturb.language.grammar.tokens import Role, Token

_NEVER_JUDGING = (Role.THING, Role.RELATION, Role.WHERE, Role.TEXT)
_SEEING = ("see", "tell", "make out", "take", "read")
_MOST_COUNTED_ALIKE = 6
_DOINGS = {"action", "contact", "aiming"}
_PLAIN_ANSWER = 3  # Phrases: "red and white".


def judging_words(said: Exchange) -> list[Token]:
    listed = [
        one
        for one in said.asserted
        if one.role not in _NEVER_JUDGING and not said.lexicon.judgements.isdisjoint([one.text, one.lemma])
        if one.role is not Role.VERB or "linking" in one.groups
    ]
    seen = any(one.lemma in _SEEING for one in said.tokens)
    supposed = [] if seen else said.question.having(Role.MODAL, Role.YOU)
    # "How old" asks no more than "old" does.
    reasons = [one for one in said.question.having(Role.WHY) if one.text != "how" or not listed]
    return [*listed, *supposed, *reasons]


def opinion(said: Exchange) -> str | None:
    """A word that asks for more than can be seen."""
    # "The mother" picks somebody out, and "Is she a mother?" is a guess.
    told = [*said.answer.mentions, *(one for one in said.question.mentions if not one.definite)]
    guessed = [one.name for one in told if one.name in said.lexicon.judgements]
    return next(iter([*(one.text for one in judging_words(said)), *guessed]), None)


def disputed(said: Exchange) -> str | None:
    """Why another careful person might answer otherwise."""
    return opinion(said) or next((one.text for one in said.words if _has_rivals(one, said)), _many(said))


def fallible(said: Exchange) -> str | None:
    """Writing, an abstraction, a guess at an action or a likeness, the sky, and a loose or long answer."""
    is_yes_or_no = said.question.roles[:1] in ([Role.BE], [Role.DO], [Role.HAVE])
    roles = {Role.TEXT, Role.NOTION, *((Role.COMPARISON, Role.POSITION) if is_yes_or_no else ())}
    for word in said.words:
        acts = word.role is Role.VERB and word.groups & _DOINGS and "linking" not in word.groups
        guessed = acts and (is_yes_or_no or word.text == "doing")
        if guessed or word.role in roles or word.lemma in said.lexicon.entries.fallible:
            return word.text
    if said.question.having(Role.SORT_OF) and not (said.answer.mentions or said.answer.having(Role.SETTING)):
        return "a loose sort"  # Fried food is also lunch, and fast food.
    return (
        "a long answer" if len(said.answer.tokens) > _PLAIN_ANSWER or said.answer.having(Role.NOT) else None
    )


def _has_rivals(word: Token, said: Exchange) -> bool:
    """A gaze, a place, a person and a purpose can each be told in several ways, as can an idle animal."""
    if word.role in (Role.VERB, Role.WHERE) and word.text in said.lexicon.judgements:
        return True
    if word not in said.question.tokens:
        return False
    if word.text == "doing":
        return any(said.lexicon.is_a(one.name, "animal") for one in said.asked_about)
    return word.text == "for" or (word.role is Role.WHO and Role.OR not in said.question.roles)


def _many(said: Exchange) -> str | None:
    numbers = [one.number for one in said.answer.having(Role.NUMBER)]
    is_few = len(numbers) == 1 and numbers[0] <= _MOST_COUNTED_ALIKE
    return "many" if Role.HOW_MANY in said.question.roles and not is_few else None
