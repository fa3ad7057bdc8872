import pytest
import torch

from vqa_models.checkpoints import TASKS
from vqa_models.training.features import Features
from vqa_models.training.regions import cell_boxes
from vqa_models.training.running import resolve_settings

VOCABULARY = {"words": ["<pad>", "<unk>", "what"], "answers": ["yes", "no"]}
BATCH = {
    "words": torch.tensor([[2, 1]]),
    "vectors": torch.linspace(-1, 1, 4 * 48).view(1, 4, 48),
    "boxes": cell_boxes(2, 2)[None],
    "present": torch.ones(1, 4, dtype=torch.bool),
}


def network(model, cache, **settings):
    plain = {"vision.backbone": "pixels", "vision.layout": "grid", "dropout": 0}
    config, _ = resolve_settings(model, "small", plain | settings)
    features = Features(config.vision, torch.device("cpu"), str(cache))
    torch.manual_seed(0)
    return TASKS[model](config, VOCABULARY, features)


@pytest.mark.parametrize("model", ["savqa", "bottom-up", "cnn-lstm"])
@pytest.mark.parametrize("setting", ["embedding_dropout", "feature_dropout"])
def test_dropout_acts_in_training_alone(model, setting, tmp_path):
    usual, restrained = network(model, tmp_path).scores(BATCH)[0], network(model, tmp_path, **{setting: 0.5})
    assert not torch.allclose(restrained.scores(BATCH)[0], usual)
    assert torch.equal(restrained.eval().scores(BATCH)[0], usual)


def test_a_feature_is_scaled_or_dropped_in_all_of_a_pictures_boxes(tmp_path):
    seen = network("savqa", tmp_path, feature_dropout=0.5, feature_scale=0.25).picture(torch.ones(1, 4, 48))
    assert set(seen.flatten().tolist()) == {0, 0.5}
    assert (seen == seen[:, :1]).all()
