import pytest
import torch

from perturb.core.errors import InputError
from perturb.core.records import ImageRef, Photo, Question, Turn
from tests.vqa_models.test_dialog_network import ROUND, TINY, WORDS
from vqa_models.checkpoints import TASKS
from vqa_models.dialog.sentences import Sentences
from vqa_models.training.features import Features
from vqa_models.training.running import resolve_settings
from vqa_models.training.task import Example

MODELS = ["dialog-late-fusion", "dialog-hierarchical", "dialog-memory"]
TURNS = (Turn("is it a dog", "yes"), Turn("is it red", "no"))


def scores(model, rounds, image=1.0, **settings):
    torch.manual_seed(0)
    config = TASKS[model].Config(**TINY, **settings)
    network = TASKS[model].Network(config, len(WORDS), 3).eval()
    pictures = torch.tensor([[image, 1, 0]] * len(rounds))
    return network({**Sentences(WORDS, config).batch(rounds), "image": pictures}).detach()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("inputs", ["QH", "QIH"])
def test_an_encoder_reads_each_of_its_inputs(model, inputs):
    usual = scores(model, [ROUND], inputs=inputs)
    for change in ({"query": "is it a dog"}, {"caption": "a red dog"}, {"history": ()}):
        assert not torch.equal(scores(model, [ROUND._replace(**change)], inputs=inputs), usual)
    assert torch.equal(scores(model, [ROUND], image=-3.0, inputs=inputs), usual) == (inputs == "QH")


@pytest.mark.parametrize("model", MODELS)
def test_a_score_depends_on_no_other_round_of_the_batch(model):
    rounds = [
        ROUND,
        ROUND._replace(history=TURNS * 7, options=("no",)),
        ROUND._replace(history=(), caption=None),
    ]
    together = scores(model, rounds)
    for row, one in zip(together, rounds, strict=True):
        assert row[: len(one.options)].tolist() == pytest.approx(scores(model, [one])[0].tolist(), abs=1e-5)
    assert together[1, 1:].isinf().all()


@pytest.mark.parametrize(("model", "minds_order"), [(one, "memory" not in one) for one in MODELS])
def test_only_the_memory_network_ignores_the_order_of_the_rounds(model, minds_order):
    one, other = (scores(model, [ROUND._replace(history=turns)]) for turns in (TURNS, TURNS[::-1]))
    assert torch.allclose(one, other, atol=1e-7, rtol=0) != minds_order


def test_only_late_fusion_does_without_the_history():
    assert torch.equal(*(scores(MODELS[0], [ROUND._replace(history=own)], inputs="Q") for own in ((), TURNS)))
    with pytest.raises(InputError, match="inputs=Q is not allowed"):
        resolve_settings("dialog-memory", "small", {"inputs": "Q"})


def test_training_draws_some_wrong_options_and_validation_takes_all():
    config = TASKS["dialog"].Config(**TINY, inputs="Q", wrong_options=2)
    task = TASKS["dialog"](
        config, {"words": WORDS, "candidates": []}, Features(config.vision, torch.device("cpu"))
    )
    question = Question("1", "is it red", "yes", ("yes",), options=("no", "a", "yes", "dog", "red"))
    examples = [Example(Photo("1", ImageRef("1")), question)]
    batch = task.train().collate(examples)
    assert batch["options"].shape == (1, 3) and WORDS[batch["option"][batch["options"][0, 0], 0]] == "yes"
    assert task.eval().collate(examples)["options"].shape == (1, 5)
