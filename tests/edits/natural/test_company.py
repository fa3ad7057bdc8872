"""What stays with a kept thing, and goes with a removed one."""

from perturb.core.recipes import load_recipe
from perturb.edits.scene_swap import plan_scene_swap
from perturb.edits.shared.sites import find_site
from perturb.language.claims import Ask, Claims, Mention
from tests.toys import layout

PERSON, SANDWICH = ("person", (60, 20, 160, 220)), ("sandwich", (115, 125, 170, 175))


def test_a_held_thing_keeps_its_holder_and_all_that_she_carries():
    scene = layout(
        PERSON, ("pizza", (60, 60, 150, 150)), ("backpack", (20, 120, 70, 200)), ("dog", (230, 150, 300, 220))
    )
    claims = Claims(ask=Ask.EXISTENCE, target=Mention("pizza"), needs_surroundings=False)
    plan = plan_scene_swap(claims, scene, load_recipe("gre").limits)
    assert [one.name for one in plan.keep] == ["person", "pizza", "backpack"]


def test_what_a_person_holds_goes_with_her():
    scene = layout(PERSON, SANDWICH)
    assert [one.name for one in find_site(scene.instances[:1], (), scene, (0, 1)).attached] == ["sandwich"]


def test_an_umbrella_goes_with_the_person_under_it_though_their_outlines_do_not_meet():
    scene = layout(("person", (60, 70, 160, 230)), ("umbrella", (135, 20, 235, 80)))
    person, umbrella = scene.instances
    assert umbrella not in scene.touching(person)
    assert find_site((person,), (), scene, (0, 1)).attached == (umbrella,)
