"""Inpainting pipelines of the diffusers library."""

import inspect
from typing import Any

import numpy as np
import torch
from PIL import Image

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.settings import Compute, InpainterSettings
from perturb.imaging.arrays import Mask, Rgb
from perturb.vision.devices import quiet_libraries, resolve_device, resolve_dtype
from perturb.vision.inpainters.plain import Blur
from perturb.vision.inpainters.remove import Inpainter, resize_hole
from perturb.vision.weights import local_weights, model_revision, pretrained_source

_SEEDS = (0, 1, 2)
_STRIDE = 16  # U-Nets need sides that divide by 8, and transformers by 16.
_LEAST_STRENGTH = 0.99
_GIVEN = {"self", "prompt", "image", "mask_image", "width", "height", "generator", "num_inference_steps"}


def load_pipeline(model: str, device: torch.device, dtype: torch.dtype) -> Any:
    quiet_libraries()
    from diffusers import AutoPipelineForInpainting, DiffusionPipeline

    quiet_libraries()
    name, revision = pretrained_source(model)
    try:
        try:
            pipeline = AutoPipelineForInpainting.from_pretrained(name, revision=revision, torch_dtype=dtype)
        except ValueError:
            # Its tables lack some pipelines that inpaint, such as FluxFillPipeline.
            if not _inpaints(DiffusionPipeline.load_config(name, revision=revision)["_class_name"]):
                raise
            pipeline = DiffusionPipeline.from_pretrained(name, revision=revision, torch_dtype=dtype)
    except Exception as error:  # The hub, safetensors and diffusers each have their own types.
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"{model}: cannot be loaded as an inpainting pipeline ({reason}). "
            "Set inpainter.model to the hub id or the folder of one."
        ) from error
    pipeline.set_progress_bar_config(disable=True)
    return pipeline.to(device)


def _inpaints(class_name: object) -> bool:
    """Whether a pipeline takes what `fill` gives, and needs no more. No weights are loaded."""
    import diffusers

    if not (kind := getattr(diffusers, str(class_name), None)):
        return False
    parameters = inspect.signature(kind.__call__).parameters.values()
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    return {one.name for one in named if one.default is one.empty} <= _GIVEN <= {one.name for one in named}


class Diffusion(Inpainter):
    seconds_a_hole = 300.0

    @classmethod
    def check(cls, settings: InpainterSettings) -> None:
        remedy = "Set inpainter.model to the hub id or the folder of an inpainting pipeline."
        if not settings.model:
            raise InputError(f"The diffusers back end needs weights. {remedy}")
        if (path := local_weights(settings.model)) is None:
            model_revision(settings.model)
        elif not (path / "model_index.json").is_file():
            raise InputError(f"{settings.model}: not a folder with a model_index.json. {remedy}")

    def __init__(self, settings: InpainterSettings, compute: Compute) -> None:
        device = resolve_device(compute.device)
        pipeline = load_pipeline(settings.model or "", device, resolve_dtype(compute.precision, device))
        self._pipeline = pipeline
        self._side = _native_side(pipeline) or settings.max_side
        self._options = {"prompt": settings.prompt, "num_inference_steps": settings.steps}
        accepted = inspect.signature(pipeline.__call__).parameters
        if "negative_prompt" in accepted:
            self._options["negative_prompt"] = settings.negative_prompt
        if "strength" in accepted:
            self._options["strength"] = _strength(accepted["strength"].default, settings.steps)

    def fill(self, image: Rgb, hole: Mask, avoid: Mask) -> Rgb:
        scale = self._side / max(hole.shape)
        height, width = (max(1, round(side * scale / _STRIDE)) * _STRIDE for side in hole.shape)
        # A flat grey shape in the hole would invite a new object of that shape.
        start = Image.fromarray(Blur().fill(image, hole, avoid)).resize((width, height))
        mask = Image.fromarray(resize_hole(hole, (width, height))).convert("L")
        for seed in _SEEDS:
            # Noise is drawn on the CPU, so that it is the same on every device.
            generator = torch.Generator().manual_seed(seed)
            output = self._pipeline(
                image=start, mask_image=mask, width=width, height=height, generator=generator, **self._options
            )
            frame = output.images[0]
            if frame.getbbox() is not None:
                return np.array(frame.resize(hole.shape[::-1], Image.Resampling.LANCZOS))
        raise BadPhotoError(
            f"The diffusion model returned a black frame with each of {len(_SEEDS)} seeds: its safety "
            "checker fired, or half precision overflowed. If every photo fails, set the precision to float32."
        )


def _strength(default: object, steps: int) -> float:
    """SDXL paints noise at exactly 1, so its default is just below. A much lower one would keep the blur."""
    # Any strength below 1 costs a step, and a pipeline refuses to run with none.
    return default if isinstance(default, float) and default >= _LEAST_STRENGTH and steps > 1 else 1.0


def _native_side(pipeline: Any) -> int | None:
    """The size that the model was trained at: far from it, a diffusion model paints nonsense."""
    unet = getattr(pipeline, "unet", None)
    latent_side = unet.config.sample_size if unet else getattr(pipeline, "default_sample_size", None)
    return latent_side * getattr(pipeline, "vae_scale_factor", 8) if isinstance(latent_side, int) else None
