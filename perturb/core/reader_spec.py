"""What `--reader` takes: a registered reader's name, or a model's `KIND:TARGET`."""

import re
from pathlib import Path

MODEL_KINDS = ("openai", "hf", "python", "file")


def model_of(spec: str) -> tuple[str, str] | None:
    """The kind and the target of a model's spec. None for a registered reader."""
    kind, _, target = spec.partition(":")
    return (kind, target) if target and kind in MODEL_KINDS else None


def reader_name(spec: str) -> str:
    """The reader as rows name it: without the server or the folder in which it happens to be."""
    if not (model := model_of(spec)):
        return spec
    kind, target = model
    if kind == "openai":
        return f"{kind}:{re.split('@https?://', target)[0]}"
    is_hub_id = kind == "hf" and not Path(target).is_absolute()
    return spec if is_hub_id else f"{kind}:{Path(target).name}"


def without_secrets(spec: str) -> str:
    """Some servers take their key in the URL's query, or as a login."""
    return re.sub(r"(@https?://)(?:[^/?#]*@)?([^?#]*).*", r"\1\2", spec, flags=re.DOTALL)


def located(spec: str, beside: Path) -> str:
    """With its path made absolute, where it holds one."""
    kind, target = model_of(spec) or ("", "")
    if not kind or "://" in target:
        return spec
    path = (beside / Path(target).expanduser()).absolute()
    is_path = kind == "file" or (kind == "python" and ".py:" in target) or (kind == "hf" and path.exists())
    return f"{kind}:{path}" if is_path else spec
