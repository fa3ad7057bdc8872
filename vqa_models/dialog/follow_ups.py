"""VisDial-Q: for each question and answer, 100 candidates for the question that came next."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from perturb.core.errors import InputError
from perturb.sources.visdial import Dialog
from vqa_models.dialog.candidates import CANDIDATES, DISTANCES_AT_ONCE, PLAUSIBLE, Pool
from vqa_models.dialog.embedders import Embedder

Place = tuple[int, int]
"""A dialog's index and a round's."""


def followed_rounds(dialogs: Sequence[Dialog]) -> list[Place]:
    """The rounds that have an answer and a next question."""
    return [
        (number, at)
        for number, dialog in enumerate(dialogs)
        for at, one in enumerate(dialog.rounds[:-1])
        if one.answer is not None
    ]


def with_follow_ups(
    dialogs: Sequence[Dialog],
    embedder: Embedder,
    seed: int,
    device: torch.device,
    advance: Callable[[int], None] = lambda _: None,
    least: int = CANDIDATES,
) -> list[Dialog]:
    """The union of the right question, those that followed the most similar rounds of other dialogs,
    and the most popular, filled up at random and shuffled. `least` different questions are needed."""
    pool = Pool(one.question for dialog in dialogs for one in dialog.rounds)
    different, places = len(pool.by_popularity), followed_rounds(dialogs)
    if different < least or not places:
        raise InputError(
            f"The dialogs have {different} different questions and {len(places)} follow-ups. "
            f"VisDial-Q needs {least} different questions: give more dialogs."
        )
    following = [dialogs[number].rounds[at + 1].question for number, at in places]
    rounds = [list(dialog.rounds) for dialog in dialogs]
    similar = _most_similar(dialogs, places, embedder, device)
    for (number, at), right, near in zip(places, following, similar, strict=True):
        chance = random.Random(f"{seed} {dialogs[number].image_id} {at}")
        offered = pool.candidates(right, (following[other] for other in near), chance)
        rounds[number][at + 1] = replace(rounds[number][at + 1], question_options=offered)
        advance(1)
    return [replace(dialog, rounds=tuple(own)) for dialog, own in zip(dialogs, rounds, strict=True)]


def _most_similar(
    dialogs: Sequence[Dialog], places: list[Place], embedder: Embedder, device: torch.device
) -> Iterator[list[int]]:
    """For each place, the nearest places in other dialogs.

    The squared distance between concatenations is the sum of the halves', so each sentence is held once.
    """
    rounds = [dialogs[number].rounds[at] for number, at in places]
    questions, of_question = _distinct([one.question for one in rounds])
    answers, of_answer = _distinct([one.answer or "" for one in rounds])
    halves = [
        (vectors.to(device), vectors.square().sum(1).to(device), rows.to(device))
        for vectors, rows in zip(embedder.embed(questions, answers), (of_question, of_answer), strict=True)
    ]
    owners = torch.tensor([number for number, _ in places], device=device)
    for part in torch.arange(len(places), device=device).split(max(1, DISTANCES_AT_ONCE // len(places))):
        # A row's own length adds the same to all its distances, and is left out.
        first, second = (
            (squares - 2 * vectors[rows[part]] @ vectors.T)[:, rows] for vectors, squares, rows in halves
        )
        distances = (first + second).masked_fill_(owners[part, None] == owners, torch.inf)
        values, nearest = distances.topk(min(PLAUSIBLE, len(places)), largest=False)
        for row, count in zip(nearest.tolist(), values.isfinite().sum(1).tolist(), strict=True):
            yield row[:count]


def _distinct(texts: list[str]) -> tuple[list[str], Tensor]:
    table: dict[str, int] = {}
    rows = torch.tensor([table.setdefault(text, len(table)) for text in texts])
    return list(table), rows
