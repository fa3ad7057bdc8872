"""The two promises of a release: its programs keep working, and what it stored opens whole.

`0.1/` was written by commit 6950a00, through record.py. Never write it again with newer code.
"""

import json
import shutil
from dataclasses import astuple
from pathlib import Path

import httpx
import pytest
from prefect.flows import load_flow_from_entrypoint

import perturb
import perturb_flows
from tests.release.record import build_settings, world_in
from tests.release.surface import surface
from tests.serving import serving

RELEASE = Path(__file__).with_name("0.1")
# The release measured a removal against the holes of its question's other removals too.
CORRECTED = {
    ("scripted", "background_removal", "asked", "minus_control"),
    ("scripted", "foreground_removal", "asked", "minus_control"),
    ("scripted", "foreground_removal", "asked", "source_answer_minus_control"),
}


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    monkeypatch.setenv("PERTURB_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(RELEASE / "dataset", tmp_path / "dataset")


def replies(dataset, name):
    return perturb.graded_table(dataset, name).select(["id", "raw"]).to_pylist()


@pytest.mark.filterwarnings("ignore:Duplicate Operation ID")
def test_every_name_argument_flag_key_and_route_is_kept(dataset):
    released = (RELEASE / "surface.txt").read_text().splitlines()
    assert len(released) > 400
    # The recipe `dialog` keeps its three splits, and has the three that change an answer after them.
    three = "recipe dialog: splits=['generalizability', 'robustness', 'background_removal'"
    released[released.index(f"{three}]")] = f"{three}, 'mirror', 'recolour', 'insertion']"
    assert sorted(set(released) - set(surface(dataset))) == []


def test_a_deployed_schedule_finds_its_flow():
    assert load_flow_from_entrypoint("perturb_flows.scheduled.scheduled_run").name == "perturb-scheduled"


def test_the_dataset_opens_whole(dataset):
    opened = perturb.Dataset.open(dataset)
    assert perturb.verify(dataset) == []
    assert opened.splits == tuple(perturb.Split) and opened.splits[-1].is_control
    assert opened.table(["id", "image"]).num_rows == opened.manifest.counts.total_rows
    assert opened.rejects().num_rows == sum(opened.manifest.counts.rejects.values())


def test_its_predictions_and_reviews_score_the_same(dataset):
    released = [tuple(json.loads(line)) for line in (RELEASE / "scores.jsonl").read_text().splitlines()]
    assert {one[0] for one in released} == {"savqa", "scripted", "review:model"}
    now = set(map(astuple, perturb.score(dataset)))
    assert {one[:4] for one in released} <= {one[:4] for one in now}
    assert {one[:4] for one in set(released) - now} == CORRECTED


def test_its_checkpoint_gives_the_same_answers_and_reuses_the_stored_ones(dataset):
    checkpoint = str(RELEASE / "checkpoint")
    assert perturb_flows.evaluate(dataset, checkpoint, name="savqa").answered == 0
    perturb_flows.evaluate(dataset, checkpoint, name="again")
    assert replies(dataset, "again") == replies(dataset, "savqa")
    assert len({one["raw"] for one in replies(dataset, "again")}) > 1


def test_it_is_reported_served_and_pulled(dataset, tmp_path):
    assert "whether it depends on the" in perturb.report(dataset).read_text()
    with serving(dataset) as url:
        assert set(httpx.get(f"{url}/splits.json").json()) == set(perturb.Split)
        perturb.pull(url, tmp_path / "copy")
    assert perturb.verify(tmp_path / "copy") == []


def test_its_rows_are_never_mixed_with_newer_ones(dataset, tmp_path):
    settings, before = build_settings(world_in(tmp_path / "world")), (dataset / "manifest.json").read_bytes()
    with pytest.raises(perturb.InputError, match=r"another version of vqa-perturb \(0\.1\.0\).* --overwrite"):
        perturb_flows.build("gre", dataset, settings)
    assert (dataset / "manifest.json").read_bytes() == before
