"""`perturb train`."""

import os
from typing import TYPE_CHECKING, Annotated

import perturb_flows
from perturb.core.errors import InputError
from perturb_flows.cli.options import argument, comma_separated, flag, keys_and_values, option

if TYPE_CHECKING:
    from perturb.core.records import Photo

Path = Annotated[str | None, option("PATH", "As for `perturb build`.")]
HeldOut = Annotated[str | None, option("PATH", "The same, to validate on.")]


def train(
    model: Annotated[str, argument("MODEL", "Such as savqa, bottom-up or cnn-lstm.")],
    out: Annotated[str, option("DIR", "The checkpoint folder to write.")],
    questions: Path = None,
    answers: Path = None,
    images: Path = None,
    instances: Path = None,
    scene_graphs: Path = None,
    dataset: Annotated[list[str] | None, option("DIR", "Also learn a built dataset. Repeatable.")] = None,
    split: Annotated[list[str] | None, option("NAME", "Only this split of the datasets. Repeatable.")] = None,
    val_questions: HeldOut = None,
    val_answers: HeldOut = None,
    val_images: HeldOut = None,
    val_scene_graphs: HeldOut = None,
    preset: Annotated[str, option("NAME", "`paper` for the published sizes, `small` for a CPU.")] = "paper",
    limit: Annotated[int | None, option("N", "Read this many photos of each input.", min=1)] = None,
    seed: Annotated[int | None, option("N", "For the weights and the order of examples.")] = None,
    overwrite: Annotated[bool, flag("--overwrite", "Replace the folder's checkpoint.")] = False,
    settings: Annotated[
        list[str] | None, option("KEY=VALUE", "Such as training.epochs=10 or machine.device=cpu.", "--set")
    ] = None,
) -> None:
    """Train a model. A stopped run resumes where it was."""
    from vqa_models.training.data import dataset_photos
    from vqa_models.training.running import resolve_settings

    values = keys_and_values(settings)
    if seed is not None:
        values["training.seed"] = seed
    sees = resolve_settings(model, preset, values)[0].vision.layout != "blind"
    if split and not dataset:
        raise InputError("--split chooses among the rows of a built dataset. Add --dataset, or drop --split.")
    files = {"questions": questions, "answers": answers, "images": images, "instances": instances}
    photos = _read(files | {"scene_graphs": scene_graphs}, limit, sees)
    for location in dataset or ():
        rows = dataset_photos(location, comma_separated(split))
        kept = set(list(dict.fromkeys(photo.id for photo in rows))[:limit])
        photos += [photo for photo in rows if photo.id in kept]
    held_out = {"questions": val_questions, "answers": val_answers, "scene_graphs": val_scene_graphs}
    validation = None
    if val_images or any(held_out.values()):
        validation = _read(held_out | {"images": val_images or images}, limit, sees)
    done = perturb_flows.train(
        model, out, photos, validation=validation, preset=preset, settings=values, overwrite=overwrite
    )
    if os.environ.get("RANK", "0") == "0":
        part = "validation" if done.validation_examples else "training"
        measures = ", ".join(f"{name} {value:.4g}" for name, value in done.measures.items())
        print(f"{model}: trained on {done.examples:,} examples, in {done.folder}")
        print(f"Kept epoch {done.best_epoch} of {done.epochs}, with {part} {measures}.")


def _read(files: dict[str, str | None], limit: int | None, pictures: bool) -> "list[Photo]":
    from perturb.core.settings import Inputs
    from perturb.sources.photos import read_photos
    from vqa_models.training.data import held_in_memory

    given = {role: path for role, path in files.items() if path}
    return held_in_memory(
        read_photos(Inputs.model_validate(given), limit, pictures=pictures).photos if given else ()
    )
