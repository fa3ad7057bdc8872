import shutil
from collections import Counter
from dataclasses import replace

import pytest

import perturb
from perturb.auditing.auditing import withdraw
from perturb.core.records import Turn
from perturb.store import verdicts
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.store.reviews import Review, ReviewerKind, ReviewWriter, flagged_ids, read_reviews
from tests.auditing.judges import PHOTOS, Judge, blind, failure, oracle, proposed, world
from tests.chat_servers import chat_server, completion
from tests.datasets import make_row, png, write_dataset

FALSE_ROWS = {f"foreground_removal-{photo}" for photo in (0, 4, 8)}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    return folder, world(folder)[1]


@pytest.fixture
def truth(built, tmp_path):
    """What each row's picture really shows. The dataset is in `tmp_path`."""
    shutil.copytree(built[0], tmp_path, dirs_exist_ok=True)
    return built[1]


def reviews(folder):
    return {one.id: one for one in read_reviews(Dataset.open(folder))}


def test_an_oracle_flags_exactly_the_false_labels_and_draws_no_warning(tmp_path, truth):
    done = perturb.audit(tmp_path, oracle(truth), all_rows=True, name="oracle")
    counts = [(one.split, one.judged, one.valid, one.answered_right) for one in done.splits]
    assert counts == [
        ("original", 12, 12, 12),
        ("foreground_removal", 12, 9, 9),
        ("mirror", 12, 12, 12),
        ("edited", 24, 21, 21),
    ]
    assert done.splits[1].low < done.splits[1].percent == 75 < done.splits[1].high
    assert (done.warnings, flagged_ids(Dataset.open(tmp_path))) == ([], FALSE_ROWS)
    stored = reviews(tmp_path)["foreground_removal-0"]
    assert (stored.reviewer, stored.reviewer_kind) == ("oracle", ReviewerKind.MODEL)
    assert (stored.answer, stored.note, stored.label) == ("yes", "Incorrect.", "no")


def test_every_kind_of_row_is_asked_twice_and_first_without_its_label(tmp_path):
    candidates = tuple(f"reply {number}" for number in range(100))
    dialog = {"caption": "A zoo.", "history": (Turn("Is it day?", "yes"),), "options": candidates}
    write_dataset(
        tmp_path,
        [
            make_row(id="open", question="What is {label}?", answer="zebra", removed_boxes=((0, 0, 1, 1),)),
            make_row(id="gone", answer=None, expect="unanswerable", split="foreground_removal"),
            make_row(id="choice", answer="cat", options=("dog", "cat"), answer_index=1),
            make_row(id="dialog", answer="reply 7", answer_index=7, **dialog),
        ],
    )
    said = {
        "open": "<think>Stripes.</think>zebra",
        "gone": "I can't tell.",
        "choice": "B",
        "dialog": "reply 7",
    }
    judge = Judge(lambda request: said[request.id], lambda _: "correct")
    done = perturb.audit(tmp_path, judge, ids=said)
    first = {one.id: one for one in judge.requests if not proposed(one)}
    second = {one.id: one for one in reversed(judge.requests) if proposed(one)}

    assert "zebra" not in repr(first["open"]) and first["open"].removed_boxes is None
    assert len({one.prompt.rpartition("If the image")[2] for one in first.values()}) == 1
    assert "A. dog\nB. cat" in first["choice"].prompt and first["dialog"].options == candidates
    assert all(one.image and not one.options and one.question == one.prompt for one in second.values())
    assert "What is {label}?\nYour own answer was: zebra\nProposed answer: zebra" in second["open"].prompt
    assert proposed(second["gone"]) == "unanswerable (the image does not show the answer)"
    assert "B. cat\nYour own answer was: cat\nProposed answer: cat" in second["choice"].prompt
    assert "Caption: A zoo.\nQ: Is it day?\nA: yes\nQ: What animal" in second["dialog"].prompt
    assert "reply 8" not in second["dialog"].prompt
    assert [(row.id, row.answered_right) for row in done.rows] == [
        *(("open", True), ("gone", True), ("choice", True), ("dialog", None))
    ]
    assert {id_: one.answer for id_, one in reviews(tmp_path).items()} == said


