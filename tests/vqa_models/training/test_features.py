import pytest
import torch

from perturb.core.errors import InputError
from perturb.vision.arithmetic import arithmetic
from vqa_models.training import features as module
from vqa_models.training.features import Features
from vqa_models.training.regions import pool_boxes
from vqa_models.training.settings import VisionSettings

CPU = torch.device("cpu")


def test_a_picture_passes_the_backbone_once_for_each_setting(photos, tmp_path, monkeypatch):
    passes, feature_maps = [], module.feature_maps

    def counted(name, images, *rest, **options):
        passes.extend(images)
        return feature_maps(name, images, *rest, **options)

    def features(size=32):
        return Features(VisionSettings(backbone="pixels", size=size), CPU, str(tmp_path))

    monkeypatch.setattr(module, "feature_maps", counted)
    refs, first = [photo.image for photo in photos], features()
    assert first.prepare(refs, lambda _: None) == features().prepare(refs, lambda _: None) == {}
    assert torch.equal(features().of_file(refs[0]).vectors, first.of_file(refs[0]).vectors)
    assert len(passes) == len(refs)
    for file in tmp_path.rglob("*.safetensors"):
        file.write_bytes(b"damaged")
    assert torch.equal(features().of_file(refs[0]).vectors, first.of_file(refs[0]).vectors)
    assert len(features(64).of_file(refs[0]).vectors) == 64
    assert len(passes) == len(refs) + 2


def test_a_region_is_the_mean_of_what_it_covers():
    grid = torch.tensor([[[0.0, 4.0], [8.0, 12.0]]])
    boxes = torch.tensor([[0, 0, 1, 1], [0.5, 0, 1, 0.5], [0.25, 0.5, 1, 1], [0.3, 0.3, 0.3, 0.3]])
    assert pool_boxes(grid, boxes)[:, 0].tolist() == pytest.approx([6, 4, 32 / 3, 0])


@pytest.mark.integration
@pytest.mark.parametrize(
    ("settings", "shape"),
    [({}, (4, 512)), ({"stage": -2}, (16, 256)), ({"layout": "pooled"}, (1, 512)), ({"stage": 9}, None)],
)
def test_a_timm_backbone_gives_each_layout(photos, settings, shape):
    features = Features(VisionSettings(backbone="resnet18.a1_in1k", size=64, **settings), CPU)
    if shape is None:
        with pytest.raises(InputError, match="cannot give stage 9"):
            features.of_file(photos[0].image)
    else:
        assert features.of_file(photos[0].image).vectors.shape == shape


def test_a_checkpoints_detector_stays_in_float32_on_a_processor_with_bfloat16(monkeypatch):
    monkeypatch.setattr("perturb.vision.arithmetic.processor_flags", lambda: {"avx512_bf16"})
    assert arithmetic(Features(VisionSettings(), torch.device("cpu"))._compute) == "cpu float32"
