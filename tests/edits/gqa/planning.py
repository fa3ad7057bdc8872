"""Planning one question on a small graph, with no pixels."""

from perturb.core.recipes import load_recipe
from perturb.core.records import GqaQuestion, ImageRef, Photo
from perturb.edits import PhotoContext
from perturb.edits.shared.picker import UnlimitedPicker
from perturb.pipeline.components import Components
from perturb.pipeline.perceive import known_layout
from perturb.planning.rows import PlannedRow
from perturb.sources.scene_graphs import parse_graph
from perturb.vision.layout import Layout
from tests.graphs import graph, program, thing
from tests.toys import looked

BACKGROUND, FOREGROUND = "background_removal", "foreground_removal"
STREET = (
    thing("man", 10, 40, 40, 110, wearing="1", holding="3"),
    thing("shirt", 14, 60, 30, 40, "red"),
    thing("person", 11, 42, 40, 108),
    thing("umbrella", 40, 20, 30, 40),
    thing("dog", 90, 110, 40, 30, "brown", to_the_right_of="0"),
    thing("ear", 92, 110, 8, 8),
    thing("car", 150, 60, 45, 30, "blue"),
    thing("street", -5, -5, 210, 210),
    thing("kite", 220, 10, 20, 20, "red"),
)


def planned(
    text, answer, things=STREET, recipe="gqa", detections=None, object_ids=(), words=None, **settings
):
    """Each split's rows, or its reject's reason."""
    tools = Components(load_recipe(recipe, {"scene_graphs": "graphs.json", **settings}))
    question = GqaQuestion(
        "q",
        words or text,
        answer,
        (answer,),
        program=tuple(program(text)) if text else (),
        object_ids=object_ids,
    )
    photo = Photo("p", ImageRef("p.jpg"), (question,), parse_graph(graph(*things)).objects, (200, 200))
    layout = known_layout(photo, (200, 200), tools)
    layout = Layout(layout.size_wh, layout.instances, tools.lexicon, *looked(detections))
    found = {}
    for plan in tools.planner.plan(
        photo, PhotoContext(layout, UnlimitedPicker(tools.recipe.variants), tools.recipe)
    ):
        if isinstance(plan, PlannedRow):
            found.setdefault(plan.split, []).append(plan)
        else:
            found[plan.split] = plan.reason
    return found


def removed(row):
    return sorted(instance.name for instance in row.edit.site.removed)
