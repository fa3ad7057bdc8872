import pytest

from perturb.core.rejects import Reason, Reject
from perturb.core.remedies import REMEDIES
from perturb.pipeline.summary import build_summary
from perturb.store.asked import asked_questions, questions_lost, questions_lost_in_build
from tests.datasets import make_row, write_dataset


def test_every_reason_has_a_remedy():
    assert set(REMEDIES) == set(Reason)


@pytest.mark.parametrize(
    ("reasons", "main"),
    [
        (["no_new_label", "no_new_label", "too_small"], "too_small"),
        (["occluded", "mention_not_found", "mention_not_found"], "mention_not_found"),
        (["too_large", "no_scenes_given", "bad_fill"], "no_scenes_given"),
        (["too_large", "still_detected"], "still_detected"),
    ],
)
def test_a_question_without_an_edit_has_one_reason(tmp_path, reasons, main):
    rejects = [Reject("1", "photo", f"edit_{n}", Reason(reason)) for n, reason in enumerate(reasons)]
    (asked,) = asked_questions(write_dataset(tmp_path, [make_row()], rejects))
    assert (asked.question, asked.edits, asked.reason) == ("What animal is this?", (), main)


def test_neither_probes_nor_edited_questions_count_towards_a_reason(tmp_path):
    rejects = [Reject(f"probe-{n}", "photo", "mirror", Reason.UNBALANCED_PROBE) for n in range(9)]
    rejects += [
        Reject("1", "photo", "recolour", Reason.TOO_SMALL),
        Reject("2", "photo", None, Reason.UNKNOWN_WORD),
    ]
    text = build_summary(write_dataset(tmp_path, [make_row(), make_row(split="mirror")], rejects))
    assert "unknown_word" in text and "unbalanced_probe" not in text and "too_small" not in text


def test_a_build_counts_the_same_losses_when_a_question_is_split_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("perturb.store.dataset.TEXT_BATCH_ROWS", 3)
    reasons = {"mirror": Reason.NO_NEW_LABEL, "recolour": Reason.TOO_SMALL}
    rejects = [
        Reject(question, photo, split, reason)
        for photo in ("photo", "other")
        for split, reason in reasons.items()
        for question in "12"
    ]
    dataset = write_dataset(tmp_path, [make_row(), make_row(split="insertion")], rejects)
    assert questions_lost_in_build(dataset) == questions_lost(asked_questions(dataset)) == [("too_small", 3)]
