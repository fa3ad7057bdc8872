"""`hf:ID`: an image-text-to-text model, a VQA head or a text-only chat model, by hub id or folder."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any

import torch
from PIL import Image

from perturb.core.errors import InputError, RunError
from perturb.evaluation.prompts import TRAINED_FORMS, in_trained_form
from perturb.evaluation.protocol import Keep, Reply, Request, in_order
from perturb.evaluation.settings import ModelSettings
from perturb.metrics.ranking import ranks_of
from perturb.replies.words import normalise
from perturb.replies.wrappers import is_thinking_marker, opens_thinking
from vqa_models.hf_loading import HubCheckpoint
from vqa_models.likelihood import log_likelihoods
from vqa_models.room import FIRST_TOKENS, cut_off, needs_room
from vqa_models.shared_prefix import with_shared_prefixes
from vqa_models.shared_vision import share_vision_passes

_BLANK = Image.new("RGB", (384, 384), "grey")
_ROOMS = (FIRST_TOKENS, 256, 4096)

Answered = Iterator[tuple[Request, Reply]]


class TransformersModel:
    def __init__(self, location: str, settings: ModelSettings) -> None:
        self._settings = settings
        self._checkpoint = checkpoint = HubCheckpoint(location, settings)
        form = TRAINED_FORMS.get(checkpoint.model_type or "")
        self.holds_conversations = not (checkpoint.is_head or form)
        self.reads_prompts = not (checkpoint.is_head or checkpoint.is_text_only)
        self.identity: Mapping[str, Any] = {
            "hf": None if checkpoint.folder else location,  # A folder is known by its content.
            "revision": checkpoint.revision,
            "precision": str(checkpoint.dtype).removeprefix("torch."),
            "image_splitting": settings.image_splitting,
            "max_new_tokens": settings.max_new_tokens or FIRST_TOKENS,
            "decoding": "greedy",
            **({} if settings.options == "auto" else {"options": settings.options}),
            **({"extra_body": settings.extra_body} if settings.extra_body else {}),
            **({"prompt_form": form} if form else {}),
        }
        if unknown := settings.extra_body.keys() - {"chat_template_kwargs"}:
            raise InputError(
                f"An hf: model takes only chat_template_kwargs in extra_body, not {min(unknown)}."
            )

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return in_order(self, requests)

    def answer_each(self, batches: Iterable[Sequence[Request]], keep: Keep) -> None:
        for batch in batches:
            self._answer_batch(batch, keep)

    def _answer_batch(self, batch: Sequence[Request], keep: Keep) -> None:
        """What runs out of memory is asked again in halves."""
        if self._checkpoint.is_text_only and any(turn.image for one in batch for turn in _turns(one)):
            raise InputError(
                f"{self._checkpoint.location} reads only text, and is not an image-text-to-text model or a "
                "VQA head. It can be a --reader, or be asked with --blind."
            )
        answerer, left = self._answerer, {request.id: request for request in batch}
        try:
            with torch.inference_mode():
                for request, reply in answerer.answer(batch):
                    keep(request, reply)
                    left.pop(request.id, None)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise self._checkpoint.too_large() from None
        rest = list(left.values())
        for half in filter(None, (rest[: len(rest) // 2], rest[len(rest) // 2 :])):
            self._answer_batch(half, keep)

    @cached_property
    def _answerer(self) -> "_Answerer":
        network, processor = self._checkpoint.load()
        share_vision_passes(network)
        return (_Head if self._checkpoint.is_head else _LanguageModel)(network, processor, self._settings)


class _Answerer:
    def __init__(self, network: Any, processor: Any, settings: ModelSettings) -> None:
        self.network, self.processor, self.settings = network, processor, settings

    def answer(self, requests: Sequence[Request]) -> Answered:
        raise NotImplementedError

    def encode(self, texts: list[str], images: list[Any] | None, **options: Any) -> Any:
        inputs = self.processor(text=texts, images=images, padding=True, return_tensors="pt", **options)
        return inputs.to(self.network.device, dtype=self.network.dtype)

    def generate(self, inputs: Any, room: int) -> list[list[int]]:
        """Each row's new tokens, with the padding that follows an early end."""
        tokens = self.network.generate(
            **inputs,
            max_new_tokens=room,
            do_sample=False,
            num_beams=1,
            # A checkpoint's own penalties would work against an answer that stands in the question.
            repetition_penalty=1.0,
            no_repeat_ngram_size=0,
            logits_processor=[lambda _, scores: self.sound(scores)],
        )
        prompt = inputs["input_ids"]
        if torch.equal(tokens[:, : prompt.shape[1]], prompt):
            tokens = tokens[:, prompt.shape[1] :]
        return list(tokens.tolist())

    def sound(self, scores: torch.Tensor) -> torch.Tensor:
        """The scores, unless they overflowed: the model would then write nothing, or tie all options."""
        if not scores.amax(-1).isfinite().all():
            precision = str(self.network.dtype).removeprefix("torch.")
            raise RunError(
                f"The model's scores are not finite in {precision}. "
                "Use --set precision=bfloat16 or float32, and check its weights if that fails too."
            )
        return scores


