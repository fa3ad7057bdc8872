"""The records that readers produce and every stage shares.

Boxes are `(x0, y0, x1, y1)` in pixels of the upright photo, after any EXIF or stated rotation.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from perturb.core.hashing import ADDED_FIELD

Box = tuple[float, float, float, float]

VQA_ANNOTATORS = 10
PROBE_PREFIX = "probe-"  # Of a probe's source id, by which its rejects are known.


WHOLE_BACKGROUND = "remove_background"
"""How `edit_kind` starts on a row that has lost all its background objects at once."""


class Origin(StrEnum):
    ASKED = "asked"
    PROBE = "probe"


class Expect(StrEnum):
    SAME = "same"
    CHANGED = "changed"
    UNANSWERABLE = "unanswerable"


class GroundedBy(StrEnum):
    ANNOTATION = "annotation"
    DETECTOR = "detector"


@dataclass(frozen=True, slots=True)
class ImageRef:
    """Where an image's bytes are: a file or URL, a member of a zip archive, or a cell of a Parquet file."""

    path: str
    member: str | None = None
    column: str | None = None
    row: int | None = None
    rotation_ccw: int = 0


@dataclass(frozen=True, slots=True)
class Polygons:
    """COCO polygons, each a flat `x, y, x, y...` ring."""

    rings: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, slots=True)
class Rle:
    """COCO's compressed run-length encoding."""

    size_wh: tuple[int, int]
    counts: str


# An image is a full-frame mask, non-zero on the object, of any size.
Outline = Polygons | Rle | ImageRef


@dataclass(frozen=True, slots=True)
class Relation:
    name: str
    object_id: str


@dataclass(frozen=True, slots=True)
class Instance:
    """One object in a photo. `name` is its class; `score` is set when a detector found it.

    A `rough` one could not be outlined whole. It can be counted and placed, but its pixels are never edited.
    A `merged` one is a class's whole region in a class mask. It is a `crowd` until it is parted.
    """

    id: str
    name: str
    box_xyxy: Box
    outline: Outline | None = field(default=None, hash=False)  # Its corners are slow to hash.
    crowd: bool = False
    score: float | None = None
    attributes: tuple[str, ...] = ()
    relations: tuple[Relation, ...] = ()
    rough: bool = field(default=False, metadata=ADDED_FIELD)
    merged: bool = field(default=False, metadata=ADDED_FIELD)


Objects = tuple[Instance, ...]


@dataclass(frozen=True, slots=True)
class GivenBox:
    """An object of class `name`. With `fractions` the box is in 0..1 of the upright photo, not in pixels."""

    name: str
    box_xyxy: Box
    fractions: bool = False


@dataclass(frozen=True, slots=True)
class Turn:
    question: str
    answer: str


@dataclass(frozen=True, slots=True)
class Question:
    """A question with its label. `answers` holds every human or accepted answer, and is never empty.

    `voted` is for a source that knows them to be people's votes where `are_votes` could not tell.
    A `crowd` answer was typed by a paid worker for a public data set, and not by whoever asks.
    `user_columns` is a JSON object of the other cells in its row of the user's table.
    """

    id: str
    text: str
    answer: str
    answers: tuple[str, ...]
    origin: Origin = Origin.ASKED
    options: tuple[str, ...] = ()
    program: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)
    structural_type: str | None = None
    semantic_type: str | None = None
    caption: str | None = None
    history: tuple[Turn, ...] = ()
    voted: bool = field(default=False, metadata=ADDED_FIELD)
    user_columns: str | None = field(default=None, compare=False, metadata=ADDED_FIELD)
    crowd: bool = field(default=False, compare=False, metadata=ADDED_FIELD)


def are_votes(answers: Sequence[str], stated: bool | None = None) -> bool:
    """Whether answers are people's votes, and not a list of accepted ones, which has no repeats."""
    return bool(stated) or len(answers) >= VQA_ANNOTATORS or len(set(answers)) < len(answers)


@dataclass(frozen=True, slots=True)
class GqaQuestion(Question):
    """`object_ids` are those that GQA's annotations and program point at. `program` holds none."""

    object_ids: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Reading:
    """What a language model made of a question and its answer: a `record` as JSON, or else a `problem`.

    A caption is an answer without a question.
    """

    question: str
    answer: str
    record: str | None = None
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Photo:
    """A source photo with all that the input says of it.

    `instances` is None when the input has no annotations for it, and empty when it says there are no objects.
    `size_wh` is the frame that the annotations were drawn in, where the input states one.
    `annotated_classes` are the classes whose every instance the annotators were asked to mark.
    `given_boxes` are objects that the question table points at. They say nothing of what else is there.
    `readings` are there only when a language model is the reader.
    """

    id: str
    image: ImageRef
    questions: tuple[Question, ...] = ()
    instances: tuple[Instance, ...] | None = None
    size_wh: tuple[int, int] | None = None
    annotated_classes: frozenset[str] = frozenset()
    license: str | None = None
    given_boxes: tuple[GivenBox, ...] = field(default=(), metadata=ADDED_FIELD)
    readings: tuple[Reading, ...] = field(default=(), metadata=ADDED_FIELD)


@dataclass(frozen=True, slots=True)
class DonorPhoto:
    """A photo that offers objects to the bank.

    Each object has an outline, or a box for the segmenter, or neither when the photo is simply of that class.
    """

    id: str
    image: ImageRef
    objects: tuple["DonorObject", ...]
    size_wh: tuple[int, int] | None = None
    license: str | None = None


@dataclass(frozen=True, slots=True)
class DonorObject:
    """`box_fractions` is `(x0, y0, x1, y1)` in 0..1 of the upright photo.

    `flawed` says that the source flags it as occluded, truncated, a group, a depiction or seen from inside.
    """

    id: str
    name: str
    box_fractions: Box | None = None
    outline: Outline | None = None
    flawed: bool = False


@dataclass(frozen=True, slots=True)
class ScenePhoto:
    """`category` is as Places writes it, without the letter: `kitchen`, `apartment_building/outdoor`."""

    id: str
    image: ImageRef
    category: str | None = None
    outdoor: bool | None = None
    license: str | None = None
