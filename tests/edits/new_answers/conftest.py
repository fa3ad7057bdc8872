import pytest

from tests import toys
from tests.edits.new_answers.drawn import BLUE, BUS, DOG, GREEN, RED, YELLOW


@pytest.fixture
def build(tmp_path, monkeypatch):
    classes = {"bus": RED, "dog": GREEN, "sheep": BLUE, "banana": YELLOW, "cat": (200, 0, 200)}
    monkeypatch.setattr(toys, "COLOURS", classes)
    monkeypatch.setattr(toys, "_BACKDROP", (110, 112, 110))
    world = toys.ToyWorld(tmp_path, monkeypatch)

    def build(split, asked=(), objects=(BUS, DOG), change=lambda photo: photo, **settings):
        photo = change(toys.photo(tmp_path, "subject", objects, asked))
        splits = {"splits": [split]} if split else {}
        return world.build("all", photo, **{"probes": not asked, **splits, **settings})

    return build
