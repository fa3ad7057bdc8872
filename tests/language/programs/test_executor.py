import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb import InputError, execute_program
from perturb.language.executor import run
from perturb.language.lexicon_files import load_vocabulary
from perturb.language.programs.templates import program_for
from perturb.sources.programs import RELATIONAL, parse_program, to_semantic
from perturb.sources.scene_graphs import parse_graph
from tests.graphs import graph, program, thing

PARK = graph(
    thing("man", 10, 40, 40, 120, "standing", "old", wearing="1", holding="2"),
    thing("shirt", 15, 60, 30, 40, "red", "cotton"),
    thing("cup", 45, 90, 10, 10, "red", "plastic"),
    thing("girl", 150, 80, 30, 80, "sitting", in_front_of="5"),
    thing("eagle", 140, 5, 20, 20),
    thing("bench", 130, 100, 60, 50, "wood", "brown"),
    thing("park", 0, 0, 200, 200),
    thing("path", 0, 170, 200, 30),
    weather="sunny",
)
CASES = {
    "select: animal > query: name": "eagle",
    "select: he > relate: clothing,wearing,o > query: color": "red",
    "select: cup > relate: person,holding,s > query: name": "man",
    "select: cup > relate: person,holding,o > query: name": None,
    "select: bench > relate: _,behind,o > query: name": "girl",
    "select: person > query: name": None,
    "select: person > filter pose: not(standing) > query: name": "girl",
    "select: person > filter hposition: left > query: pose": "standing",
    "select: eagle > query: color": None,
    "select: eagle > verify color: red ": None,
    "select: eagle > query: 27": None,
    "select: eagle > choose vposition: bottom|top": "top",
    "select: bench > verify material: metal ": "no",
    "select: bench > choose: wood|stone": "wood",
    "select: animal > choose name: cow|bird": "bird",
    "select: dog > verify color: red": None,
    "select: dog > exist: ?": "no",
    "select: eagle > filter color: white > exist: ?": None,
    "select: man > choose rel: girl,to the left of|to the right of,s": "right",
    "select: bench > choose rel: girl,behind|in front of,s": "front",
    "select: man > verify rel: girl,to the left of,s": "no",
    "select: man > verify rel: girl,to the left of,o": None,
    "select: man > verify rel: cup,holding,o": "yes",
    "select: shirt > relate: _,same color,_ > query: name": "cup",
    "select: person > same: gender": "no",
    "select: cup > select: bench > different color @0,1": "yes",
    "select: cup > select: shirt > common @0,1": "color",
    "select: man > select: girl > choose younger @0,1": "girl",
    "select: dog > exist: ? > select: cup > exist: ? > or @1,3": "yes",
    "select: dog > exist: ? > select: eagle > verify color: red > and @1,3": "no",
    "select: cup > exist: ? > select: eagle > verify color: red > and @1,3": None,
    "select: scene > query: place": "park",
    "select: scene > choose weather: rainy|sunny": "sunny",
    "select: scene > choose location: indoors|outdoors": None,
}


@pytest.mark.parametrize(("text", "answer"), CASES.items())
def test_answers(text, answer):
    assert execute_program(program(text), PARK) == answer


@pytest.mark.parametrize("text", CASES)
def test_an_empty_graph_decides_only_existence(text):
    assert execute_program(program(text), graph()) == ("no" if "exist" in text else None)


def test_the_trace_holds_each_steps_objects():
    trace = run(
        parse_program(program("select: person > filter pose: sitting > query: name")), parse_graph(PARK)
    )
    assert [step.objects for step in trace.steps] == [("0", "3"), ("3",), ("3",)]
    assert (trace.referred, trace.grounded) == ({"0", "3"}, ("3",))


@pytest.mark.parametrize(
    ("semantic", "message"),
    [
        ([], "one or more steps"),
        (program("select: cup > count"), "step 1: unknown operation 'count'"),
        (program("select: cup"), "gives no answer"),
        (program("select: cup > query: name @1"), "not an earlier step"),
        (program("select: cup > exist: ? > query: name"), "cannot follow"),
        (program("select: cup > relate: on > exist: ?"), "name,relation,role"),
        (program("select: cup > choose color: red"), "one.other"),
        ([{"operation": "select"}], "a step needs"),
    ],
)
def test_malformed_programs_are_explained(semantic, message):
    with pytest.raises(InputError, match=message):
        execute_program(semantic, PARK)