def test_the_sample_is_seeded_balanced_and_grows_by_adding(tmp_path):
    rows, truth = world(tmp_path)
    twins = [replace(row, id=f"twin-{row.id}", source_id="2") for row in rows]
    write_dataset(tmp_path, rows + twins)
    judge = oracle(truth | {f"twin-{id_}": answer for id_, answer in truth.items()})

    def drawn(**options):
        return [row.id.removeprefix("twin-") for row in perturb.audit(tmp_path, judge, **options).rows]

    ten = drawn(rows=10)
    splits = Counter(id_.partition("-")[0] for id_ in ten)
    assert splits == {"original": 2, "mirror": 4, "foreground_removal": 4}
    assert drawn(rows=20)[:10] == ten != drawn(rows=10, seed=1)
    assert sorted(drawn()) == sorted(truth)
    assert {id_.partition("-")[0] for id_ in drawn(splits=["mirror"])} == {"original", "mirror"}
    assert len(drawn(all_rows=True, splits=["mirror"])) == 4 * PHOTOS


def test_a_row_is_asked_again_only_when_its_picture_or_label_changes(tmp_path):
    rows, truth = world(tmp_path)
    perturb.audit(tmp_path, oracle(truth), all_rows=True)
    rows[0] = replace(rows[0], image=png("blue"), image_sha256="new")
    rows[1] = replace(rows[1], answer="yes", answers=("yes",))
    assert flagged_ids(write_dataset(tmp_path, rows)) == FALSE_ROWS - {rows[1].id}
    done = perturb.audit(tmp_path, again := oracle(truth), all_rows=True)
    assert (sorted(again.asked()), done.reused) == (sorted([rows[0].id, rows[1].id]), len(rows) - 2)
    assert len(reviews(tmp_path)) == len(rows)


def test_a_server_whose_replies_come_late_finishes_every_row(tmp_path, truth):
    def respond(body):
        picture, text = body["messages"][0]["content"]
        assert picture["type"] == "image_url"
        return completion({"content": blind(text["text"])}, prompt_tokens=1, completion_tokens=1)

    with chat_server(respond) as server:
        done = perturb.audit(tmp_path, server.spec, rows=10, settings={"concurrency": 4})
    assert [row.valid for row in done.rows] == [row.label == "no" for row in done.rows]
    assert done.input_tokens == 2 * 10 + 2  # The two unedited rows get a wrong label too.


