from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perturb.core.records import ImageRef, Photo
from perturb.core.registry import READERS
from perturb.core.rejects import Reason, Refusal
from perturb.language.claims import ANYTHING, SCENE, Ask, Claims, ColourAsk, Mention
from perturb.language.lexicon_files import load_lexicon
from perturb.language.reading import PhotoReader, reader_name
from perturb.language.validation import validated

GUARDS = ("needs_looks", "needs_surroundings", "needs_others", "handed")
BOLD = Claims(
    ask=Ask.ATTRIBUTE, target=Mention("dog"), colour_words=frozenset(), **dict.fromkeys(GUARDS, False)
)


def checked(text, answer, **fields):
    return validated(replace(BOLD, **fields), text, answer, load_lexicon())


@pytest.mark.parametrize(
    ("text", "answer", "missed"),
    [
        ("How big is the dog by the Fire Hydrants?", "small", {"fire hydrant"}),
        ("What does the dog chase?", "frisbee", {"frisbee"}),
        ("How big is the cat's dog?", "small", {"cat"}),
        ("How big is the dog by the hot dog?", "small", {"hot dog"}),
        ("How big is the dog by the train?", "small", {"train"}),
        ("How big is the puppy?", "small", set()),
        ("How big is the pizza dog?", "small", set()),
        ("How does the dog look?", "orange", set()),
        ("", "a dog under an umbrella", {"umbrella"}),
    ],
)
def test_a_noun_that_the_reader_missed_comes_to_matter(text, answer, missed):
    assert checked(text, answer).maybe == missed


def test_colours_and_sides_are_taken_from_the_words():
    assert checked("How big is the red dog?", "Blue").colour_words == {"red", "blue"}
    assert checked("How big is the red dog?", "small", colour_words=None).colour_words is None
    assert checked("How big is the dog on the left?", "small").handed
    assert checked("", "a dog on the left").handed
    assert checked("How big is the dog?", "small") == BOLD


@pytest.mark.parametrize(
    ("answer", "fields"),
    [
        ("3", {"ask": Ask.COUNT, "count": 2}),
        ("twenty one", {"ask": Ask.COUNT, "count": 1}),
        ("No.", {"yes_or_no": True}),
        ("yes, it is", {"yes_or_no": True, "denied": True}),
        ("yes", {}),
        ("big", {"others": tuple(Mention(f"dog {n}") for n in range(50))}),
        ("big", {"maybe": frozenset({"x" * 1000})}),
        ("big", {"target": Mention("dog", at_least=-1)}),
    ],
)
def test_a_reading_against_the_answer_or_out_of_bounds_is_refused(answer, fields):
    assert checked("The dog?", answer, **fields).reason is Reason.BAD_READING


@pytest.mark.parametrize(
    ("answer", "fields", "is_kept"),
    [
        ("just two", {"ask": Ask.COUNT, "count": 2}, True),
        ("none", {"ask": Ask.COUNT, "count": 0}, True),
        ("puppies", {"ask": Ask.IDENTITY}, True),
        ("pipettes", {"ask": Ask.IDENTITY, "target": Mention("pipette")}, True),
        ("no collar", {}, True),
        ("several", {"ask": Ask.COUNT, "count": 2}, False),
        ("cat", {"ask": Ask.IDENTITY}, False),
        ("animal", {"ask": Ask.IDENTITY}, False),
    ],
)
def test_a_reading_that_the_answer_does_not_bear_out_changes_no_answer(answer, fields, is_kept):
    claims = checked("The dog?", answer, **fields)
    assert (claims.ask is not Ask.OTHER) == is_kept
    assert is_kept or (claims.maybe >= ANYTHING and all(getattr(claims, name) for name in GUARDS))


NAMES = st.sampled_from(["dog", "cat", "animal", "object", "person", "couch", "pipette", SCENE])
WORDS = "dog cats couch pizza box orange red left yes no 0 2 two is the a 's , ? sign perro 狗 ² \u0663"
TEXTS = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=6).map(" ".join)
MENTIONS = st.builds(Mention, NAMES, at_least=st.integers(0, 3))
COLOURS = st.frozensets(st.sampled_from(["red", "blue"]))
FLAGS = (*GUARDS, "yes_or_no", "denied", "points_at_target", "located", "bound")
CLAIMS = st.builds(
    Claims,
    target=MENTIONS,
    others=st.lists(MENTIONS, max_size=2).map(tuple),
    maybe=st.frozensets(NAMES, max_size=2),
    options=st.frozensets(NAMES, max_size=2),
    kind=st.none() | NAMES,
    count=st.none() | st.integers(0, 2),
    colour_ask=st.none() | st.just(ColourAsk("red")),
    colour_words=st.none() | COLOURS,
    disputed=st.none() | st.just("happy"),
    **dict.fromkeys(FLAGS, st.booleans()),
)


@settings(max_examples=400)
@given(CLAIMS, TEXTS, TEXTS)
def test_the_validator_never_makes_a_reading_less_safe(claims, text, answer):
    safer = validated(claims, text, answer, load_lexicon())
    if isinstance(safer, Refusal):
        return
    assert safer.names >= claims.names - {SCENE}
    assert set(claims.present) <= set(safer.present) <= {*claims.present, Mention(SCENE)}
    assert all(getattr(safer, name) >= getattr(claims, name) for name in (*GUARDS, "points_at_target"))
    assert safer.bound <= claims.bound and safer.disputed == claims.disputed
    assert safer.colour_words is None or safer.colour_words >= claims.colour_words
    unwidened = replace(safer, maybe=claims.maybe, colour_words=claims.colour_words, handed=claims.handed)
    if unwidened != claims:
        assert (safer.ask, safer.count, safer.colour_ask) == (Ask.OTHER, None, None)
        assert safer.maybe >= ANYTHING and all(getattr(safer, name) for name in GUARDS)


class CarelessReader:
    calls = 0

    def __init__(self, lexicon):
        pass

    def read(self, text, answer):
        CarelessReader.calls += 1
        return BOLD


def test_another_package_s_reader_is_validated_and_asked_once(monkeypatch):
    monkeypatch.setitem(READERS.own, "careless", f"{__name__}:CarelessReader")
    reader = PhotoReader("careless", load_lexicon())
    for name in "ab":
        assert reader.of(Photo(name, ImageRef(name))).read("How big is the cat?", "small").maybe == {"cat"}
    assert CarelessReader.calls == 1


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("rules", "rules"),
        ("openai:org/m@v2@https://localhost/v1?key=k", "openai:org/m@v2"),
        ("hf:org/model", "hf:org/model"),
        ("hf:/home/me/model", "hf:model"),
        ("python:/home/me/mine.py:read", "python:mine.py:read"),
        ("file:/home/me/readings.jsonl", "file:readings.jsonl"),
    ],
)
def test_a_reader_is_named_without_its_place(spec, name):
    assert reader_name(spec) == name
