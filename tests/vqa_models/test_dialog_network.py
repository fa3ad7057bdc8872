import pytest
import torch

from perturb.core.records import Turn
from vqa_models.dialog.config import DialogConfig
from vqa_models.dialog.network import FusionNetwork
from vqa_models.dialog.sentences import EMPTY, STOP, DialogTexts, Sentences

WORDS = ["<pad>", "<unk>", "is", "it", "red", "yes", "no", "a", "dog", STOP, EMPTY]
TINY = {"embedding": 4, "hidden": 16, "context_hidden": 16}
ROUND = DialogTexts("is it red", "a dog", (Turn("is it a dog", "yes"),), ("yes", "no", "it is red"))


def scores(rounds, image=1.0, **settings):
    torch.manual_seed(0)
    config = DialogConfig(**TINY, **settings)
    network = FusionNetwork(config, len(WORDS), 3).eval()
    pictures = torch.tensor([[image, 1, 0]] * len(rounds))
    return network({**Sentences(WORDS, config).batch(rounds), "image": pictures}).detach()


@pytest.mark.parametrize("inputs", ["Q", "QI", "QH", "QIH"])
@pytest.mark.parametrize(("hidden_layers", "shared_embeddings"), [(1, False), (2, True)])
def test_a_model_reads_its_inputs_and_no_others(inputs, hidden_layers, shared_embeddings):
    how = {"inputs": inputs, "hidden_layers": hidden_layers, "shared_embeddings": shared_embeddings}
    changed = {
        "Q": [scores([ROUND._replace(query="is it a dog")], **how)],
        "I": [scores([ROUND], image=-3.0, **how)],
        "H": [
            scores([one], **how) for one in (ROUND._replace(caption="a red dog"), ROUND._replace(history=()))
        ],
    }
    for letter, others in changed.items():
        assert all(torch.equal(other, scores([ROUND], **how)) != (letter in inputs) for other in others)


def test_a_score_depends_on_no_other_option_or_round():
    many = tuple(" ".join(WORDS[2 + n // 7**at % 7] for at in range(1 + n % 5)) for n in range(600))
    longer = DialogTexts("a " * 50, None, (Turn("it", "no"),) * 14, many)
    together = scores([longer, ROUND._replace(options=ROUND.options[::-1])])
    assert together[1, :3].tolist() == pytest.approx(scores([ROUND])[0].flip(0).tolist(), abs=1e-5)
    assert together[1, 3:].isinf().all()
    assert together[0, 5:9].tolist() == pytest.approx(
        scores([longer._replace(options=many[5:9])])[0].tolist(), abs=1e-5
    )


def test_the_defaults_are_the_papers_sizes():
    with torch.device("meta"):
        network = FusionNetwork(DialogConfig(), 100, 4096)
    ensemble = 512 + 4096 + 128 + 9 * 128 + 512
    layers = [one for one in (network.first, *network.rest.modules()) if isinstance(one, torch.nn.Linear)]
    assert [layer.in_features for layer in layers] == [ensemble, ensemble // 2, ensemble // 4]
    assert len(network.embeddings) == 1 and not DialogConfig().word_match


def test_a_matching_start_is_the_same_network_begun_on_the_difference_of_question_and_option():
    plain, matching = (
        FusionNetwork(DialogConfig(**TINY, inputs="Q", matching_start=one), len(WORDS), 3).eval()
        for one in (False, True)
    )
    assert repr(plain) == repr(matching)
    rounds = [ROUND._replace(query=text, options=(text,)) for text in ("is it red", "a dog")]
    batch = Sentences(WORDS, plain.config).batch(rounds)
    assert matching(batch).diff(dim=0).abs() < 1e-5 < plain(batch).diff(dim=0).abs()


@pytest.mark.parametrize("punctuation", [False, True])
def test_punctuation_tells_options_apart_and_a_question_mark_changes_nothing(punctuation):
    asked = ROUND._replace(options=("yes it is", "yes, it is"))
    plain, typed = (scores([asked._replace(query=q)], punctuation=punctuation) for q in ("is it", "Is it?"))
    assert torch.equal(plain, typed)
    assert (plain.diff().abs() > 1e-5) == punctuation
