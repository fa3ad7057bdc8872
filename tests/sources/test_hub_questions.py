"""Questions from a data set on the Hub, against a stand-in on loopback."""

import hashlib
import io
import re
from urllib.parse import unquote

import datasets
import pytest
from huggingface_hub import constants

from perturb.core.errors import InputError, RunError
from perturb.core.recipes import load_recipe
from perturb.sources.images import read_bytes
from perturb.sources.photos import read_photos
from tests.sources.test_question_formats import BLUE, RED
from tests.transfer.hub import HubHandler
from tests.transfer.mirror import running_mirror

REPO, COMMIT = "lab/pets", "c0" * 20


class PublicDataSet(HubHandler):
    """Serves the server's `tree` as one public data set, with its `card`."""

    def do_GET(self):
        hub, path = self.server, unquote(self.path.partition("?")[0])
        hub.asked.append(path)
        if hub.down:
            return self.reply({"error": "Down"}, 501)
        if re.fullmatch(rf"/api/datasets/{REPO}(/revision/(v1|{COMMIT}))?", path):
            listed = [{"rfilename": name} for name in hub.tree]
            return self.reply({"id": REPO, "sha": COMMIT, "siblings": listed, "cardData": hub.card})
        if path == f"/api/datasets/{REPO}/tree/{COMMIT}":
            entries = hub.tree.items()
            return self.reply(
                [{"type": "file", "path": n, "size": len(c), "oid": oid(c)} for n, c in entries]
            )
        if (content := hub.tree.get(path.removeprefix(f"/datasets/{REPO}/resolve/{COMMIT}/"))) is None:
            return self.reply({"error": "Not found"}, 404)
        self.send_response(200)
        headers = {"X-Repo-Commit": COMMIT, "ETag": f'"{oid(content)}"', "Content-Length": len(content)}
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        return self.wfile.write(content if self.command == "GET" else b"")

    do_HEAD = do_GET


def oid(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def part(answer, picture=RED):
    features = {"image": datasets.Image(), "question": datasets.Value("string")}
    features["answer"] = datasets.ClassLabel(names=["cat", "dog", "cow"])
    row = {"image": {"bytes": picture, "path": None}, "question": "What animal is this?", "answer": answer}
    datasets.Dataset.from_list([row], datasets.Features(features)).to_parquet(stream := io.BytesIO())
    return stream.getvalue()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with running_mirror(PublicDataSet) as server:
        settings = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            **dict.fromkeys(("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_IMPLICIT_TOKEN"), True),
            "HF_HUB_DISABLE_XET": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        server.down = False
        server.tree = {
            "README.md": b"",
            "data/test-00000-of-00002.parquet": part(0),
            "data/test-00001-of-00002.parquet": part(0, BLUE),
            "Full/random-00000-of-00001.parquet": part(1),
            "Full/popular-00000-of-00001.parquet": part(2),
        }
        full = [{"split": split, "path": f"Full/{split}-*"} for split in ("random", "popular")]
        default = [{"split": "test", "path": "data/test-*"}]
        configs = {"Full": full, "default": default}.items()
        server.card = {"configs": [{"config_name": name, "data_files": files} for name, files in configs]}
        yield server


def answers(address):
    photos = read_photos(load_recipe("all", {"questions": address}).inputs, None).photos
    return [(read_bytes(photo.image), one.answer) for photo in photos for one in photo.questions]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        (f"hf://datasets/{REPO}", [(RED, "cat"), (BLUE, "cat")]),
        (f"hf://datasets/{REPO}@v1:Full:random", [(RED, "dog")]),
        (f"hf:{REPO}:popular", [(RED, "cow")]),
        (f"https://huggingface.co/datasets/{REPO}/viewer/Full/popular?row=3", [(RED, "cow")]),
    ],
)
def test_one_split_is_read_and_no_other_is_fetched(hub, address, expected):
    assert answers(address) == expected
    assert len({path for path in hub.asked if "/resolve/" in path}) == len(expected)


def test_without_a_card_the_paths_tell_the_splits_and_photos_come_too(hub):
    table = b"file_name,question,answer\na.png,What animal is this?,%s\n"
    hub.card = None
    hub.tree = {"train/metadata.csv": table % b"cat", "train/a.png": RED}
    hub.tree |= {"test/metadata.csv": table % b"dog", "test/a.png": BLUE}
    assert answers(f"hf://datasets/{REPO}:test") == [(BLUE, "dog")]
    assert not any("train/" in path for path in hub.asked)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        (f"{REPO}:Full", f"several splits. Give one of: hf://datasets/{REPO}:Full:random, "),
        (f"{REPO}:val", "names no config or split.*default:test"),
        ("lab/gone", "The Hub answers 404"),
    ],
)
def test_what_is_not_one_split_is_refused_before_any_download(hub, address, message):
    with pytest.raises(InputError, match=message):
        answers(f"hf://datasets/{address}")
    assert not any("/resolve/" in path for path in hub.asked)


def test_a_hub_that_fails_is_no_fault_of_the_input(hub):
    hub.down = True
    with pytest.raises(RunError, match="could not be fetched"):
        answers(f"hf://datasets/{REPO}")


def test_a_path_never_goes_to_the_hub(hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"does not exist.*write hf://datasets/{REPO}$"):
        answers(REPO)
    with pytest.raises(InputError, match=r"does not exist. Check the path.$"):
        answers("data/questions.csv")
    assert hub.asked == []
