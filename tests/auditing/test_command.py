import json

import pytest

import perturb
from perturb.auditing.id_file import read_ids
from tests.auditing.judges import blind, oracle, world
from tests.flows.test_cli import run  # noqa: F401

BLIND = "python:tests.auditing.judges:blind"


def test_score_and_the_report_use_the_verdicts_as_a_models(run, tmp_path):  # noqa: F811
    _, truth = world(tmp_path)
    perturb.evaluate(tmp_path, oracle(truth), name="tested")
    perturb.audit(tmp_path, oracle(truth), all_rows=True, name="judge")

    def removals(**options):
        scores = (one for one in perturb.score(tmp_path, **options) if one.split == "foreground_removal")
        return {(one.model, one.metric): one.value for one in scores}

    every, kept = removals(), removals(skip_flagged=True)
    assert {model for model, _ in every} == {"tested", "review:model"}
    assert every["review:model", "validity"] == kept["review:model", "validity"] == 75
    assert (every["tested", "accuracy"], kept["tested", "accuracy"]) == (75, 100)

    _, out, errors = run("score", tmp_path, "--skip-flagged")
    page = perturb.report(tmp_path, skip_flagged=True).read_text("utf-8")
    for text in (out + errors, page):
        assert "Models, and no person, reviewed" in text and "People reviewed" not in text
        assert "Left out after review: 3 rows." in text and "The flags are model-labelled, by judge." in text
        assert "The judge judge is also under test here, as tested." in text


def test_the_command_prints_a_table_its_warnings_and_how_to_withdraw(run, tmp_path):  # noqa: F811
    world(tmp_path)
    code, out, errors = run("audit", tmp_path, "--judge", BLIND, "--all", "--set", "batch_size=2")
    assert code == 0 and "model-labelled" in out and "warning: blind is poor on the unedited rows" in errors
    assert "original (unedited) 12 0 0.0 [0, 26] 0 0 0" in " ".join(out.split())
    assert run(*out.splitlines()[-1].split()[1:])[0] == 0
    assert not list((tmp_path / "reviews").iterdir())
    assert run("audit", tmp_path)[0] == 2


def test_json_has_both_replies_of_exactly_the_listed_rows(run, tmp_path):  # noqa: F811
    world(tmp_path / "data", photos=2)
    perturb.audit(tmp_path / "data", blind, ids=["original-0"])
    (ids := tmp_path / "ids.txt").write_text("mirror-1\nforeground_removal-0\n")
    done = json.loads(run("audit", tmp_path / "data", "--judge", BLIND, "--ids", ids, "--json")[1])
    assert done["labelled_by"] == "model"
    assert [(row["id"], row["answer"], row["note"], row["valid"]) for row in done["rows"]] == [
        ("mirror-1", "no", "incorrect", False),
        ("foreground_removal-0", "no", "correct", True),
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"007\nab1",
        '# Chosen\r\n 007 \r\n\r\n"ab1"\r\n'.encode("utf-16"),
        b"id\n007\nab1\n",
        b"Flagged rows\nsplit;ID\nmirror;007\nmirror;ab1\n",
    ],
)
def test_ids_are_read_from_lines_or_a_column(tmp_path, content):
    (path := tmp_path / "ids").write_bytes(content)
    assert read_ids(str(path)) == ["007", "ab1"]


def test_a_file_without_ids_is_refused(tmp_path):
    (path := tmp_path / "ids").write_text("\n")
    with pytest.raises(perturb.InputError, match="holds no ids"):
        read_ids(str(path))
