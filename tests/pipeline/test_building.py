"""The real flow, Prefect server and store. Calls run in this process; test_workers.py has real workers."""

import errno
import itertools
import shutil
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest

from perturb.core.errors import InputError, RunError
from perturb.core.recipes import load_recipe
from perturb.pipeline import building
from perturb.pipeline.dispatch import Dispatcher
from perturb.pipeline.runners import WorkerDiedError
from perturb.pipeline.summary import build_summary
from perturb.sources import files
from perturb.store import packs
from perturb.store.dataset import Dataset, open_part
from perturb.store.folder import Folder
from perturb.store.verify import verify
from perturb.store.workspace import open_workspace
from perturb_flows.building import FlowDispatcher
from tests.datasets import png
from tests.toy_build import InlineRunner, ToyStages, work_done, write_inputs


class Site:
    dispatcher = FlowDispatcher

    def __init__(self, root):
        self.inputs, self.out = root / "in", root / "out"
        write_inputs(self.inputs, 4)

    def build(self, overwrite=False, revision="1", **overrides):
        recipe = load_recipe(self.inputs / "toy.yaml", overrides)
        with mock.patch.object(building, "Stages", lambda: ToyStages(revision)):
            return building.run_build(recipe, Folder(self.out), self.dispatcher(), overwrite=overwrite)

    def built(self):
        return sorted(name for name, _ in work_done(self.inputs))

    def published(self):
        return {path: path.read_bytes() for path in self.out.glob("[!.]*/**/*") if path.is_file()} | {
            "manifest": (self.out / "manifest.json").read_bytes()
        }


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "process_runner", lambda compute: InlineRunner())
    return Site(tmp_path)


def test_a_build_publishes_and_accounts_for_everything(site):
    with (site.inputs / "questions.csv").open("a") as table:
        table.write("\nblank,p0.png,What else?,\n")
    dataset = site.build()
    manifest = Dataset.open(site.out).manifest
    assert manifest == dataset.manifest and verify(site.out) == []
    assert (manifest.counts.photos, manifest.counts.questions, len(manifest.shards)) == (4, 5, 2)
    assert manifest.counts.rejects == {"no_donor": 4, "no_answer": 1}
    assert dataset.rejects().num_rows == 5
    assert manifest.seconds["paint"] == 2 and manifest.model_revisions["painter"] == "1"
    assert list(manifest.input_sha256) == ["questions"]
    summary = " ".join(build_summary(dataset).split())
    assert "robustness 4 0" in summary and "dog 4 of 4 0 of 4" in summary
    # A reason is listed for the questions that it left without any edit.
    assert "no_answer 1" in summary and "no_donor" not in summary


def test_only_new_photos_cost_work(site):
    site.build(limit=3)
    before = site.published()
    assert site.built() == ["p0", "p1", "p2"]
    site.build(limit=3)
    assert (site.built(), site.published()) == ([], before)

    site.inputs = site.inputs.rename(site.inputs.with_name("moved"))
    site.build(workers=5)
    assert site.built() == ["p3"]
    (site.inputs / "objects" / "cow").write_text("the bank is frozen")
    write_inputs(site.inputs, 5)
    assert site.build().manifest.counts.total_rows == 10
    assert site.built() == ["p4"]
    del before["manifest"]
    assert before.items() < site.published().items()


def test_changes_to_published_rows_are_refused_before_any_work(site):
    site.build()
    before, _ = site.published(), site.built()
    other_bank = shutil.copytree(site.inputs / "objects", site.inputs / "more")
    (other_bank / "cow").write_text("cow")
    for change, why in [
        ({"seed": 1}, "seed was 0 and is 1"),
        ({"limit": 3}, "p3.* is not among"),
        ({"revision": "2"}, "another revision of painter"),
        ({"objects": other_bank}, "other objects or scenes"),
    ]:
        with pytest.raises(InputError, match=f"{why}.*--overwrite"):
            site.build(**change)
    (site.inputs / "photos" / "p1.png").write_bytes(png("blue"))
    with pytest.raises(InputError, match=r"photo p1.* changed"):
        site.build()
    shutil.rmtree(site.out / ".build")
    with pytest.raises(InputError, match="record of its photos"):
        site.build()
    assert (site.built(), site.published()) == ([], before)
    assert len((site.inputs / "stocked.log").read_text().splitlines()) == 2


def test_a_build_that_other_code_began_keeps_none_of_its_shards(site, monkeypatch):
    (site.inputs / "fail-p3").touch()
    with pytest.raises(RunError):
        site.build()
    (site.inputs / "fail-p3").unlink()
    site.built()
    monkeypatch.setattr(building, "code_revision", lambda recipe: "the same version+other code")
    site.build()
    assert site.built() == ["p0", "p1", "p2", "p3"]


