"""`python:MODULE:NAME`: the user's own function or `Model`."""

import importlib
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from perturb.core.errors import InputError
from perturb.core.hashing import sha256
from perturb.evaluation.code_digest import code_digest
from perturb.evaluation.protocol import Model, ModelBackend, Reply, Request, without_picture
from perturb.evaluation.settings import ModelSettings

_REQUEST_FIELDS = {field.name for field in fields(Request)}
_FORMS = "Give a function (image, question) -> answer, or a Model: see docs/evaluate.md."


class PythonModel:
    """A function of one request, or an object with `answer(requests)`, keyed on its code and its file."""

    def __init__(self, target: Any, revision: str | None = None) -> None:
        label = getattr(target, "__qualname__", type(target).__qualname__)
        module = inspect.getmodule(target) or inspect.getmodule(type(target))
        source = Path(getattr(module, "__file__", None) or "")
        code_sha256 = code_digest(target)
        if inspect.isclass(target):
            try:
                target = target()
            except Exception as error:
                raise InputError(f"{label}() raised {error!r}. It must need no arguments.") from error
        self.identity: Mapping[str, Any] = {
            "python": f"{getattr(module, '__name__', '')}:{label}",
            "source_sha256": sha256(source.read_bytes()) if source.is_file() else None,
            "code_sha256": code_sha256,
            "revision": revision,
            **getattr(target, "identity", {}),
        }
        self.batch_size: int | None = getattr(target, "batch_size", None)
        self.target = target
        self.holds_conversations = getattr(target, "holds_conversations", False)
        self.reads_prompts = getattr(target, "reads_prompts", not hasattr(target, "regions"))
        if hasattr(target, "answer"):
            self._answer = target.answer
        else:
            self.batch_size = 1  # So that each reply is kept before the next is asked.
            self._answer = _by_regions(target) if hasattr(target, "regions") else _one_by_one(target, label)
            self.holds_conversations = callable(target) and "earlier" in inspect.signature(target).parameters

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return [_as_reply(value) for value in self._answer(requests)]


def load_python_model(target: str, settings: ModelSettings) -> Model:
    module_name, _, name = target.rpartition(":")
    if not module_name or not name:
        raise InputError(f"python:{target} lacks a part. Write python:MODULE:NAME or python:FILE.py:NAME.")
    folder = Path.cwd()
    if module_name.endswith(".py"):
        folder, module_name = Path(module_name).resolve().parent, Path(module_name).stem
    # A console script, unlike `python -m`, does not search the current folder.
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"python:{target}: importing {module_name} from {folder} raised {error!r}. "
            "Check the name, and that Python can import it."
        ) from error
    if not hasattr(module, name):
        raise InputError(f"python:{target}: {module.__file__} defines no {name!r}. {_FORMS}")
    return PythonModel(getattr(module, name), settings.revision)


def _by_regions(model: Any) -> Callable[[Sequence[Request]], list[object]]:
    """A region model that is shown edited pixels detects its regions in them."""

    def ask(request: Request) -> object:
        if request.image is None:
            raise InputError("A region model needs the image. Leave out --blind, or use regions=random.")
        return model.answer_from_regions(without_picture(request), model.regions(request.image.copy()))

    return lambda requests: [ask(request) for request in requests]


def _one_by_one(function: Any, label: str) -> Callable[[Sequence[Request]], list[object]]:
    """Parameters named after a request's fields get those. Otherwise the first two get image and question."""
    try:
        signature = inspect.signature(function)
        named = [name for name in signature.parameters if name in _REQUEST_FIELDS]
        try:
            signature.bind(**dict.fromkeys(named))
            positional: tuple[str, ...] = ()
        except TypeError:
            positional, named = ("image", "question"), []
            signature.bind(*positional)
    except (TypeError, ValueError) as error:
        raise InputError(f"{label} cannot be called as a model ({error}). {_FORMS}") from error

    def ask(request: Request) -> object:
        # Other requests share the picture, and a function may well resize it in place.
        values = {name: getattr(request, name) for name in _REQUEST_FIELDS}
        values["image"] = request.image.copy() if request.image else None
        try:
            return function(*(values[name] for name in positional), **{name: values[name] for name in named})
        except Exception as error:
            return Reply(error=f"{label} raised {error!r}")

    return lambda requests: [ask(request) for request in requests]


def _as_reply(value: object) -> Reply:
    if isinstance(value, Reply):
        return value
    if isinstance(value, bool):
        return Reply("yes" if value else "no")
    if isinstance(value, str | int | float):
        return Reply(str(value))
    return Reply(error=f"the model returned {type(value).__name__}, not text or a Reply")


BACKEND = ModelBackend(load_python_model, lambda target: target.rpartition(":")[2])
