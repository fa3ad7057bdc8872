import io
import json
from dataclasses import replace

import pytest
import torch
import transformers as tf
from PIL import Image

from perturb import read_answer
from perturb.core.errors import InputError, RunError
from perturb.evaluation.evaluating import evaluate
from perturb.evaluation.prompts import PROMPTS, in_trained_form, render_prompt
from perturb.evaluation.protocol import Exchange
from perturb.evaluation.settings import ModelSettings
from perturb.evaluation.specs import load_model
from perturb.metrics.grading import graded_table
from tests.colour_world import world_rows
from tests.datasets import make_row, write_dataset
from vqa_models import Request
from vqa_models.hf_loading import HubCheckpoint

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
    network.text_decoder.cls.predictions.bias.data[:5] = -100  # A reply of special tokens is no answer.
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


def test_a_second_turn_sees_both_pictures_and_a_head_holds_no_conversation(tmp_path, monkeypatch):
    turns = "{% for turn in messages %}" + CHAT.replace("messages[0]", "turn") + "{% endfor %}"
    monkeypatch.setattr(f"{__name__}.CHAT", turns)
    model, (red, blue, white) = load_model(save(llava, tmp_path / "chat"), SETTINGS), requests()[::3]
    alone, *after = model.answer([white]) + model.answer(
        [replace(white, earlier=Exchange(first, "dog")) for first in (red, blue)]
    )
    # Four patches, the four words of the first question, and the reply.
    assert [one.input_tokens for one in after] == [alone.input_tokens + 9] * 2
    assert after[1] == model.answer([replace(white, earlier=Exchange(blue, "dog"))])[0]
    head = load_model(save(blip, tmp_path / "head"), SETTINGS)
    assert model.reads_prompts and not head.holds_conversations and not head.reads_prompts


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


def llama():
    words = tokenizer()
    words.chat_template = "{% for turn in messages %}{{ turn.content + ' ' }}{% endfor %}"
    return tf.LlamaForCausalLM(tf.LlamaConfig(**SMALL, vocab_size=len(words), pad_token_id=0)), words


def test_a_text_only_chat_model_answers_text_and_refuses_a_picture(tmp_path):
    model = load_model(save(llama, tmp_path), SETTINGS)
    blind = [replace(request, image=None, image_sha256=None) for request in requests()[:3]]
    replies = model.answer(blind)
    assert replies == [model.answer([request])[0] for request in blind]
    assert [reply.input_tokens for reply in replies] == [6, 5, 5] and any(reply.text for reply in replies)
    with pytest.raises(InputError, match="reads only text"):
        model.answer(requests())


def test_a_model_of_another_kind_is_refused(tmp_path):
    tf.BertConfig(**SMALL).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="does not load as"):
        load_model(f"hf:{tmp_path}", SETTINGS).answer(requests())


def restate(folder, file="config.json", **changes):
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | changes))


def test_vilt_loads_under_the_class_name_that_it_was_published_with(tmp_path):
    spec = save(vilt, tmp_path)
    restate(tmp_path, architectures=["ViltForVisualQuestionAnswering"])
    assert load_model(spec, SETTINGS).answer(requests())[0].text in WORDS


def test_a_repositorys_own_code_is_refused_without_a_question(tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda *_: pytest.fail("it asked"))
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="-hf"):
        load_model(f"hf:{tmp_path}", SETTINGS).answer(requests())


@pytest.mark.parametrize(
    ("stated", "has_bfloat16", "expected"),
    [
        ({"torch_dtype": "bfloat16"}, True, torch.bfloat16),
        ({"text_config": {"dtype": "bfloat16"}}, False, torch.float32),
        ({"dtype": "float16"}, True, torch.float16),
    ],
)
def test_a_bfloat16_checkpoint_is_never_run_in_float16(tmp_path, monkeypatch, stated, has_bfloat16, expected):
    monkeypatch.setattr("vqa_models.hf_loading.resolve_device", lambda name: torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bfloat16)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gemma3", **stated}))
    assert HubCheckpoint(str(tmp_path), ModelSettings()).dtype == expected


@pytest.mark.parametrize("make", [vilt, blip, llava])
def test_scores_that_overflowed_stop_the_run(make, tmp_path):
    def broken():
        network, processor = make()
        for weights in network.parameters():
            weights.data.fill_(torch.nan)
        return network, processor

    model = load_model(save(broken, tmp_path), SETTINGS)
    for request in (requests()[0], replace(requests()[0], options=("dog", "cat"), caption="")):
        with pytest.raises(RunError, match="precision=bfloat16"):
            model.answer([request])


