"""What is read, checked and fetched before any worker starts."""

import re
from collections.abc import Sequence
from contextlib import suppress

from perturb.core.errors import InputError
from perturb.core.records import Photo
from perturb.core.registry import DETECTORS, EDITS, INPAINTERS, MASKERS, PROGRAM_WRITERS, SEGMENTERS
from perturb.core.settings import Recipe
from perturb.core.splits import GRE_SPLITS, SPLIT_NAME, is_edit
from perturb.language.lexicon_files import load_vocabulary
from perturb.pipeline.bank_jobs import needs_from_bank
from perturb.pipeline.components import Components
from perturb.planning.dialog import check_dialog_recipe
from perturb.planning.rows import planned_splits
from perturb.sources.licenses import licensed_photos
from perturb.sources.objects import read_donor_photos
from perturb.sources.photos import SourcePhotos, read_photos
from perturb.store.folder import Folder
from perturb.store.identity import ARITHMETIC
from perturb.vision.arithmetic import arithmetic
from perturb.vision.scenery import layer_digest
from perturb.vision.weights import local_weights, model_revision


def read_inputs(recipe: Recipe) -> SourcePhotos:
    source = read_photos(recipe.inputs, recipe.limit, drawn_on=recipe.drawn_on)
    source = licensed_photos(source, recipe.licenses)
    return PROGRAM_WRITERS["grm"](source, recipe) if recipe.inputs.programs else source


def check_recipe(recipe: Recipe, photos: Sequence[Photo]) -> None:
    if not recipe.splits or (recipe.planner == "paper" and not set(recipe.splits) <= set(GRE_SPLITS)):
        allowed = GRE_SPLITS if recipe.planner == "paper" else EDITS
        raise InputError(f"Recipe {recipe.name}: set `splits` to some of {', '.join(allowed)}.")
    for split, edit in planned_splits(recipe).items():
        names = split, edit.info.control or split
        if not is_edit(split) or not all(re.fullmatch(SPLIT_NAME, name) for name in names):
            raise InputError(
                f"The edit {split}: name it and its control in a-z, 0-9 and _, and only the latter control_."
            )
    check_dialog_recipe(recipe, photos)
    if recipe.planner == "programs" and not recipe.inputs.scene_graphs:
        raise InputError(f"Recipe {recipe.name} needs GQA questions and their --scene-graphs.")
    if recipe.inputs.scene_graphs and recipe.planner not in ("claims", "programs", "auto"):
        raise InputError(f"Recipe {recipe.name} does not read scene graphs. Use all, gqa, gre or removal.")
    if not recipe.probes and not any(photo.questions for photo in photos):
        raise InputError(f"Recipe {recipe.name} needs questions. Give --questions, or use the `all` recipe.")
    for flag, paths in (("--objects", recipe.inputs.objects), ("--scenes", recipe.inputs.scenes)):
        for path in paths:
            if not Folder(path).fs.exists(Folder(path).root):
                raise InputError(f"{path}: no such folder. Check {flag}.")
    _ = Components(recipe).planner  # Reads the lexicons.
    INPAINTERS[recipe.inpainter.backend].check(recipe.inpainter)
    if recipe.masker.backend != "answer":
        MASKERS[recipe.masker.backend].check(recipe)
    elif model := recipe.masker.model:
        raise InputError(
            f"masker.model is {model!r}, but unused. Set masker.backend to vqs, or leave it out."
        )
    if recipe.compute.device not in ("auto", "cpu") and not recipe.compute.ray:
        from perturb.vision.devices import resolve_device

        resolve_device(recipe.compute.device)


def model_revisions(recipe: Recipe, photos: Sequence[Photo]) -> dict[str, str]:
    revisions = {model: model_revision(model) for model in _models(recipe, photos)}
    # What `auto` means on a cluster is not known here.
    if revisions and not (recipe.compute.ray and recipe.compute.device == "auto"):
        revisions[ARITHMETIC] = arithmetic(recipe.compute)
    if Components(recipe).scenery_model:
        revisions["scenery_layer"] = layer_digest()
    if recipe.inputs.scene_graphs:
        revisions["gqa_lexicon"] = load_vocabulary(recipe.inputs.lexicon).digest
    return revisions | {"lexicon": Components(recipe).lexicon.digest}


def download_models(recipe: Recipe, photos: Sequence[Photo]) -> None:
    """Fetch the perception models once, so that workers do not each show a download of their own."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    for model in _models(recipe, photos):
        if model == recipe.inpainter.model or local_weights(model):
            continue
        revision = model_revision(model)
        if try_to_load_from_cache(model, "model.safetensors", revision=revision) is None:
            with suppress(EntryNotFoundError):  # Sharded or pickled weights are left to transformers.
                hf_hub_download(model, "model.safetensors", revision=revision)


def _models(recipe: Recipe, photos: Sequence[Photo]) -> list[str]:
    """The weights that this build can come to need."""
    unannotated, boxes_only = bool(recipe.classes), False
    for photo in photos:
        unannotated |= photo.instances is None
        boxes_only |= any(instance.outline is None for instance in photo.instances or ())
    bare_donors = needs_from_bank(recipe, "donors") and any(
        obj.outline is None
        for path in recipe.inputs.objects
        for photo in read_donor_photos(path)
        for obj in photo.objects
    )
    scenery = Components(recipe).scenery_model
    models = [recipe.inpainter.model, recipe.masker.model, scenery]
    if unannotated or bare_donors or Components(recipe).planner.checked:
        models += (DETECTORS.choose(spec)[1] for spec in recipe.detector.specs)
    if (
        unannotated
        or bare_donors
        or boxes_only
        or (scenery and any(one.needs for one in planned_splits(recipe).values()))
        or any(one.segments for one in planned_splits(recipe).values())
    ):
        models.append(SEGMENTERS.choose(recipe.segmenter.model)[1])
    return [model for model in models if model]
