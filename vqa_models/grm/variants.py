"""The machine over other graphs than its own: symbolic ones, true ones, and those that need no training."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import torch
from PIL.Image import Image

from perturb.core.errors import InputError
from perturb.core.hashing import digest
from perturb.core.settings import Compute, DetectorSettings
from perturb.evaluation.protocol import Model, Reply, Request
from perturb.evaluation.settings import ModelSettings
from perturb.imaging.arrays import Rgb
from perturb.language.lexicon_files import load_lexicon, load_vocabulary
from perturb.language.programs.writing import matches_words
from perturb.replies.words import ABSTAINED
from perturb.sources.programs import Op, Program, ProgramError, parse_program
from perturb.vision.cache import load_detector
from perturb.vision.devices import resolve_device, resolve_precision, use_threads
from perturb.vision.weights import model_revision
from vqa_models.checkpoints import CheckpointModel, load_task, read_card
from vqa_models.grm.common_sense import common_sense, plainly_named
from vqa_models.grm.executor import Executor, run_one_hot
from vqa_models.grm.from_words import Asked, ProgramsFromWords
from vqa_models.grm.generator import ProgramGenerator
from vqa_models.grm.looks import OwlLooks
from vqa_models.grm.open_graphs import OpenGraphs
from vqa_models.grm.replies import counted_reply, neural_reply
from vqa_models.grm.true_graphs import TrueGraphs

if TYPE_CHECKING:
    from vqa_models.grm.machine import Machine

_WRITERS = ("grm", "grm-programs")


def load_variant(target: str, settings: ModelSettings) -> Model:
    """From what follows `grm:` in a model spec."""
    match target.partition("@"):
        case "open", _, checkpoint:
            return OpenMachine(checkpoint or None, settings)
        case "symbolic", _, checkpoint if checkpoint:
            return SymbolicMachine(checkpoint, settings)
    raise InputError(f"grm:{target} names no model. Give grm:open, grm:open@DIR or grm:symbolic@DIR.")


def check_kind(checkpoint: str, kinds: Sequence[str] = _WRITERS) -> None:
    if (model := read_card(Path(checkpoint)).model) not in kinds:
        raise InputError(f"{checkpoint} holds a {model} model. Give a checkpoint of {' or '.join(kinds)}.")


def load_generator(checkpoint: str, device: str = "cpu") -> ProgramGenerator:
    check_kind(checkpoint)
    return cast(ProgramGenerator, load_task(checkpoint, device).generator)


class _Variant:
    """`checkpoint` has the program generator."""

    reads_prompts = False

    def __init__(self, checkpoint: str | None, settings: ModelSettings, **identity: str) -> None:
        self._checkpoint, self._settings = checkpoint or "", settings
        self.batch_size = 64
        self.identity: Mapping[str, Any] = {**identity, "attention": settings.attention}
        if checkpoint:
            check_kind(checkpoint)
            self.identity = {**CheckpointModel(checkpoint, settings).identity, **self.identity}
        if settings.threads:
            use_threads(settings.threads)

    def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        with torch.no_grad():
            replies = self._answer(requests)
        return replies if self._settings.attention else [replace(one, attention=None) for one in replies]

    def _answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        raise NotImplementedError

    @cached_property
    def _generator(self) -> ProgramGenerator:
        return load_generator(self._checkpoint, self._settings.device)


class SymbolicMachine(_Variant):
    takes_region_requests = True

    def __init__(self, checkpoint: str, settings: ModelSettings) -> None:
        check_kind(checkpoint, ["grm"])
        super().__init__(checkpoint, settings, graph="symbolic")

    @cached_property
    def _machine(self) -> "Machine":
        return cast("Machine", load_task(self._checkpoint, self._settings.device))

    def _answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return self._machine.answer(requests, symbolic=True)


class TrueGraphMachine(_Variant):
    def __init__(self, checkpoint: str, settings: ModelSettings, graphs: TrueGraphs) -> None:
        super().__init__(checkpoint, settings, graph=graphs.digest)
        self._graphs = graphs

    def _answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        replies = []
        for request, program in zip(
            requests, self._generator.write([r.question for r in requests]), strict=True
        ):
            results, graphs = run_one_hot(program, self._graphs.of(request))
            replies.append(neural_reply(request, program, results, graphs.boxes[0]))
        return replies


class OpenMachine(_Variant):
    """A question's program is the checkpoint's if that matches its words, or else the row's own.

    Where there is neither, the question's reading gives one.
    """

    def __init__(self, checkpoint: str | None, settings: ModelSettings) -> None:
        specs, lexicon, self._vocabulary = DetectorSettings().specs, load_lexicon(), load_vocabulary()
        revisions = " ".join(map(model_revision, specs))
        words = digest(lexicon.digest, self._vocabulary.digest, common_sense().model_dump())
        super().__init__(checkpoint, settings, graph="open", detector=revisions, lexicon=words)
        threads = settings.threads or torch.get_num_threads()
        precision = resolve_precision(settings.precision, resolve_device(settings.device))
        compute = Compute(device=settings.device, precision=precision, threads=threads)
        open_, closed = (DetectorSettings(model=one) for one in specs)
        graphs = OpenGraphs(OwlLooks(open_, compute), self._vocabulary, load_detector(closed, compute))
        self._graphs, self._executor = graphs, Executor()
        self._from_words = ProgramsFromWords(lexicon, common_sense().added_to(self._vocabulary))
        self._shown: tuple[Image, Rgb] | None = None

    def _answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        texts = [one.question for one in requests]
        written = self._generator.write(texts) if self._checkpoint else [None] * len(texts)
        return list(map(self._run, requests, map(self._asked, requests, written)))

    def _asked(self, request: Request, written: Program | None) -> Asked | None:
        read = self._from_words(request.question)
        if written is None:
            with suppress(ProgramError):
                return Asked(parse_program(request.program))
        elif not (read and read.counts) and matches_words(written, request.question, self._vocabulary):
            return Asked(written)
        return read or (Asked(written) if written else None)

    def _run(self, request: Request, asked: Asked | None) -> Reply:
        if request.image is None:
            raise InputError("grm:open knows only what it sees. Leave out --blind.")
        if asked is None:
            return Reply(ABSTAINED)
        if self._shown is None or self._shown[0] is not request.image:
            self._shown = request.image, np.array(request.image)
        for program in asked.loosened():
            graphs, terms = self._graphs.of(self._shown[1], program)
            results = self._executor(graphs, terms, [program], [0])[0]
            if (program[-1].op, program[-1].type) == (Op.QUERY, "name"):
                results[-1] = plainly_named(results[-1], program, self._vocabulary)
            reply = neural_reply(request, program, results, graphs.boxes[0])
            if reply.text != ABSTAINED:
                break
        return counted_reply(reply, results[-1].attention, graphs.boxes[0]) if asked.counts else reply
