"""An execution as a reply: the answer or an abstention, the program, and each step's boxes and scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from torch import Tensor

from perturb.core.records import Box
from perturb.evaluation.protocol import Reply, Request
from perturb.imaging.boxes import share_inside
from perturb.language.executor import run
from perturb.replies.words import ABSTAINED
from perturb.sources.programs import YIELDS_OBJECTS, Program, to_semantic
from perturb.sources.scene_graphs import SceneGraph
from vqa_models.grm.executor import Result, value_at

Scored = list[tuple[Box, float]]
"""Boxes in 0..1."""

_MOST_BOXES = 8
_FAINTEST = 0.005
_A_PART = 0.8


def neural_reply(request: Request, program: Program, results: Sequence[Result], boxes: Tensor) -> Reply:
    corners = boxes.tolist()
    scored = [list(zip(corners, result.attention.tolist(), strict=True)) for result in results]
    return _reply(request, program, scored, [value_at(program, results, at) for at in range(len(program))])


def counted_reply(reply: Reply, attention: Tensor, boxes: Tensor) -> Reply:
    """The reply to "Is there one?", made into how many. A box within a surer one is a part of that."""
    found: list[Box] = []
    for x0, y0, x1, y1 in boxes[attention.argsort(descending=True)[: int((attention > 0.5).sum())]].tolist():
        box = x0, y0, x1, y1
        if all(max(share_inside(box, one), share_inside(one, box)) < _A_PART for one in found):
            found.append(box)
    trace = dict(reply.trace or {})
    *steps, last = trace["steps"]
    counted = {**last, "operation": "count", "result": str(len(found))}
    return replace(reply, text=str(len(found)), trace=trace | {"steps": [*steps, counted]})


def symbolic_reply(request: Request, program: Program, graph: SceneGraph) -> Reply:
    """`graph` is in a 1 x 1 frame."""
    steps, boxes = run(program, graph).steps, {one.id: one.box_xyxy for one in graph.objects}
    scored = [[(boxes[id_], 1.0) for id_ in step.objects] for step in steps]
    return _reply(request, program, scored, [step.value for step in steps])


def traced_steps(
    request: Request, program: Program, scored: Sequence[Scored], results: Sequence[str | None]
) -> list[dict[str, Any]]:
    """The steps as the report draws them."""
    steps = []
    for written, own, result in zip(to_semantic(program), scored, results, strict=True):
        boxes = _in_pixels(own, request.image.size) if request.image else []
        shown = [pair for pair in boxes[:_MOST_BOXES] if pair[1] >= _FAINTEST]
        steps.append(
            {
                "operation": f"{written['operation']} {written['argument']}".rstrip(" ?"),
                "boxes": [box for box, _ in shown],
                "scores": [round(score, 3) for _, score in shown],
                "result": result,
            }
        )
    return steps


def _reply(request: Request, program: Program, scored: list[Scored], values: list[str | None]) -> Reply:
    results = [
        None if step.op in YIELDS_OBJECTS else value or ABSTAINED
        for step, value in zip(program, values, strict=True)
    ]
    trace = {"program": to_semantic(program), "steps": traced_steps(request, program, scored, results)}
    attention = tuple(_in_pixels(scored[-1], request.image.size)) if request.image else None
    return Reply(values[-1] or ABSTAINED, attention=attention, trace=trace)


def _in_pixels(scored: Scored, size_wh: tuple[int, int]) -> Scored:
    """Strongest first."""
    width, height = size_wh
    return [
        ((round(x0 * width, 1), round(y0 * height, 1), round(x1 * width, 1), round(y1 * height, 1)), score)
        for (x0, y0, x1, y1), score in sorted(scored, key=lambda pair: -pair[1])
        if score > 0
    ]