class _LanguageModel(_Answerer):
    def answer(self, requests: Sequence[Request]) -> Answered:
        yield from ((one, self._ranked(one)) for one in requests if self._by_likelihood(one))
        waiting = [(one, Reply()) for one in requests if not self._by_likelihood(one)]
        rooms = (self.settings.max_new_tokens,) if self.settings.max_new_tokens else _ROOMS
        for room in rooms:
            asked, waiting = waiting, []
            tries = self._generated([request for request, _ in asked], room) if asked else []
            for (request, spent), (reply, cut) in zip(asked, tries, strict=True):
                reply = replace(
                    reply,
                    input_tokens=reply.input_tokens + spent.input_tokens,
                    output_tokens=reply.output_tokens + spent.output_tokens,
                )
                if cut and needs_room(reply.text or "", request, first_try=room == rooms[0] != rooms[-1]):
                    waiting.append((request, reply))
                else:
                    yield request, reply
        yield from (
            (request, replace(reply, text=None, error=cut_off(rooms[-1]))) for request, reply in waiting
        )

    def _generated(self, requests: Sequence[Request], room: int) -> list[tuple[Reply, bool]]:
        """Each reply, and whether the limit cut it off."""
        inputs, tokenizer = self._inputs(requests), self.processor.tokenizer
        pictures = [None if request.earlier else request.image_sha256 for request in requests]
        rows = self.generate(with_shared_prefixes(self.network, inputs, pictures), room)
        stated = self.network.generation_config.eos_token_id
        ends = {
            tokenizer.eos_token_id,
            tokenizer.pad_token_id,
            *(stated if isinstance(stated, list) else [stated]),
        }
        start = int(self.network.config.is_encoder_decoder)  # Its first token may be the one that pads.
        # Some chat templates open the think block themselves.
        opened = "<think>" if self._has_chat and opens_thinking(self._chat(requests[0])) else ""
        found = []
        for row, read in zip(rows, inputs["attention_mask"].sum(1).tolist(), strict=True):
            said = list(takewhile(lambda token: token not in ends, row[start:]))
            text = tokenizer.decode([token for token in said if token not in self._hidden_tokens])
            reply = Reply(opened + text.strip(), input_tokens=read, output_tokens=len(said))
            found.append((reply, len(said) >= room))
        return found

    @cached_property
    def _hidden_tokens(self) -> set[int]:
        """The special tokens, except those that tell thinking from the answer."""
        tokenizer = self.processor.tokenizer
        special = {id_ for id_, token in tokenizer.added_tokens_decoder.items() if token.special}
        return {
            id_
            for id_ in {*special, *tokenizer.all_special_ids}
            if not is_thinking_marker(tokenizer.convert_ids_to_tokens(id_))
        }

    @property
    def _has_chat(self) -> bool:
        return bool(getattr(self.processor, "chat_template", None))

    def _by_likelihood(self, request: Request) -> bool:
        """By default for dialogs, whose hundred options are too many to list."""
        how = self.settings.options
        can = self._has_chat and not self.network.config.is_encoder_decoder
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
        chances = log_likelihoods(self.network, self._inputs([asked]), replies, self.settings.batch_size)
        self.sound(torch.tensor(chances))
        ranks = ranks_of(chances)
        return Reply(min(zip(ranks, request.options, strict=True))[1], ranks=ranks)

    def _inputs(self, requests: Sequence[Request]) -> Any:
        tokenizer = self.processor.tokenizer
        tokenizer.padding_side = "right" if self.network.config.is_encoder_decoder else "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        if not self._has_chat:
            if any(request.earlier for request in requests):
                raise InputError("This model has no chat template. Leave out --conversation.")
            images = [request.image or _BLANK for request in requests]
            return self.encode(
                [in_trained_form(one, self.network.config.model_type) for one in requests], images
            )
        texts = [self._chat(request) for request in requests]
        has_start = bool(tokenizer.bos_token) and texts[0].startswith(tokenizer.bos_token)
        nested = [[turn.image for turn in _turns(request)] for request in requests if request.image]
        return self.encode(texts, nested or None, add_special_tokens=not has_start)

    def _chat(self, request: Request, reply: str | None = None) -> str:
        messages = _messages(request, reply)
        switches = self.settings.extra_body.get("chat_template_kwargs") or {}
        return str(
            self.processor.apply_chat_template(
                messages, add_generation_prompt=reply is None, tokenize=False, **switches
            )
        )


def _turns(request: Request) -> list[Request]:
    return [request.earlier.request, request] if request.earlier else [request]


def _messages(request: Request, reply: str | None) -> list[dict[str, Any]]:
    content = [*([{"type": "image"}] if request.image else []), {"type": "text", "text": request.prompt}]
    messages = _messages(request.earlier.request, request.earlier.reply) if request.earlier else []
    messages.append({"role": "user", "content": content})
    if reply is not None:
        messages.append({"role": "assistant", "content": [{"type": "text", "text": reply}]})
    return messages


class _Head(_Answerer):
    """A head was trained on bare questions and needs an image: blind, it gets a grey one."""

    def answer(self, requests: Sequence[Request]) -> Answered:
        # BLIP's decoder attends to padding, so only questions of one length share a call.
        by_length = defaultdict(list)
        for request in requests:
            by_length[len(self.processor.tokenizer(request.question)["input_ids"])].append(request)
        for group in by_length.values():
            yield from zip(group, self._answer_alike(group), strict=True)

    def _answer_alike(self, requests: list[Request]) -> list[Reply]:
        inputs = self.encode(
            [request.question for request in requests],
            [request.image or _BLANK for request in requests],
            truncation=True,
            max_length=self.network.config.get_text_config().max_position_embeddings,
        )
        if self.network.can_generate():
            rows = self.generate(inputs, self.settings.max_new_tokens or FIRST_TOKENS)
            return [
                Reply(text.strip()) for text in self.processor.batch_decode(rows, skip_special_tokens=True)
            ]
        return list(map(self._best_label, self.sound(self.network(**inputs).logits), requests))

    def _best_label(self, logits: torch.Tensor, request: Request) -> Reply:
        ranked = [self.network.config.id2label[index] for index in logits.argsort(descending=True).tolist()]
        options = set(map(normalise, request.options))
        offered = (label for label in ranked if normalise(label) in options) if options else iter(ranked)
        return Reply(next(offered, ranked[0]))
