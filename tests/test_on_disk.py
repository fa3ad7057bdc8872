import errno
import pickle
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.core import on_disk
from perturb.core.errors import DiskFullError
from perturb.core.on_disk import DiskGroups, DiskList
from perturb.core.recipes import load_recipe
from perturb.sources.photos import read_photos
from tests.drawn_photos import write_drawn_inputs


@given(st.integers(0, 100), st.slices(100), st.integers(-110, 110))
def test_a_list_on_disk_reads_as_a_list(count, part, at):
    items = [("item", n) for n in range(count)]
    stored = DiskList(items)
    assert (len(stored), list(stored), stored[part]) == (count, items, items[part])
    assert stored == items == pickle.loads(pickle.dumps(stored)) and stored != [*items, None]
    if -count <= at < count:
        assert stored[at] == items[at]
    else:
        with pytest.raises(IndexError):
            stored[at]


@given(
    st.lists(st.tuples(st.sampled_from(["b", "a", "1", "01", "", "\udc80"]), st.integers(), st.booleans()))
)
def test_groups_on_disk_keep_their_order(added):
    stored, expected = DiskGroups(), {}
    for key, item, only_first in added:
        if not only_first:
            stored.add(key, item)
        else:
            assert stored.add_first(key, item) == (key not in expected)
        if not (only_first and key in expected):
            expected.setdefault(key, []).append(item)
    assert list(stored.items()) == list(expected.items()) and len(stored) == len(expected)
    assert "other" not in stored


def test_a_full_disk_is_named(monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    groups = DiskGroups()
    groups._store.execute("PRAGMA max_page_count = 8")
    with pytest.raises(DiskFullError, match="TMPDIR"):
        groups.add("key", bytes(100_000))
    monkeypatch.setattr("tempfile.SpooledTemporaryFile.write", write)
    with pytest.raises(DiskFullError, match="TMPDIR"):
        DiskList(range(100))


def test_the_photos_that_were_read_are_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(on_disk, "_IN_MEMORY", 1)
    inputs = load_recipe(write_drawn_inputs(tmp_path, 320, questions=5, corners=200)).inputs
    read_photos(inputs, 1)  # Fills the caches that any reading fills.
    tracemalloc.start()
    try:
        photos = read_photos(inputs, None).photos
        kept = tracemalloc.get_traced_memory()[0]
        whole = list(photos)
        loaded = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert [len(photo.questions) for photo in whole] == [5] * 320 and kept < loaded / 5
