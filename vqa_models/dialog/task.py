"""The answering and the questioning model, as the training loop and `perturb evaluate` see them."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from perturb.core.errors import InputError
from perturb.core.records import Photo, Question
from perturb.evaluation.protocol import Reply, Request
from perturb.metrics.ranking import ranks_of
from perturb.sources.visdial import FOLLOW_UP
from vqa_models.dialog.config import SMALL, DialogConfig
from vqa_models.dialog.embedders import EncodedWords, SentenceEncoder
from vqa_models.dialog.network import FusionNetwork
from vqa_models.dialog.reading import DialogNetwork
from vqa_models.dialog.sentences import EMPTY, STOP, DialogTexts, Sentences
from vqa_models.training.features import Features, Sight
from vqa_models.training.task import Batch, Example, Task, Vocabulary
from vqa_models.training.words import word_list

_POPULAR, _RANDOM = 30, 69
_PICTURES_FOR_STATISTICS = 2000
_ENOUGH_TO_JUDGE = 16
_ROUNDING = 1e-5
_PAIRS_AT_ONCE = 8192


class Answerer(Task):
    """Ranks a round's options. A question without any gets the commonest training answers."""

    Config: ClassVar[type[DialogConfig]] = DialogConfig
    Network: ClassVar[type[DialogNetwork]] = FusionNetwork
    presets: ClassVar[Mapping[str, Mapping[str, object]]] = {"paper": {}, "small": SMALL}
    watch = "mrr"
    asks: ClassVar[bool] = False

    def __init__(self, config: DialogConfig, vocabulary: Vocabulary, features: Features) -> None:
        super().__init__(config, vocabulary, features)
        self._sentences = Sentences(vocabulary["words"], config)
        self._answers = list(vocabulary["candidates"])
        self._has_understood = False
        self.network = self.Network(config, len(vocabulary["words"]), features.width)

    @classmethod
    def examples_of(cls, config: Any, photos: Sequence[Photo]) -> Sequence[Example]:
        examples = super().examples_of(config, photos)
        if any((one.question.structural_type == FOLLOW_UP) != cls.asks for one in examples):
            raise InputError(
                "dialog-question learns from VisDial-Q alone. Make that file with `perturb visdial-q`."
                if cls.asks
                else "These are VisDial-Q's follow-up questions. Train dialog-question on them."
            )
        return examples

    @classmethod
    def vocabulary_of(cls, config: Any, examples: Sequence[Example]) -> Vocabulary:
        questions = [example.question for example in examples]
        counts = Counter(question.answer for question in questions)
        if len(counts) < 2:
            raise InputError(
                f"Every answer is {questions[0].answer!r}. Give questions with different answers."
            )
        captions = {example.photo.id: example.question.caption or "" for example in examples}
        # Were only the right options counted, an unknown word would mark an option as wrong.
        never_right = set[str]().union(*(one.options for one in questions)) - counts.keys()
        texts = [*captions.values(), *(one.text for one in questions), *counts.elements(), *never_right]
        return {
            "words": [*word_list(texts, config.min_word_count, punctuation=config.punctuation), STOP, EMPTY],
            "candidates": sorted(counts, key=lambda answer: (-counts[answer], answer))[: config.answers],
        }

    def initialise(self, examples: Sequence[Example]) -> None:
        if model := self.config.word_vectors:
            words = self.vocabulary["words"]
            known = EncodedWords(SentenceEncoder(model, torch.device("cpu")), self.config.embedding).read(
                set(words)
            )
            self.network.start_words(torch.stack([torch.from_numpy(known[word]) for word in words]))
        if self.config.standardise_image and "I" in self.config.inputs:
            pictures = list(dict.fromkeys(example.photo.image for example in examples))
            spread = pictures[:: len(pictures) // _PICTURES_FOR_STATISTICS + 1]
            self.network.standardise(pooled([self.features.of_file(ref) for ref in spread]))

    def collate(self, examples: Sequence[Example]) -> Batch:
        """The right option comes first. Each is scored on its own, so its place tells nothing."""
        # Seeded by the batch, so that a round meets other options in each epoch, and a resumed run the same.
        chance, rounds = random.Random(examples[0].question.id + examples[-1].question.id), []
        most = self.config.wrong_options if self.training else None
        for one in (example.question for example in examples):
            wrong = self._wrong_options(one)
            wrong = chance.sample(wrong, most) if most and most < len(wrong) else wrong
            rounds.append(DialogTexts(one.text, one.caption, one.history, [one.answer, *wrong]))
        image = pooled([self.features.of_file(example.photo.image) for example in examples])
        return {**self._sentences.batch(rounds), "image": image}

    def forward(self, batch: Batch) -> Mapping[str, Tensor]:
        scores = self.network(batch)
        loss = functional.cross_entropy(scores, batch["options"].new_zeros(len(scores)))
        alike = (scores - scores[:, :1]).abs() < _ROUNDING
        better, tied = ((scores > scores[:, :1]) & ~alike).sum(1), alike.sum(1)
        harmonic = functional.pad(1 / torch.arange(1, scores.shape[1] + 1).to(scores), (1, 0)).cumsum(0)
        return {"loss": loss, "mrr": 100 * ((harmonic[better + tied] - harmonic[better]) / tied).mean()}

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        self._check_language(requests)
        most = max(len(request.options or self._answers) for request in requests)
        size = max(1, _PAIRS_AT_ONCE // most)
        return [
            reply for at in range(0, len(requests), size) for reply in self._replies(requests[at : at + size])
        ]

    def _replies(self, requests: Sequence[Request]) -> list[Reply]:
        rounds = [
            DialogTexts(one.question, one.caption, one.history, one.options or self._answers)
            for one in requests
        ]
        image = pooled([self.features.of_request(request) for request in requests])
        batch = self.on_device({**self._sentences.batch(rounds), "image": image})
        replies = []
        for request, asked, scores in zip(requests, rounds, self.network(batch).tolist(), strict=True):
            # Options that read the same to the model must tie exactly, whatever the rounding.
            readings = self._sentences.readings(asked)
            by_reading = dict(zip(readings, scores, strict=False))
            ranks = ranks_of([by_reading[reading] for reading in readings])
            best = min(zip(ranks, asked.options, strict=True))[1]
            replies.append(Reply(best, ranks=ranks if request.options else None))
        return replies

    def _wrong_options(self, question: Question) -> list[str]:
        if wrong := [option for option in question.options if option != question.answer]:
            return wrong
        accepted = {question.answer, *question.answers}
        wrong = [answer for answer in self._answers if answer not in accepted] or [""]
        rare = wrong[_POPULAR:]
        return wrong[:_POPULAR] + random.Random(question.id).sample(rare, min(len(rare), _RANDOM))

    def _check_language(self, requests: Sequence[Request]) -> None:
        self._has_understood |= any(self._sentences.knows_a_word(one.question) for one in requests)
        if not self._has_understood and len(requests) >= _ENOUGH_TO_JUDGE:
            raise InputError(
                f"The checkpoint knows no word of these questions, such as {requests[0].question!r}. "
                "Train it on questions of this dataset's kind and language."
            )


class Questioner(Answerer):
    """The same network. Its query is a question with its answer, and its options are questions."""

    asks = True

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        if not all(request.options and request.caption is not None for request in requests):
            raise InputError(
                "This checkpoint asks questions and answers none. "
                "Run it with `perturb rank` on VisDial-Q, or with `perturb dialog`."
            )
        return super().answer(requests)


def pooled(sights: Sequence[Sight]) -> Tensor:
    """Pictures x width. Over a grid, the maximum keeps a small object that the mean would dilute."""
    return torch.stack([sight.vectors.float().amax(0) for sight in sights])
