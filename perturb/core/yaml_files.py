"""YAML that a user wrote. What PyYAML would lose in silence, or choke on, is refused."""

from typing import Any

import yaml

from perturb.core.errors import MAX_DEPTH, InputError, too_deep

MAX_VALUES = 1_000_000
ALL_TEXT = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
"""The loader that leaves every value as text, so that a class "no" or "007" keeps its name."""


def load_yaml(content: str | bytes, name: object, loader: Any = yaml.SafeLoader) -> Any:
    try:
        _check_size(content, name, loader)
        reader = loader(content)
        if (root := reader.get_single_node()) is None:
            return None
        _check_keys(root, name)
        return reader.construct_document(root)
    except yaml.YAMLError as error:
        raise InputError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from error


def _check_size(content: str | bytes, name: object, loader: Any) -> None:
    """An alias counts as all that it stands for: ten lines of them can stand for a billion values."""
    values, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, loader):
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MAX_VALUES  # Until it ends, an alias of it would hold itself.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        if len(opened) > MAX_DEPTH:
            raise too_deep(name)
        if values > MAX_VALUES:
            raise InputError(f"{name} holds over {MAX_VALUES:,} values, with its aliases. Shorten it.")


def _check_keys(node: yaml.Node, name: object) -> None:
    """A line that is merely said twice loses nothing."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_keys(item, name)
    elif isinstance(node, yaml.MappingNode):
        first: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            _check_keys(value, name)
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                earlier, stated = first.setdefault(key.value, (key, value))
                if earlier is not key and stated.value != value.value:
                    lines = f"{earlier.start_mark.line + 1} and {key.start_mark.line + 1}"
                    raise InputError(f"{name} has the key {key.value!r} twice, on lines {lines}. Keep one.")
