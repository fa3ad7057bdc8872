"""What a shard's rows depend on. Paths, worker counts and limits on the amount of work are not among it."""

from collections.abc import Mapping
from typing import Any

from perturb.core.reader_spec import reader_name
from perturb.core.settings import flattened

ARITHMETIC = "device and precision"

# Inputs count by content instead: photos by their digests, banks by theirs, the lexicon as a revision.
# The device and the precision count by what they turn out to be, as the revision `ARITHMETIC`.
_HOW_IT_RUNS = ("workers", "device", "precision", "shard_photos", "cache", "ray", "gpus")
_NEUTRAL_KEYS = {"name", "limit", "limits.failure_budget", *(f"compute.{key}" for key in _HOW_IT_RUNS)}
_NEUTRAL_KEYS.add("drawn_on")  # It shows in the photos' digests.


def output_settings(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that can change a row, by dotted key, from a recipe as plain JSON."""
    settings = flattened({**recipe, "inputs": {}, "reader_model": {}})
    if "reader" in settings:  # What a model read is in the photos' digests, wherever it was asked.
        settings["reader"] = reader_name(settings["reader"])
    return {key: value for key, value in settings.items() if key not in _NEUTRAL_KEYS}


def changed_revisions(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """A model that only one side names is no change: new photos may need a detector that the old did not."""
    return sorted(name for name in old.keys() & new.keys() if old[name] != new[name])
