"""The functions that an exported lmms-eval task calls. Its copy needs only the standard library."""

from typing import Any

from perturb.metrics.answers import normalise, parse_answer


def doc_to_visual(doc: dict[str, Any]) -> list[Any]:
    return [doc["image"].convert("RGB")]


def doc_to_text(doc: dict[str, Any], lmms_eval_specific_kwargs: object = None) -> str:
    return str(doc["prompt"])


def process_results(doc: dict[str, Any], results: list[str]) -> dict[str, float]:
    """The credit, in percent, that `perturb score` gives this row. An unanswerable row has none."""
    if not doc["accepted"]:
        return {}
    credits = dict(zip(doc["accepted"], doc["credits"], strict=True))
    readings = [parse_answer(results[0], doc["question"], doc["options"])]
    if not doc["options"]:
        readings.append(results[0])
    keys = [normalise(reading) or reading.strip() for reading in readings if reading is not None]
    return {doc["subset"]: 100 * max((credits.get(key, 0.0) for key in keys), default=0.0)}
