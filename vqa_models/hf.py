"""`hf:ID`: an image-text-to-text model or a VQA head from transformers, by hub id or folder."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch
from PIL import Image

from perturb.errors import InputError, RunError
from perturb.imaging.devices import quiet_libraries, resolve_device, resolve_dtype, use_threads
from perturb.imaging.weights import local_weights, model_revision
from perturb.metrics.answers import normalise
from perturb.metrics.ranking import ranks_of
from vqa_models.likelihood import log_likelihoods
from vqa_models.protocol import Reply, Request
from vqa_models.settings import ModelSettings
from vqa_models.shared_prefix import with_shared_prefixes
from vqa_models.shared_vision import share_vision_passes

_BLANK = Image.new("RGB", (384, 384), "grey")


class TransformersModel:
    def __init__(self, location: str, settings: ModelSettings) -> None:
        quiet_libraries()
        self._settings = settings
        self._device = resolve_device(settings.device)
        self._dtype = resolve_dtype(settings.precision, self._device)
        folder, revision = local_weights(location), model_revision(location)
        if settings.revision not in (None, revision):
            raise InputError(
                f"{location} is at revision {revision}, not {settings.revision}. Fetch that one with "
                f"`hf download {location} --revision {settings.revision} --local-dir DIR`, and give hf:DIR."
            )
        self._location = str(folder or location)
        self._source = {} if folder else {"revision": revision}
        self.identity: Mapping[str, Any] = {
            "hf": None if folder else location,  # A folder is known by its content, wherever it is moved.
            "revision": revision,
            "precision": str(self._dtype).removeprefix("torch."),
            "image_splitting": settings.image_splitting,
            "max_new_tokens": settings.max_new_tokens,
            "decoding": "greedy",
            **({} if settings.options == "auto" else {"options": settings.options}),
        }

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        answerer = self._answerer
        try:
            with torch.inference_mode():
                return answerer.answer(requests)
        except torch.OutOfMemoryError:
            if len(requests) == 1:
                raise RunError(
                    f"{self._location} does not fit {self._device}. Try --set device=cpu."
                ) from None
        half = len(requests) // 2
        return [*self.answer(requests[:half]), *self.answer(requests[half:])]

    @cached_property
    def _answerer(self) -> "_Answerer":
        import transformers

        if self._settings.threads:
            use_threads(self._settings.threads)
        try:
            config = transformers.AutoConfig.from_pretrained(self._location, **self._source)
            is_head = any(name.endswith("ForQuestionAnswering") for name in config.architectures or ())
            auto = "AutoModelForVisualQuestionAnswering" if is_head else "AutoModelForImageTextToText"
            network = getattr(transformers, auto).from_pretrained(
                self._location, dtype=self._dtype, **self._source
            )
            processor = transformers.AutoProcessor.from_pretrained(self._location, **self._source)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self._location} does not load as an image-text-to-text model or a VQA head "
                f"({str(error).splitlines()[0]}). Check the id, or wrap the model with python:MODULE:NAME."
            ) from error
        if hasattr(getattr(processor, "image_processor", None), "do_image_splitting"):
            processor.image_processor.do_image_splitting = self._settings.image_splitting
        share_vision_passes(network)
        kind = _Head if is_head else _LanguageModel
        return kind(network.to(self._device).eval(), processor, self._settings)


class _Answerer:
    def __init__(self, network: Any, processor: Any, settings: ModelSettings) -> None:
        self.network, self.processor, self.settings = network, processor, settings

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        raise NotImplementedError

    def encode(self, texts: list[str], images: list[Any] | None, **options: Any) -> Any:
        inputs = self.processor(text=texts, images=images, padding=True, return_tensors="pt", **options)
        return inputs.to(self.network.device, dtype=self.network.dtype)

    def generate(self, inputs: Any) -> list[Reply]:
        tokens = self.network.generate(
            **inputs, max_new_tokens=self.settings.max_new_tokens, do_sample=False, num_beams=1
        )
        prompt = inputs["input_ids"]
        if torch.equal(tokens[:, : prompt.shape[1]], prompt):
            tokens = tokens[:, prompt.shape[1] :]
        return [Reply(text.strip()) for text in self.processor.batch_decode(tokens, skip_special_tokens=True)]


class _LanguageModel(_Answerer):
    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        free = [request for request in requests if not self._by_likelihood(request)]
        generated = iter(self._generated(free) if free else ())
        return [self._ranked(one) if self._by_likelihood(one) else next(generated) for one in requests]

    def _generated(self, requests: Sequence[Request]) -> list[Reply]:
        pictures = [request.image_sha256 for request in requests]
        return self.generate(with_shared_prefixes(self.network, self._inputs(requests), pictures))

    def _by_likelihood(self, request: Request) -> bool:
        """By default for dialogs, whose hundred options are too many to list."""
        how = self.settings.options
        can = (
            bool(getattr(self.processor, "chat_template", None))
            and not self.network.config.is_encoder_decoder
        )
        if how == "likelihood" and not can:
            raise InputError(
                "Ranking by likelihood needs a decoder-only chat model. Use --set options=listed."
            )
        wanted = how == "likelihood" or (how == "auto" and request.caption is not None)
        return can and wanted and bool(request.options)

    def _ranked(self, request: Request) -> Reply:
        asked = replace(request, prompt=request.open_prompt or request.prompt)
        opening = self._chat(asked)
        replies = []
        for option in request.options:
            # The template knows what stands between the prompt and a reply, and what ends one.
            whole = self._chat(asked, option)
            continued = whole.startswith(opening) and option in whole[len(opening) :]
            reply = (
                whole[len(opening) :].rstrip()
                if continued
                else f" {option}{self.processor.tokenizer.eos_token or ''}"
            )
            replies.append(self.processor.tokenizer(reply, add_special_tokens=False)["input_ids"])
        ranks = ranks_of(
            log_likelihoods(self.network, self._inputs([asked]), replies, self.settings.batch_size)
        )
        return Reply(min(zip(ranks, request.options, strict=True))[1], ranks=ranks)

    def _inputs(self, requests: Sequence[Request]) -> Any:
        tokenizer = self.processor.tokenizer
        tokenizer.padding_side = "right" if self.network.config.is_encoder_decoder else "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        if not getattr(self.processor, "chat_template", None):
            images = [request.image or _BLANK for request in requests]
            return self.encode([request.prompt for request in requests], images)
        texts = [self._chat(request) for request in requests]
        has_start = bool(tokenizer.bos_token) and texts[0].startswith(tokenizer.bos_token)
        nested = [[request.image] for request in requests if request.image]
        return self.encode(texts, nested or None, add_special_tokens=not has_start)

    def _chat(self, request: Request, reply: str | None = None) -> str:
        content = [*([{"type": "image"}] if request.image else []), {"type": "text", "text": request.prompt}]
        messages = [{"role": "user", "content": content}]
        if reply is not None:
            messages.append({"role": "assistant", "content": [{"type": "text", "text": reply}]})
        return str(
            self.processor.apply_chat_template(messages, add_generation_prompt=reply is None, tokenize=False)
        )


class _Head(_Answerer):
    """A head was trained on bare questions and needs an image: blind, it gets a grey one."""

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        # BLIP's decoder attends to padding, so only questions of one length share a call.
        by_length = defaultdict(list)
        for request in requests:
            by_length[len(self.processor.tokenizer(request.question)["input_ids"])].append(request)
        replies: dict[str, Reply] = {}
        for group in by_length.values():
            replies.update(zip((request.id for request in group), self._answer_alike(group), strict=True))
        return [replies[request.id] for request in requests]

    def _answer_alike(self, requests: list[Request]) -> list[Reply]:
        inputs = self.encode(
            [request.question for request in requests],
            [request.image or _BLANK for request in requests],
            truncation=True,
            max_length=self.network.config.get_text_config().max_position_embeddings,
        )
        if self.network.can_generate():
            return self.generate(inputs)
        return list(map(self._best_label, self.network(**inputs).logits, requests))

    def _best_label(self, logits: torch.Tensor, request: Request) -> Reply:
        ranked = [self.network.config.id2label[index] for index in logits.argsort(descending=True).tolist()]
        options = set(map(normalise, request.options))
        offered = (label for label in ranked if normalise(label) in options) if options else iter(ranked)
        return Reply(next(offered, ranked[0]))
