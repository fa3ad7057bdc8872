import io

import pytest
import torch
import transformers as tf
from PIL import Image

from perturb.errors import InputError
from perturb.metrics.grading import graded_table
from perturb_flows.evaluating import evaluate
from tests.colour_world import world_rows
from tests.datasets import make_row, write_dataset
from vqa_models import Request
from vqa_models.settings import ModelSettings
from vqa_models.specs import load_model

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "what", "animal", "is", "this", "dog", "cat", "yes"]
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
SMALL |= {"initializer_range": 0.8}  # Large random weights, so that answers vary with the input.
VISION = {**SMALL, "image_size": 32, "patch_size": 16}
SETTINGS = ModelSettings(device="cpu", max_new_tokens=4)
CHAT = "{% for part in messages[0].content %}{{ part.text or '<image>' }} {% endfor %}"


def tokenizer():
    return tf.BertTokenizer(vocab={word: index for index, word in enumerate(WORDS)})


def vilt():
    config = tf.ViltConfig(**VISION, vocab_size=len(WORDS), id2label=dict(enumerate(WORDS[5:])))
    images = tf.ViltImageProcessor(size={"shortest_edge": 32}, size_divisor=16)
    return tf.ViltForQuestionAnswering(config), tf.ViltProcessor(images, tokenizer())


def blip():
    text = {**SMALL, "vocab_size": len(WORDS), "bos_token_id": 2, "sep_token_id": 3}
    network = tf.BlipForQuestionAnswering(
        tf.BlipConfig(text_config=text, vision_config=VISION, initializer_range=0.8)
    )
    return network, tf.BlipProcessor(tf.BlipImageProcessor(size={"height": 32, "width": 32}), tokenizer())


def llava():
    words = tokenizer()
    words.add_special_tokens({"additional_special_tokens": ["<image>"]})
    config = tf.LlavaConfig(
        vision_config=tf.CLIPVisionConfig(**VISION),
        text_config=tf.LlamaConfig(**SMALL, vocab_size=len(words), pad_token_id=0),
        image_token_index=len(WORDS),
        vision_feature_layer=-1,
    )
    processor = tf.LlavaProcessor(
        tf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32),
        words,
        patch_size=16,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=CHAT,
    )
    return tf.LlavaForConditionalGeneration(config), processor


def save(make, folder, seed=0):
    torch.manual_seed(seed)
    for part in make():
        part.save_pretrained(folder)
    return f"hf:{folder}"


def requests():
    questions = ("what animal is this", "is this dog", "what is this")
    pictures = {colour: Image.new("RGB", (40, 36), colour) for colour in ("red", "blue", "white")}
    return [
        Request(id=colour + text, question=text, prompt=text, image=image, image_sha256=colour)
        for colour, image in pictures.items()
        for text in questions
    ]


@pytest.mark.parametrize("make", [vilt, blip, llava])
def test_batches_and_shared_vision_change_no_answer(make, tmp_path, monkeypatch):
    spec, asked = save(make, tmp_path), requests()
    model = load_model(spec, SETTINGS)
    batched = [*model.answer(asked[:4]), *model.answer(asked[4:])]
    monkeypatch.setattr("vqa_models.hf.share_vision_passes", lambda network: None)
    plain = load_model(spec, SETTINGS)
    assert batched == [plain.answer([request])[0] for request in asked]
    assert len({reply.text for reply in batched}) > 1


def test_each_picture_passes_the_vision_tower_once(tmp_path):
    model, asked, passes = load_model(save(llava, tmp_path), SETTINGS), requests(), []

    def count(module, inputs, output):
        if isinstance(module, torch.nn.Conv2d):
            passes.append(len(output))

    with torch.nn.modules.module.register_module_forward_hook(count):
        model.answer(asked[:4])
        model.answer(asked[4:])
    assert passes == [1, 1, 1]


def test_each_pictures_tokens_pass_the_language_model_once(tmp_path):
    model, shapes = load_model(save(llava, tmp_path), SETTINGS), []

    def note(module, inputs, output):
        if type(module).__name__ == "LlamaMLP":
            shapes.append(tuple(output.shape[:2]))

    with torch.nn.modules.module.register_module_forward_hook(note):
        model.answer(requests())
    # Three pictures of a start token and four patches, then nine questions of up to four words and an end.
    assert shapes[:2] == [(3, 5), (9, 5)]


@pytest.mark.parametrize("make", [vilt, blip, llava])
def test_a_folder_is_evaluated_blind_and_not_and_new_weights_are_noticed(make, tmp_path):
    write_dataset(tmp_path / "d", world_rows(1))
    save(make, folder := tmp_path / "tiny")
    for blind in (False, True):
        assert (
            evaluate(tmp_path / "d", str(folder), blind=blind, settings=SETTINGS.model_dump()).answered == 6
        )
    save(make, folder, seed=1)
    with pytest.raises(InputError, match="revision was"):
        evaluate(tmp_path / "d", str(folder), settings=SETTINGS.model_dump())


def test_a_model_of_another_kind_is_refused(tmp_path):
    tf.BertConfig(**SMALL).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="does not load as"):
        load_model(f"hf:{tmp_path}", SETTINGS).answer(requests())


@pytest.mark.integration
def test_smolvlm_tells_a_cat_from_a_cup(tmp_path):
    from skimage import data

    cat, cup = (Image.fromarray(photo) for photo in (data.chelsea(), data.coffee()))
    asked = [(cat, "Is there a cat?"), (cat, "What animal is this?"), (cup, "Is there a cat?")]
    rows = []
    for (image, question), answer in zip(asked, ("yes", "cat", "no"), strict=True):
        image.save(stream := io.BytesIO(), "PNG")
        cells = {"image": stream.getvalue(), "question": question, "answer": answer}
        rows.append(make_row(source_id=answer, **cells))
    write_dataset(tmp_path, rows)
    done = evaluate(tmp_path, "hf:HuggingFaceTB/SmolVLM-256M-Instruct")
    assert graded_table(tmp_path, done.name)["prediction"].to_pylist() == ["yes", "cat", "no"]
