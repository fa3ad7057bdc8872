"""What the pipeline knows of things: their names, kinds, parts and look-alikes."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, PositiveFloat

from perturb.core.hashing import digest
from perturb.language.claims import SCENE
from perturb.language.programs.vocabulary import Vocabulary
from perturb.language.sections import Groups, inverted


class Entries(BaseModel, frozen=True, extra="forbid"):
    """The sections of a lexicon file. docs/lexicon.md explains each."""

    kinds: Groups = {}
    synonyms: Groups = {}
    spoken: dict[str, str] = {}
    covers: Groups = {}
    plurals: dict[str, str] = {}
    uncountable: list[str] = []
    groups: list[str] = []
    labels: dict[str, str] = {}
    detected: list[str] = []
    alike: list[list[str]] = []
    parts: Groups = {}
    worn: Groups = {}
    scenery: list[str] = []
    supports: list[str] = []
    carried: list[str] = []
    ridden: list[str] = []
    habitats: Groups = {}
    swaps: list[list[str]] = []
    probed: list[str] = []
    scenes: Groups = {}
    attributes: Groups = {}
    attribute_types: Groups = {}
    verbs: Groups = {}
    implies: Groups = {}
    relations: Groups = {}
    positions: list[str] = []
    comparisons: list[str] = []
    setting: list[str] = []
    whereabouts: list[str] = []
    text: list[str] = []
    notions: list[str] = []
    portions: list[str] = []
    anything: list[str] = []
    plenty: list[str] = []
    orientations: list[str] = []
    of_places: list[str] = []
    ambience: list[str] = []
    minor: list[str] = []
    fillers: list[str] = []
    pictures: list[str] = []
    sort_of: list[str] = []
    handed: list[str] = []
    judgements: list[str] = []
    low_on_the_body: list[str] = []
    fallible: list[str] = []
    between_colours: list[str] = []
    painted: list[str] = []
    painted_if_asked: list[str] = []
    never_painted: list[str] = []
    natural_colours: Groups = {}
    surfaces: dict[str, dict[str, PositiveFloat]] = {}
    surface_names: Groups = {}
    anywhere: list[str] = []


@dataclass(frozen=True, slots=True)
class Noun:
    name: str
    plural: bool


class Lexicon:
    """The ontology that every planner and edit asks what a thing is.

    Things form a graph of kinds: a puppy is a dog, and a dog is both a pet and an animal.
    """

    def __init__(self, entries: Entries, load_gqa: Callable[[], Vocabulary]) -> None:
        self.entries, self._load_gqa = entries, load_gqa
        self.digest = digest(entries.model_dump())
        self.detected = tuple(sorted(set(entries.detected)))
        self.judgements = frozenset(entries.judgements)
        self.nouns = self._index_nouns()
        self._below = {name: _reachable(name, entries.kinds) for name in entries.kinds}
        self._above = inverted(self._below)
        self._hosts = inverted(
            {
                host: self.members_of_any([*entries.parts.get(host, ()), *entries.worn.get(host, ())])
                for host in (*entries.parts, *entries.worn)
            }
        )
        self._related: dict[str, frozenset[str]] = {}

    def noun(self, phrase: str) -> Noun | None:
        return self.nouns.get(phrase)

    def class_of(self, label: str) -> str:
        """The lexicon's name for a dataset's class label, or the tidied label where it has none."""
        if label in self.entries.labels:
            return self.entries.labels[label]
        tidy = " ".join(re.sub(r"[_-]", " ", label.lower()).split())
        return self.nouns[tidy].name if tidy in self.nouns else tidy

    @cached_property
    def gqa(self) -> Vocabulary:
        """GQA's own words and categories, which its programs must be run with to give GQA's answers."""
        return self._load_gqa()

    def class_of_gqa(self, name: str) -> str:
        """The class that a name in a scene graph belongs to: `person` for "skier"."""
        if self.gqa.is_a(name, "person"):
            return "person"
        own = self.class_of(self.gqa.singular(name))
        above = self.kinds_of(own).intersection(self.detected)
        return own if own in above or not above else min(above)

    def members(self, name: str) -> frozenset[str]:
        """`name` and every kind of it."""
        return self._below.get(name) or frozenset([name])

    def members_of_any(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*(self.members(name) for name in names))

    def kinds_of(self, name: str) -> frozenset[str]:
        """`name` and everything that it is a kind of."""
        return self._above.get(name, frozenset()) | {name}

    def is_a(self, name: str, *kinds: str) -> bool:
        return name in kinds or not self._above.get(name, frozenset()).isdisjoint(kinds)

    def may_be(self, name: str, other: str) -> bool:
        """Whether one thing can bear both names: a dog may be a puppy, and is an animal."""
        return name == other or other in self._above.get(name, ()) or name in self._above.get(other, ())

    def related(self, name: str) -> frozenset[str]:
        """Every name whose bearer could be, hold or be taken for a `name`."""
        if name not in self._related:
            same = self.members(name) | self.kinds_of(name)
            groups = (group for group in self.entries.alike if not same.isdisjoint(group))
            self._related[name] = same | self.members_of_any(like for group in groups for like in group)
        return self._related[name]

    def hosts_of(self, name: str) -> frozenset[str]:
        """The kinds of thing that have, or wear, a `name`."""
        return self._hosts.get(name, frozenset())

    def is_scenery(self, name: str) -> bool:
        return name == SCENE or self.is_a(name, *self.entries.scenery)

    def is_support(self, name: str) -> bool:
        return self.is_a(name, *self.entries.supports)

    def is_detected(self, name: str) -> bool:
        """Whether every photo is searched for it, under this name or a broader one."""
        return self.is_a(name, *self.detected)

    def stands_alone(self, name: str) -> bool:
        """Whether it is an object that can have its own mask: no scenery, part, broad kind or new word."""
        if name in self.detected or name not in self.nouns:
            return name in self.detected
        covered = any(self.may_be(name, detected) for detected in self.detected)
        # A tomato need not be on a pizza.
        is_part = bool(self.hosts_of(name)) and not self.is_a(name, "object")
        return not (covered or self.is_scenery(name) or is_part)

    def natural_colours(self, name: str) -> list[str]:
        """Those of the narrowest kind that has any. Empty for a thing that comes in any colour."""
        listed = self.kinds_of(name).intersection(self.entries.natural_colours)
        narrowest = min(listed, key=lambda kind: (len(self.members(kind)), kind), default=None)
        return self.entries.natural_colours[narrowest] if narrowest else []

    def swaps_for(self, name: str) -> frozenset[str]:
        return frozenset(other for group in self.entries.swaps if name in group for other in group) - {name}

    def likely_in_scene(self, category: str | None) -> frozenset[str]:
        words = re.findall(r"[a-z]+", (category or "").lower())
        return self.members_of_any(name for word in words for name in self.entries.scenes.get(word, ()))

    def plural(self, word: str) -> str:
        if word in self.entries.plurals:
            return self.entries.plurals[word]
        if re.search(r"[^aeiou]y$", word):
            return word[:-1] + "ies"
        return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")

    def spoken(self, name: str, *, plural: bool = False) -> str:
        word = self.entries.spoken.get(name, name)
        return self.plural(word) if plural else word

    def asked(self, name: str, *, plural: bool = False) -> str:
        """How a probe names the class, so that it is true of all that the class covers."""
        words = (name, *self.entries.covers.get(name, ()))
        return " or ".join(self.spoken(word, plural=plural) for word in words)

    def accepted(self, name: str, *, plural: bool = False) -> tuple[str, ...]:
        """Every answer that names the class, the best one first."""
        words = [name, *self.entries.synonyms.get(name, ())]
        return tuple(dict.fromkeys([self.spoken(name, plural=plural), *words, *map(self.plural, words)]))

    def _index_nouns(self) -> dict[str, Noun]:
        entries = self.entries
        groups = (entries.kinds, entries.parts, entries.worn)
        names = {*entries.scenery, *entries.detected, *entries.synonyms}
        names.update(name for group in groups for key, values in group.items() for name in (key, *values))
        words = {name: name for name in sorted(names)}
        words.update({word: name for name, synonyms in entries.synonyms.items() for word in synonyms})
        plurals = {self.plural(word): Noun(name, plural=True) for word, name in words.items()}
        return plurals | {word: Noun(name, plural=False) for word, name in words.items()}


def _reachable(start: str, edges: Mapping[str, list[str]]) -> frozenset[str]:
    seen, waiting = {start}, [start]
    while waiting:
        fresh = set(edges.get(waiting.pop(), ())) - seen
        seen |= fresh
        waiting.extend(fresh)
    return frozenset(seen)
