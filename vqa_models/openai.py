"""`openai:MODEL@URL`: a server with OpenAI's chat completions API, such as vLLM."""

import base64
import io
import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import sleep
from typing import Any

import httpx
from PIL.Image import Image
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_random_exponential

from perturb.errors import InputError
from vqa_models.protocol import Reply, Request
from vqa_models.settings import ModelSettings

_LONGEST_WAIT_S = 600
_BACKOFF = wait_random_exponential(multiplier=0.5, max=30)


class OpenAIModel:
    def __init__(self, target: str, settings: ModelSettings) -> None:
        self._model, self._url = _model_and_url(target)
        self._settings = settings
        self.batch_size = max(settings.batch_size, 4 * settings.concurrency)
        self._key = os.environ.get(settings.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"${settings.api_key_env} holds characters that no key has. Set it again.")
        self.identity: Mapping[str, Any] = {
            "openai": self._model,
            "url": str(self._url.copy_with(query=None)),
            "revision": settings.revision,
            "max_new_tokens": settings.max_new_tokens,
            "temperature": 0,
        }

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        pictures = {request.image_sha256: request.image for request in requests if request.image}
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        with (
            httpx.Client(headers=headers, timeout=self._settings.timeout) as client,
            ThreadPoolExecutor(self._settings.concurrency) as pool,
        ):
            urls = dict(zip(pictures, pool.map(_data_url, pictures.values()), strict=True))
            return list(pool.map(lambda one: self._ask(client, one, urls.get(one.image_sha256)), requests))

    def _ask(self, client: httpx.Client, request: Request, image_url: str | None) -> Reply:
        content: list[dict[str, Any]] = [{"type": "text", "text": request.prompt}]
        if image_url:
            content.insert(0, {"type": "image_url", "image_url": {"url": image_url}})
        body = {
            "model": self._model,
            "messages": [{"role": "user", "content": content}],
            "max_tokens": self._settings.max_new_tokens,
            "temperature": 0,
        }
        retrying = Retrying(
            retry=retry_if_exception(_is_passing),
            stop=stop_after_attempt(self._settings.retries + 1),
            wait=_wait_s,
            sleep=sleep,
            reraise=True,
        )
        try:
            response = retrying(lambda: client.post(self._url, json=body).raise_for_status())
        except httpx.HTTPStatusError as error:
            return self._refused(error.response)
        except httpx.HTTPError as error:
            return Reply(error=self._without_key(f"{self.identity['url']} did not answer: {error!r}"))
        try:
            message = response.json()["choices"][0]["message"]
            text = message["content"] or message.get("refusal") or ""
            return Reply(text if isinstance(text, str) else "".join(part.get("text", "") for part in text))
        except (ValueError, LookupError, TypeError, AttributeError):
            return Reply(error=f"not a chat completion: {self._without_key(response.text)[:200]}")

    def _refused(self, response: httpx.Response) -> Reply:
        body = self._without_key(response.text)[:200]
        said = f"{self.identity['url']} answered {response.status_code}: {body}"
        if response.status_code in (401, 403):
            raise InputError(f"{said}. Put a valid key in ${self._settings.api_key_env}.")
        if response.status_code == 404:
            raise InputError(
                f"{said}. Check the model's name, and that the URL ends as the API's does (/v1)."
            )
        return Reply(error=said)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _model_and_url(target: str) -> tuple[str, httpx.URL]:
    form = "Write openai:MODEL@URL, such as openai:llava@http://localhost:8000/v1."
    if not (parts := re.fullmatch(r"(.+?)@(https?://.+)", target)):
        raise InputError(f"The openai: model lacks a name or a URL. {form}")
    try:
        url = httpx.URL(parts[2])
    except httpx.InvalidURL as error:
        raise InputError(f"The openai: model's URL is not valid ({error}). {form}") from None
    if url.userinfo:
        raise InputError("The openai: model's URL holds a login. Put the key in $OPENAI_API_KEY instead.")
    base = url.path.rstrip("/").removesuffix("/chat/completions")
    return parts[1], url.copy_with(path=f"{base}/chat/completions")


def _data_url(image: Image) -> str:
    # PNG, since a second JPEG encoding would show the server other pixels than a local model sees.
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (408, 409, 429) or error.response.is_server_error
    return isinstance(error, httpx.TransportError)


def _wait_s(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.response.headers.get("Retry-After", "") if isinstance(error, httpx.HTTPStatusError) else ""
    try:
        if re.fullmatch(r"\d+(\.\d+)?", asked):
            seconds = float(asked)
        else:
            when = parsedate_to_datetime(asked)
            seconds = (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except ValueError:
        return _BACKOFF(state)
    return min(max(seconds, 0), _LONGEST_WAIT_S)
