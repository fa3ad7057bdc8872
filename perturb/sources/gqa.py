"""GQA's questions and scene graphs, streamed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from perturb.core.errors import InputError
from perturb.core.on_disk import DiskGroups, DiskList
from perturb.core.records import GqaQuestion, ImageRef, Photo
from perturb.core.rejects import Reason, Reject
from perturb.sources.folders import InputFolder, stem
from perturb.sources.json_files import JsonFile, as_text, required, whole_characters
from perturb.sources.programs import object_ids, without_leaks
from perturb.sources.scene_graphs import SceneGraph, parse_graph

_USE_VAL = "testdev and test have no public scene graphs: use the val or train questions with their graphs."


def read_gqa(
    questions: ImageRef, graphs: ImageRef | None, images: InputFolder, limit: int | None
) -> tuple[Sequence[Photo], list[Reject]]:
    """`limit` counts the photos that have a graph and a file."""
    question_file = JsonFile(questions)
    if graphs is None:
        raise InputError(f"{question_file.name} holds GQA questions. Give --scene-graphs. {_USE_VAL}")
    graph_file = JsonFile(graphs)
    graph_ids = {image_id for image_id, _ in graph_file.members()}
    names = {stem(name): name for name in reversed(images.photos)}
    asked = _by_photo(question_file, graph_ids & names.keys(), limit)
    if graph_ids.isdisjoint(asked):
        raise InputError(
            f"{graph_file.name} has a scene graph for none of the {len(asked)} photos in "
            f"{question_file.name}, such as {next(iter(asked))}. {_USE_VAL}"
        )
    if not (usable := graph_ids & names.keys() & set(asked)):
        raise InputError(
            f"{images.path} holds none of the photos that have questions and a scene graph, such as "
            f"{min(graph_ids & set(asked))}.jpg. Point --images at GQA's images."
        )
    found = DiskGroups[SceneGraph | str]()
    for image_id, record in graph_file.members():
        if image_id in usable:
            found.add(image_id, _graph(record))
    photos = DiskList[Photo]()
    rejects: list[Reject] = []
    for image_id, located in asked.items():
        own, graph = _without_repeats(located), found.get(image_id, [""])[-1]
        if isinstance(graph, SceneGraph):
            answered = tuple(question for question in own if question.answer)
            photos.append(
                Photo(image_id, images.ref(names[image_id]), answered, graph.objects, graph.size_wh)
            )
            rejects += (_reject(q, image_id, Reason.NO_ANSWER, "") for q in own if not q.answer)
        elif graph or image_id not in graph_ids:
            rejects += (_reject(question, image_id, Reason.NO_SCENE_GRAPH, graph) for question in own)
        else:
            rejects += (_reject(question, image_id, Reason.BAD_PHOTO, "no such file") for question in own)
    return photos, rejects


def read_gqa_text(questions: ImageRef, limit: int | None) -> Sequence[Photo]:
    """The questions alone, under photos that have no file and no graph."""
    asked = _by_photo(JsonFile(questions), None, limit)
    return DiskList(Photo(id_, ImageRef(f"{id_}.jpg"), _without_repeats(own)) for id_, own in asked.items())


def _by_photo(
    file: JsonFile, usable: set[str] | None, limit: int | None
) -> DiskGroups[tuple[str, GqaQuestion]]:
    asked, seen = DiskGroups[tuple[str, GqaQuestion]](), set()
    taken = 0
    for question_id, record in file.members():
        where = f"{file.name}, question {whole_characters(question_id, file.name)}"
        if not isinstance(record, dict):
            raise InputError(f"{where} is {record!r:.40}. Make it an object with named fields.")
        image_id = required(record, "imageId", where)
        if image_id not in seen:
            if taken == limit:
                continue
            taken += usable is None or image_id in usable
            seen.add(image_id)
        asked.add(image_id, (where, _question(question_id, record, where)))
    return asked


def _without_repeats(located: list[tuple[str, GqaQuestion]]) -> tuple[GqaQuestion, ...]:
    by_id: dict[str, GqaQuestion] = {}
    for where, question in located:
        if by_id.setdefault(question.id, question) != question:
            raise InputError(f"{where} is there twice, with different contents. Give each its own id.")
    return tuple(by_id.values())


def _question(question_id: str, record: dict[str, Any], where: str) -> GqaQuestion:
    answers = (as_text(record.get("answer"), where),)
    types = _mapping(record.get("types"))
    semantic = record.get("semantic") or []
    steps = [_mapping(step) for step in (semantic if isinstance(semantic, list) else [semantic])]
    pointed_at = {id_ for step in steps for id_ in object_ids(step)} | set(_annotated(record))
    texts = (json.dumps(step, sort_keys=True, ensure_ascii=False) for step in without_leaks(steps))
    return GqaQuestion(
        question_id,
        " ".join(required(record, "question", where).split()),
        answers[0],
        answers,
        program=tuple(json.loads(whole_characters(text, where)) for text in texts),
        structural_type=as_text(types.get("structural"), where) or None,
        semantic_type=as_text(types.get("semantic"), where) or None,
        object_ids=tuple(sorted(pointed_at)),
    )


def _annotated(record: dict[str, Any]) -> Iterator[str]:
    for spans in _mapping(record.get("annotations")).values():
        for ids in _mapping(spans).values():
            yield from str(ids).split(",")


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _graph(record: object) -> SceneGraph | str:
    """The graph, or what is wrong with it."""
    try:
        return parse_graph(_mapping(record))
    except InputError as error:
        return str(error)


def _reject(question: GqaQuestion, image_id: str, reason: Reason, detail: str) -> Reject:
    return Reject(question.id, image_id, None, reason, detail).about(question)
