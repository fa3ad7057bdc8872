"""Adding one lexicon file's sections to those read before it."""

from typing import Any


def merge(into: dict[str, Any], extra: dict[str, Any]) -> None:
    """Mappings merge, lists gain what they lack, and anything else is replaced."""
    for key, value in extra.items():
        if isinstance(value, dict):
            merge(into.setdefault(key, {}), value)
        elif isinstance(value, list):
            known = into.setdefault(key, [])
            known.extend(item for item in value if item not in known)
        else:
            into[key] = value
