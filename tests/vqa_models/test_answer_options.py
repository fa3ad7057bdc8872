import random
from collections import Counter
from dataclasses import replace

import pytest
import torch

from perturb.core.errors import InputError
from perturb.sources.visdial import Dialog, Round, read_dialogs
from vqa_models.dialog.answer_options import with_answer_options
from vqa_models.dialog.candidates import Pool, visdial_json
from vqa_models.dialog.embedders import EncodedWords

CPU = torch.device("cpu")


class ByNumber:
    """A question lies at the number that ends it."""

    def embed(self, questions, answers):
        return torch.tensor([[float(text.split()[-1])] for text in questions]), None


def dialogs(count=300):
    def rounds(n):
        return (
            Round(f"what is {n}", f"answer {n}"),
            Round(f"and {n}.1", f"more {n}"),
            Round("is it 9000", "yes"),
        )

    return [Dialog(str(n), "a photo", rounds(n)) for n in range(count)]


def test_options_are_the_right_one_the_plausible_the_popular_and_random_ones(tmp_path):
    made = with_answer_options(dialogs(), ByNumber(), 0, CPU)
    for one in (one for dialog in made for one in dialog.rounds):
        assert (
            len(set(one.options)) == 100
            and one.options[one.answer_index] == one.answer
            and "yes" in one.options
        )
    near = {f"{word} {n}" for word in ("answer", "more") for n in range(189, 212) if n != 200}
    assert near <= set(made[200].rounds[0].options)
    assert len({dialog.rounds[0].answer_index for dialog in made}) > 50
    assert (
        made
        == with_answer_options(dialogs(), ByNumber(), 0, CPU)
        != with_answer_options(dialogs(), ByNumber(), 1, CPU)
    )
    (tmp_path / "made.json").write_bytes(visdial_json(made))
    assert read_dialogs(str(tmp_path / "made.json")) == made


def test_repeated_answers_do_not_use_up_the_plausible_ones():
    answers = ["no" if n % 3 else f"answer {n}" for n in range(3000)]
    given = [Dialog(str(n), "", (Round(f"what is {n}", answer),)) for n, answer in enumerate(answers)]
    made = with_answer_options(given, ByNumber(), 0, CPU)
    assert {f"answer {n}" for n in range(1431, 1570, 3)} <= set(made[1500].rounds[0].options)


def test_a_random_option_comes_as_often_as_it_was_said():
    popular = [f"popular {n}" for n in range(30)] * 200
    pool = Pool([*popular, *["often"] * 100, *(f"rare {n}" for n in range(5000))])
    seen = Counter(text for seed in range(200) for text in pool.candidates("x", [], random.Random(seed)))
    # 69 draws miss one text in 51 with a chance of a quarter.
    assert 130 < seen["often"] < 170 and seen["rare 0"] < 12


def test_options_are_filled_up_where_a_few_answers_make_up_most_rounds():
    pool = Pool([*[f"usual {n}" for n in range(98)] * 1000, "rare", "odd"])
    assert len(set(pool.candidates("usual 0", [], random.Random(0)))) == 100


def test_given_options_stay_and_few_answers_give_few_options():
    given = dialogs(3)
    given[0] = replace(given[0], rounds=(Round("what is 0", "a", ("a", "b"), 0),))
    made = with_answer_options(given, ByNumber(), 0, CPU)
    assert made[0] == given[0] and len(made[1].rounds[0].options) == 6
    with pytest.raises(InputError, match="fewer than two different answers"):
        with_answer_options([Dialog("1", "", (Round("is it 1", "yes"),))], ByNumber(), 0, CPU)


def test_encoded_words_keep_like_words_together():
    class ByLength:
        def embed(self, words, _):
            return torch.tensor([[len(word), 2.0 * len(word), 1.0] for word in words]), None

    vectors = EncodedWords(ByLength(), 1).embed(["a cat", "a dog", "a giraffe"], ["cat"])[0]
    assert (
        vectors.shape == (3, 4)
        and torch.equal(vectors[0], vectors[1])
        and not torch.equal(vectors[0], vectors[2])
    )
