import errno

import pytest

import perturb
from perturb.store.folder import Folder
from tests.colour_world import world_rows
from tests.datasets import write_dataset


@pytest.mark.parametrize(
    ("work", "doing"),
    [
        (perturb.report, "writing the report"),
        (
            lambda folder: perturb.evaluate(folder, lambda image, question: "dog", name="m"),
            "keeping the answers",
        ),
    ],
)
def test_a_full_disk_is_named_with_the_place_and_the_same_call_then_works(tmp_path, monkeypatch, work, doing):
    write_dataset(tmp_path, world_rows(2))
    write = Folder.write

    def nearly_full(folder, name, content):
        if len(content) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(folder, name, content)

    with monkeypatch.context() as patch, pytest.raises(perturb.RunError) as failure:
        patch.setattr(Folder, "write", nearly_full)
        work(tmp_path)
    assert str(failure.value).startswith(f"The disk filled up while {doing} in {tmp_path}")
    assert isinstance(failure.value, OSError) and failure.value.errno == errno.ENOSPC
    assert work(tmp_path)