def test_an_overwrite_that_stops_leaves_the_old_dataset_and_resumes(site):
    old = site.build().table(["id"])
    (site.out / "predictions").mkdir()
    (site.out / "predictions" / "kept").touch()
    (site.inputs / "fail-p3").touch()
    with pytest.raises(RunError, match=r"Photo p3.* ZeroDivisionError"):
        site.build(seed=1, overwrite=True)
    assert verify(site.out) == [] and Dataset.open(site.out).table(["id"]) == old

    (site.inputs / "fail-p3").unlink()
    site.built()
    new = site.build(seed=1, overwrite=True).table(["id"])
    assert site.built() == ["p2", "p3"]
    assert len(new) == 8 and not set(new["id"]) & set(old["id"])
    assert verify(site.out) == [] and (site.out / "predictions" / "kept").exists()


def test_a_full_disk_is_named_and_costs_one_shard(site, monkeypatch):
    put, room = Folder.put, iter(range(4))

    def put_while_there_is_room(*arguments):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        put(*arguments)

    with monkeypatch.context() as patch, pytest.raises(RunError, match="disk filled up"):
        patch.setattr(Folder, "put", put_while_there_is_room)
        site.build()
    site.built()
    assert site.build().manifest.counts.total_rows == 8
    assert site.built() == ["p2", "p3"] and verify(site.out) == []


def test_a_stopped_first_build_keeps_its_bank_unless_the_donors_change(site):
    (site.inputs / "fail-p3").touch()
    for donor, stocked in (("cat", 2), ("cat", 2), ("cow", 5)):
        (site.inputs / "objects" / donor).write_text(donor)
        with pytest.raises(RunError, match="p3"):
            site.build()
        assert len((site.inputs / "stocked.log").read_text().splitlines()) == stocked


@pytest.mark.parametrize("failures", [1, 2])
def test_a_photo_that_a_worker_fails_to_read_is_not_kept_as_bad(site, monkeypatch, failures):
    open_ref, reads = files.open_ref, iter(range(99))

    def flaky(ref):
        # The parent reads it first.
        if ref.path.endswith("p1.png") and 0 < next(reads) <= failures:
            raise ConnectionResetError("reset by peer")
        return open_ref(ref)

    monkeypatch.setattr(files, "open_ref", flaky)
    if failures > 1:
        with pytest.raises(RunError, match=r"p1.*reset by peer.*resumes"):
            site.build()
    counts = site.build().manifest.counts
    assert (counts.bad_photos, counts.total_rows) == (0, 8)


def test_a_build_stopped_at_any_write_shows_readers_a_whole_dataset_and_resumes(site, monkeypatch):
    site.dispatcher = Dispatcher
    old = site.build().table(["id"])
    start = shutil.copytree(site.out, site.out.with_name("start"))
    unbroken = site.build(seed=1, overwrite=True)
    new = unbroken.table(["id"])

    def stopping(write):
        def counted(*arguments):
            if next(writes_left, None) is None:
                raise KeyboardInterrupt
            return write(*arguments)

        return counted

    for stop in itertools.count():
        shutil.rmtree(site.out)
        shutil.copytree(start, site.out)
        writes_left = iter(range(stop))
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            for name in ("write", "put", "move", "remove"):
                patch.setattr(Folder, name, stopping(getattr(Folder, name)))
            site.build(seed=1, overwrite=True)
            break
        assert Dataset.open(site.out).table(["id"]) in (old, new)
        assert site.build(seed=1, overwrite=True).manifest.files == unbroken.manifest.files
        assert verify(site.out) == []
    assert stop > 20


def test_a_deleted_file_is_made_again(site):
    site.build(limit=2)
    files = site.build().manifest.files
    (site.out / files[0].path).unlink()
    site.built()
    assert site.build().manifest.files == files
    assert site.built() == ["p0", "p1"] and verify(site.out) == []


def photos_of(dataset):
    return [int(id_[1:]) for id_ in dataset.table(["source_id"], ["original"])["source_id"].to_pylist()]


def test_a_split_is_one_file_of_full_row_groups_and_a_changed_photo_costs_only_its_shard(site):
    site.dispatcher = Dispatcher
    write_inputs(site.inputs, 110)
    dataset = site.build()
    assert [part.split for part in dataset.manifest.files] == ["original", "robustness", None]
    with open_part(dataset, dataset.manifest.files[0].path) as file:
        assert file.group_rows == [100, 10]
    before, _ = dataset.table(["id"])["id"].to_pylist(), site.built()
    (site.inputs / "photos" / "p99.png").write_bytes(png("blue"))
    dataset = site.build(overwrite=True)
    assert site.built() == ["p98", "p99"] and photos_of(dataset) == list(range(110))
    assert len(set(before) - set(dataset.table(["id"])["id"].to_pylist())) == 2
    assert len(dataset.manifest.files) == 3 and verify(site.out) == []


