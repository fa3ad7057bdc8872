"""Settling with the photo what the words alone leave open."""

from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from perturb.edits.shared.edit import PhotoContext
from perturb.edits.shared.grounding import ground
from perturb.language.claims import ANYTHING, SCENE, Claims, Mention
from perturb.language.lexicon import Lexicon
from perturb.vision.layout import Layout


def resolved(claims: Claims, photo: PhotoContext) -> Claims:
    """An unknown noun brings in the classes that it is like, and "he" may be the only animal."""
    layout = photo.layout
    marked = {SCENE, *(one.name for one in layout.instances)}
    unknown = [name for name in claims.names - marked if not layout.lexicon.noun(name)]
    classes = sorted({*layout.lexicon.detected, *marked} - {SCENE})
    alike = frozenset(other for name in unknown for other in photo.details.classes_like(name, classes))
    alike |= {
        layout.lexicon.nouns[word].name for name in unknown for word in _spelt_like(name, layout.lexicon)
    }
    if unknown and (claims.denied or claims.count is not None):
        alike |= ANYTHING  # The encoder misses rare words, and a new cat would be one more moggy.
    target, *others = (_with_animal(one, layout) for one in (claims.target, *claims.others))
    # One that cannot be found may be no thing at all, but a mood or a rank.
    unseen = ground((one for one in claims.present if one.name in unknown), claims, layout).lost
    return replace(
        claims,
        target=target,
        others=tuple(others),
        maybe=claims.maybe | alike,
        witnessed=True,
        disputed=claims.disputed or min(unseen, default=None),
    )


@lru_cache(4096)
def _spelt_like(noun: str, lexicon: Lexicon) -> list[str]:
    return get_close_matches(noun, lexicon.nouns, cutoff=0.8)


def _with_animal(mention: Mention, layout: Layout) -> Mention:
    if (
        not mention.pronoun
        or layout.matching("person")
        or layout.unmasked("person", layout.thresholds.likely)
    ):
        return mention
    animals = {one.name for one in layout.matching("animal")}
    return replace(mention, name=min(animals), pronoun=False) if len(animals) == 1 else mention
