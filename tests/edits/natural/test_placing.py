"""Where things go, through the real stages, in photos whose surfaces are told by their colours."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from perturb.core.errors import BadPhotoError
from perturb.core.rejects import Reason
from perturb.imaging.shapes import grown, share_covered
from perturb.pipeline.components import Components
from perturb.planning.balance import is_outdone
from perturb.vision.inpainters.remove import Filled, remove
from perturb.vision.scenery import SURFACES, TRAITS, Scenery
from tests import toys

PAINTS = {"sky": (150, 190, 240), "water": (70, 110, 150), "ground": (140, 125, 110), "thing": (0, 0, 0)}
BUS, DOG = ("bus", (20, 120, 140, 190)), ("dog", (190, 130, 270, 195))


def by_colour(_, image):
    small = cv2.resize(image, (32, 24), interpolation=cv2.INTER_NEAREST).astype(np.float32)
    nearest = np.linalg.norm(small[..., None, :] - np.array(list(PAINTS.values())[:3]), axis=3).argmin(axis=2)
    kinds = np.array([SURFACES.index(one) for one in PAINTS])[np.where(small.min(axis=2) < 30, 3, nearest)]
    scale = np.full(kinds.shape, np.log(4.0))
    return Scenery(np.dstack([np.eye(len(SURFACES))[kinds], scale, np.eye(TRAITS)[kinds]]).astype(np.float32))


def with_surfaces(photo, **regions):
    image = np.array(Image.open(photo.image.path))
    free = image.min(axis=2) > 30
    for surface, window in regions.items():
        image[window][free[window]] = PAINTS.get(surface, (75, 65, 58))
    Image.fromarray(image).save(photo.image.path)
    return photo


@pytest.fixture
def world(tmp_path, monkeypatch):
    colours = {"bus": (200, 0, 0), "dog": (0, 200, 0), "boat": (0, 0, 200), "truck": (200, 200, 0)}
    monkeypatch.setattr(toys, "COLOURS", colours | {"cat": (200, 0, 200), "bicycle": (0, 200, 200)})
    monkeypatch.setattr(Components, "scenery", by_colour)
    world = toys.ToyWorld(tmp_path, monkeypatch)
    for lender in world.lenders:
        if "boat" in lender.id:
            with_surfaces(lender, water=np.s_[:])
    return world


def rows_of(world, photo, split, **settings):
    result = world.build("all", photo, **{"splits": [split], "probes": False} | settings)
    return [row for row in result.rows if row.split == split]


def test_a_swap_needs_the_same_support_and_prefers_a_like_size(world, tmp_path):
    photo = toys.photo(tmp_path, "road", [BUS], [("What vehicle is this?", "bus")])
    ranked = [row.answer for row in rows_of(world, photo, "extensibility")]
    assert ranked[0] == "truck" and "boat" not in ranked
    with_surfaces(photo, water=np.s_[:])
    assert {row.answer for row in rows_of(world, photo, "extensibility")} == {"boat"}


def test_the_donor_in_the_photos_own_light_ranks_first_and_a_far_poorer_one_is_dropped(world, tmp_path):
    dim = world.lenders[2].image.path
    assert "dog-0" in dim
    image = np.array(Image.open(dim))
    image[image.min(axis=2) > 30] = (120, 70, 31)
    Image.fromarray(image).save(dim)
    photo = toys.photo(tmp_path, "park", [DOG], [("Is there a dog?", "yes")])
    best, other = rows_of(world, photo, "generalizability", **toys.ALL_VARIANTS)
    assert best.donor_id == "lender-dog-1/0" and 1 > best.plausibility > other.plausibility > 0
    (kept,) = rows_of(world, photo, "generalizability", **{"variants.min_plausibility_ratio": 1})
    assert kept.id == best.id


@pytest.mark.parametrize(("name", "on_water"), [("dog", False), ("boat", True)])
def test_a_newcomer_stands_on_its_own_kind_of_surface(world, tmp_path, name, on_water):
    photo = toys.photo(tmp_path, "shore", [], [(f"Is there a {name}?", "no")])
    with_surfaces(photo, water=np.s_[:, :160], sky=np.s_[:70])
    rows = [row for row in rows_of(world, photo, "insertion") if row.answer == "yes"]
    assert rows
    for x0, _, x1, y1 in (json.loads(row.edit_params)["place"]["box_xyxy"] for row in rows):
        assert y1 > 70 and ((x0 + x1) / 2 < 160) == on_water


def test_a_scene_is_chosen_and_cropped_so_that_the_kept_thing_stands_on_ground(world, tmp_path):
    for name, regions in {"beach": {"water": np.s_[:]}, "cliff": {"sky": np.s_[:, 190:]}}.items():
        with_surfaces(toys.photo(tmp_path / "scenes" / name, name, []), **regions)
    photo = toys.photo(tmp_path, "park", [DOG], [("What color is the dog?", "green")])
    rows = {row.scene_class: row for row in rows_of(world, photo, "robustness", **toys.ALL_VARIANTS)}
    assert "beach" not in rows
    red, _, blue = toys.pixels(rows["cliff"].image)[205, 215].astype(int)
    assert red > blue


def test_a_removal_takes_the_shadow_and_its_decoy_is_as_large_and_touches_no_object(world, tmp_path):
    dog, shadow = ("dog", (20, 140, 100, 205)), toys.blob((40, 190, 150, 220))
    photo = toys.photo(tmp_path, "sun", [dog, ("bus", (200, 150, 310, 230))], [("Is there a dog?", "yes")])
    image = np.array(Image.open(photo.image.path))
    shadow &= ~toys.figure(dog[1])
    image[shadow] //= 2
    Image.fromarray(image).save(photo.image.path)
    rows = {
        row.split: row
        for row in world.build("removal", photo, probes=False, splits=["foreground_removal"]).rows
    }
    removal, decoy = rows["foreground_removal"], rows["control_inpaint"]
    assert share_covered(shadow, toys.pixels(removal.mask)) > 0.95 and removal.removed_classes == ("dog",)
    assert toys.pixels(removal.image)[shadow].mean() > 110
    assert decoy.edited_area > 0.5 * removal.edited_area
    assert (toys.pixels(decoy.image) == image)[image.min(axis=2) < 30].all()


def test_a_decoy_stays_off_a_table(world, tmp_path, monkeypatch):
    monkeypatch.setattr(Components, "scenery", lambda *_: None)
    table = ("dining table", (-150, -100, 470, 340))
    monkeypatch.setitem(toys.COLOURS, "dining table", (200, 200, 200))
    photo = toys.photo(tmp_path, "table", [table, ("cat", (60, 40, 120, 90))], [("Is there a cat?", "yes")])
    rows = world.build("removal", photo, probes=False).rows
    assert "foreground_removal" in {row.split for row in rows}
    for row in rows:
        assert row.split != "control_inpaint" or not toys.pixels(row.mask)[toys.figure(table[1])].any()


@pytest.mark.parametrize(
    ("colour", "inset", "check"),
    [((200, 0, 200), -16, "new_object_score"), ((250, 250, 250), 1, "fill_outline")],
)
def test_a_fill_with_a_new_cat_or_the_old_shape_is_refused(
    world, tmp_path, monkeypatch, colour, inset, check
):
    def careless(image, mask, *arguments, **options):
        filled = remove(image, mask, *arguments, **options)
        # The cat is set off to one side, so that it does not follow the old outline.
        filled.image[np.roll(grown(filled.hole, inset), min(0, inset), axis=1) & filled.hole] = colour
        filled.image[::2][filled.hole[::2]] //= np.uint8(1 + (inset > 0))  # A curtain has folds.
        return Filled(filled.image, filled.hole)

    photo = toys.photo(tmp_path, "pets", [BUS, ("cat", DOG[1])], [("How many cats are there?", "1")])
    builder = world.builder("removal", probes=False, splits=["background_removal"])
    assert builder(photo).rows
    monkeypatch.setattr("perturb.pipeline.photo.remove", careless)
    result = builder(photo)
    assert not result.rows and {one.detail.split()[0] for one in result.rejects} == {check}


def test_an_inpainter_that_gives_up_rejects_the_photo(world, tmp_path, monkeypatch):
    def black(*_, **__):
        raise BadPhotoError("The diffusion model returned a black frame.")

    builder = world.builder("removal")
    monkeypatch.setattr("perturb.pipeline.photo.remove", black)
    result = builder(toys.photo(tmp_path, "park", [DOG], [("Is there a dog?", "yes")]))
    assert not result.rows and [one.reason for one in result.rejects] == [Reason.BAD_PHOTO]


def test_a_fill_that_fails_is_made_again_wider_and_not_for_ever(world, tmp_path, monkeypatch):
    holes, failures = [], 1

    def unlucky(image, mask, *arguments, **options):
        filled = remove(image, mask, *arguments, **options)
        holes.append(int(filled.hole.sum()))
        return Filled(image * ~filled.hole[..., None], filled.hole) if len(holes) <= failures else filled

    monkeypatch.setattr("perturb.pipeline.photo.remove", unlucky)
    photo = toys.photo(tmp_path, "park", [DOG], [("Is there a dog?", "yes")])
    builder = world.builder("removal", probes=False, controls=False, splits=["foreground_removal"])
    holes.clear()
    (_, row) = builder(photo).rows
    assert len(holes) == 2 and holes[0] < holes[1] == (toys.pixels(row.mask) > 0).sum()
    assert not (toys.pixels(row.image).min(axis=2) < 30).any()
    holes, failures = [], 99
    result = builder(photo)
    assert len(holes) == 3 and not result.rows and {one.reason for one in result.rejects} == {Reason.BAD_FILL}


@pytest.mark.parametrize(
    ("own", "best", "ratio", "outdone"),
    [
        (0.8, 0.9, 0.75, True),  # Odds of 4 against 9.
        (0.5, 0.55, 0.75, False),
        (0.96, 0.999, 0.75, False),
        (0.19, 0.2, 0.75, True),
        (0.2, 0.2, 0.75, False),
        (0.01, 0.2, 0, False),
        (None, 0.9, 0.75, False),
    ],
)
def test_a_variant_is_dropped_by_its_odds_and_of_poor_ones_only_the_best_stays(own, best, ratio, outdone):
    assert is_outdone(own, best, ratio) == outdone


@pytest.mark.parametrize("split", ["extensibility", "generalizability"])
def test_a_swap_takes_the_old_shadow(world, tmp_path, split):
    dog = ("dog", (20, 140, 100, 205))
    photo = toys.photo(tmp_path, "sun", [dog], [("What animal is this?", "dog")])
    image, shadow = np.array(Image.open(photo.image.path)), toys.blob((40, 190, 160, 220))
    image[shadow & ~toys.figure(dog[1])] //= 2
    Image.fromarray(image).save(photo.image.path)
    shadow[:, :130] = False  # Beyond the reach of the newcomer's own.
    assert toys.pixels(rows_of(world, photo, split)[0].image)[shadow].mean() > 110
