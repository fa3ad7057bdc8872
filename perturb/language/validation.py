"""The check that every reading passes, whoever made it. It can only make a reading license less."""

from dataclasses import replace

from perturb.core.rejects import Reason, Refusal
from perturb.language import plain_words as plain
from perturb.language.claims import ANYTHING, SCENE, Ask, Claims, Mention
from perturb.language.lexicon import Lexicon
from perturb.language.sides import is_handed
from perturb.replies.words import stem

# Each mention may cost a search of the photo.
MOST_MENTIONS = 24
MOST_NAMES = 500
LONGEST_NAME = 60


def validated(claims: Claims, text: str, answer: str, lexicon: Lexicon) -> Claims | Refusal:
    """A reading that the words contradict is refused. One that they do not bear out changes no answer.

    Without a `text`, the `answer` is a caption.
    """
    if problem := _out_of_bounds(claims) or (text and _contradiction(claims, answer)):
        return Refusal(Reason.BAD_READING, problem)
    if not _is_borne_out(claims, text, answer, lexicon):
        claims = _doubted(claims)
    nouns, names = plain.sure_nouns(text, lexicon) | plain.sure_nouns(answer, lexicon), claims.names
    missed = {noun for noun in nouns if not any(lexicon.may_be(noun, name) for name in names)}
    colours = plain.colours_in(f"{text} . {answer}", lexicon)
    return replace(
        claims,
        maybe=claims.maybe | missed,
        colour_words=None if claims.colour_words is None else claims.colour_words | colours,
        handed=claims.handed
        or (is_handed(text, answer, lexicon) if text else is_handed(answer, "", lexicon)),
    )


def _out_of_bounds(claims: Claims) -> str | None:
    mentions = (claims.target, *claims.others)
    if len(set(mentions)) > MOST_MENTIONS or len(claims.names) > MOST_NAMES:
        return "it names too many things"
    if not all(name.strip() and len(name) <= LONGEST_NAME for name in claims.names):
        return "a thing's name is empty or too long"
    if (claims.count or 0) < 0 or any(mention.at_least < 0 for mention in mentions):
        return "a number of things is negative"
    return None


def _contradiction(claims: Claims, answer: str) -> str | None:
    said = plain.polarity(answer)
    # "No one" and "no parking" answer open questions.
    is_polar = plain.is_yes_or_no(answer) or (claims.yes_or_no and said is not None)
    if is_polar and claims.ask is not Ask.COUNT and (not claims.yes_or_no or claims.denied == said):
        return f"the answer is {'yes' if said else 'no'}"
    numbers = plain.numbers_in(answer)
    if _counts(claims) and numbers and claims.count not in {None, *numbers}:
        return f"the answer is not {claims.count}"
    return None


def _is_borne_out(claims: Claims, text: str, answer: str, lexicon: Lexicon) -> bool:
    if claims.count is not None:
        # "Are there two dogs?" has its number in the question.
        numbers = plain.numbers_in(answer if _counts(claims) else f"{text} . {answer}")
        if claims.count not in numbers:
            return False
    if claims.ask is Ask.IDENTITY:
        name, said = claims.target.name, set(map(stem, plain.words_of(answer)))
        named = any(lexicon.is_a(noun, name) for noun in plain.possible_nouns(answer, lexicon))
        return named or said.issuperset(map(stem, plain.words_of(name)))
    return True


def _counts(claims: Claims) -> bool:
    return claims.ask is Ask.COUNT and not claims.yes_or_no


def _doubted(claims: Claims) -> Claims:
    """Its things still matter, and so may any other. Every flag has its safe default."""
    return Claims(
        ask=Ask.OTHER,
        target=claims.target if claims.target_is_present else Mention(SCENE),
        others=claims.others,
        maybe=claims.names - {SCENE} | ANYTHING,
        yes_or_no=claims.yes_or_no,
        denied=claims.denied,
        points_at_target=claims.points_at_target,
        located=True,
        disputed=claims.disputed,
    )
