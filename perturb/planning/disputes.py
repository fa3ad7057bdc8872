"""Answers that one person gave, and that another might well give differently."""

from perturb.core.records import Question, are_votes
from perturb.edits.shared.edit import PhotoContext
from perturb.imaging.colours import basic_colour
from perturb.language.claims import Claims


def refused_word(question: Question, claims: Claims, photo: PhotoContext) -> str | None:
    """The disputed word, where the recipe keeps no such answer as a label."""
    refuses = photo.recipe.limits.disputed_answers == "refuse"
    return disputed_word(question, claims, photo) if refuses else None


def disputed_word(question: Question, claims: Claims, photo: PhotoContext) -> str | None:
    """A mood, a gaze, a place or an in-between colour, where neither votes nor pixels back the answer."""
    if are_votes(question.answers, question.voted):
        return None
    if claims.disputed:
        return claims.disputed
    between = (claims.colour_words or frozenset()).intersection(photo.layout.lexicon.entries.between_colours)
    return next((word for word in sorted(between) if not _is_borne_out(word, claims, photo)), None)


def _is_borne_out(word: str, claims: Claims, photo: PhotoContext) -> bool:
    if not (found := photo.layout.matching(claims.target.name)):
        return False
    seen = photo.details.colouring(max(found, key=photo.layout.share), word)
    return set(map(basic_colour, seen.names)) == {basic_colour(word)} and seen.rival <= 0.5 * seen.share
