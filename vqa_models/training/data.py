"""The photos to learn from: official files through the readers, and the rows of generated datasets."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from perturb.core.errors import InputError
from perturb.core.hashing import draw
from perturb.core.records import ImageRef, Origin, Photo, Question, Turn
from perturb.sources.files import absolute
from perturb.store.dataset import Dataset, open_part

_COLUMNS = ("id", "image_id", "image_sha256", "origin", "question", "answer", "answers", "options")
_COLUMNS_OF_SOME = ("program", "structural_type", "semantic_type", "caption", "history")


def dataset_photos(location: str, splits: Sequence[str] = ()) -> list[Photo]:
    """A photo for each picture, under its source photo's id. Unanswerable rows are left out."""
    dataset = Dataset.open(location)
    if missing := [name for name in splits if name not in dataset.splits]:
        raise InputError(
            f"{location} has no rows in the split {missing[0]!r}. Choose from: {', '.join(dataset.splits)}."
        )
    photos: dict[tuple[str, str], Photo] = {}
    for key, image, question in _rows(dataset, splits or dataset.splits):
        photo = photos.get(key) or Photo(key[0], image)
        photos[key] = replace(photo, questions=(*photo.questions, question))
    return list(photos.values())


def held_in_memory(photos: Iterable[Photo]) -> list[Photo]:
    """Each text is held once, where the readers give copies. Dialogs share most of their options."""

    def shared(one: Question) -> Question:
        return replace(
            one, options=tuple(map(sys.intern, one.options)), answers=tuple(map(sys.intern, one.answers))
        )

    return [replace(photo, questions=tuple(map(shared, photo.questions))) for photo in photos]


def hold_out(photos: Sequence[Photo], share: float) -> tuple[list[Photo], list[Photo]]:
    """Photos to train on and to validate on. A photo's edits stay on its side."""
    ids = sorted({photo.id for photo in photos}, key=lambda id_: draw("validation", id_))
    count = min(max(round(share * len(ids)), 1), len(ids) - 1) if share else 0
    held = set(ids[:count])
    return [one for one in photos if one.id not in held], [one for one in photos if one.id in held]


def _rows(dataset: Dataset, splits: Sequence[str]) -> Iterator[tuple[tuple[str, str], ImageRef, Question]]:
    for part in (part for split in splits for part in dataset.manifest.parts(split)):
        path = absolute(f"{dataset.folder}/{part.path}")
        with open_part(dataset, part.path) as file:
            rows = file.table([*_COLUMNS, *_COLUMNS_OF_SOME]).to_pylist()
        for number, row in enumerate(rows):
            if row["answer"] is not None:
                question = Question(
                    row["id"],
                    row["question"],
                    row["answer"],
                    tuple(row["answers"] or [row["answer"]]),
                    Origin(row["origin"]),
                    tuple(row["options"] or ()),
                    tuple(json.loads(row["program"] or "[]")),
                    row["structural_type"],
                    row["semantic_type"],
                    row["caption"],
                    tuple(Turn(**turn) for turn in row["history"] or ()),
                )
                image = ImageRef(path, column="image", row=number)
                yield (row["image_id"], row["image_sha256"]), image, question