def test_weights_that_do_not_fit_name_the_remedy(tmp_path, monkeypatch):
    def too_large(*_):
        raise torch.OutOfMemoryError

    spec = save(llava, tmp_path)
    monkeypatch.setattr(tf.LlavaForConditionalGeneration, "to", too_large)
    with pytest.raises(RunError, match="device_map=auto"):
        load_model(spec, SETTINGS).answer(requests())
    assert (
        load_model(spec, SETTINGS.model_copy(update={"device_map": "auto"}))
        .answer(requests()[:1])[0]
        .input_tokens
    )


def test_a_checkpoints_own_penalty_changes_no_answer(tmp_path):
    spec = save(llava, tmp_path)
    greedy = load_model(spec, SETTINGS).answer(requests())
    restate(tmp_path, "generation_config.json", repetition_penalty=50.0, no_repeat_ngram_size=1)
    assert load_model(spec, SETTINGS).answer(requests()) == greedy


@pytest.mark.parametrize(
    ("model_type", "template", "expected"),
    [
        ("blip-2", PROMPTS["short"], "Question: Is it red? Answer:"),
        ("paligemma", PROMPTS["short"], "answer en Is it red?"),
        ("paligemma", "answer fr {question}", "answer fr Is it red?"),
        ("git", PROMPTS["plain"], "Is it red?"),
    ],
)
def test_models_without_a_chat_template_get_the_prompt_that_they_know(model_type, template, expected):
    request = Request(id="", question="Is it red?", prompt=render_prompt(template, "Is it red?"))
    assert in_trained_form(request, model_type) == expected


def thinker(folder, monkeypatch, thoughts):
    """Its template opens the think block, and the token that closes it is a special one."""

    def make():
        network, processor = llava()
        processor.tokenizer.add_special_tokens({"additional_special_tokens": ["<image>", "</think>"]})
        processor.chat_template = CHAT + "{% if enable_thinking is not false %}<think>\n{% endif %}"
        return network, processor

    def generate(self, input_ids, max_new_tokens, **_):
        thinks = input_ids[0, -2] == WORDS.index("[UNK]")
        said = [*[WORDS.index("cat")] * thoughts, len(WORDS) + 1] if thinks else []
        said = [*said, WORDS.index("dog"), 0][:max_new_tokens]
        return torch.cat([input_ids, torch.tensor([said] * len(input_ids))], 1)

    spec = save(make, folder)
    monkeypatch.setattr(tf.LlavaForConditionalGeneration, "generate", generate)
    return spec


def test_a_thinking_model_gets_room_or_is_told_not_to_think(tmp_path, monkeypatch):
    spec, asked = thinker(tmp_path, monkeypatch, 300), requests()[:1]
    [reply] = load_model(spec, ModelSettings(device="cpu")).answer(asked)
    assert (read_answer(reply.text, "What?"), reply.output_tokens) == ("dog", 16 + 256 + 302)
    assert "max_new_tokens" in load_model(spec, SETTINGS).answer(asked)[0].error
    quick = ModelSettings(device="cpu", extra_body={"chat_template_kwargs": {"enable_thinking": False}})
    assert load_model(spec, quick).answer(asked)[0].text == "dog"


@pytest.mark.integration
@pytest.mark.parametrize("prompt", ["short", "plain"])
@pytest.mark.parametrize("model", ["HuggingFaceTB/SmolVLM-256M-Instruct", "Salesforce/blip-vqa-base"])
def test_a_real_model_tells_a_cat_from_a_cup(tmp_path, model, prompt):
    from skimage import data

    cat, cup = (Image.fromarray(photo) for photo in (data.chelsea(), data.coffee()))
    asked = [(cat, "Is there a cat?"), (cat, "What animal is this?"), (cup, "Is there a cat?")]
    rows = []
    for (image, question), answer in zip(asked, ("yes", "cat", "no"), strict=True):
        image.save(stream := io.BytesIO(), "PNG")
        cells = {"image": stream.getvalue(), "question": question, "answer": answer}
        rows.append(make_row(source_id=answer, **cells))
    write_dataset(tmp_path, rows)
    done = evaluate(tmp_path, f"hf:{model}", prompt=prompt)
    assert graded_table(tmp_path, done.name)["prediction"].to_pylist() == ["yes", "cat", "no"]