def without_hints(semantic, ids=""):
    """The options reversed, and any ids replaced."""

    def argument(text):
        parts = re.sub(r"\s*\([-\d,]+\)\s*$", "", text).split(",")
        return ",".join("|".join(part.split("|")[::-1]) for part in parts)

    names = ("select", *RELATIONAL)
    return [{**s, "argument": argument(s["argument"]) + ids * (s["operation"] in names)} for s in semantic]


@given(
    st.sampled_from(sorted(CASES)),
    st.sampled_from(["", " (-) ", " (0)", " (3,4)"]),
    st.lists(st.sampled_from(sorted(PARK["objects"])), unique=True),
)
def test_ids_and_the_order_of_options_and_objects_change_nothing(text, ids, present):
    shuffled = {**PARK, "objects": {id_: PARK["objects"][id_] for id_ in present}}
    ordered = {**PARK, "objects": dict(sorted(shuffled["objects"].items()))}
    assert execute_program(without_hints(program(text), ids), shuffled) == execute_program(
        program(text), ordered
    )


@pytest.fixture(scope="module")
def gqa(samples):
    return lambda *names: {
        key: value
        for name in names
        for key, value in json.loads((samples / f"gqa/{name}.json").read_text()).items()
    }


def test_every_real_program_parses_and_keeps_no_hint(gqa):
    questions = gqa(*(f"{split}_balanced_questions" for split in ("val", "train", "testdev")))
    assert len(questions) == 3886
    for question in questions.values():
        parsed = parse_program(question["semantic"])
        assert (
            parse_program(without_hints(question["semantic"])) == parsed == parse_program(to_semantic(parsed))
        )


def test_real_answers(gqa):
    """Run with -s to see the counts."""
    official = gqa("val_sceneGraphs", "train_sceneGraphs")
    edgeless = gqa("partial/val_sceneGraphs_without_edges")
    counts = {kind: Counter() for kind in ("objects", "scene", "official")}

    def count(kind, question, scene_graph):
        answer = execute_program(question["semantic"], scene_graph)
        assert answer == execute_program(without_hints(question["semantic"]), scene_graph)
        counts[kind]["none" if answer is None else "right" if answer == question["answer"] else "wrong"] += 1

    for question in gqa("val_balanced_questions", "train_balanced_questions").values():
        if question["imageId"] in official:
            count("official", question, official[question["imageId"]])
    for question in gqa("val_balanced_questions").values():
        steps, scene_graph = parse_program(question["semantic"]), edgeless[question["imageId"]]
        words = [word for o in scene_graph["objects"].values() for word in (o["name"], *o["attributes"])]
        if steps[0].name == "scene":
            if question["answer"] in (*words, scene_graph.get("location"), scene_graph.get("weather")):
                count("scene", question, scene_graph)
        elif not any(step.op in RELATIONAL for step in steps):
            count("objects", question, scene_graph)
    print(counts)
    for kind, total, share in (("objects", 368, 0.95), ("scene", 97, 0.9), ("official", 79, 0.9)):
        assert counts[kind].total() == total
        assert counts[kind]["right"] >= share * total
        assert counts[kind]["wrong"] <= 0.01 * total


def test_templates_give_real_questions_gqas_own_steps(gqa):
    """Run with -s to see the counts. GQA orders some steps otherwise, and has its own synonyms."""
    vocabulary, counts = load_vocabulary(), Counter()

    def bag(steps):
        return Counter((one.op, vocabulary.categories_of(one.name), one.values) for one in steps)

    for question in gqa("val_balanced_questions", "testdev_balanced_questions").values():
        written = program_for(question["question"], vocabulary)
        counts[written and bag(written) == bag(parse_program(question["semantic"]))] += 1
    print(f"templates: {counts[True]} right, {counts[False]} other, {counts[None]} unread")
    assert counts[True] >= 400 and counts[False] <= 0.03 * counts[True]
