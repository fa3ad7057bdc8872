"""The options of a multiple-choice question whose answer changes."""

from hypothesis import given
from hypothesis import strategies as st

from perturb.core.records import Question
from perturb.edits.shared.edit import Label, count_label
from perturb.pipeline.rows import _index, _options


@given(st.permutations(["One", "two", "3", "four", "none"]), st.integers(2, 5), st.integers(0, 6))
def test_no_letter_is_right_both_before_and_after(options, size, count):
    question, label = (
        Question("q", "How many?", options[0], (options[0],), options=tuple(sorted(options[:size]))),
        count_label(count),
    )
    if _index([question.answer], label) is None:
        new = _options(question, label)
        assert len(set(new)) == size and new.index(question.answer) == question.options.index(question.answer)
        assert _index(new, label) not in (None, new.index(question.answer))


def test_a_dialogs_options_hold_a_new_answer_in_one_wording_only():
    options = ("it is blue", "red", "blue", "bluebell", "dark blue")
    question = Question("q", "what color", "red", ("red",), options=options, caption="a bus")
    assert sorted(_options(question, Label.changed("blue"))) == ["blue", "bluebell", "red"]
