import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from perturb.core.errors import InputError, RunError
from perturb.core.hashing import sha256
from perturb.core.records import Origin
from perturb.core.rejects import Reason, Reject
from perturb.core.splits import Split
from perturb.store.card import card_text
from perturb.store.counts import Yield
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.store.schema import ROW_SCHEMA
from perturb.store.verify import verify
from tests.datasets import make_row, png, write_dataset


def pair(source_id="1", colour="red", **edit):
    shared = {"source_id": source_id, "image": png(colour)}
    return [
        make_row(id=f"o{source_id}", **shared),
        make_row(**{"id": f"r{source_id}", "split": "robustness", **shared, **edit}),
    ]


def ids(dataset, splits=None):
    return dataset.table(["id"], splits)["id"].to_pylist()


@pytest.fixture(params=["disk", "memory"])
def location(request, tmp_path):
    return tmp_path / "set" if request.param == "disk" else f"memory://{tmp_path.name}/set"


def test_rows_and_rejects_come_back(location):
    dataset = write_dataset(location, pair(), [Reject("2", "photo", None, Reason.TOO_SMALL, "3 px")])
    assert dataset.splits == (Split.ORIGINAL, Split.ROBUSTNESS)
    assert ids(dataset) == ["o1", "r1"]
    assert ids(dataset, [Split.ROBUSTNESS, "extensibility"]) == ["r1"]
    assert next(dataset.batches(["image"]))["image"][0]["bytes"].as_py() == png()
    assert dataset.rejects().select(["reason", "detail"]).to_pylist() == [
        {"reason": "too_small", "detail": "3 px"}
    ]
    assert verify(location) == []


def test_a_rebuild_removes_its_own_old_files_and_no_others(location):
    folder = write_dataset(location, pair(split="extensibility")).folder
    kept = [
        "data/original/notes.txt",
        "predictions/m/part-0123456789abcdef.parquet",
        "reviews/part-0.parquet",
    ]
    for name in kept:
        folder.write(name, b"mine")
    assert ids(write_dataset(location, pair("2"))) == ["o2", "r2"]
    assert folder.children("data") == ["original", "robustness"]
    assert all(map(folder.exists, kept))
    assert verify(location) == []


def test_a_publish_stopped_at_any_step_leaves_a_whole_dataset(tmp_path, monkeypatch):
    steps_left = None

    def stoppable(method):
        def step(*arguments):
            nonlocal steps_left
            if steps_left is not None and (steps_left := steps_left - 1) < 0:
                raise OSError("No space left on device")
            return method(*arguments)

        return step

    for name in ("write", "put", "move", "remove"):
        monkeypatch.setattr(Folder, name, stoppable(getattr(Folder, name)))
    seen = set()
    for steps in range(13):
        steps_left = None
        write_dataset(tmp_path / str(steps), pair("1"))
        steps_left = steps
        with pytest.raises(OSError, match="No space"):
            write_dataset(tmp_path / str(steps), pair("2"))
            raise OSError("No space, but only after the last step")
        seen.add(tuple(ids(Dataset.open(tmp_path / str(steps)))))
    assert seen == {("o1", "r1"), ("o2", "r2")}


def test_a_version_1_dataset_opens_in_every_release():
    dataset = Dataset.open(Path(__file__).with_name("version_1"))
    table = dataset.table(ROW_SCHEMA.names)
    assert table.select(["id", "split", "answer"]).to_pylist() == [
        {"id": "o1", "split": "original", "answer": "dog"},
        {"id": "r1", "split": "robustness", "answer": "dog"},
    ]
    assert dataset.rejects()["reason"].to_pylist() == ["too_small"]
    assert verify(dataset.folder.url) == []


def test_only_listed_files_are_read(tmp_path):
    dataset = write_dataset(tmp_path, pair())
    shutil.copy(tmp_path / dataset.manifest.files[0].path, tmp_path / "data/original/part-copy.parquet")
    assert ids(Dataset.open(tmp_path)) == ["o1", "r1"]
    assert "part-copy.parquet is not in the manifest" in verify(tmp_path)[0]


def test_row_groups_hold_a_hundred_rows(tmp_path):
    dataset = write_dataset(tmp_path, [make_row(source_id=str(n)) for n in range(230)])
    metadata = pq.read_metadata(tmp_path / dataset.manifest.files[0].path)
    assert [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)] == [100, 100, 30]


def test_yield_counts_questions_once_and_leaves_probes_out(tmp_path):
    edit = {"split": "robustness", "target_class": "dog"}
    rows = [
        make_row(),
        make_row(**edit),
        make_row(**edit),
        make_row(source_id="p", origin=Origin.PROBE, **edit),
    ]
    rejects = [Reject(source, "photo", Split.ROBUSTNESS, Reason.NO_SCENE, "", "dog") for source in "122"]
    counts = write_dataset(tmp_path, rows, rejects).manifest.counts
    assert counts.yields == {"dog": {"robustness": Yield(questions=1, refused=1, rows=2)}}
    assert counts.rows == {"original": {"asked": 1}, "robustness": {"asked": 2, "probe": 1}}
    assert (counts.questions, counts.questions_with_rows, counts.rejects) == (2, 1, {"no_scene": 3})


