"""Checking a build of the world: each row's label against the scene's state after the same edit."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PIL import Image

from perturb.core.errors import InputError
from perturb.core.records import Turn
from perturb.imaging.boxes import iou
from perturb.store.dataset import Dataset
from perturb.synthetic.asking import answer
from perturb.synthetic.drawing import thing_mask
from perturb.synthetic.seeing import things_in
from perturb.synthetic.state import COLORS, SIDE, SIZES, World, WorldScene, WorldThing

AUDIT_COLUMNS = (
    *("id", "split", "image_id", "image_sha256", "image", "mask", "question", "answer", "history"),
    *("edit_kind", "donor_class", "donor_id", "scene_class", "new_colour", "edit_params"),
)


@dataclass
class Audit:
    """`rows` counts each split's rows. `faults` has a line for each row that the world contradicts."""

    rows: dict[str, int] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


def audit(dataset: Dataset, world: World) -> Audit:
    result = Audit()
    states: dict[str, tuple[WorldScene, bool]] = {}
    for row in (row for batch in dataset.batches(AUDIT_COLUMNS) for row in batch.to_pylist()):
        if row["image_sha256"] not in states:
            scene = edited_scene(row, world)
            states[row["image_sha256"]] = scene, _shows(row, scene)
        result.rows[row["split"]] = result.rows.get(row["split"], 0) + 1
        if fault := next(_faults(row, *states[row["image_sha256"]]), None):
            result.faults.append(f"{row['split']} row {row['id']} of image {row['image_id']}: {fault}")
    return result


def edited_scene(row: Mapping[str, Any], world: World) -> WorldScene:
    """Which things the edit took is read from the row's mask, and not from what the planner says it kept."""
    scene = world.scene(int(row["image_id"]))
    if row["edit_kind"] in (None, "repaste", "own_scene", "shift", "repaint", "patch"):
        return scene
    if row["edit_kind"] == "mirror":
        return replace(scene, things=tuple(replace(one, left=SIDE - one.box_xyxy[2]) for one in scene.things))
    if row["edit_kind"] == "insert":
        return replace(scene, things=(*scene.things, _newcomer(row, scene, world)))
    if not row["edit_kind"].startswith(("replace", "swap_scene", "remove", "decoy_hole", "recolour")):
        raise InputError(
            f"The world cannot replay the edit {row['edit_kind']}, so it cannot audit {row['split']}."
        )
    changed = np.array(Image.open(io.BytesIO(row["mask"]["bytes"])), bool)
    taken = [thing for thing in scene.things if changed[thing_mask(thing)].mean() > 0.75]
    things = [thing for thing in scene.things if thing not in taken]
    if row["edit_kind"] == "recolour":
        things += [replace(old, color=row["new_colour"]) for old in taken]
    elif row["donor_id"]:
        things += [_stand_in(old, row, world) for old in taken]
    return WorldScene(row["scene_class"] or scene.place, tuple(things))


def _donor(name: str, id_: str, world: World) -> WorldThing:
    return world.donor(name, int(re.findall(r"/(\d+)\.png", id_)[0]))


def _stand_in(old: WorldThing, row: Mapping[str, Any], world: World) -> WorldThing:
    cast = json.loads(row["edit_params"] or "{}").get("cast", ())
    own = max(cast, key=lambda one: iou(one["box_xyxy"], old.box_xyxy), default=None)
    donor = _donor(row["donor_class"], own["donor"]["id"] if own else row["donor_id"], world)
    return replace(donor, size=old.size, left=old.left, top=old.top)


def _newcomer(row: Mapping[str, Any], scene: WorldScene, world: World) -> WorldThing:
    """It has a size of its own, so only its centre is true."""
    params = json.loads(row["edit_params"])
    if row["donor_id"]:
        thing = _donor(row["donor_class"], row["donor_id"], world)
    else:
        thing = max(scene.things, key=lambda one: iou(one.box_xyxy, params["source"]["box"]))
    x0, y0, x1, y1 = params["place"]["box_xyxy"]
    return replace(thing, left=(x0 + x1 - SIZES[thing.size]) // 2, top=(y0 + y1 - SIZES[thing.size]) // 2)


def _faults(row: Mapping[str, Any], scene: WorldScene, is_shown: bool) -> Iterator[str]:
    turns = [Turn(**turn) for turn in row["history"] or ()]
    for number, (question, label) in enumerate(
        [*((turn.question, turn.answer) for turn in turns), (row["question"], row["answer"])]
    ):
        if (truth := answer(question, scene, turns[:number])) != label:
            yield f"{question!r} is labelled {label!r}, and the world says {truth!r}"
    if not is_shown:
        yield "the picture does not show the edited scene"


def _shows(row: Mapping[str, Any], scene: WorldScene) -> bool:
    """The world's eye can name only the world's own four colours."""
    seen = list(things_in(np.array(Image.open(io.BytesIO(row["image"]["bytes"])).convert("RGB"))))
    boxes = [thing.box_xyxy for thing in scene.things]
    if row["edit_kind"] == "insert":
        boxes[-1] = json.loads(row["edit_params"])["place"]["box_xyxy"]
    return len(seen) == len(scene.things) and all(
        any(
            s.name == t.name and (s.color == t.color or t.color not in COLORS) and iou(s.box_xyxy, box) > 0.5
            for s in seen
        )
        for t, box in zip(scene.things, boxes, strict=True)
    )
