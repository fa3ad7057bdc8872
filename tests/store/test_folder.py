import pytest

from perturb.store.folder import Folder


@pytest.mark.parametrize("store", ["disk", pytest.param("s3", marks=pytest.mark.integration)])
def test_a_moved_folder_leaves_no_name_behind(store, tmp_path, request):
    folder = Folder(request.getfixturevalue("s3_url") if store == "s3" else tmp_path)
    for name in ("new/a", "new/deep/b", "newer/c"):
        folder.write(name, name.encode())
    folder.move("new/deep/b", "b")
    assert folder.names("new/deep") == []
    folder.move("new", "kept")
    assert folder.names("new") == [] and folder.names() == ["b", "kept/a", "newer/c"]
    assert folder.read("kept/a") == b"new/a"
