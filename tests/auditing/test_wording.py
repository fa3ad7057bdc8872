import pytest

from perturb.auditing.wording import read_verdict


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Correct.", True),
        ('**"correct"**', True),
        ("Verdict: valid", True),
        ("Yes", True),
        ("It's correct because a dog is there.", True),
        ("My answer was wrong. The proposed answer is correct.", True),
        ("<think>Incorrect. No, wait.</think>correct", True),
        ("INCORRECT", False),
        ("No, it is a cat.", False),
        ("The proposed answer is not correct: the correct answer is cat.", False),
        ("The correct answer is cat.", None),
        ("Correct answer: cat", None),
        ("I cannot tell if it is correct.", None),
        ('"correct" or "incorrect"', None),
        ("Correct. Incorrect.", None),
        ("No, correct.", None),
        ("No dog is visible", None),
        ("dog", None),
    ],
)
def test_only_a_plain_verdict_is_read(reply, verdict):
    assert read_verdict(reply, "What animal is this?", "dog") is verdict


@pytest.mark.parametrize(
    ("reply", "label", "verdict"),
    [
        ("No.", "no", None),
        ("Yes.", "no", None),
        ("No.", "unanswerable", None),
        ("No. Correct.", "no", True),
        ("No.", "yes", False),
        ("Yes.", "yes", True),
    ],
)
def test_a_bare_yes_or_no_counts_only_if_it_means_the_same_as_an_answer(reply, label, verdict):
    assert read_verdict(reply, "Is there a dog?", label) is verdict
