"""Tiny inpainting pipelines with random weights, run by diffusers itself."""

import json

import numpy as np
import pytest
import torch
from skimage import data

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.settings import Compute, InpainterSettings
from perturb.vision.inpainters.diffusion import Diffusion, _strength, load_pipeline
from perturb.vision.inpainters.remove import load_inpainter, remove

pytestmark = pytest.mark.filterwarnings("ignore")

PHOTO = data.coffee()[:283, :427]
MASK = np.zeros((283, 427), bool)
MASK[100:171, 200:333] = True


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    from diffusers import AutoencoderKL, DDIMScheduler, StableDiffusionInpaintPipeline, UNet2DConditionModel
    from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

    torch.manual_seed(0)
    tokens = ["<|startoftext|>", "<|endoftext|>", *"abcdefghijklmnopqrstuvwxyz"]
    small = {"layers_per_block": 1, "norm_num_groups": 4}
    pipeline = StableDiffusionInpaintPipeline(
        vae=AutoencoderKL(
            down_block_types=["DownEncoderBlock2D"] * 4,
            up_block_types=["UpDecoderBlock2D"] * 4,
            block_out_channels=[8] * 4,
            **small,
        ),
        unet=UNet2DConditionModel(
            sample_size=8,
            in_channels=9,
            down_block_types=["DownBlock2D", "CrossAttnDownBlock2D"],
            up_block_types=["CrossAttnUpBlock2D", "UpBlock2D"],
            block_out_channels=[8, 16],
            cross_attention_dim=16,
            **small,
        ),
        text_encoder=CLIPTextModel(
            CLIPTextConfig(
                vocab_size=64,
                hidden_size=16,
                intermediate_size=16,
                num_hidden_layers=1,
                num_attention_heads=2,
            )
        ),
        tokenizer=CLIPTokenizer(
            vocab={token: index for index, token in enumerate(tokens)}, merges=[], model_max_length=77
        ),
        scheduler=DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )
    folder = tmp_path_factory.mktemp("pipeline")
    pipeline.save_pretrained(folder)
    return InpainterSettings(backend="diffusers", model=str(folder), steps=2)


def run(settings, mask=MASK):
    return remove(PHOTO, mask, load_inpainter(settings, Compute(device="cpu")), settings)


def test_only_the_hole_changes_the_same_way_every_time_and_in_silence(settings, capfd):
    capfd.readouterr()
    first = run(settings)
    assert np.array_equal(first.image[~first.hole], PHOTO[~first.hole])
    assert (first.image[MASK] != PHOTO[MASK]).mean() > 0.9
    run(settings, MASK[::-1])
    assert np.array_equal(run(settings).image, first.image)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("change", [{"prompt": "grass"}, {"negative_prompt": "dog"}, {"steps": 1}])
def test_settings_reach_the_pipeline(settings, change):
    assert not np.array_equal(run(settings.model_copy(update=change)).image, run(settings).image)


def test_a_pipeline_loads_once_and_in_the_precision_asked_for(settings):
    wider = settings.model_copy(update={"dilation": 20})
    assert load_inpainter(settings, Compute(device="cpu")) is load_inpainter(wider, Compute(device="cpu"))
    assert load_pipeline(settings.model, torch.device("cpu"), torch.bfloat16).unet.dtype == torch.bfloat16


def test_a_frame_that_the_safety_checker_blacks_out_is_retried_and_never_used(settings):
    inpainter = Diffusion(settings, Compute(device="cpu"))
    verdicts = iter([True, False, True, True, True])

    def check(frames, *_):
        flagged = next(verdicts)
        return frames * (not flagged), [flagged]

    inpainter._pipeline.run_safety_checker = check
    assert remove(PHOTO, MASK, inpainter, settings).image[MASK].mean() > 20
    with pytest.raises(BadPhotoError, match="safety checker"):
        remove(PHOTO, MASK, inpainter, settings)


def saved(pipeline, folder, **settings):
    pipeline.save_pretrained(folder)
    return InpainterSettings(backend="diffusers", model=str(folder), **settings)


