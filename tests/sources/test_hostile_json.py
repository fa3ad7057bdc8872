"""JSON that is valid, but nested too deep or with half a character in it."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.core.errors import MAX_DEPTH, InputError
from perturb.core.settings import Inputs
from perturb.evaluation.answer_file import AnswerFile
from perturb.sources import json_files
from perturb.sources.nesting import Nesting
from perturb.sources.photos import read_photos

ROW = '{"image": "42.jpg", "question": "What is it?", "answer": "dog"%s}'


def read(put, name, text):
    images = str(Path(put("photos/42.jpg")).parent)
    return read_photos(
        Inputs(questions=put(name, text), images=images), None, pictures="imageId" not in text
    ).photos


def depth_of(value):
    inner = value.values() if isinstance(value, dict) else value
    return 1 + max(map(depth_of, inner), default=0) if isinstance(value, dict | list) else 0


_TEXT = st.text('[]{}"\\a', max_size=6)
_VALUES = st.recursive(_TEXT, lambda one: st.lists(one, max_size=3) | st.dictionaries(_TEXT, one, max_size=3))


@given(value=_VALUES, step=st.integers(1, 9), over=st.booleans())
def test_brackets_count_outside_text_only_wherever_the_pieces_are_cut(value, step, over):
    around = MAX_DEPTH - depth_of(value) + over
    content, nesting = ("[" * around + json.dumps(value) + "]" * around).encode(), Nesting("it")
    try:
        for start in range(0, len(content), step):
            nesting.check(content[start : start + step])
    except InputError:
        assert over
    else:
        assert not over


@pytest.mark.parametrize("depth", [200, 30_000])
@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("name", "form"),
    [("q.jsonl", "{deep}\n{row}"), ("q.jsonl", "{row}\n" * 200 + "{deep}"), ("q.json", "[{row}, {deep}]")],
    ids=["first", "last", "list"],
)
def test_deep_nesting_is_refused_by_name(put, monkeypatch, depth, streamed, name, form):
    if streamed:
        monkeypatch.setattr(json_files, "STREAM_ABOVE_BYTES", 10)
    deep = ROW % f', "extra": {"[" * depth}{"]" * depth}'
    with pytest.raises(InputError, match=f"{name}.* over 100 deep"):
        read(put, name, form.format(row=ROW % "", deep=deep))


def test_many_unclosed_lines_are_broken_and_not_deep(put):
    with pytest.raises(InputError, match="line 1 is not valid JSON"):
        read(put, "q.jsonl", f"{(ROW % '')[:-1]}\n" * 500)


HALF = "dog \ud83d"
_ASKED = {"image": "42.jpg", "question": "What is it?", "answer": "dog"}
_VQA = {"question_id": 1, "image_id": 42, "question": "What is it?", "answer": "dog"}
_GQA = {"imageId": "42", "question": "What is it?", "answer": "dog"}
_DIALOG = {"image_id": 42, "caption": "a dog", "dialog": [{"question": 0, "answer": 0}]}
_VISDIAL = {"questions": ["what is it"], "answers": ["dog"], "dialogs": [_DIALOG]}


@pytest.mark.parametrize(
    "document",
    [
        *([_ASKED | {key: HALF}] for key in ("question", "answer", "id", "image", "note")),
        [_ASKED | {HALF: "a heading"}],
        [_ASKED | {"options": ["dog", HALF]}],
        {"questions": [_VQA | {"question": HALF}]},
        {"1": _GQA | {"question": HALF}},
        {HALF: _GQA},
        {"1": _GQA | {"semantic": [{"operation": "select", "argument": HALF, "dependencies": []}]}},
        {"data": _VISDIAL | {"questions": [HALF]}},
        {"data": _VISDIAL | {"dialogs": [_DIALOG | {"caption": HALF}]}},
    ],
    ids=ascii,
)
def test_half_an_emoji_is_refused_by_name(put, document):
    with pytest.raises(InputError, match=r"q\.json.*half a character, '\\ud83d'") as refusal:
        read(put, "q.json", json.dumps(document))
    assert str(refusal.value).encode()


def test_a_whole_emoji_stays_and_a_reply_that_was_cut_in_one_is_kept(put):
    (photo,) = read(put, "q.json", json.dumps([_ASKED | {"question": "Is it a \U0001f436?"}]))
    assert photo.questions[0].text == "Is it a \U0001f436?"
    assert AnswerFile(put("said.jsonl", {"id": "a", "prediction": HALF})).answers == {"a": "dog ?"}
