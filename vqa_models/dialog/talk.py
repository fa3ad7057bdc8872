"""The two dialog models talk about a photo, choosing among what was said of similar ones."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import torch
from torch.nn import functional

from perturb.core.errors import InputError
from perturb.core.records import Photo, Turn
from perturb.evaluation.protocol import Request
from perturb.sources.visdial import follow_up_query
from vqa_models.dialog.candidates import first_distinct
from vqa_models.dialog.task import Answerer, pooled
from vqa_models.training.features import Features

_OPTIONS = 100
_BEST_QUESTIONS = 10


def nearest_photos(
    shown: Request, photos: Sequence[Photo], features: Features, advance: Callable[[int], None]
) -> list[Photo]:
    """The most similar first. The photo itself is left out, or its own dialog would be on offer."""
    unusable = features.prepare([photo.image for photo in photos], advance)
    others = [
        photo
        for photo in photos
        if photo.image not in unusable and features.picture_hash(photo.image) != shown.image_sha256
    ]
    if not others:
        raise InputError("No other photo of the dialogs can be read. Check --questions and --images.")
    vectors = pooled([features.of_file(photo.image) for photo in others])
    likeness = functional.cosine_similarity(vectors, pooled([features.of_request(shown)]))
    return [others[index] for index in likeness.argsort(descending=True, stable=True).tolist()]


def converse(
    shown: Request, questioner: Answerer, answerer: Answerer, nearest: Sequence[Photo], seed: int
) -> Iterator[Turn]:
    """Goes on until no unasked question is left. `shown.question`, if any, is asked first."""
    chance = random.Random(seed)
    answers = first_distinct((one.answer for photo in nearest for one in photo.questions), _OPTIONS)
    turns: tuple[Turn, ...] = ()
    question = shown.question
    while question := question or _next_question(shown, turns, questioner, nearest, chance):
        with torch.no_grad():
            (reply,) = answerer.answer([replace(shown, question=question, options=answers, history=turns)])
        turns, question = (*turns, Turn(question, reply.text or "")), ""
        yield turns[-1]


def _next_question(
    shown: Request,
    turns: tuple[Turn, ...],
    questioner: Answerer,
    nearest: Sequence[Photo],
    chance: random.Random,
) -> str:
    """One of the ten best, at random. A dialog opens with a question that opened another."""
    asked = {turn.question for turn in turns}
    offered = (one for photo in nearest for one in (photo.questions if turns else photo.questions[:1]))
    if not (options := first_distinct((one.text for one in offered if one.text not in asked), _OPTIONS)):
        return ""
    query = follow_up_query(turns[-1]) if turns else ""
    with torch.no_grad():
        (reply,) = questioner.answer([replace(shown, question=query, options=options, history=turns[:-1])])
    return chance.choice(sorted(zip(reply.ranks or (), options, strict=True))[:_BEST_QUESTIONS])[1]
