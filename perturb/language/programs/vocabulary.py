"""What programs take for granted: categories, attribute types and which words mean the same."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cache

from pydantic import BaseModel

from perturb.core.hashing import digest
from perturb.language.sections import Groups, inverted

_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"))


class GqaEntries(BaseModel, frozen=True, extra="forbid"):
    """The sections under `gqa:` in a lexicon file. docs/gqa.md explains each."""

    categories: Groups = {}
    synonyms: list[list[str]] = []
    plurals: dict[str, str] = {}
    anything: list[str] = []
    broad: list[str] = []
    plentiful: list[str] = []
    lesser_places: list[str] = []
    plain_types: list[str] = []
    attribute_types: Groups = {}
    attribute_synonyms: list[list[str]] = []
    comparatives: Groups = {}
    relation_synonyms: list[list[str]] = []
    converses: list[list[str]] = []
    relation_answers: dict[str, str] = {}
    loose_relations: list[str] = []
    single_relations: list[str] = []
    contacts: list[str] = []
    attachments: list[str] = []


class Fit(IntEnum):
    """How well an object answers to a description. An answer is read from the objects that fit best."""

    EXACT = 0
    CLOSE = 1
    POSSIBLE = 2


class Vocabulary:
    def __init__(self, entries: GqaEntries) -> None:
        self.entries = entries
        self.digest = digest(entries.model_dump())
        self.nouns = frozenset(entries.categories).union(*entries.categories.values(), *entries.synonyms)
        self.relations = frozenset(entries.loose_relations).union(
            entries.single_relations, entries.contacts, *entries.relation_synonyms, *entries.converses
        )
        self._synonyms = _fellows(entries.synonyms)
        self._attribute_synonyms = _fellows(entries.attribute_synonyms)
        self._relation_synonyms = _fellows(entries.relation_synonyms)
        self._converses = {a: b for pair in entries.converses for a, b in zip(pair, pair[::-1], strict=True)}
        self._parents = inverted(entries.categories)
        self._types = inverted(entries.attribute_types)
        self.singular = cache(self._singular)
        self.categories_of = cache(self._categories_of)

    def fit(self, name: str, wanted: str) -> Fit | None:
        """Whether an object called `name` is a `wanted`. A `person` is possibly a `man`."""
        if name == wanted or wanted in self.entries.anything:
            return Fit.EXACT
        if self.is_a(name, wanted):
            return Fit.CLOSE
        return Fit.POSSIBLE if self.is_a(wanted, name) else None

    def is_a(self, name: str, category: str) -> bool:
        return self.singular(category) in self.categories_of(name)

    def is_plural(self, name: str) -> bool:
        return self.singular(name) != name

    def types_of(self, attribute: str) -> frozenset[str]:
        return self._types.get(attribute, frozenset())

    def values_of(self, attributes: Iterable[str], type_: str) -> list[str]:
        return [attribute for attribute in dict.fromkeys(attributes) if type_ in self.types_of(attribute)]

    def same_attributes(self, attribute: str) -> frozenset[str]:
        return self._attribute_synonyms.get(attribute, frozenset({attribute}))

    def same_relations(self, relation: str) -> frozenset[str]:
        return self._relation_synonyms.get(relation, frozenset({relation}))

    def converse(self, relation: str) -> str | None:
        return self._converses.get(relation)

    def _singular(self, name: str) -> str:
        if name in self.entries.plurals or name in self.nouns:
            return self.entries.plurals.get(name, name)
        stems = (name.removesuffix(end) + stem for end, stem in _PLURAL_ENDINGS if name.endswith(end))
        return next((stem for stem in stems if stem in self.nouns), name)

    def _categories_of(self, name: str) -> frozenset[str]:
        """The name itself, its synonyms, and every category above them."""
        found: set[str] = set()
        singular = self.singular(name)
        waiting = [singular, *self._synonyms.get(singular, ())]
        while waiting:
            if (noun := waiting.pop()) not in found:
                found.add(noun)
                waiting += self._parents.get(noun, ())
        return frozenset(found.union(*(self._synonyms.get(noun, ()) for noun in found)))


def _fellows(groups: Iterable[list[str]]) -> dict[str, frozenset[str]]:
    fellows: dict[str, frozenset[str]] = defaultdict(frozenset)
    for group in groups:
        for word in group:
            fellows[word] |= frozenset(group)
    return dict(fellows)
