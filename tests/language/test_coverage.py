"""The reader against 300 questions whose readings were written without sight of its rules."""

import json
from pathlib import Path

import pytest

from perturb.language.claims import Ask, Claims
from perturb.language.lexicon_files import load_lexicon
from perturb.language.readers.rules import RuleReader

LEXICON = load_lexicon()
RIGHT = [json.loads(line) for line in Path(__file__).with_name("readings.jsonl").read_text().splitlines()]


def is_among(thing, names):
    """A compound counts under its last word: "hydrant" for "fire hydrant"."""
    own = LEXICON.class_of(thing)
    return any(LEXICON.may_be(own, name) or name.split()[-1] == thing for name in names)


def is_whole(claims):
    return claims.ask is not Ask.OTHER


def asks_rightly(claims, right):
    return claims.ask == right["ask"] and is_among(right["target"] or "", [claims.target.name])


def names_all(claims, right):
    return all(is_among(thing, claims.names) for thing in right["things"])


def allows_removal(claims):
    return not (claims.rests_on_unnamed or "object" in claims.names)


def allows_newcomer(claims):
    return not ("object" in claims.names or claims.points_at_target or claims.is_open)


# Of the readings that pass the first test, how many there are at least, and how many of them may be wrong.
MEASURES = {
    "things": (lambda claims: True, names_all, 300, 5),
    "ask and target": (is_whole, asks_rightly, 163, 10),
    "removal": (allows_removal, lambda _, right: right["may_remove"], 218, 7),
    "newcomer": (allows_newcomer, lambda _, right: right["may_add"], 260, 9),
    "scene": (
        lambda claims: not claims.needs_surroundings,
        lambda _, right: right["may_swap_scene"],
        145,
        14,
    ),
}


@pytest.mark.parametrize("measure", MEASURES)
def test_coverage_and_precision(measure):
    applies, is_right, least, most_wrong = MEASURES[measure]
    read = RuleReader(LEXICON).read
    readings = [(read(one["question"], one["answer"]), one) for one in RIGHT]
    given = [(claims, right) for claims, right in readings if isinstance(claims, Claims) and applies(claims)]
    wrong = [right["question"] for claims, right in given if not is_right(claims, right)]
    print(f"{measure}: {len(given)} of {len(RIGHT)} read, {len(wrong)} wrong", *wrong, sep="\n  ")
    assert len(given) >= least
    assert len(wrong) <= most_wrong
