"""Everything that a recipe can set. docs/recipes.md explains each key."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer
from pydantic_core import PydanticCustomError

from perturb.core.reader_spec import model_of, without_secrets
from perturb.core.registry import EDITS, INPAINTERS, READERS, Registry
from perturb.core.splits import GRE_SPLITS, as_split

Precision = Literal["auto", "float32", "float16", "bfloat16"]


def _one_of(registry: Registry) -> AfterValidator:
    def check(name: str) -> str:
        if name not in registry:
            raise PydanticCustomError("unknown_name", "Choose from: {names}", {"names": ", ".join(registry)})
        return name

    return AfterValidator(check)


def _a_reader(spec: str) -> str:
    if not model_of(spec) and spec not in READERS:
        raise PydanticCustomError(
            "unknown_name",
            "Choose from: {names}, openai:MODEL@URL, hf:ID, python:MODULE:NAME, file:PATH",
            {"names": ", ".join(READERS)},
        )
    return spec


# A recipe as JSON is what the manifest and the report show.
ReaderSpec = Annotated[str, AfterValidator(_a_reader), PlainSerializer(without_secrets, when_used="json")]


def flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Settings in sections, by dotted key."""
    flat: dict[str, Any] = {}
    for key, one in values.items():
        flat |= flattened(one, f"{prefix}{key}.") if isinstance(one, Mapping) else {prefix + key: one}
    return flat


def in_sections(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    return nested


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Inputs(Section):
    questions: str | None = None
    answers: str | None = None
    images: str | None = None
    instances: str | None = None
    masks: str | None = None
    scene_graphs: str | None = None
    programs: str | None = None
    objects: tuple[str, ...] = ()
    scenes: tuple[str, ...] = ()
    lexicon: tuple[str, ...] = ()


class Variants(Section):
    donors: int = Field(default=3, ge=1)
    donor_classes: int = Field(default=3, ge=1)
    scenes: int = Field(default=3, ge=1)
    scene_classes: int = Field(default=3, ge=1)
    removals: int = Field(default=2, ge=1)
    colours: int = Field(default=2, ge=1)
    insertions: int = Field(default=2, ge=1)
    wordings: int = Field(default=1, ge=1)
    min_plausibility_ratio: float = Field(default=0.75, ge=0, le=1)


class GqaSettings(Section):
    background: Literal["all", "single", "both"] = "both"
    large_holes: Literal["grey", "blur", "reject"] = "reject"


class ReaderModelSettings(Section):
    """How a language model is run as the reader. Each key means what it does for a model under test."""

    max_new_tokens: int = Field(default=2048, ge=1)
    batch_size: int = Field(default=8, ge=1)
    concurrency: int = Field(default=8, ge=1)
    retries: int = Field(default=5, ge=0)
    timeout: float = Field(default=120, gt=0)
    api_key_env: str = "OPENAI_API_KEY"
    revision: str | None = None


class DetectorSettings(Section):
    model: str = "google/owlvit-base-patch32"
    closed_set: str | None = "auto"

    @property
    def specs(self) -> tuple[str, ...]:
        """The detectors of a build. `auto` gives a partner to the default model alone: they were measured."""
        usual = "facebook/detr-resnet-50" if self.model == DetectorSettings().model else None
        partner = usual if self.closed_set == "auto" else self.closed_set
        return (self.model,) if partner in (None, "none") else (self.model, partner)

    @property
    def paired(self) -> bool:
        return len(self.specs) > 1


class SegmenterSettings(Section):
    model: str = "facebook/sam-vit-base"
    size: int = Field(default=448, ge=64, le=1024, multiple_of=16)


class MaskerSettings(Section):
    backend: Literal["answer", "vqs"] = "answer"
    model: str | None = None
    min_weight: float = Field(default=0.1, ge=0, le=1)


class InpainterSettings(Section):
    backend: Annotated[str, _one_of(INPAINTERS)] = "patchmatch"
    model: str | None = None
    dilation: int = Field(default=7, ge=0)
    context: float = Field(default=0.5, ge=0)
    max_side: int = Field(default=256, ge=32)
    prompt: str = "empty background, plain, photograph"
    negative_prompt: str = "object, person, animal, vehicle, text, logo"
    steps: int = Field(default=25, ge=1)


class BankSettings(Section):
    per_class: int = Field(default=24, ge=1)
    per_scene_class: int = Field(default=3, ge=1)
    uncategorised_scenes: int = Field(default=500, ge=1)


class Limits(Section):
    max_pixels: int = Field(default=50_000_000, ge=1)
    failure_budget: float = Field(default=0.1, ge=0, le=1)
    min_area: float = Field(default=0.006, ge=0, le=1)
    max_hole_area: float = Field(default=0.3, gt=0, le=1)
    min_agreement: float = Field(default=0.7, ge=0, le=1)
    disputed_answers: Literal["keep", "refuse"] = "keep"


class Compute(Section):
    """How to run. Only `device`, `precision` and `threads` can move a model's output."""

    workers: int | None = Field(default=None, ge=1)
    threads: int = Field(default=1, ge=1)
    device: str = "auto"
    precision: Precision = "auto"
    shard_photos: int | None = Field(default=None, ge=1)
    cache: str | None = None
    ray: str | None = None
    gpus: float | None = Field(default=None, ge=0, le=1)


class Recipe(Section):
    name: str = "custom"
    planner: Literal["claims", "programs", "paper", "dialog", "auto"] = "claims"
    reader: ReaderSpec = "rules"
    word_model: str | None = "sentence-transformers/all-MiniLM-L6-v2"
    scenery_model: str | None = "auto"
    splits: tuple[Annotated[str, _one_of(EDITS), AfterValidator(as_split)], ...] = GRE_SPLITS
    controls: bool = True
    probes: bool = True
    originals: Literal["edited", "all"] = "edited"
    classes: tuple[str, ...] = ()
    drawn_on: Literal["auto", "stored", "upright", "stretched"] = "auto"
    licenses: Literal["any", "derivatives", "derivatives-or-unknown"] = "any"
    seed: int = 0
    limit: int | None = Field(default=None, ge=1)
    image_format: Literal["jpeg", "png"] = "jpeg"
    jpeg_quality: int = Field(default=95, ge=95, le=100)
    inputs: Inputs = Inputs()
    variants: Variants = Variants()
    gqa: GqaSettings = GqaSettings()
    reader_model: ReaderModelSettings = ReaderModelSettings()
    detector: DetectorSettings = DetectorSettings()
    segmenter: SegmenterSettings = SegmenterSettings()
    masker: MaskerSettings = MaskerSettings()
    inpainter: InpainterSettings = InpainterSettings()
    bank: BankSettings = BankSettings()
    limits: Limits = Limits()
    compute: Compute = Compute()
