from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.metrics.answers import ABSTAINED, normalise, parse_answer
from perturb.metrics.labels import vqa_accuracy

WHAT, POLAR, COUNT = "What animal is this?", "Is there a dog in the image?", "How many dogs are there?"


@pytest.mark.parametrize(
    ("question", "raw", "expected"),
    [
        (WHAT, "A dog.", "dog"),
        (WHAT, " **Dog**\n", "dog"),
        (WHAT, "Answer: dog", "dog"),
        (WHAT, "It's a dog. It looks happy.", "dog"),
        (WHAT, "The animal in the image is a dog.", "dog"),
        (WHAT, "The image shows a polar bear", "polar bear"),
        (WHAT, "A St. Bernard.", "st bernard"),
        (WHAT, "dogs", "dogs"),
        (WHAT, "It is not a dog.", "not dog"),
        (WHAT, "dog cat horse cow sheep bird", None),
        (WHAT, "", None),
        (WHAT, "None", "none"),
        (WHAT, "I don't know.", ABSTAINED),
        ("What is the man holding?", "The man is holding a tennis racket.", "tennis racket"),
        ("What is the man doing?", "He is surfing.", "surfing"),
        ("What does the sign say?", "No parking", "no parking"),
        ("What number is on the bus?", "007", "007"),
        ("What time is it?", "It is 10:30.", "10:30"),
        ("What letter is this?", "A", "a"),
        ("Is the dog black or white?", "The dog is black.", "black"),
        ("Is there a cat or a dog?", "Yes, a cat.", "yes"),
        (POLAR, "Yes, there is.", "yes"),
        ("In this room, is there a dog?", "Yes there is", "yes"),
        (POLAR, "No.", "no"),
        (POLAR, "The answer is no.", "no"),
        (POLAR, "There is no dog in the image.", "no"),
        (POLAR, "There isn't a dog.", "no"),
        (POLAR, "There is a dog.", "yes"),
        (POLAR, "There is a cat.", None),
        (POLAR, "eyes", None),
        (POLAR, "nothing", None),
        (POLAR, "yes or no", None),
        (POLAR, "cannot tell", ABSTAINED),
        (POLAR, "No idea.", ABSTAINED),
        (POLAR, "Not sure", ABSTAINED),
        (POLAR, "Unanswerable.", ABSTAINED),
        (COUNT, "Two.", "2"),
        (COUNT, "There are three dogs in the picture.", "3"),
        (COUNT, "There are no dogs.", "0"),
        (COUNT, "None", "0"),
        (COUNT, "1,000", "1000"),
        (COUNT, "2 or 3", None),
        (COUNT, "No.", None),
    ],
)
def test_free_text(question, raw, expected):
    assert parse_answer(raw, question) == expected


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("B", "dog"),
        ("(c)", "2"),
        ("Answer: B.", "dog"),
        ("The answer is A", "cat"),
        ("B. dog", "dog"),
        ("A dog.", "dog"),
        ("It is a dog.", "dog"),
        ("two", "2"),
        ("D", None),
        ("horse", None),
        ("cannot tell", ABSTAINED),
    ],
)
def test_multiple_choice(raw, expected):
    assert parse_answer(raw, WHAT, ("cat", "dog", "2")) == expected


@given(st.text(), st.sampled_from([WHAT, POLAR, COUNT]), st.lists(st.text(), max_size=3))
def test_any_text_gives_an_option_or_no_answer(raw, question, options):
    parsed = parse_answer(raw, question, options)
    assert parsed in {None, ABSTAINED, *map(normalise, options)} if options else parsed != ""


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_normalising_twice_changes_nothing(text):
    assert normalise(normalise(text)) == normalise(text)


@pytest.mark.parametrize("matches", range(11))
def test_vqa_accuracy_is_the_leave_one_out_mean(matches):
    votes = [1] * matches + [0] * (10 - matches)
    by_definition = sum(min(sum(nine) / 3, 1) for nine in combinations(votes, 9)) / 10
    assert vqa_accuracy(matches, 10) == pytest.approx(by_definition)
