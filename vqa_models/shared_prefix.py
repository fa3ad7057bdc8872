"""One pass of a language model over a picture's tokens, however many questions follow them."""

import inspect
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

# These place tokens by the attention mask alone, so padding may stand between the picture and the question.
_MODEL_TYPES = {"idefics3", "smolvlm", "llava"}


def cache_name(network: Any) -> str:
    """Newer releases of transformers have renamed it."""
    return "cache" if "cache" in inspect.signature(network.forward).parameters else "past_key_values"


def with_shared_prefixes(
    network: Any, inputs: Mapping[str, Tensor], pictures: Sequence[Hashable]
) -> Mapping[str, Any]:
    """Arguments for `generate` that give the same tokens as the left-padded `inputs`, for less work.

    `pictures` has a key for each row. Where nothing can be shared, `inputs` come back as they are.
    """
    if network.config.model_type not in _MODEL_TYPES or None in pictures:
        return inputs
    windowed = getattr(network.config.get_text_config(), "sliding_window", None)
    by_row = all(len(value) == len(pictures) for value in inputs.values())
    distinct = list(dict.fromkeys(pictures))
    if windowed or not by_row or len(distinct) == len(pictures):
        return inputs
    tokens, attended = inputs["input_ids"], inputs["attention_mask"]
    places = torch.arange(tokens.shape[1], device=tokens.device)
    last_image_token = (places * (tokens == network.config.image_token_id)).amax(1, keepdim=True)
    in_prefix = attended.bool() & (places <= last_image_token)
    lengths = set(in_prefix.sum(1).tolist())
    if len(lengths) > 1 or in_prefix[:, -1].any():
        return inputs
    prefixes = tokens[in_prefix].view(len(pictures), -1)
    firsts = [pictures.index(picture) for picture in distinct]
    owners = [distinct.index(picture) for picture in pictures]
    if not torch.equal(prefixes, prefixes[firsts][owners]):
        return inputs

    pixels = {key: one[firsts] for key, one in inputs.items() if key not in ("input_ids", "attention_mask")}
    opened = network(input_ids=prefixes[firsts], **pixels, use_cache=True, logits_to_keep=1)
    cache = getattr(opened, cache_name(network))
    cache.batch_select_indices(torch.tensor(owners, device=tokens.device))
    # Each row's padding moves from before its prefix to after it. Questions end together, so they stay put.
    order = (~in_prefix).int().argsort(dim=1, stable=True)
    return {
        "input_ids": tokens.gather(1, order),
        "attention_mask": attended.gather(1, order),
        cache_name(network): cache,
    }
