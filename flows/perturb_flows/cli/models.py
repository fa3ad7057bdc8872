"""`perturb models`."""

from importlib.resources import files

from perturb.core import registry
from perturb_flows.cli.options import AsJson, as_json_text

_OPEN_TO_OTHERS = {
    "perturb build --set splits=": registry.EDITS,
    "perturb build --reader": registry.READERS,
    "perturb build --set detector.model=": registry.DETECTORS,
    "perturb build --set segmenter.model=": registry.SEGMENTERS,
    "perturb build --set inpainter.backend=": registry.INPAINTERS,
    "perturb build --questions": registry.SOURCES,
    "perturb evaluate --model": registry.MODELS,
}


def models(as_json: AsJson = False) -> None:
    """List the models and back ends, their weights, and what each was verified on."""
    import yaml

    listed = yaml.safe_load((files("perturb_data") / "models.yaml").read_bytes())
    for use, parts in _OPEN_TO_OTHERS.items():
        for name, place in parts.added().items():
            if not place.startswith("vqa_models."):
                listed.setdefault(use, []).append(
                    [name, f"see {place}", "nothing here: another package adds it"]
                )
    if as_json:
        keys = "use", "name", "weights", "verified_on"
        print(
            as_json_text([dict(zip(keys, [use, *one], strict=True)) for use in listed for one in listed[use]])
        )
        return
    line = "  {:27} weights: {}\n" + " " * 30 + "verified on: {}"
    for use, entries in listed.items():
        print(use, *(line.format(*one) for one in entries), sep="\n", end="\n\n")
    print("All on a CPU, and trained models at their `small` preset. docs/figures.md has the results.")