def test_files_stay_under_their_size(site, monkeypatch):
    site.dispatcher = Dispatcher
    write_inputs(site.inputs, 10)
    monkeypatch.setattr(packs, "PACK_BYTES", 2.5 * site.build(limit=2).manifest.files[0].size)
    dataset = site.build()
    assert [part.rows for part in dataset.manifest.parts("original")] == [2, 4, 4]
    assert photos_of(dataset) == list(range(10))


def test_the_small_files_of_many_additions_are_joined(site, monkeypatch):
    site.dispatcher = Dispatcher
    write_inputs(site.inputs, 5)
    monkeypatch.setattr(packs, "MOST_SMALL_PACKS", 3)
    assert [len(site.build(limit=n).manifest.parts("original")) for n in range(1, 6)] == [1, 2, 3, 1, 2]
    assert photos_of(Dataset.open(site.out)) == list(range(5))
    assert len(site.built()) == 5 and verify(site.out) == []


def test_one_bad_photo_is_a_reject_and_mending_it_needs_no_overwrite(site):
    (site.inputs / "photos" / "p1.png").unlink()
    counts = site.build(**{"limits.failure_budget": 0}).manifest.counts
    assert (counts.bad_photos, counts.rejects["bad_photo"], counts.total_rows) == (1, 1, 6)
    write_inputs(site.inputs, 4)
    counts = site.build().manifest.counts
    assert (counts.bad_photos, counts.total_rows) == (0, 8) and verify(site.out) == []


@pytest.mark.parametrize(("spoil", "built"), [(Path.unlink, []), (lambda p: p.write_text("?"), ["p0", "p1"])])
def test_the_failure_budget_stops_a_build_as_soon_as_it_is_known_to_be_spent(site, spoil, built):
    for name in ("p0.png", "p1.png"):
        spoil(site.inputs / "photos" / name)
    with pytest.raises(RunError, match=r"2 of 4 photos(.|\n)*p0.png"):
        site.build()
    assert sorted(set(site.built())) == built and not (site.out / "manifest.json").exists()
    assert site.build(**{"limits.failure_budget": 0.5}).manifest.counts.bad_photos == 2


def test_no_rows_is_a_failure_and_a_mended_bank_is_taken_up(site):
    write_inputs(site.inputs, 2, answer="cow")
    with pytest.raises(RunError, match=r"No rows came from 2 questions(.|\n)*2  no_donor"):
        site.build()
    (site.inputs / "objects" / "cow").write_text("cow")
    assert site.build().manifest.counts.total_rows == 4


def test_a_foreign_folder_is_refused_untouched(site):
    site.out.mkdir()
    (site.out / "thesis.tex").touch()
    with pytest.raises(InputError, match=r"thesis.tex.*--overwrite"):
        site.build()
    assert [path.name for path in site.out.iterdir()] == ["thesis.tex"]
    site.build(overwrite=True)
    assert (site.out / "thesis.tex").exists()


def test_a_concurrent_build_is_refused(site):
    recipe = load_recipe(site.inputs / "toy.yaml")
    with (
        open_workspace(Folder(site.out), recipe, overwrite=False),
        pytest.raises(InputError, match="Another build"),
    ):
        site.build(overwrite=True)


def test_a_build_can_write_to_an_object_store(site):
    site.out = f"memory://{site.out.parent.name}/out"
    site.build(limit=2)
    assert site.build().manifest.counts.total_rows == 8
    assert site.built() == ["p0", "p1", "p2", "p3"] and verify(site.out) == []


def test_workers_that_never_start_end_the_build(site, monkeypatch):
    def die(*_):
        raise WorkerDiedError("A worker died with status -9.")

    monkeypatch.setattr(InlineRunner, "run", die)
    with pytest.raises(RunError, match="3 times at the same place"):
        site.build()


def test_a_file_of_very_many_rows_has_larger_row_groups(site, monkeypatch):
    monkeypatch.setattr("perturb.store.shards.ROW_GROUP_ROWS", 1)
    monkeypatch.setattr(packs, "MOST_ROW_GROUPS", 2)
    dataset = site.build()
    (part,) = dataset.manifest.parts("original")
    with open_part(dataset, part.path) as file:
        assert file.group_rows == [2, 2]


def test_a_file_of_tiny_pictures_is_bounded_by_its_rows(site, monkeypatch):
    monkeypatch.setattr(packs, "PACK_ROWS", 2)
    assert [part.rows for part in site.build().manifest.parts("original")] == [2, 2]
