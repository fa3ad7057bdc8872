"""Load a recipe from YAML, with what it extends below it and the caller's overrides on top."""

import difflib
import os
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, get_origin

from pydantic import BaseModel, ValidationError

from perturb.core.errors import InputError, refused_setting
from perturb.core.hub_address import hub_address
from perturb.core.reader_spec import located
from perturb.core.settings import Inputs, Recipe, in_sections
from perturb.core.yaml_files import load_yaml

_SHIPPED = Path(str(files("perturb_data"))) / "recipes"
_SHORT_KEYS = {name: f"inputs.{name}" for name in Inputs.model_fields} | {
    name: f"compute.{name}" for name in ("workers", "device", "precision", "ray")
}
# These hold a Hub id or a path, so they are a path only where it exists.
_MODEL_KEYS = (
    *("detector.model", "detector.closed_set", "segmenter.model", "masker.model", "inpainter.model"),
    "word_model",
)


def load_recipe(
    name_or_path: str | os.PathLike[str] | Recipe, overrides: Mapping[str, Any] | None = None
) -> Recipe:
    """`overrides` has dotted keys, such as `inpainter.backend`, or flags' names, such as `questions`."""
    if isinstance(name_or_path, Recipe):
        values = _flattened(name_or_path.model_dump(), "The recipe")
        origins = dict.fromkeys(values, "The recipe")
    else:
        values, origins = _read(_find(os.fspath(name_or_path), Path()), ())
    given = {_SHORT_KEYS.get(key, key): value for key, value in (overrides or {}).items()}
    for key, value in _flattened(given, "An override").items():
        values[key], origins[key] = _located(key, value, Path()), "An override"
    try:
        return Recipe.model_validate(in_sections(values))
    except ValidationError as error:
        key, value, why = refused_setting(error)
        raise InputError(f"{origins.get(key, 'The recipe')} sets {key} to {value!r}. {why}.") from error


def parse_setting(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, as `--set` takes it. A list is `a,b` or `[a, b]`, and `null` unsets."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f"--set {text} is not KEY=VALUE. Write it like --set inpainter.backend=telea.")
    key = _SHORT_KEYS.get(key, key)
    if key in _LIST_KEYS:
        items = (item.strip(" '\"") for item in value.removeprefix("[").removesuffix("]").split(","))
        return key, [item for item in items if item and value != "null"]
    return key, None if value == "null" else value


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.yaml"))


def _find(name: str, beside: Path) -> Path:
    if name in shipped_recipes():
        return _SHIPPED / f"{name}.yaml"
    path = beside / Path(name).expanduser()
    if not path.is_file():
        raise InputError(
            f"There is no recipe {str(path)!r}. Give a YAML file, or one of {', '.join(shipped_recipes())}."
        )
    return path.resolve()


def _read(path: Path, extended_by: tuple[Path, ...]) -> tuple[dict[str, Any], dict[str, str]]:
    """The values by dotted key, and the file that set each."""
    if path in extended_by:
        raise InputError(f"{path} extends itself, by way of {extended_by[-1]}. Remove one `extends`.")
    stated = load_yaml(path.read_bytes(), path)
    if not isinstance(stated, dict):
        raise InputError(f"{path} is not a recipe. It should hold `key: value` lines, like `extends: gre`.")
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    if base := stated.pop("extends", None):
        values, origins = _read(_find(str(base), path.parent), (*extended_by, path))
    for key, value in _flattened({"name": path.stem, **stated}, str(path), once=True).items():
        values[key], origins[key] = _located(key, value, path.parent), str(path)
    return values, origins


def _flattened(
    stated: Mapping[Any, Any], origin: str, prefix: str = "", *, once: bool = False
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in stated.items():
        key = f"{prefix}{name}"
        inner = [known for known in _KEYS if known.startswith(f"{key}.")]
        if key in _KEYS:
            found = {key: _listed(key, value) if key in _LIST_KEYS else value}
        elif inner and isinstance(value, Mapping | None):
            found = _flattened(value or {}, origin, f"{key}.")
        elif inner:
            raise InputError(f"{origin} gives one value for the section {key}. Set {', '.join(inner)}.")
        else:
            close = [known for known in _KEYS if known.endswith(f".{name}")]
            close = close or difflib.get_close_matches(key, _KEYS, n=1)
            remedy = f"Did you mean {' or '.join(close)}?" if close else f"The keys are {', '.join(_KEYS)}."
            raise InputError(f"{origin} sets the unknown key {key}. {remedy}")
        if once and (twice := [one for one in found if values.get(one, found[one]) != found[one]]):
            raise InputError(f"{origin} sets {twice[0]} twice, with a dot and in its section. Keep one.")
        values |= found
    return values


def _listed(key: str, value: Any) -> Any:
    """`a, b` is two names, as it is after `--set`. A path may hold a comma."""
    if isinstance(value, str) and not key.startswith("inputs."):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _located(key: str, value: Any, beside: Path) -> Any:
    """Paths become absolute, so that they mean the same in every worker."""
    if key == "reader" and isinstance(value, str):
        return located(value, beside)
    if not (key.startswith("inputs.") or key == "compute.cache" or key in _MODEL_KEYS):
        return value
    if isinstance(value, list | tuple):
        return [_located(key, item, beside) for item in value]
    if key == "inputs.questions" and isinstance(value, str) and (address := hub_address(value)):
        return str(address)
    if not isinstance(value, str | os.PathLike) or "://" in str(value):
        return value
    path = (beside / Path(value).expanduser()).absolute()
    return str(value) if key in _MODEL_KEYS and not path.exists() else str(path)


def _leaves(section: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from _leaves(type(field.default), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", field.annotation


_KEYS = dict(_leaves(Recipe))
_LIST_KEYS = {key for key, annotation in _KEYS.items() if get_origin(annotation) is tuple}
