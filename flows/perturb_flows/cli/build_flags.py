"""The flags that `build` and `run` share. Each sets the recipe's key of the same name."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from perturb_flows.cli.options import flag, option

if TYPE_CHECKING:
    from perturb.core.settings import Recipe

Questions = Annotated[str | None, option("FILE", "A table, VQA or GQA JSON, or hf://datasets/OWNER/NAME.")]
Answers = Annotated[str | None, option("FILE", "VQA annotations.")]
Images = Annotated[str | None, option("DIR", "The photos.")]
Instances = Annotated[
    str | None,
    option("PATH", "COCO, YOLO, Pascal VOC, CVAT, Label Studio or Open Images. Without, a detector runs."),
]
SceneGraphs = Annotated[str | None, option("FILE", "GQA scene graphs of the photos.")]
Programs = Annotated[str | None, option("DIR", "A program generator, for GQA questions without programs.")]
Masks = Annotated[
    str | None, option("DIR", "PNG masks: one of classes for each photo, or one for each object.")
]
Objects = Annotated[
    list[str] | None, option("PATH", "Donors: annotated photos, or class folders. Repeatable.")
]
Scenes = Annotated[list[str] | None, option("PATH", "Places365 or any photos. Repeatable.")]
Lexicon = Annotated[list[str] | None, option("FILE", "Words to add to the lexicon. Repeatable.")]
Classes = Annotated[str | None, option("A,B", "Your own classes: to find, swap and probe.")]
Reader = Annotated[
    str | None,
    option(
        "SPEC", "What reads the questions: rules, openai:MODEL@URL, hf:ID, python:MODULE:NAME or file:PATH."
    ),
]
Limit = Annotated[int | None, option("N", "Use the first N source photos.")]
Seed = Annotated[int | None, option("N", "The seed of every random draw.")]
Workers = Annotated[int | None, option("N", "Worker processes. Default: by cores and memory.")]
Ray = Annotated[str | None, option("ADDRESS", "Run on this Ray cluster: auto or HOST:PORT.")]
ImageFormat = Annotated[str | None, option("jpeg|png", "How pictures are stored.")]
Device = Annotated[str | None, option("NAME", "auto, cpu, cuda, cuda:N or mps.")]
Precision = Annotated[str | None, option("NAME", "auto, float32, float16 or bfloat16.")]
Settings = Annotated[list[str] | None, option("KEY=VALUE", "Set any key of the recipe. Repeatable.", "--set")]
DryRun = Annotated[bool, flag("--dry-run", "Forecast the build; write nothing.")]

_KEYS = (
    *("questions", "answers", "images", "instances", "scene_graphs", "programs", "masks", "objects"),
    *(
        "scenes",
        "lexicon",
        "classes",
        "reader",
        "limit",
        "seed",
        "workers",
        "ray",
        "image_format",
        "device",
        "precision",
    ),
)


def recipe_from(given: Mapping[str, Any]) -> "Recipe":
    """From a command's parameters."""
    from perturb.core.recipes import load_recipe, parse_setting

    overrides = {key: given[key] for key in _KEYS if given.get(key) not in (None, "", ())}
    if classes := given["classes"]:
        overrides["classes"] = parse_setting(f"classes={classes}")[1]
    return load_recipe(given["recipe"], overrides | dict(map(parse_setting, given["settings"] or ())))
