from collections import Counter

import pytest
import torch

from perturb.core.errors import InputError
from perturb.sources.visdial import Dialog, Round, read_dialogs
from vqa_models.dialog.candidates import visdial_json
from vqa_models.dialog.embedders import DEFAULT_ENCODER, Glove, SentenceEncoder
from vqa_models.dialog.follow_ups import with_follow_ups

CPU = torch.device("cpu")


class NumberLine:
    """A question lies at its first number."""

    def embed(self, questions, answers):
        return torch.tensor([[float(text.split()[0])] for text in questions]), torch.zeros(len(answers), 1)


def dialogs(count=150):
    """Dialog n opens at n, goes on with its own question right beside that, and ends with a popular one."""
    return [
        Dialog(
            str(n),
            "",
            tuple(Round(text, "yes") for text in (f"{n} opens", f"{n}.1 follows", f"{n % 30} ends")),
        )
        for n in range(count)
    ]


def test_candidates_are_the_right_the_plausible_the_popular_and_random_ones(tmp_path):
    built = with_follow_ups(dialogs(), NumberLine(), 0, CPU)
    assert not any(dialog.rounds[0].question_options for dialog in built)
    later = [one for dialog in built for one in dialog.rounds[1:]]
    assert {len(set(one.question_options)) for one in later} == {100}
    assert max(Counter(one.question_options.index(one.question) for one in later).values()) < 15
    # The 50 nearest rounds to dialog 0's first are the two of each of dialogs 1 to 25, and none of its own.
    expected = {f"{n}.1 follows" for n in range(26)} | {f"{n} ends" for n in range(30)}
    assert expected < set(built[0].rounds[1].question_options)
    reseeded = [with_follow_ups(dialogs(), NumberLine(), seed, CPU)[0].rounds[1] for seed in range(1, 5)]
    assert set.intersection(*(set(one.question_options) for one in reseeded)) == expected

    (tmp_path / "q.json").write_bytes(visdial_json(built))
    assert read_dialogs(str(tmp_path / "q.json")) == built
    first, second = (question for _, question in built[7].questions())
    assert (first.text, first.answer, first.history) == ("7 opens yes", "7.1 follows", ())
    assert [turn.question for turn in second.history] == ["7 opens"]


def test_too_few_questions_are_refused():
    with pytest.raises(InputError, match="give more dialogs"):
        with_follow_ups(dialogs(20), NumberLine(), 0, CPU)


@pytest.mark.parametrize("start", ["", "\ufeff", "4 2\r\n"])
def test_glove_keeps_three_words_and_averages_the_rest(tmp_path, start):
    (tmp_path / "glove.txt").write_text(f"{start}is 1 0\r\nit 0 1\n\nred 2 2\nred . 9 9\nbig 4 0\n")
    questions, answers = Glove(str(tmp_path / "glove.txt")).embed(
        ["Is it so big, red?", "it"], ["big red", "eh"]
    )
    assert questions.tolist() == [[1, 0, 0, 1, 0, 0, 3, 1], [0, 1, 0, 0, 0, 0, 0, 0]]
    assert answers.tolist() == [[3, 1], [0, 0]]


@pytest.mark.parametrize(
    ("text", "message"), [("is 1 0\nit 1\n", "line 2"), ("is a b", "line 1"), ("x 1", "no word")]
)
def test_a_damaged_glove_file_is_refused(tmp_path, text, message):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        Glove(str(tmp_path / "glove.txt")).embed(["is it"], [])


@pytest.mark.integration
def test_the_sentence_encoder_puts_like_questions_together():
    asked = ["is it sunny", "what breed is the dog", "is the weather nice"]
    questions, answers = SentenceEncoder(DEFAULT_ENCODER, CPU).embed(asked, ["yes"])
    assert len(answers) == 1 and questions[0] @ questions[2] > questions[0] @ questions[1] + 0.2
