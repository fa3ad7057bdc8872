import numpy as np
import pytest
import torch
from skimage import data

from perturb.core.errors import InputError
from perturb.core.settings import Compute, SegmenterSettings
from perturb.vision.segmenters.sam import Sam, tidy
from perturb.vision.weights import made_once
from tests.official_sam import save_official

CPU = Compute(device="cpu")


def load_segmenter(settings, compute):
    """With its network, and with no cache of its masks."""
    sam = made_once(Sam, settings, compute)
    assert sam._network
    return sam


def load(model, size=128):
    return load_segmenter(SegmenterSettings(model=str(model), size=size), CPU)


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    from transformers import SamConfig, SamModel

    torch.manual_seed(0)
    vision = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "mlp_dim": 128}
    config = SamConfig(
        vision_config=vision | {"global_attn_indexes": [1], "output_channels": 32, "num_pos_feats": 16},
        prompt_encoder_config={"hidden_size": 32},
        mask_decoder_config={"hidden_size": 32},
    )
    model = SamModel(config)
    for name, parameter in model.named_parameters():
        if "norm" not in name:
            torch.nn.init.normal_(parameter, std=0.3 if "pos" in name else 0.1)
    folder = tmp_path_factory.mktemp("sam")
    model.save_pretrained(folder / "hub")
    return folder / "hub", save_official(model, folder / "any_name.pth")


@pytest.mark.parametrize("size", [64, 240])
def test_both_layouts_give_the_same_masks_from_the_same_weights(tiny, size):
    boxes = [(20, 30, 300, 200), (150.5, 10, 451, 300)]
    ours, theirs = (load(model, size).segment(data.chelsea(), boxes) for model in tiny)
    for first, second in zip(ours, theirs, strict=True):
        assert 0.02 < first.mean() < 0.9
        assert iou(first, second) > 0.995


def test_a_model_loads_once_whatever_the_other_compute_settings(tiny):
    settings = SegmenterSettings(model=str(tiny[1]), size=128)
    assert load_segmenter(settings, CPU) is load_segmenter(settings, Compute(device="cpu", workers=3))


def test_half_precision_stays_close(tiny):
    for model in tiny:
        settings = SegmenterSettings(model=str(model), size=64)
        full, half = (
            load_segmenter(settings, compute).segment(data.chelsea(), [(20, 30, 300, 200)])[0]
            for compute in (CPU, Compute(device="cpu", precision="bfloat16"))
        )
        assert iou(full, half) > 0.9


class BoxPainter:
    """Segments exactly the box that it is given."""

    passes = 0

    def encode(self, pixels):
        self.passes += 1
        return pixels

    def decode(self, embedding, boxes_xyxy, several):
        centres = torch.arange(embedding.shape[-1] // 4) * 4 + 2
        x0, y0, x1, y1 = boxes_xyxy.T[..., None, None]
        across, down = centres[None, None], centres[None, :, None]
        inside = torch.minimum(torch.minimum(across - x0, x1 - across), torch.minimum(down - y0, y1 - down))
        return inside[:, None].repeat(1, 4 if several else 1, 1, 1)


@pytest.mark.parametrize("shape", [(427, 640), (530, 283), (120, 101)])
@pytest.mark.parametrize("whole", [False, True])
def test_masks_line_up_with_the_photo_after_one_encoder_pass(shape, whole):
    network = BoxPainter()
    boxes = [(index, 40, index + 60, 110) for index in range(40)]
    sam = Sam(SegmenterSettings(size=512), CPU)
    sam._network = network
    masks = sam.segment(np.zeros((*shape, 3), np.uint8), boxes, whole=whole)
    assert network.passes == 1
    for (x0, y0, x1, y1), mask in zip(boxes, masks, strict=True):
        expected = np.zeros(shape, bool)
        expected[y0:y1, x0:x1] = True
        assert iou(mask, expected) > 0.95


def test_boxes_without_area_in_the_photo_give_empty_masks(tiny):
    masks = load(tiny[1]).segment(data.chelsea(), [(9, 9, 9, 90), (500, 0, 600, 90), (90, 90, 9, 9)])
    assert [(mask.shape, mask.any()) for mask in masks] == [((300, 451), False)] * 3
    assert load(tiny[1]).segment(data.chelsea(), []) == []


def test_tidy_drops_specks_and_pinholes_but_keeps_real_parts_and_gaps():
    clean = np.zeros((80, 80), bool)
    clean[:40, :40] = clean[60:70, 60:70] = True
    clean[10:20, 10:20] = clean[0, 5] = False
    noisy = clean.copy()
    noisy[50, 5], noisy[30, 30] = True, False
    assert np.array_equal(tidy(noisy), clean)


def test_wrong_weights_get_one_message(tiny, tmp_path):
    (tmp_path / "short.pth").write_bytes(tiny[1].read_bytes()[:5000])
    torch.save({"weight": torch.zeros(1)}, tmp_path / "other.pth")
    torch.save(torch.nn.Linear(1, 1), tmp_path / "pickled.pth")
    for name in ("short.pth", "other.pth", "pickled.pth"):
        with pytest.raises(InputError, match=f"{name}: not a SAM checkpoint"):
            load(tmp_path / name)
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(InputError, match="it is a bert model"):
        load(tmp_path)


@pytest.mark.integration
def test_real_weights_agree_between_the_libraries_and_with_the_official_predictor(tmp_path):
    from segment_anything import SamPredictor, sam_model_registry
    from transformers import SamModel

    hub_id = "facebook/sam-vit-base"
    checkpoint = save_official(SamModel.from_pretrained(hub_id), tmp_path / "sam.pth")
    photo, boxes = data.coffee(), [(170, 15, 412, 305), (75, 70, 482, 392)]
    small, small_official = (load(model, 512).segment(photo, boxes) for model in (hub_id, checkpoint))
    assert min(map(iou, small, small_official)) > 0.995

    predictor = SamPredictor(sam_model_registry["vit_b"](checkpoint))
    predictor.set_image(photo)
    cup, saucer = (tidy(predictor.predict(box=np.array(box), multimask_output=False)[0][0]) for box in boxes)
    assert min(map(iou, load(hub_id, 1024).segment(photo, boxes), (cup, saucer))) > 0.995
    # The cup is no reference for a smaller size: at 1024 SAM loses its handle and much of its side.
    assert iou(small[1], saucer) > 0.95
