"""Each family of detectors, with tiny random weights, against transformers' own reading of its output."""

import json
from dataclasses import astuple

import pytest
import torch
import transformers as hf
from skimage import data

from perturb.core.errors import InputError
from perturb.core.registry import DETECTORS
from perturb.core.settings import Compute, DetectorSettings
from perturb.imaging.boxes import iou
from perturb.vision.cache import load_detector
from perturb.vision.detection import Thresholds

PHOTO = data.chelsea()[:240, :320].copy()
LABELS = {0: "sofa", 1: "tvmonitor", 2: "cat"}
LAYERS = {"encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "a", "photo", "of", "cat", "hot", "dog"]
TOWER = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def detr():
    backbone = hf.ResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"]
    )
    config = hf.DetrConfig(backbone_config=backbone, d_model=32, num_queries=6, id2label=LABELS, **LAYERS)
    return hf.DetrForObjectDetection(config), hf.DetrImageProcessor(size={"height": 240, "width": 320})


def rt_detr():
    backbone = hf.RTDetrResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_indices=[2, 3, 4]
    )
    sizes = {"encoder_in_channels": [8] * 3, "encoder_hidden_dim": 32, "decoder_in_channels": [32] * 3}
    config = hf.RTDetrConfig(
        backbone_config=backbone, d_model=32, num_queries=6, id2label=LABELS, **sizes, **LAYERS
    )
    return hf.RTDetrForObjectDetection(config), hf.RTDetrImageProcessor(size={"height": 64, "width": 64})


def owlv2():
    letters = [*"abcdefghijklmnopqrstuvwxyz"]
    pieces = ["!", *letters, *(f"{one}</w>" for one in letters), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = hf.CLIPTokenizer(
        vocab={piece: n for n, piece in enumerate(pieces)}, merges=[], pad_token="!", model_max_length=24
    )
    text = TOWER | {"vocab_size": len(pieces), "max_position_embeddings": 24}
    config = hf.Owlv2Config(
        text_config=text, vision_config=TOWER | {"image_size": 64, "patch_size": 16}, projection_dim=16
    )
    images = hf.Owlv2ImageProcessor(size={"height": 64, "width": 64})
    return hf.Owlv2ForObjectDetection(config), hf.Owlv2Processor(images, tokenizer)


def grounding_dino():
    backbone = hf.SwinConfig(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4])
    # The network tells the phrases apart by the id that BERT gives a full stop.
    vocab = {word: n for n, word in enumerate(WORDS)} | {"[CLS]": 101, "[SEP]": 102, ".": 1012}
    text = hf.BertConfig(vocab_size=1013, **TOWER)
    config = hf.GroundingDinoConfig(
        backbone_config=backbone, text_config=text, d_model=32, num_queries=6, max_text_len=8, **LAYERS
    )
    images = hf.GroundingDinoImageProcessor(size={"height": 256, "width": 320})
    processor = hf.GroundingDinoProcessor(images, hf.BertTokenizer(vocab=vocab))
    return hf.GroundingDinoForObjectDetection(config), processor


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Saves a family's tiny model, and loads it by its folder alone, reporting whatever it scores."""

    def save(make, name):
        torch.manual_seed(0)
        model, processor = make()
        if make is owlv2:  # At its first weights, every box has no size and every score is 0 or 1.
            for weight in (*model.box_head.parameters(), *model.class_head.parameters()):
                weight.data *= 0.02
        for part in (model.eval(), processor):
            part.save_pretrained(tmp_path / name)
        monkeypatch.setattr(DETECTORS[name], "thresholds", Thresholds.all_at(0))
        settings = DetectorSettings(model=str(tmp_path / name))
        return load_detector(settings, Compute(device="cpu", cache=str(tmp_path))), model, processor

    return save


def assert_same_best(ours, theirs, label=None):
    scores = theirs["scores"] if label is None else theirs["scores"] * (theirs["labels"] == label)
    best = scores.argmax()
    box = theirs["boxes"][best].clamp(min=0).minimum(torch.tensor([320, 240] * 2)).tolist()
    assert ours[0].score == pytest.approx(float(scores[best]), abs=1e-3)
    assert iou(ours[0].box_xyxy, box) > 0.8


@pytest.mark.parametrize(("make", "name"), [(detr, "detr"), (rt_detr, "rt-detr")])
@torch.inference_mode()
def test_a_closed_set_detector_knows_its_labels_by_the_lexicons_names(saved, make, name):
    detector, model, processor = saved(make, name)
    assert [detector.knows(one) for one in ("couch", "tv", "cat", "dog")] == [True, True, True, False]
    output = model(**processor(PHOTO, return_tensors="pt"))
    theirs = processor.post_process_object_detection(output, 0.0, [(240, 320)])[0]
    label = int(theirs["labels"][theirs["scores"].argmax()])
    found = detector.detect(PHOTO, ["dog", ("couch", "tv", "cat")[label]], 320)
    assert_same_best(found, theirs, label)
    assert {one.name for one in found} == {("couch", "tv", "cat")[label]}
    assert detector.detect(PHOTO, ["dog"], 320) == []


@torch.inference_mode()
def test_owlv2_undoes_its_padding(saved):
    detector, model, processor = saved(owlv2, "owlv2")
    output = model(**processor(images=PHOTO, text=[["a photo of a cat"]], return_tensors="pt"))
    theirs = processor.post_process_grounded_object_detection(output, 0.0, [(240, 320)])[0]
    on_photo = theirs["boxes"][:, 1] < 230
    found = [one for one in detector.detect(PHOTO, ["cat"], 320) if one.box_xyxy[1] < 230]
    assert_same_best(found, {key: theirs[key][on_photo] for key in ("scores", "boxes")})


@torch.inference_mode()
def test_grounding_dino_scores_each_name_by_its_own_words_in_captions_that_fit(saved):
    detector, model, processor = saved(grounding_dino, "grounding-dino")
    output = model(**processor(images=PHOTO, text="hot dog . cat .", return_tensors="pt"))
    by_token = output.logits[0].sigmoid()
    found = detector.detect(PHOTO, ["hot dog", "cat", "dog"], 320)
    best = {name: max(one.score for one in found if one.name == name) for name in ("hot dog", "cat", "dog")}
    assert best["cat"] == pytest.approx(float(by_token[:, 4].max()), abs=1e-3)
    assert best["hot dog"] == pytest.approx(float(by_token[:, 1:3].mean(1).max()), abs=1e-3)
    assert best["dog"] == detector.detect(PHOTO, ["dog"], 320)[0].score


@pytest.mark.parametrize("name", ["detr", "rt-detr", "owlvit", "owlv2", "grounding-dino"])
def test_thresholds_rise(name):
    levels = astuple(DETECTORS[name].thresholds)
    assert list(levels) == sorted(set(levels)) and levels[-1] < 1


def test_weights_of_another_kind_are_refused_by_name(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"}))
    with pytest.raises(InputError, match=r"is a bert model.*DETR, RT-DETR"):
        load_detector(DetectorSettings(model=str(tmp_path)), Compute())
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "detr", "id2label": LABELS}))
    with pytest.raises(InputError, match="is a detr model, not rt-detr"):
        DETECTORS["rt-detr"](DetectorSettings(model=str(tmp_path)), Compute())._model  # noqa: B018
