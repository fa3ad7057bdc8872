"""Options for rounds that have none, made as VisDial's were."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import torch

from perturb.core.errors import InputError
from perturb.sources.visdial import Dialog
from vqa_models.dialog.candidates import DISTANCES_AT_ONCE, PLAUSIBLE, Pool, first_distinct
from vqa_models.dialog.embedders import Embedder

_NEIGHBOURS = 300


def with_answer_options(
    dialogs: Sequence[Dialog],
    embedder: Embedder,
    seed: int,
    device: torch.device,
    advance: Callable[[int], None] = lambda _: None,
) -> list[Dialog]:
    """The right answer, the answers to the most similar questions of other dialogs, popular and random ones.

    `advance` hears of each distinct question.
    """
    answered: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
    for number, dialog in enumerate(dialogs):
        for at, one in enumerate(dialog.rounds):
            if one.answer is not None:
                answered[one.question].append((number, at, one.answer))
    pool = Pool(answer for own in answered.values() for *_, answer in own)
    if len(pool.by_popularity) < 2:
        raise InputError("The dialogs have fewer than two different answers. Give more dialogs.")
    questions, rounds = list(answered), [list(dialog.rounds) for dialog in dialogs]
    for question, near in zip(questions, _nearest(questions, embedder, device), strict=True):
        for number, at, right in answered[question]:
            if rounds[number][at].options:
                continue
            chance = random.Random(f"{seed} {dialogs[number].image_id} {at}")
            groups = (answered[questions[other]] for other in near)
            drawn = (one for own in groups for one in chance.sample(own, min(len(own), _NEIGHBOURS)))
            # Most answers to like questions are the same few, and the official options hold many others.
            plausible = first_distinct((answer for owner, _, answer in drawn if owner != number), PLAUSIBLE)
            options = pool.candidates(right, plausible, chance)
            rounds[number][at] = replace(
                rounds[number][at], options=options, answer_index=options.index(right)
            )
        advance(1)
    return [replace(dialog, rounds=tuple(own)) for dialog, own in zip(dialogs, rounds, strict=True)]


def _nearest(questions: list[str], embedder: Embedder, device: torch.device) -> Iterator[list[int]]:
    vectors = embedder.embed(questions, [""])[0].to(device)
    squares = vectors.square().sum(1)
    for part in vectors.split(max(1, DISTANCES_AT_ONCE // len(vectors))):
        distances = torch.addmm(squares, part, vectors.T, alpha=-2)
        yield from distances.topk(min(_NEIGHBOURS, len(vectors)), largest=False).indices.tolist()