def test_no_rows_says_why_and_keeps_what_was_published(tmp_path):
    write_dataset(tmp_path, pair())
    with pytest.raises(RunError, match=r"No rows(.|\n)*1  too_small: The object"):
        write_dataset(tmp_path, [], [Reject("1", "photo", None, Reason.TOO_SMALL)])
    assert verify(tmp_path) == []


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format_version=2, files=None), "format version 2.*Upgrade"),
        (lambda m: m.pop("format"), "not a vqa-perturb manifest"),
        (lambda m: m.pop("counts"), "damaged at counts"),
        (lambda m: m["files"][0].update(path="../elsewhere.parquet"), "damaged at files.0.path"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    write_dataset(tmp_path, pair())
    edit_manifest(tmp_path, change)
    with pytest.raises(InputError, match=message):
        Dataset.open(tmp_path)


def test_unknown_names_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a finished dataset"):
        Dataset.open(tmp_path)
    dataset = write_dataset(tmp_path, pair())
    with pytest.raises(InputError, match="no column 'picture'"):
        dataset.table(["picture"])
    with pytest.raises(InputError, match="no split 'train'"):
        dataset.table(["id"], ["train"])


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        (pair(id="o1"), "repeat an id: 1, such as o1"),
        (pair(image_sha256="0"), "do not match their image_sha256: 1, such as r1"),
        (pair(image_id="other"), "join no `original` row"),
        (pair()[1:], "join no `original` row"),
        (pair(mask=None), "lack a mask"),
        (pair(answer=None), "at odds with `expect`"),
        ([*pair(), make_row(id="again")], "second `original`"),
        ([*pair(), pair("2")[0]], "no edited row joins: 1, such as o2"),
    ],
)
def test_verify_names_a_bad_row(tmp_path, rows, problem):
    write_dataset(tmp_path, rows)
    (found,) = verify(tmp_path)
    assert problem in found


def test_verify_names_bad_files(tmp_path):
    first, second = (part.path for part in write_dataset(tmp_path, pair()).manifest.files)
    edit_manifest(tmp_path, lambda m: m["counts"]["rows"]["original"].update(asked=2))
    assert "counts of rows" in verify(tmp_path)[0]
    (tmp_path / first).unlink()
    (tmp_path / second).write_bytes((tmp_path / second).read_bytes().replace(b"dog", b"cat"))
    (tmp_path / "README.md").unlink()
    missing, changed, card = verify(tmp_path)
    assert missing.startswith(f"{first} is missing")
    assert changed.startswith(f"{second} does not match its sha256")
    assert card.startswith("README.md does not list")
    with pytest.raises(InputError, match="perturb verify"):
        ids(Dataset.open(tmp_path))


def test_other_tools_open_it_also_after_a_rebuild(tmp_path, monkeypatch):
    import datasets
    import duckdb

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    out, cache = str(tmp_path / "set"), str(tmp_path / "cache")
    for colour, pixel in (("red", (255, 0, 0)), ("blue", (0, 0, 255))):
        write_dataset(out, pair(colour=colour, checks=(("area", 0.5),)))
        (row,) = datasets.load_dataset(out, split="robustness", cache_dir=cache)
        assert (row["image"].getpixel((0, 0)), row["mask"].mode) == (pixel, "1")
        alone = datasets.load_dataset(out, "original", cache_dir=cache)
        assert list(alone) == ["original"]
        assert (alone["original"][0]["image"].getpixel((0, 0)), alone["original"][0]["mask"]) == (pixel, None)
        assert duckdb.sql(f"select id from '{out}/data/*/*.parquet' order by id").fetchall() == [
            ("o1",),
            ("r1",),
        ]


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (
            lambda table: table.drop_columns("answer"),
            "lacks these columns, or has them with another type: answer",
        ),
        (lambda table: table.drop_columns("caption"), "other columns than the files before it"),
        (lambda table: table.replace_schema_metadata(None), "lacks the metadata"),
        (lambda table: table.slice(1), "has 0 rows, and the manifest says 1"),
    ],
)
def test_verify_names_a_file_that_matches_its_hash_but_not_the_format(tmp_path, spoil, problem):
    file = tmp_path / write_dataset(tmp_path, pair()).manifest.files[1].path
    pq.write_table(spoil(pq.ParquetFile(file).read()), file)
    edit_manifest(tmp_path, lambda m: m["files"][1].update(sha256=sha256(file.read_bytes())))
    (found,) = verify(tmp_path)
    assert problem in found


def test_a_recipes_name_stays_text_in_the_card(tmp_path):
    manifest = write_dataset(tmp_path, [make_row()]).manifest
    manifest.recipe["name"] = "<img src=x>\n# [a](b)"
    assert "\n# &lt;img src=x&gt; # \\[a\\](b)\n" in card_text(manifest)
