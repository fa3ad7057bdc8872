import hashlib
import io
import random
import shutil
import stat
import tarfile
import zipfile
from contextlib import closing
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from perturb.core.errors import InputError, RunError
from perturb.transfer.download import Expected, download
from perturb.transfer.fetch import archives
from perturb.transfer.fetch.table import load_table
from perturb.transfer.web import Remote, RemoteFile, Web

CONTENT = random.Random(0).randbytes(300_000)


@pytest.fixture
def web(mirror):
    mirror.files["file"] = CONTENT
    with closing(Web()) as client:
        yield client


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 310_000), st.integers(0, 150_000)), max_size=4))
def test_a_remote_file_reads_as_a_local_one(mirror, web, reads):
    mirror.drop_after = 40_001
    file = RemoteFile(web, web.probe(f"{mirror.url}/file"), ahead=1000)
    for start, length in reads:
        file.seek(start)
        assert file.read(length) == CONTENT[start : start + length]


@pytest.mark.parametrize(("start", "stop"), [(0, 1), (70_000, None), (70_000, 200_000)])
def test_a_server_that_ignores_ranges_gives_the_same_bytes(mirror, web, start, stop):
    mirror.ranges = False
    assert web.read(Remote(f"{mirror.url}/file"), start, stop) == CONTENT[start:stop]


def test_two_versions_of_a_file_are_never_joined(mirror, web, tmp_path):
    def run():
        remote = web.probe(f"{mirror.url}/file")
        chunks = partial(web.chunks, remote)
        download(chunks, tmp_path / "file", Expected(remote.size), source="it", version=remote.version)

    mirror.drop_after, mirror.budget = 50_000, 100_000
    with pytest.raises(RunError, match="503"):
        run()
    mirror.budget = None
    before = web.probe(f"{mirror.url}/file")
    mirror.files["file"] = CONTENT[::-1]
    with pytest.raises(RunError, match="changed while"):
        web.read(before, 100_000)
    run()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT[::-1]]


def test_a_part_that_was_spoilt_on_disk_is_fetched_again(tmp_path):
    def broken(start):
        yield b"not the start"
        raise ConnectionError

    expected = Expected(len(CONTENT), sha256=hashlib.sha256(CONTENT).hexdigest())
    with pytest.raises(ConnectionError):
        download(broken, tmp_path / "file", expected, source="it")
    download(lambda start: [CONTENT[start:]], tmp_path / "file", expected, source="it")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]


def test_a_file_that_cannot_fit_is_not_begun(tmp_path):
    with pytest.raises(RunError, match="Free some space"):
        download(
            lambda _: [], tmp_path / "file", Expected(2 * shutil.disk_usage(tmp_path).total), source="it"
        )


def test_no_path_or_link_in_an_archive_decides_where_a_file_goes(tmp_path):
    paths = ["../up.jpg", f"{tmp_path}/absolute.jpg", "deep/er/good.jpg", "__MACOSX/good.jpg", "unasked.jpg"]
    names = {"up.jpg", "absolute.jpg", "good.jpg", "link.jpg", ".."}
    with zipfile.ZipFile(io.BytesIO(), "w") as zipped, tarfile.open(tmp_path / "a.tar", "w") as tar:
        for path in paths:
            zipped.writestr(path, b"")
            tar.addfile(tarfile.TarInfo(path))
        zip_link, tar_link = zipfile.ZipInfo("link.jpg"), tarfile.TarInfo("link.jpg")
        zip_link.external_attr, tar_link.type, tar_link.linkname = (
            stat.S_IFLNK << 16,
            tarfile.SYMTYPE,
            "../up.jpg",
        )
        zipped.writestr(zip_link, "../up.jpg")
        tar.addfile(tar_link)
        list(archives.unpack(archives.zip_members(zipped, names), tmp_path / "zip"))
    with tarfile.open(tmp_path / "a.tar") as tar:
        list(archives.unpack(archives.tar_members(tar, names), tmp_path / "tar"))
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.jpg")} == {
        f"{kind}/{name}" for kind in ("zip", "tar") for name in ("absolute.jpg", "good.jpg")
    }


def test_a_mirror_url_stands_in_for_every_host(mirror):
    table = load_table(f"{mirror.url}/")
    assert all(table.file(key, "x").url.startswith(f"{mirror.url}/") for key in table.files)
    assert table.file("coco-val-photo", "a.jpg").url == f"{mirror.url}/coco/val2014/a.jpg"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hosts: {cocoa: x}", "takes these keys: coco"),
        ("hosts: {coco: /data/coco}", "without an http"),
        ("files: {gqa-photos: {size: big}}", "files.gqa-photos.size"),
        ("miror: x", "miror"),
        ("hosts: [", "not valid YAML"),
        ("", "changes nothing"),
    ],
)
def test_a_bad_mirror_file(tmp_path, text, message):
    (tmp_path / "mirror.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_table(str(tmp_path / "mirror.yaml"))
