"""Any model that can be tested, asked in text alone. A build reads questions with one."""

from collections.abc import Callable, Iterable
from itertools import count, islice, takewhile

from perturb.core.settings import Recipe
from perturb.evaluation.protocol import Reply, Request, ask
from perturb.evaluation.settings import ModelSettings
from perturb.evaluation.specs import load_model


class TextModel:
    """The model that the recipe's `reader` names. Nothing is sent or loaded before `complete`."""

    def __init__(self, recipe: Recipe) -> None:
        hardware = recipe.compute.model_dump(include={"device", "precision"})
        settings = ModelSettings(**recipe.reader_model.model_dump(), **hardware)
        self._model = load_model(recipe.reader, settings)
        self._batch_size = getattr(self._model, "batch_size", None) or settings.batch_size
        self.identity = self._model.identity

    def complete(self, prompts: Iterable[str], keep: Callable[[int, str | None, str | None], None]) -> None:
        """`keep` gets each prompt's index, and its reply or its error, once and as soon as it is there."""
        # A function that takes only `question` must see the whole prompt too.
        requests = (Request(id=str(at), question=text, prompt=text) for at, text in enumerate(prompts))
        batches = takewhile(bool, (list(islice(requests, self._batch_size)) for _ in count()))
        kept: set[str] = set()

        def keep_once(request: Request, reply: Reply) -> None:
            if request.id not in kept:
                kept.add(request.id)
                keep(int(request.id), reply.text, reply.error)

        ask(self._model, batches, keep_once)
