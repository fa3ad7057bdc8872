"""The Graph Reasoning Machine beside its ablations, on one dataset."""

import os
from pathlib import Path

from perturb.core.errors import InputError
from perturb.core.splits import Split
from perturb.evaluation.progress import evaluate_with_progress
from perturb.evaluation.protocol import Model
from perturb.evaluation.settings import model_settings
from perturb.evaluation.specs import default_name
from perturb.metrics.score import Score, score
from perturb.store.dataset import Dataset
from vqa_models.checkpoints import read_card
from vqa_models.grm.true_graphs import TrueGraphs
from vqa_models.grm.variants import TrueGraphMachine, check_kind

_SETTINGS = {"attention": True}
ABLATION_COLUMNS = {
    "accuracy": ("original", "accuracy"),
    "AP right": ("original", "grounding_ap_right"),
    "AP wrong": ("original", "grounding_ap_wrong"),
    "AP all": ("original", "grounding_ap"),
    "w/o BG": ("background_removal", "accuracy"),
    "C>I": ("background_removal", "correct_to_incorrect"),
    "I>C": ("background_removal", "incorrect_to_correct"),
}


def ablate(
    dataset_dir: str | os.PathLike[str],
    checkpoint: str,
    *,
    without_teacher: str | None = None,
    scene_graphs: str | None = None,
    limit: int | None = None,
    overwrite: bool = False,
) -> dict[str, list[Score]]:
    """Each variant's scores, under its title. The symbolic graph is that of `without_teacher`, if given."""
    dataset = Dataset.open(dataset_dir)
    for folder in filter(None, (checkpoint, without_teacher)):
        check_kind(folder, ["grm"])
    if without_teacher and read_card(Path(without_teacher)).config["teacher_forcing"]:
        raise InputError(f"{without_teacher} had a teacher. Train one with --set teacher_forcing=false.")
    truth = TrueGraphMachine(checkpoint, model_settings(_SETTINGS), TrueGraphs(dataset, scene_graphs))
    name, symbolic = default_name(checkpoint), f"grm:symbolic@{without_teacher or checkpoint}"
    variants: dict[str, tuple[str, str | Model | None]] = {
        "Graph Reasoning Machine": (name, checkpoint),
        "- teacher forcing": (f"{name}-no-teacher", without_teacher),
        "- probabilistic graph": (f"{name}{'-no-teacher' * bool(without_teacher)}-symbolic", symbolic),
        "+ ground-truth graph": (f"{name}-true-graph", truth),
    }
    splits = [split for split in (Split.ORIGINAL, Split.BACKGROUND_REMOVAL) if split in dataset.splits]
    how = {"limit": limit, "splits": splits, "settings": _SETTINGS, "overwrite": overwrite}
    scores = {}
    for title, (run, model) in variants.items():
        if model is not None:
            evaluate_with_progress(dataset_dir, model, name=run, **how)
            scores[title] = score(dataset_dir, [run])
    return scores
