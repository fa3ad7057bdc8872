"""What a model under test is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from PIL.Image import Image

from perturb.records import Box, Turn


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """One row without its label.

    `prompt` is the question as a language model should read it, with any options, caption and history.
    `open_prompt` is the same without the options.
    Requests about one picture arrive together and share `image` (RGB), so do not change it in place.
    A blind request has no image, hash or boxes. `program` has no object ids, and its options are sorted.
    """

    id: str
    question: str
    prompt: str
    open_prompt: str = ""
    image: Image | None = None
    image_sha256: str | None = None
    options: tuple[str, ...] = ()
    caption: str | None = None
    history: tuple[Turn, ...] = ()
    program: tuple[Mapping[str, Any], ...] = ()
    kept_boxes: tuple[Box, ...] | None = None
    removed_boxes: tuple[Box, ...] | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    """The model's text, or the `error` that kept it from answering this one request.

    `ranks` has a rank for each option, 1 being the best. `attention` pairs boxes with their weights.
    `trace` is any JSON value that explains the answer.
    """

    text: str | None = None
    error: str | None = None
    ranks: tuple[float, ...] | None = None
    attention: tuple[tuple[Box, float], ...] | None = None
    trace: Any = None


class Model(Protocol):
    """A model may also have a `batch_size`: the most requests that it wants in one call.

    One that picks from a fixed list of answers may give the list as `answer_vocabulary`.
    """

    @property
    def identity(self) -> Mapping[str, Any]:
        """JSON values that change whenever the answers could: weights, decoding settings. It is stored."""

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        """One reply for each request, in order."""