def test_an_interrupted_audit_keeps_what_it_finished(tmp_path, truth):
    def stop(request):
        if request.id.startswith("mirror"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        perturb.audit(tmp_path, oracle(truth, stop), all_rows=True, settings={"batch_size": 4})
    assert perturb.audit(tmp_path, oracle(truth), all_rows=True).reused == 2 * PHOTOS


def test_verdicts_are_saved_as_they_come_in_files_of_a_bounded_size(tmp_path, monkeypatch):
    monkeypatch.setattr(verdicts, "_PART_ROWS", 4)
    monkeypatch.setattr(verdicts, "_SAVE_EVERY_S", -1)
    store = verdicts.Verdicts(Folder(tmp_path), "judge")
    writer = verdicts.VerdictWriter(store, None)
    for number in range(10):
        writer.add(verdicts.Verdict(id=str(number), image_sha256="", label="no", valid=True))
        assert len(store.read()) == number + 1
    assert len(store.parts()) == 3


def test_errors_and_unreadable_replies_neither_flag_nor_clear(tmp_path, truth):
    def says(request):
        return {"mirror-0": failure(request), "mirror-1": "A nice photo."}.get(request.id)

    done = perturb.audit(tmp_path, oracle(truth, says), all_rows=True)
    mirror = done.splits[2]
    assert (mirror.judged, mirror.percent, mirror.unreadable, mirror.errors) == (10, 100, 1, 1)
    assert truth.keys() - reviews(tmp_path).keys() == {"mirror-0", "mirror-1"}
    done = perturb.audit(tmp_path, again := oracle(truth), ids=["mirror-0", "mirror-1"])
    assert again.asked() == ["mirror-0"]
    assert [(row.note, row.valid) for row in done.rows] == [("Correct.", True), ("A nice photo.", None)]


@pytest.mark.parametrize(("rows", "message"), [(5, "judged none of 5 rows"), (36, "32 failures in a row")])
def test_a_judge_that_only_fails_is_stopped_and_destroys_nothing(tmp_path, truth, rows, message):
    perturb.audit(tmp_path, oracle(truth), rows=3)
    with pytest.raises(perturb.RunError, match=f"(?s){message}.*the server is down"):
        perturb.audit(tmp_path, Judge(failure), rows=rows, overwrite=True)
    assert len(reviews(tmp_path)) == 3


def test_two_judges_never_share_a_name(tmp_path, truth):
    perturb.audit(tmp_path, blind, all_rows=True, name="a")
    with pytest.raises(perturb.InputError, match=r"another judge's verdicts.*--overwrite"):
        perturb.audit(tmp_path, oracle(truth), name="a")
    perturb.audit(tmp_path, oracle(truth), rows=5, name="a", overwrite=True)
    assert len(reviews(tmp_path)) == 5
    ReviewWriter(Folder(tmp_path)).add(Review(id="mirror-0", reviewer="b", reviewer_kind=ReviewerKind.MODEL))
    with pytest.raises(perturb.InputError, match="named b that no audit made"):
        perturb.audit(tmp_path, blind, name="b")


def test_withdrawing_a_judge_leaves_the_others(tmp_path, truth):
    perturb.audit(tmp_path, blind, name="a")
    perturb.audit(tmp_path, oracle(truth), name="a-b")
    assert len(flagged_ids(Dataset.open(tmp_path))) == len(truth)
    withdraw(tmp_path, "a")
    assert flagged_ids(Dataset.open(tmp_path)) == FALSE_ROWS
    with pytest.raises(perturb.InputError, match="Its judges are: a-b"):
        withdraw(tmp_path, "a")


def test_a_blind_judge_is_told_apart_with_what_its_flags_would_cost(tmp_path, truth):
    heard = []
    done = perturb.audit(tmp_path, blind, all_rows=True, warn=heard.append)
    assert heard == done.warnings and "rejects 12 of their 12 labels" in heard[0]
    assert "answers only 0 of 12 right" in heard[1]
    assert "24 flags would drop 36 of 36 rows" in heard[-1] and "--withdraw blind" in heard[-1]


def test_a_yes_sayer_is_caught_by_wrong_labels_also_on_a_rerun(tmp_path, truth):
    for _ in range(2):
        done = perturb.audit(tmp_path, oracle(truth, lambda _: "correct"))
        assert done.splits[-1].percent == 100
        assert "accepts 12 of 12 labels that were made wrong" in done.warnings[0]
        assert "It flagged nothing" in done.warnings[1]


def test_it_warns_of_too_few_unedited_rows_and_of_many_unreadable_replies(tmp_path, truth):
    few, unreadable = perturb.audit(tmp_path, oracle(truth, lambda _: "Hm."), rows=5).warnings
    assert "only 0 of the unedited rows" in few and "5 of Judge's 5 replies are no verdict" in unreadable


def test_a_model_under_test_is_known_under_another_name_and_before_it_is_asked(tmp_path, truth):
    perturb.evaluate(tmp_path, oracle(truth, hf="org/Big-VL", max_new_tokens=16), name="tested")
    served, heard = oracle(truth, openai="big-vl", max_new_tokens=99), []
    perturb.audit(tmp_path, served, name="served", warn=lambda text: heard.append((text, served.asked())))
    ((warning, asked),) = heard
    assert "also under test here, as tested" in warning and not asked
    assert perturb.audit(tmp_path, oracle(truth, hf="org/Other"), name="other").warnings == []


class Regional:
    def regions(self, image):
        return []


@pytest.mark.parametrize(
    ("judge", "options", "message"),
    [
        ("file:answers.csv", {}, "cannot judge: a file cannot be asked"),
        (Regional(), {}, "cannot judge"),
        ("nothing", {}, "--judge 'nothing' names no model"),
        (blind, {"ids": ["mirror-0", "absent"]}, "no row for 1 id of the 2, such as 'absent'"),
        (blind, {"ids": []}, "is empty"),
        (blind, {"ids": ["mirror-0"], "rows": 3}, "--ids names the rows"),
        (blind, {"all_rows": True, "seed": 1}, "--all takes every row"),
        (blind, {"rows": 0}, "Give 1 or more"),
        (blind, {"splits": ["mirrors"]}, "no split 'mirrors'"),
        (blind, {"splits": ["robustness"]}, "no rows to audit"),
        (blind, {"name": "../up"}, "cannot name a judge"),
        (blind, {"settings": {"regions": "drop"}}, "Leave out --set regions"),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(tmp_path, truth, judge, options, message):
    with pytest.raises(perturb.InputError, match=message):
        perturb.audit(tmp_path, judge, **options)
    assert not (tmp_path / "reviews").exists()
