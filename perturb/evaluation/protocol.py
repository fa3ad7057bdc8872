"""What a model under test is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from PIL.Image import Image

from perturb.core.errors import RunError
from perturb.core.records import Box, Turn
from perturb.evaluation.settings import ModelSettings


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """One row without its label.

    `prompt` is the question as a language model should read it, with any options, caption and history.
    `open_prompt` is the same without the options.
    Requests about one picture arrive together and share `image` (RGB), so do not change it in place.
    `image_bytes` is the picture's file as the dataset stores it, JPEG or PNG.
    A blind request has no image, hash or boxes. `program` has no object ids, and its options are sorted.
    `earlier` is the turn before this one, in an evaluation that holds conversations.
    """

    id: str
    question: str
    prompt: str
    open_prompt: str = ""
    image: Image | None = None
    image_sha256: str | None = None
    image_bytes: bytes | None = field(default=None, repr=False)
    options: tuple[str, ...] = ()
    caption: str | None = None
    history: tuple[Turn, ...] = ()
    program: tuple[Mapping[str, Any], ...] = ()
    kept_boxes: tuple[Box, ...] | None = None
    removed_boxes: tuple[Box, ...] | None = None
    earlier: "Exchange | None" = None


@dataclass(frozen=True, slots=True)
class Exchange:
    """The request about the unedited photo, and what the same model replied."""

    request: Request
    reply: str


def without_picture(request: Request) -> Request:
    return replace(
        request, image=None, image_sha256=None, image_bytes=None, kept_boxes=None, removed_boxes=None
    )


@dataclass(frozen=True, slots=True)
class Reply:
    """The model's text, or the `error` that kept it from answering this one request.

    `ranks` has a rank for each option, 1 being the best. `attention` pairs boxes with their weights.
    `trace` is any JSON value that explains the answer. The tokens are those of every try, thinking included.
    """

    text: str | None = None
    error: str | None = None
    ranks: tuple[float, ...] | None = None
    attention: tuple[tuple[Box, float], ...] | None = None
    trace: Any = None
    input_tokens: int = 0
    output_tokens: int = 0


Keep = Callable[[Request, Reply], None]
"""Takes a reply as soon as it is finished. Taking the same one again does no harm."""


class Model(Protocol):
    """A model may also have a `batch_size`: the most requests that it wants in one call.

    One that picks from a fixed list of answers may give the list as `answer_vocabulary`.
    One whose replies finish at different times may have `answer_each(batches, keep)`, which is then used.
    One that reads a request's `earlier` turn says so with a true `holds_conversations`.
    One that cannot follow an instruction about a picture, as a judge must, has a false `reads_prompts`.
    """

    @property
    def identity(self) -> Mapping[str, Any]:
        """JSON values that change whenever the answers could: weights, decoding settings. It is stored."""

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        """One reply for each request, in order."""


@dataclass(frozen=True)
class ModelBackend:
    """One `KIND` of `--model KIND:TARGET`. `name` gives a target's default name.

    A schedule reuses earlier answers only if `weights_are_known`: if `identity` changes whenever they do.
    """

    load: Callable[[str, ModelSettings], Model]
    name: Callable[[str], str] = str
    weights_are_known: bool = False


def ask(model: Model, batches: Iterable[Sequence[Request]], keep: Keep) -> None:
    """Hand every reply to `keep`, in any order."""
    if hasattr(model, "answer_each"):
        model.answer_each(batches, keep)
        return
    for batch in batches:
        replies = model.answer(batch)
        if len(replies) != len(batch):
            raise RunError(
                f"The model gave {len(replies)} replies to {len(batch)} requests. Give one for each."
            )
        for request, reply in zip(batch, replies, strict=True):
            keep(request, reply)


def in_order(model: Model, requests: Sequence[Request]) -> list[Reply]:
    """`answer`, for a model that has `answer_each`."""
    replies: dict[str, Reply] = {}
    numbered = [replace(request, id=str(index)) for index, request in enumerate(requests)]
    ask(model, [numbered], lambda request, reply: replies.update({request.id: reply}))
    return [replies[request.id] for request in numbered]
