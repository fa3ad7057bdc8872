"""Where a reproduction's files come from: the user, the official hosts or the synthetic world."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from perturb.core.errors import InputError
from perturb.core.meter import meter
from perturb.core.settings import Compute, Inputs
from perturb.synthetic.folder import FileLayout, write_world
from perturb.transfer.fetch.fetching import fetch
from perturb.vision.cache import cache_folder
from perturb_flows.papers.plan import Paper, Plan, published

_LAYOUTS: dict[Paper, FileLayout] = {"gre": "vqa", "grm": "gqa", "dialog": "visdial"}
_OFFICIAL: dict[Paper, str] = {"gre": "vqa", "grm": "gqa", "dialog": "visdial"}
_SCENES, _TESTED = 1000, 40
_BANK_PHOTOS = {"objects": ("openimages", 10_000), "scenes": ("places365", 3_650)}


def is_synthetic(plan: Plan) -> bool:
    return plan.preset == "small" and not plan.has_files


def check_files(plan: Plan) -> None:
    if not plan.has_files:
        return
    if not (plan.test.questions or (plan.datasets and plan.paper != "dialog")):
        raise InputError("There is nothing to test on. Give --questions, or no files at all.")
    if not plan.train.questions and (plan.paper != "grm" or plan.train != Inputs()):
        raise InputError("There is nothing to learn from. Give --train-questions, or no files at all.")
    if plan.paper == "gre" and not plan.train.images:
        raise InputError("The GRE paper's models learn from photos. Give --train-images.")


def forecast_text(plan: Plan) -> str:
    paper = published(plan.paper)
    if is_synthetic(plan):
        source = "No files were given, so it runs on the SYNTHETIC world, in a few minutes on a CPU."
    elif plan.has_files:
        source = "It runs on the files given, and downloads only models."
    else:
        listed = "".join(f"\n  - {one}" for one in paper.downloads)
        source = f"It downloads these into {plan.downloads}, unless they are there:{listed}"
    takes = f"\n{paper.takes}" if plan.preset == "paper" else ""
    return f"Reproducing {paper.title}, with the `{plan.preset}` preset.\n{source}{takes}"


def with_files(plan: Plan) -> Plan:
    if plan.has_files:
        return plan
    return _on_the_world(plan) if is_synthetic(plan) else _on_official_files(plan)


def _on_the_world(plan: Plan) -> Plan:
    scenes = plan.limit or _SCENES
    tested = min(scenes, _TESTED)
    home = Path(cache_folder(Compute()), "synthetic", f"{version('vqa-perturb')}-{scenes}-{tested}")
    world, layout = write_world(home, train=scenes, val=tested), _LAYOUTS[plan.paper]
    given = world.overrides("val", layout)
    test = {key: given.pop(key) for key in Inputs.model_fields if key in given}
    return _changed(plan, world.inputs("train", layout), test, overrides=given | plan.overrides)


def _on_official_files(plan: Plan) -> Plan:
    def fetched(name: str, split: str, limit: int | None) -> dict[str, str]:
        return fetch(name, plan.downloads, split=split, limit=limit, mirror=plan.mirror, meter=meter).inputs

    train, test = (fetched(_OFFICIAL[plan.paper], split, plan.limit) for split in ("train", "val"))
    banks = {
        role: [fetched(name, "val", min(photos, plan.limit or photos))[role]]
        for role, (name, photos) in _BANK_PHOTOS.items()
        if plan.paper != "grm"
    }
    dense = next(Path(plan.downloads).glob("visdial/*val_dense*.json"), None)
    return _changed(plan, train, test | banks, dense=plan.dense or (dense and str(dense)))


def _changed(plan: Plan, train: Mapping[str, Any], test: Mapping[str, Any], **more: Any) -> Plan:
    return plan.model_copy(update={"train": Inputs(**train), "test": Inputs(**test), **more})
