"""Hugging Face's ClassLabel: a column holds numbers, and the file's metadata their names."""

import json
from collections.abc import Mapping
from typing import Any

from perturb.core.errors import InputError


def label_features(metadata: Mapping[bytes, bytes] | None, name: str) -> dict[str, Any]:
    """From an Arrow schema's metadata: the feature of each column that has a ClassLabel in it."""
    try:
        features = json.loads((metadata or {}).get(b"huggingface", b"{}")).get("info", {}).get("features")
        return {column: one for column, one in (features or {}).items() if '"ClassLabel"' in json.dumps(one)}
    except (ValueError, AttributeError) as error:
        raise InputError(f"{name} has damaged Hugging Face metadata. Write the file again.") from error


def with_names(record: dict[str, Any], features: Mapping[str, Any], where: str) -> dict[str, Any]:
    """The row with names for numbers. An unlabelled cell, which holds -1, becomes None."""
    labelled = features.keys() & record.keys()
    return record | {column: _named(record[column], features[column], where) for column in labelled}


def _named(value: Any, feature: Any, where: str) -> Any:
    if isinstance(feature, list):
        feature = feature[0]
    if not isinstance(feature, dict):
        return value
    # List, LargeList and Sequence. The last stores a list of objects as an object of lists.
    if isinstance(feature.get("_type"), str) and "feature" in feature:
        return _named(value, feature["feature"], where)
    if isinstance(value, list):
        return [_named(one, feature, where) for one in value]
    if isinstance(value, dict):
        return {key: _named(one, feature.get(key), where) for key, one in value.items()}
    if feature.get("_type") != "ClassLabel" or not isinstance(value, int) or not feature.get("names"):
        return value
    if not -1 <= value < len(names := feature["names"]):
        raise InputError(
            f"{where} has the label {value}, but its ClassLabel has {len(names)} names. Correct the label."
        )
    return None if value == -1 else names[value]
