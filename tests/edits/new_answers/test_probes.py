"""The probes and originals of the recipe `all`, on drawn photos."""

from collections import Counter, defaultdict

from perturb.core.rejects import Reason
from tests.edits.new_answers.drawn import (
    BUS,
    edited,
)


def test_probes_cover_sides_colours_and_counts_and_no_answer_holds_over_half(build):
    rows = [row for row in build(None).rows if not row.split.startswith("control_")]
    by_probe = defaultdict(Counter)
    for row in rows:
        by_probe[row.source_id][row.answer] += 1
    assert {id_.split("-")[2] for id_ in by_probe} >= {"side", "color", "count", "new", "any"}
    assert all(2 * max(answers.values()) <= answers.total() for answers in by_probe.values())
    assert len({(row.source_id, row.question) for row in rows}) == len(by_probe)


def test_wordings_and_the_side_named_first_vary_apart_from_the_answer(build):
    originals = [
        row for seed in range(12) for row in edited(build("mirror", objects=[BUS], seed=seed), "original")
    ]
    assert len({row.question for row in originals}) > 4
    assert {row.answer for row in originals} == {"left", "yes", "no"}


def test_all_gives_every_question_an_original_and_the_released_recipes_do_not(build):
    asked = [("Is the bus articulated?", "no"), ("Is there a bus?", "yes")]
    result = build(None, asked)
    assert [row.question for row in edited(result, "original")] == [asked[1][0], asked[0][0]]
    assert [(one.split, one.reason) for one in result.rejects if one.question == asked[0][0]] == [
        (None, Reason.UNKNOWN_WORD)
    ]
    assert len(edited(build(None, asked, originals="edited"), "original")) == 1
