"""The whole machine as a trainable model. An example is a photo with all its questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor

from perturb.core.errors import InputError
from perturb.core.records import ImageRef, Photo, Question
from perturb.evaluation.protocol import Reply, Request
from perturb.evaluation.regions import RegionRequest
from perturb.language.lexicon_files import load_vocabulary
from perturb.sources.programs import Program
from perturb.sources.scene_graphs import SceneGraph
from vqa_models.grm.executor import Executor, value_at
from vqa_models.grm.generator import GeneratorSettings, Lesson, ProgramGenerator, generator_vocabulary
from vqa_models.grm.graphs import Graphs, hardened, nodes_of
from vqa_models.grm.perception import GraphGenerator
from vqa_models.grm.programmer import programs_of
from vqa_models.grm.replies import neural_reply, symbolic_reply
from vqa_models.grm.teacher import Teacher, step_loss
from vqa_models.grm.terms import Terms
from vqa_models.training.features import Features, Sight, stacked
from vqa_models.training.settings import TaskConfig, TrainingSettings, VisionSettings
from vqa_models.training.task import Batch, Task, Vocabulary


class MachineConfig(TaskConfig):
    training: TrainingSettings = TrainingSettings(batch_size=8, epochs=16, schedule="cosine")
    vision: VisionSettings = VisionSettings(backbone="timm/resnet50.a1_in1k", size=448, layout="regions")
    generator: GeneratorSettings = GeneratorSettings()
    hidden: int = Field(default=1024, ge=1)
    pair_hidden: int = Field(default=256, ge=1)
    dropout: float = Field(default=0.2, ge=0, lt=1)
    teacher_forcing: bool = True


@dataclass(frozen=True, slots=True)
class Annotated:
    image: ImageRef
    graph: SceneGraph
    asked: Sequence[tuple[Question, Program]]


class Machine(Task):
    Config = MachineConfig
    presets: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "paper": {},
        "small": {
            "vision.backbone": VisionSettings().backbone,
            "vision.size": 224,
            "generator.embedding": 32,
            "generator.hidden": 24,
            "generator.dropout": 0.05,
            "generator.word_dropout": 0.02,
            "hidden": 128,
            "pair_hidden": 32,
            "training.epochs": 4,
            "training.learning_rate": 8e-3,
        },
    }
    has_idle_parameters = True

    def __init__(self, config: MachineConfig, vocabulary: Vocabulary, features: Features) -> None:
        super().__init__(config, vocabulary, features)
        self.terms = Terms(
            vocabulary["names"], vocabulary["attributes"], vocabulary["relations"], load_vocabulary()
        )
        self.grid = features.as_grid()
        self.perceive = GraphGenerator(
            self.terms, features.width, config.hidden, config.pair_hidden, config.dropout
        )
        self.generator = ProgramGenerator(config.generator, vocabulary)
        self.executor = Executor()

    @classmethod
    def examples_of(cls, config: Any, photos: Sequence[Photo]) -> Sequence[Annotated]:
        if config.vision.layout != "regions":
            raise InputError("grm reasons over a detector's boxes. Leave vision.layout at regions.")
        examples = []
        for photo in photos:
            if photo.instances is None or photo.size_wh is None:
                raise InputError(
                    f"Photo {photo.id} has no scene graph. Give grm GQA's files, and no --dataset."
                )
            examples.append(
                Annotated(photo.image, SceneGraph(photo.size_wh, photo.instances), programs_of(photo))
            )
        if not any(example.asked for example in examples):
            raise InputError("No question has a program. Give GQA questions that have `semantic`.")
        return examples

    @classmethod
    def vocabulary_of(cls, config: Any, examples: Sequence[Annotated]) -> Vocabulary:
        nodes = [node for one in examples for node in nodes_of(one.graph, load_vocabulary())]
        return {
            "names": sorted({node.name for one in examples for node in one.graph.objects}),
            "attributes": sorted({word for node in nodes for word in node.attributes}),
            "relations": sorted({edge.name for node in nodes for edge in node.relations}),
            **generator_vocabulary(_lessons(examples)),
        }

    @property
    def other_features(self) -> Sequence[Features]:
        return (self.grid,)

    def initialise(self, examples: Sequence[Annotated]) -> None:
        self.perceive.standardise.fit(self.features, [example.image for example in examples])
        self.perceive.count_relations(example.graph for example in examples)

    def collate(self, examples: Sequence[Annotated]) -> Batch:
        images = [example.image for example in examples]
        batch = _seen(list(map(self.features.of_file, images)), list(map(self.grid.of_file, images)))
        teachers = [
            Teacher(example.graph, self.terms, boxes, present)
            for example, boxes, present in zip(examples, batch["boxes"], batch["present"], strict=True)
        ]
        labels = [teacher.labels() for teacher in teachers]
        asked = [
            (picture, program, question.answer.lower())
            for picture, example in enumerate(examples)
            for question, program in example.asked
        ]
        taught = asked if self.config.teacher_forcing else []
        guided = [
            (picture, guide)
            for picture, program, answer in taught
            if (guide := teachers[picture].guide(program, answer))
        ]
        stacks = {key: torch.stack([one[key] for one in labels]) for key in labels[0]}
        return {**batch, **stacks, "asked": asked, "guided": guided, "lessons": _lessons(examples)}

    def forward(self, batch: Batch) -> Mapping[str, Tensor]:
        logits = self.perceive(batch)
        graphs, graph_loss = logits.graphs(batch), logits.loss(batch)
        zero = graph_loss.new_zeros(())
        pictures, guides = [picture for picture, _ in batch["guided"]], [one for _, one in batch["guided"]]
        forced = [guide.attention.to(zero) for guide in guides]
        results = self.executor(graphs, self.terms, [guide.program for guide in guides], pictures, forced)
        steps = step_loss(guides, results, zero)
        programs, exact = self.generator.loss(batch["lessons"]) if batch["lessons"] else (zero, zero)
        measures = {"loss": graph_loss + steps + programs, "graph_loss": graph_loss, "step_loss": steps}
        # Unforced runs would double the cost of a step, so only validation has this measure.
        unforced = {} if self.training else {"accuracy": zero + self._accuracy(graphs, batch["asked"])}
        return {**measures, "exact_programs": exact, **unforced}

    def answer(self, requests: Sequence[Request], *, symbolic: bool = False) -> Sequence[Reply]:
        """`symbolic` keeps only the likeliest symbols of the graph, as NS-VQA does."""
        programs = self.generator.write([request.question for request in requests])
        # Rows that share a picture may each have lost other regions of it.
        keys = [id(one if isinstance(one, RegionRequest) else one.image) for one in requests]
        shown = dict(zip(keys, requests, strict=True))
        pictures = list(map(list(shown).index, keys))
        sights = [list(map(eye.of_request, shown.values())) for eye in (self.features, self.grid)]
        batch = self.on_device(_seen(*sights))
        graphs = self.perceive(batch).graphs(batch)
        if symbolic:
            symbols = [hardened(graphs, picture, self.terms) for picture in range(len(shown))]
            return list(map(symbolic_reply, requests, programs, [symbols[at] for at in pictures]))
        results = self.executor(graphs, self.terms, programs, pictures)
        return list(map(neural_reply, requests, programs, results, graphs.boxes[pictures]))

    def _accuracy(self, graphs: Graphs, asked: Sequence[tuple[int, Program, str]]) -> float:
        """With the true programs."""
        results = self.executor(graphs, self.terms, [one[1] for one in asked], [one[0] for one in asked])
        right = [value_at(one[1], own) == one[2] for one, own in zip(asked, results, strict=True)]
        return 100 * sum(right) / max(1, len(right))


def _lessons(examples: Sequence[Annotated]) -> list[Lesson]:
    return list(
        dict.fromkeys((question.text, program) for one in examples for question, program in one.asked)
    )


def _seen(regions: Sequence[Sight], grids: Sequence[Sight]) -> dict[str, Tensor]:
    cells = stacked(grids)
    return {**stacked(regions), "cells": cells["vectors"], "cell_boxes": cells["boxes"]}
