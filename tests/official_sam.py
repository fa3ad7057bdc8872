"""Weights that transformers holds, saved in the layout of the official SAM checkpoints."""

import re

import torch

OFFICIAL_NAMES = [
    (
        r"^shared_image_embedding.*|.*shared_embedding.*",
        "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix",
    ),
    (r"^vision_encoder\.layers", "image_encoder.blocks"),
    (r"^vision_encoder", "image_encoder"),
    (r"patch_embed\.projection", "patch_embed.proj"),
    (r"(neck|mask_embed)\.conv(\d)", lambda m: f"{m[1]}.{(int(m[2]) - 1) * (2 if m[1] == 'neck' else 3)}"),
    (
        r"(neck|mask_embed)\.layer_norm(\d)",
        lambda m: f"{m[1]}.{1 if m[2] == '1' else 3 if m[1] == 'neck' else 4}",
    ),
    (r"mask_embed\.(\d)", r"mask_downscaling.\1"),
    (r"point_embed\.(\d)", r"point_embeddings.\1"),
    (r"upscale_conv1", "output_upscaling.0"),
    (r"upscale_layer_norm", "output_upscaling.1"),
    (r"upscale_conv2", "output_upscaling.3"),
    (r"(mlps\.\d|head)\.layers\.0", r"\1.layers.1"),
    (r"proj_in", "layers.0"),
    (r"proj_out", "layers.2"),
    (r"layer_norm", "norm"),
]


def save_official(model, path):
    weights = {}
    for key, value in model.state_dict().items():
        for pattern, replacement in OFFICIAL_NAMES:
            key = re.sub(pattern, replacement, key)
        weights[key] = value
    torch.save(weights, path)
    return path
