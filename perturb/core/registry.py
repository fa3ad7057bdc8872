"""The parts that can be exchanged, by name. docs/extending.md says how to add one.

A part is imported when it is first asked for. Another package adds one by an entry point in `perturb.KIND`.
"""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from typing import Any

from perturb.core.errors import InputError


@dataclass(frozen=True)
class Registry:
    """The parts of one kind. `own` are those of this package, as `module:attribute`, and always win."""

    kind: str
    own: dict[str, str] = field(default_factory=dict)

    def added(self) -> dict[str, str]:
        found = entry_points(group=f"perturb.{self.kind}")
        return {one.name: one.value for one in found if one.name not in self.own}

    def __iter__(self) -> Iterator[str]:
        return iter([*self.own, *sorted(self.added())])

    def __contains__(self, name: str) -> bool:
        return name in self.own or (name.replace("-", "_").isidentifier() and name in self.added())

    def __getitem__(self, name: str) -> Any:
        if name in self.own:
            return pkgutil.resolve_name(self.own[name])
        if not (place := self.added().get(name)):
            kind = self.kind.replace("_", " ")
            raise InputError(f"{name!r} is not among the {kind}. Choose from: {', '.join(self)}.")
        try:
            return pkgutil.resolve_name(place)
        except (ImportError, AttributeError) as error:
            raise InputError(f"{name} ({place}) does not load: {error}. Reinstall its package.") from error

    def choose(self, spec: str) -> tuple[str, str]:
        """The part and its weights, from `NAME`, `NAME:WEIGHTS`, or bare weights for the first part."""
        name, _, weights = spec.partition(":")
        return (name, weights) if name in self else (next(iter(self.own)), spec)


EDITS = Registry(
    "edits",
    {
        "generalizability": "perturb.edits.object_swap:Generalizability",
        "robustness": "perturb.edits.scene_swap:Robustness",
        "extensibility": "perturb.edits.object_swap:Extensibility",
        "background_removal": "perturb.edits.removal:BackgroundRemoval",
        "foreground_removal": "perturb.edits.removal:ForegroundRemoval",
        "mirror": "perturb.edits.mirror:Mirror",
        "recolour": "perturb.edits.recolour:Recolour",
        "insertion": "perturb.edits.insertion:Insertion",
    },
)
READERS = Registry("readers", {"rules": "perturb.language.readers.rules:RuleReader"})
DETECTORS = Registry(
    "detectors",
    {
        "auto": "perturb.vision.detectors.pretrained:by_checkpoint",
        "detr": "perturb.vision.detectors.detr:Detr",
        "rt-detr": "perturb.vision.detectors.detr:RtDetr",
        "owlvit": "perturb.vision.detectors.owlvit:OwlVit",
        "owlv2": "perturb.vision.detectors.owlv2:OwlV2",
        "grounding-dino": "perturb.vision.detectors.grounding_dino:GroundingDino",
        "synthetic": "perturb.synthetic.seeing:WorldDetector",
    },
)
SEGMENTERS = Registry(
    "segmenters",
    {"sam": "perturb.vision.segmenters.sam:Sam", "synthetic": "perturb.synthetic.seeing:WorldSegmenter"},
)
INPAINTERS = Registry(
    "inpainters",
    {
        "patchmatch": "perturb.vision.inpainters.patchmatch:PatchMatch",
        "diffusers": "perturb.vision.inpainters.diffusion:Diffusion",
        "lama": "perturb.vision.inpainters.lama:Lama",
        "edgeconnect": "perturb.vision.inpainters.edgeconnect:EdgeConnect",
        "telea": "perturb.vision.inpainters.telea:Telea",
        "grey": "perturb.vision.inpainters.plain:Grey",
        "blur": "perturb.vision.inpainters.plain:Blur",
    },
)
SOURCES = Registry(
    "sources",
    {
        "vqa": "perturb.sources.vqa:SOURCE",
        "visdial": "perturb.sources.visdial:SOURCE",
        "table": "perturb.sources.tables:SOURCE",
        "parquet": "perturb.sources.parquet:SOURCE",
    },
)
# `vqa_models` adds the rest of these by the entry points in pyproject.toml, so nothing here imports it.
MODELS = Registry(
    "models",
    {"python": "perturb.evaluation.python_model:BACKEND", "file": "perturb.evaluation.answer_file:BACKEND"},
)
# The models lie above the pipeline, which has one of them read questions.
TEXT_MODELS = Registry("text_models", {"reader": "perturb.evaluation.text_model:TextModel"})
MASKERS = Registry("maskers")
PROGRAM_WRITERS = Registry("program_writers")
