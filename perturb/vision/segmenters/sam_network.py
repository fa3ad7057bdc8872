"""SAM's network, from either layout of its weights, at any input size.

Only the image encoder's layers, which are nearly all of the cost, run in half precision.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from perturb.core.errors import InputError
from perturb.core.settings import Compute
from perturb.vision.precision import placed
from perturb.vision.weights import local_weights, pretrained_source

_PATCH = 16
# From the names in the official checkpoints to those of transformers, applied in turn.
_RENAMED = {
    r"^image_encoder\.blocks": "vision_encoder.layers",
    r"^image_encoder": "vision_encoder",
    r"patch_embed\.proj": "patch_embed.projection",
    r"pe_layer\..*": "shared_embedding.positional_embedding",
    r"point_embeddings": "point_embed",
    r"\.norm": ".layer_norm",
    r"(mlps\.\d|head)\.layers\.0": r"\1.proj_in",
    r"(mlps\.\d|head)\.layers\.1": r"\1.layers.0",
    r"(mlps\.\d|head)\.layers\.2": r"\1.proj_out",
    **{
        rf"neck\.{n}": f"neck.{name}"
        for n, name in enumerate(("conv1", "layer_norm1", "conv2", "layer_norm2"))
    },
    **{rf"mask_downscaling\.{3 * n}": f"mask_embed.conv{n + 1}" for n in range(3)},
    **{rf"mask_downscaling\.{3 * n + 1}": f"mask_embed.layer_norm{n + 1}" for n in range(2)},
    **{rf"output_upscaling\.{3 * n}": f"upscale_conv{n + 1}" for n in range(2)},
    r"output_upscaling\.1": "upscale_layer_norm",
}


class SamNetwork:
    def __init__(self, model: str, size: int, compute: Compute) -> None:
        path = local_weights(model)
        sam = _from_official(path) if path and path.is_file() else _from_pretrained(model)
        encoder = sam.vision_encoder
        # The absolute position embedding must fit `size`. transformers resizes the relative ones itself.
        grid = encoder.pos_embed.detach().permute(0, 3, 1, 2)
        resized = nn.functional.interpolate(grid, size=size // _PATCH, mode="bicubic")
        encoder.pos_embed = nn.Parameter(resized.permute(0, 2, 3, 1).contiguous())
        encoder.patch_embed.image_size = (size, size)
        sam.config.prompt_encoder_config.image_embedding_size = size // _PATCH
        sam.prompt_encoder.image_embedding_size = (size // _PATCH, size // _PATCH)
        sam.prompt_encoder.input_image_size = size
        placed(sam, list(encoder.layers), compute)
        self._sam, self._device = sam, sam.device

    def encode(self, pixels: Tensor) -> Tensor:
        """Normalised pixels, 1 x 3 x size x size, to the photo's embedding."""
        embedding: Tensor = self._sam.get_image_embeddings(pixels.to(self._device))
        return embedding

    def decode(self, embedding: Tensor, boxes_xyxy: Tensor, *, several: bool = False) -> Tensor:
        """N x 4 boxes in input pixels to mask logits, N x guesses x size/4 x size/4, the likeliest first."""
        prompt = {"image_embeddings": embedding, "input_boxes": boxes_xyxy[None].to(self._device)}
        outputs = [self._sam(**prompt, multimask_output=more) for more in (False, True)[: 1 + several]]
        logits = torch.cat([output.pred_masks[0] for output in outputs], dim=1)
        order = torch.cat([output.iou_scores[0] for output in outputs], dim=1).argsort(1, descending=True)
        return logits.take_along_dim(order[..., None, None], dim=1)


def _from_pretrained(model: str) -> Any:
    from transformers import AutoConfig, SamModel

    name, revision = pretrained_source(model)
    remedy = "Give a SAM model such as facebook/sam-vit-base, or an official sam_vit_*.pth file."
    try:
        kind = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False).model_type
        if kind != "sam":
            raise ValueError(f"it is a {kind} model")
        sam, report = SamModel.from_pretrained(
            name, revision=revision, dtype=torch.float32, output_loading_info=True
        )
    except Exception as error:  # The hub, safetensors and transformers each have their own types.
        reason = str(error).partition("\n")[0]
        raise InputError(f"{model}: cannot be loaded as SAM ({reason}). {remedy}") from error
    if report["missing_keys"]:  # transformers would fill them in at random.
        raise InputError(f"{model}: the weights lack {min(report['missing_keys'])}. {remedy}")
    return sam


def _from_official(checkpoint: Path) -> Any:
    from transformers import SamModel

    try:
        weights = torch.load(checkpoint, map_location="cpu", weights_only=True)
        sam = SamModel(_config_of(weights))
        for pattern, name in _RENAMED.items():
            weights = {re.sub(pattern, name, key): value for key, value in weights.items()}
        shared = weights["prompt_encoder.shared_embedding.positional_embedding"]
        sam.load_state_dict(weights | {"shared_image_embedding.positional_embedding": shared})
    except Exception as error:  # torch.load raises nearly any type on a damaged file.
        raise InputError(
            f"{checkpoint}: not a SAM checkpoint, or cut short ({type(error).__name__}). "
            "Give an official sam_vit_*.pth file, or a hub id such as facebook/sam-vit-base."
        ) from error
    return sam


def _config_of(weights: Mapping[str, Tensor]) -> Any:
    """ViT-B, L or H, by the shapes of an official checkpoint, whatever the file is called."""
    from transformers import SamConfig

    _, grid, _, width = weights["image_encoder.pos_embed"].shape
    depth = sum(key.endswith("attn.rel_pos_h") for key in weights)
    tables = [weights[f"image_encoder.blocks.{block}.attn.rel_pos_h"] for block in range(depth)]
    channels = len(weights["image_encoder.neck.0.weight"])
    vision = {"hidden_size": width, "mlp_dim": 4 * width, "num_attention_heads": width // tables[0].shape[1]}
    vision |= {"num_hidden_layers": depth, "output_channels": channels, "num_pos_feats": channels // 2}
    whole = [block for block, table in enumerate(tables) if len(table) == 2 * grid - 1]
    return SamConfig(
        vision_config=vision | {"global_attn_indexes": whole},
        prompt_encoder_config={"hidden_size": channels},
        mask_decoder_config={"hidden_size": channels},
    )