def test_sdxl_keeps_its_own_strength_unless_that_leaves_no_step(settings, tmp_path, monkeypatch):
    from diffusers import StableDiffusionXLInpaintPipeline, UNet2DConditionModel
    from transformers import CLIPTextModelWithProjection

    parts = load_pipeline(settings.model, torch.device("cpu"), torch.float32)
    text = parts.text_encoder.config
    text.projection_dim = 16
    added = {"addition_embed_type": "text_time", "addition_time_embed_dim": 2}
    pipeline = StableDiffusionXLInpaintPipeline(
        vae=parts.vae,
        unet=UNet2DConditionModel.from_config(
            parts.unet.config, cross_attention_dim=32, projection_class_embeddings_input_dim=28, **added
        ),
        text_encoder=parts.text_encoder,
        text_encoder_2=CLIPTextModelWithProjection(text),
        tokenizer=parts.tokenizer,
        tokenizer_2=parts.tokenizer,
        scheduler=parts.scheduler,
    )
    strengths, schedule = [], StableDiffusionXLInpaintPipeline.get_timesteps

    def noted(self, steps, strength, *rest, **more):
        strengths.append(strength)
        return schedule(self, steps, strength, *rest, **more)

    monkeypatch.setattr(StableDiffusionXLInpaintPipeline, "get_timesteps", noted)
    two_steps = saved(pipeline, tmp_path, steps=2)
    for one in (two_steps, two_steps.model_copy(update={"steps": 1})):
        assert (run(one).image[MASK] != PHOTO[MASK]).mean() > 0.9
    assert strengths == [0.9999, 1.0]


@pytest.mark.parametrize("default", [0.6, 1.0, None])
def test_a_low_default_strength_is_raised_to_full(default):
    assert _strength(default, steps=25) == 1.0


def test_flux_fill_loads_and_fills(settings, tmp_path):
    from diffusers import AutoencoderKL, FlowMatchEulerDiscreteScheduler, FluxFillPipeline
    from diffusers import FluxTransformer2DModel as Transformer
    from transformers import T5Config, T5EncoderModel, T5Tokenizer

    parts = load_pipeline(settings.model, torch.device("cpu"), torch.float32)
    sizes = {"attention_head_dim": 8, "num_attention_heads": 1, "axes_dims_rope": (2, 2, 4)}
    pieces = [(piece, 0.0) for piece in ("<pad>", "</s>", "<unk>", "\u2581", *"abcdefghijklmnopqrstuvwxyz")]
    pipeline = FluxFillPipeline(
        scheduler=FlowMatchEulerDiscreteScheduler(),
        vae=AutoencoderKL(
            block_out_channels=[4], norm_num_groups=1, shift_factor=0.1, mid_block_add_attention=False
        ),
        text_encoder=parts.text_encoder,
        tokenizer=parts.tokenizer,
        text_encoder_2=T5EncoderModel(T5Config(vocab_size=64, d_model=8, d_kv=4, d_ff=8, num_layers=1)),
        tokenizer_2=T5Tokenizer(vocab=pieces, extra_ids=0),
        transformer=Transformer(
            in_channels=36,
            out_channels=16,
            num_layers=1,
            num_single_layers=0,
            joint_attention_dim=8,
            pooled_projection_dim=16,
            guidance_embeds=True,
            **sizes,
        ),
    )
    filled = run(saved(pipeline, tmp_path, steps=1))
    assert np.array_equal(filled.image[~filled.hole], PHOTO[~filled.hole])
    assert (filled.image[MASK] != PHOTO[MASK]).mean() > 0.9


@pytest.mark.parametrize("kind", ["DDPMPipeline", "PaintByExamplePipeline", "NoSuchPipeline"])
def test_a_pipeline_that_cannot_fill_from_a_prompt_is_refused_before_it_loads(tmp_path, kind):
    (tmp_path / "model_index.json").write_text(json.dumps({"_class_name": kind}))
    with pytest.raises(InputError, match=f"cannot be loaded as an inpainting pipeline .*linked to {kind}"):
        run(InpainterSettings(backend="diffusers", model=str(tmp_path)))


def test_a_broken_pipeline_gets_one_message(tmp_path):
    (tmp_path / "model_index.json").write_text("{}")
    with pytest.raises(InputError, match="cannot be loaded as an inpainting pipeline"):
        run(InpainterSettings(backend="diffusers", model=str(tmp_path)))
