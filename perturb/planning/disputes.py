"""Answers that one person gave, and that another might well give differently."""

from collections.abc import Sequence

from perturb.core.records import Question, are_votes
from perturb.edits.shared.edit import PhotoContext
from perturb.imaging.colours import basic_colour
from perturb.language.claims import Claims
from perturb.planning.hurried import unconfirmed
from perturb.planning.rows import PlannedRow, with_new_label
from perturb.vision.layout import Layout

_COUNTED_AT_A_GLANCE = 2  # One more where no masks speak against it.
_AT_THE_FRAME = 0.99


def refused_word(question: Question, claims: Claims, photo: PhotoContext) -> str | None:
    """Why the answer is not kept as a label, where the recipe asks for that care and nobody voted on it."""
    if photo.recipe.limits.disputed_answers != "refuse" or are_votes(question.answers, question.voted):
        return None
    if claims.disputed or claims.is_open:
        return claims.disputed or "open question"
    doubt = _count(claims, photo.layout) or _out_of_frame(claims, photo.layout) or _colour(claims, photo)
    return doubt or (unconfirmed(claims, photo) if question.crowd else None)


def undisputed(rows: Sequence[PlannedRow], claims: Claims) -> list[PlannedRow]:
    """The rows of a disputed question that do not rest on its answer, with their controls.

    A new object is no surer an answer to "What is in the foreground?" than the old one was.
    """
    return [] if claims.is_open and not (claims.colours or claims.places) else with_new_label(rows)


def _count(claims: Claims, layout: Layout) -> str | None:
    """A larger number needs masks that agree, of one class: people differ on what counts as furniture."""
    found = layout.matching(claims.target.name)
    agreed = len(found) == claims.count and len({one.name for one in found}) == 1
    at_a_glance = (claims.count or 0) <= _COUNTED_AT_A_GLANCE + (not found)
    return None if agreed or at_a_glance else f"count of {claims.count}"


def _out_of_frame(claims: Claims, layout: Layout) -> str | None:
    """People answer for shoes and legs that the frame cuts off."""
    lexicon = layout.lexicon
    low = [name for name in sorted(claims.names) if lexicon.is_a(name, *lexicon.entries.low_on_the_body)]
    subjects = [
        one for one in layout.instances if any(lexicon.is_a(one.name, *lexicon.hosts_of(n)) for n in low)
    ]
    main = max(subjects, key=layout.share, default=None)
    return low[0] if main and main.box_xyxy[3] >= _AT_THE_FRAME * layout.size_wh[1] else None


def _colour(claims: Claims, photo: PhotoContext) -> str | None:
    """The pixels must plainly show an in-between colour, and must not speak against any other."""
    layout, stated = photo.layout, claims.colour_ask.stated if claims.colour_ask else None
    between = sorted(
        (claims.colour_words or frozenset()).intersection(layout.lexicon.entries.between_colours)
    )
    if not (found := layout.matching(claims.target.name)):
        return next(iter(between), None)
    main = max(found, key=layout.share)
    for word in between:
        seen = photo.details.colouring(main, word)
        if set(map(basic_colour, seen.names)) != {basic_colour(word)} or seen.rival > 0.5 * seen.share:
            return word
    alone = stated and claims.colour_ask and not claims.colour_ask.second
    if alone and stated and not any(photo.details.colouring(one, stated).could_be(stated) for one in found):
        return stated
    return None
