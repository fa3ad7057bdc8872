"""Loading a transformers checkpoint: which class, in what precision, and onto which devices."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from perturb.core.errors import InputError, RunError
from perturb.evaluation.settings import ModelSettings
from perturb.vision.devices import quiet_libraries, resolve_device, resolve_dtype, use_threads
from perturb.vision.weights import local_weights, model_revision
from vqa_models.hf_text import TextProcessor


class HubCheckpoint:
    """A hub id or a folder. Only its config is read until `load` is called."""

    def __init__(self, location: str, settings: ModelSettings) -> None:
        quiet_libraries()
        from transformers import PretrainedConfig

        self._settings = settings
        self.device = resolve_device(settings.device)
        self.folder, self.revision = local_weights(location), model_revision(location)
        if settings.revision not in (None, self.revision):
            raise InputError(
                f"{location} is at revision {self.revision}, not {settings.revision}. Fetch that one with "
                f"`hf download {location} --revision {settings.revision} --local-dir DIR`, and give hf:DIR."
            )
        self.location = str(self.folder or location)
        self._source = {"trust_remote_code": False} | ({} if self.folder else {"revision": self.revision})
        with self._explained():
            config = PretrainedConfig.get_config_dict(self.location, **self._source)[0]
        self.model_type: str | None = config.get("model_type")
        # The published ViLT states its class by an old name, ViltForVisualQuestionAnswering.
        self.is_head = any(name.endswith("QuestionAnswering") for name in config.get("architectures") or ())
        self.is_text_only = _is_text_only(config)
        self.dtype = _dtype(settings, self.device, config)

    def load(self) -> tuple[Any, Any]:
        """The network, on its devices, and its processor."""
        import transformers

        if self._settings.threads:
            use_threads(self._settings.threads)
        auto = "AutoModelForVisualQuestionAnswering" if self.is_head else "AutoModelForImageTextToText"
        auto = "AutoModelForCausalLM" if self.is_text_only else auto
        spread = self._settings.device_map
        with self._explained():
            network = getattr(transformers, auto).from_pretrained(
                self.location, dtype=self.dtype, device_map=spread, **self._source
            )
            maker: Any = transformers.AutoTokenizer if self.is_text_only else transformers.AutoProcessor
            processor = maker.from_pretrained(self.location, **self._source)
            network = network if spread else network.to(self.device)
        if hasattr(getattr(processor, "image_processor", None), "do_image_splitting"):
            processor.image_processor.do_image_splitting = self._settings.image_splitting
        return network.eval(), TextProcessor(processor, self.location) if self.is_text_only else processor

    def too_large(self) -> RunError:
        return RunError(
            f"{self.location} does not fit {self.device}. Spread it over all GPUs and the CPU with "
            "--set device_map=auto, or try --set device=cpu."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError:
            raise self.too_large() from None
        except (OSError, ValueError) as error:
            if "trust_remote_code" in str(error):
                raise InputError(
                    f"{self.location} needs code from its own repository, which is never run. Use its "
                    f"version "
                    "for transformers, whose id often ends in -hf, or serve it and give openai:MODEL@URL."
                ) from error
            raise InputError(
                f"{self.location} does not load as an image-text-to-text model or a VQA head "
                f"({str(error).splitlines()[0]}). Check the id, or wrap the model with python:MODULE:NAME."
            ) from error


def _is_text_only(config: dict[str, Any]) -> bool:
    from transformers.models.auto import modeling_auto as auto

    model_type = config.get("model_type", "")
    writes = auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(model_type) in (config.get("architectures") or ())
    return writes and model_type not in auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES


def _dtype(settings: ModelSettings, device: torch.device, config: dict[str, Any]) -> torch.dtype:
    """A model that was trained in bfloat16 can pass float16's largest number, and then writes nothing."""
    stated = {
        part.get(key)
        for part in (config, config.get("text_config") or {})
        for key in ("dtype", "torch_dtype")
    }
    if settings.precision == "auto" and device.type == "cuda" and "bfloat16" in stated:
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return resolve_dtype(settings.precision, device)
