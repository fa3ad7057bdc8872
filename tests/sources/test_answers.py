"""Answers, options and headings as people and their tools write them."""

import csv
import io
import json
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.core.errors import InputError
from perturb.core.records import are_votes
from perturb.core.settings import Inputs
from perturb.sources import choices
from perturb.sources.answer_keys import AnswerKeys
from perturb.sources.answers import UnclearAnswerError, answers_in_cell, plain_answer
from perturb.sources.photos import read_photos

IS_THERE, HOW_MANY, WHICH = "Is there a cat?", "How many dogs are there?", "What animal is this?"
SIGN = "What does the sign say?"
PETS = ("cat", "dog", "horse")


@pytest.fixture
def read(put):
    """Reads rows about one photo, from CSV or, if any cell is more than text, from JSON Lines."""
    put("a.jpg")

    def read_rows(*rows):
        rows = [{"image": "a.jpg", "id": f"q{at}"} | row for at, row in enumerate(rows)]
        if all(isinstance(cell, str) for row in rows for cell in row.values()):
            writer = csv.DictWriter(text := io.StringIO(), list({key: 1 for row in rows for key in row}))
            writer.writeheader()
            writer.writerows(rows)
            table = text.getvalue()
        else:
            table = "\n".join(map(json.dumps, rows))
        source = read_photos(Inputs(questions=put("q", table)), None)
        read_rows.notices = "\n".join(source.notices)
        return [*source.photos[0].questions, *source.rejects]

    return read_rows


@pytest.mark.parametrize(
    ("question", "written", "plain"),
    [
        *(
            (IS_THERE, one, "yes")
            for one in ("Y", "y", "TRUE", "True", "T", "1", "1.0", "Yes!", "yep", "✓", "\u200byes")
        ),
        *(
            (IS_THERE, one, "no")
            for one in ("N", "FALSE", "0", "Nope.", "No, but a dog is", "no there isn't")
        ),
        *(
            (IS_THERE, one, "yes")
            for one in ("Yes, a black one", "yes (on the left)", "Yes it has no collar")
        ),
        *(
            (HOW_MANY, one, "2")
            for one in ("2.0", "2,00", "02", "2 dogs", "There are two.", "Two, both black")
        ),
        (HOW_MANY, "none", "0"),
        ("Any cats?", "Y", "yes"),
        ("Number of cats?", "2.0", "2"),
        (HOW_MANY, "1,000,000", "1000000"),
        (HOW_MANY, "Twenty-one", "21"),
        (WHICH, "It's a cat.", "cat"),
        ("What color is the car?", "The car is red.", "red"),
    ],
)
def test_the_kind_of_question_settles_the_plain_answer(read, question, written, plain):
    assert read({"question": question, "answer": written}) == read({"question": question, "answer": plain})


@pytest.mark.parametrize(
    ("question", "written"),
    [
        *((SIGN, one) for one in ("Y", "TRUE", "Yes, we can", "ho, ho, ho", "It is late", "a|b")),
        *((HOW_MANY, one) for one in ("Two", "2.5", "2.000", "2-3", "about 2", "2+", "2 cats")),
        *((IS_THERE, one) for one in ("Yes", "Yes.", "No idea", "no one", "Yesterday")),
        ("Which version is installed?", "2.0"),
        ("What is the price?", "2,2"),
        ("Is the letter Y or N?", "Y"),
        ("Is there one dog or two?", "1"),
        ("Is there a Y or an N on the cap?", "N"),
        ("What is the jackpot?", "$1,000,000"),
        ("Can you count the dogs?", "1"),
        ("Can you read the letter?", "N"),
        ("Is the cat black or white?", "Yes, black"),
        ("What color is the car?", "red, white"),
        ("What color is the car?", "The bus is red"),
        ("What colors are the stripes?", "red, white, red"),
        ("What animals are these?", "cat, cat, dog"),
        ("What is this?", "the man's hat"),
    ],
)
def test_what_could_be_meant_as_written_stays(read, question, written):
    (found,) = read({"question": question, "answer": written})
    assert (found.answer, found.answers) == (written, (written,))


@pytest.mark.parametrize(
    ("question", "written"),
    [
        *((IS_THERE, one) for one in ("Yes, I think", "yes and no", "yes/no", "Yes?", "2")),
        (HOW_MANY, "2, maybe 3"),
    ],
)
def test_an_unsure_answer_is_refused_by_name(read, question, written):
    (reject,) = read({"question": question, "answer": written})
    assert reject.reason == "unclear_answer" and written in reject.detail
    assert "line 2" in read.notices


def test_numbers_that_look_like_codes_are_not_taken_for_yes(read):
    for other in ({"question": "Is there a dog?", "answer": "2"}, {"question": WHICH, "answer": "4"}):
        found = read({"question": IS_THERE, "answer": "1"}, other)
        assert [one.reason for one in found if getattr(one, "source_id", "") == "q0"] == ["unclear_answer"]


@pytest.mark.parametrize(
    ("question", "cells", "answers"),
    [
        (WHICH, {"answer": "cat, cat, cat"}, ("cat", "cat", "cat")),
        (WHICH, {"answers": "dog; cat; cat"}, ("dog", "cat", "cat")),
        (WHICH, {"answer": "['cat', 'dog', 'cat']"}, ("cat", "dog", "cat")),
        (WHICH, {"answers": "['cat' 'dog'\n 'cat']"}, ("cat", "dog", "cat")),
        (WHICH, {"Answer 1": "cat", "Answer 2": "dog", "Answer 3": ""}, ("cat", "dog")),
        (IS_THERE, {"answer": "Y, N, TRUE"}, ("yes", "no", "yes")),
        (WHICH, {"answer": "dog / Cat / cat"}, ("dog", "Cat", "Cat")),
        (IS_THERE, {"answer": "yes, no"}, ("yes", "no")),
        (HOW_MANY, {"answer": "3, 2.0, 2"}, ("3", "2", "2")),
    ],
)
def test_votes(read, question, cells, answers):
    (found,) = read({"question": question, **cells})
    assert (found.answer, found.answers) == (max(answers, key=answers.count), answers)
    assert are_votes(found.answers, found.voted) and found.user_columns is None


def test_accepted_answers_do_not_become_votes_or_keep_a_remark(read):
    (found,) = read({"question": IS_THERE, "answers": "yes|Yes, a black one"})
    assert found.answers == ("yes",)
    (found,) = read({"question": HOW_MANY, "answers": "0|none"})
    assert found.answers == ("0", "none")


def test_a_truth_value_is_a_word_where_the_question_asks_what_is_written(put):
    put("a.jpg")
    book = openpyxl.Workbook()
    for row in (["image", "question", "answer"], ["a.jpg", IS_THERE, True], ["a.jpg", SIGN, True]):
        book.active.append(row)
    book.save(stream := io.BytesIO())
    (photo,) = read_photos(Inputs(questions=put("q.xlsx", stream.getvalue())), None).photos
    assert [one.answer for one in photo.questions] == ["yes", "true"]


def test_a_spreadsheet_s_error_is_no_answer(read):
    assert [one.reason for one in read({"question": WHICH, "answer": "#N/A"})] == ["no_answer"]


LAYOUTS = [
    dict(zip("ABC", PETS, strict=True)) | {"D": ""},
    dict(zip(("option_a", "option_b", "option_c"), PETS, strict=True)),
    dict(zip(("Choice 1", "Choice 2", "Choice 3"), PETS, strict=True)),
    dict(zip(("Answer A", "Answer B", "Answer C"), PETS, strict=True)),
    {"options": "cat/dog/horse"},
    {"A": "A. cat", "B": "B. dog", "C": "C. horse"},
    *(
        {"options": cell}
        for cell in (
            *(list(PETS), str(list(PETS)), "['cat' 'dog' 'horse']", "[cat, dog, horse]"),
            *("cat|dog|horse", "cat; dog; horse", "cat, dog, horse", "cat\ndog\nhorse"),
            *("A. cat B. dog C. horse", "(a) cat (b) dog (c) horse", "A: cat, B: dog, C: horse"),
            *("1) cat\n2) dog\n3) horse", ["(A) cat", "(B) dog", "(C) horse"]),
            dict(zip("ABC", PETS, strict=True)),
            {"label": ["A", "B", "C"], "text": list(PETS)},
        )
    ),
    {"question": f"{WHICH} A. cat B. dog C. horse"},
    {"question": f"{WHICH}\nOptions: A: cat, B: dog, C: horse"},
    {"question": f"<image>\n{WHICH}\n(A) cat\n(B) dog\n(C) horse\nAnswer with the option's letter directly."},
    {"question": f"{WHICH} A. cat B. dog C. horse", "choices": list(PETS)},
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_options_in_any_layout_with_the_answer_in_any_form(read, layout):
    forms = (
        "dog",
        "Dog.",
        "B",
        "b",
        "(B)",
        "B.",
        "B. dog",
        "(B) dog",
        "B) Dog",
        "Option B",
        "B dog",
        "**B**",
        "B (dog)",
    )
    found = read(*({"question": WHICH, "answer": form} | layout for form in forms))
    assert len(found) == len(forms)
    assert {(one.text, one.answer, one.answers, one.options, one.user_columns) for one in found} == {
        (WHICH, "dog", ("dog",), PETS, None)
    }


def picked(read, *rows):
    found = read(
        *({"question": question, "options": list(options), "answer": key} for question, options, key in rows)
    )
    by_id = {getattr(one, "id", None) or one.source_id: getattr(one, "answer", None) for one in found}
    return [by_id[f"q{at}"] for at in range(len(rows))]


def test_the_table_shows_where_a_number_counts_from(read):
    assert picked(read, (WHICH, PETS, 1), (WHICH, PETS, 0)) == ["dog", "cat"]
    assert picked(read, (WHICH, PETS, 1), (WHICH, PETS, 3.0)) == ["cat", "horse"]
    numbered = {"question": WHICH, "choice 1": "cat", "choice 2": "dog", "choice 3": "horse"}
    assert read(numbered | {"answer": "2"})[0].answer == "dog"
    assert read(numbered | {"answer": "2"}, numbered | {"answer": "0"})[0].answer == "horse"
    with pytest.raises(InputError, match=r"line 1.*whether they count from 0 or from 1"):
        picked(read, (WHICH, PETS, 1), (WHICH, PETS, 2))
    with pytest.raises(InputError, match=r"line 1 counts from 0 and .*line 2 from 1"):
        picked(read, (WHICH, PETS, 0), (WHICH, PETS, 3))


def test_a_number_among_numbers_is_a_count_or_a_place_as_the_other_rows_are(read):
    counting = (HOW_MANY, "1234", 2)
    assert picked(read, counting) == ["2"] and "could be a letter or number" in read.notices
    assert picked(read, counting, (WHICH, PETS, "dog")) == ["2", "dog"]
    assert picked(read, counting, (WHICH, PETS, 0)) == ["3", "cat"]
    assert picked(read, (HOW_MANY, ("1 dog", "2 dogs", "3 dogs"), 2)) == ["2"]
    # The 0 is a place, or a slip.
    assert picked(read, counting, (HOW_MANY, "1234", 0)) == [None, None]


def test_a_heading_can_say_that_its_numbers_are_places(read):
    counting = {"question": HOW_MANY, "options": "0|2|3|5"}
    assert [one.answer for one in read(*(counting | {"answer_index": at} for at in "20"))] == ["3", "0"]
    assert read(counting | {"Correct option": "2"})[0].reason == "unclear_answer"


def test_one_and_zero_among_yes_and_no(read):
    assert picked(read, (IS_THERE, ("no", "yes"), 1)) == ["yes"]
    assert picked(read, (IS_THERE, ("yes", "no"), 1)) == [None]
    assert picked(read, (IS_THERE, ("yes", "no"), 1), (WHICH, PETS, 0)) == ["no", "cat"]


def test_a_letter_among_letters(read):
    lettering = ("Which letter is this?", "BAC", "A")
    assert picked(read, lettering) == ["A"]
    assert picked(read, lettering, (WHICH, PETS, "B")) == ["B", "dog"]
    (reject,) = read({"question": "Which letter is this?", "A": "B", "B": "A", "answer": "A"})
    assert "text of one option" in reject.detail


@pytest.mark.parametrize("key", ["E", "A. dog", "A, B", "AB", "B. zebra"])
def test_a_key_that_names_no_one_option_is_refused(read, key):
    (reject,) = read({"question": WHICH, "options": "cat|dog|horse", "answer": key})
    assert reject.reason == "unclear_answer" and key in reject.detail


def test_an_empty_column_keeps_the_later_letters_in_place(read):
    gapped = {"question": WHICH, "A": "cat", "B": "", "C": "horse", "D": "dog"}
    assert [one.answer for one in read(gapped | {"answer": "C"}, gapped | {"answer": "D"})] == [
        "horse",
        "dog",
    ]


def test_options_become_plain_unless_two_would_be_one(read):
    (found,) = read({"question": IS_THERE, "A": "TRUE", "B": "FALSE", "answer": "A"})
    assert (found.answer, found.options) == ("yes", ("yes", "no"))
    (found,) = read({"question": IS_THERE, "options": "Yes|No", "answer": "N"})
    assert (found.answer, found.options) == ("No", ("Yes", "No"))
    (found,) = read({"question": IS_THERE, "options": "Yes, a black one|Yes, a white one|No", "answer": "B"})
    assert found.answer == "Yes, a white one"


def test_what_only_looks_like_options(read):
    (found,) = read({"question": WHICH, "answer": "cat", "A": "passed", "B": "failed"})
    assert (found.options, json.loads(found.user_columns)) == ((), {"A": "passed", "B": "failed"})
    (found,) = read({"question": "Is it (a) red or (b) blue?", "answer": "red"})
    assert (found.text, found.options) == ("Is it (a) red or (b) blue?", ())


@pytest.mark.parametrize(
    "header",
    [
        "Image file name,Question text,Correct answer,Question #",
        "Photo Name,Prompt,Ground truth,label",
        "img_path,Question:,Answer (yes/no),Answer ID",
        "File,Questions,gt_answer,x",
    ],
)
def test_headings(put, header):
    put("a.jpg")
    (photo,) = read_photos(Inputs(questions=put("q", f"{header}\na.jpg,{IS_THERE},no,7")), None).photos
    assert [(one.text, one.answer) for one in photo.questions] == [(IS_THERE, "no")]


def test_two_answer_columns_that_differ_are_remarked_on(read):
    (found,) = read({"question": WHICH, "answer": "cat", "Ground truth": "dog"})
    assert found.answer == "cat" and "'Ground truth' differs" in read.notices


def test_only_an_instruction_about_the_reply_s_form_leaves_the_question(read):
    assert read({"question": f"{IS_THERE} Please answer yes or no.", "answer": "no"})[0].text == IS_THERE
    kept = f"{IS_THERE} Answer for the left half."
    assert read({"question": kept, "answer": "no"})[0].text == kept


SCRAPS = st.lists(
    st.sampled_from([*"AB120 .,;|()[]'\n-?", "yes", "No", "cat", "two", "²", "option "]), max_size=10
).map("".join)


@given(SCRAPS, st.sampled_from([IS_THERE, HOW_MANY, WHICH, SIGN, "?"]))
def test_a_plain_answer_stays_plain(answer, question):
    assert answers_in_cell(answer, question)
    with suppress(UnclearAnswerError):
        plain = plain_answer(answer, question)
        assert plain_answer(plain, question) == plain and bool(plain) == bool(answer)


@given(SCRAPS, SCRAPS)
def test_a_key_names_an_option_that_is_there_or_none(cell, answer):
    with suppress(UnclearAnswerError, InputError):
        found = choices.in_cell(cell, "here")
        assert AnswerKeys([("here", answer, found)]).place("here", answer, found) in (
            None,
            *range(len(found.texts)),
        )


@given(
    st.lists(
        st.sampled_from(["cat", "a hot dog", "2", "1.5 m", "red, white", "St. Paul"]), min_size=2, max_size=6
    ),
    st.sampled_from(["{}. ", "({}) ", "{}) ", "{}: "]),
    st.sampled_from([" ", "\n", ", ", "; "]),
)
def test_labelled_options_come_back_out_of_a_question(options, label, gap):
    listed = gap.join(
        label.format(letter) + option for letter, option in zip("ABCDEF", options, strict=False)
    )
    question, found = choices.in_question(f"{WHICH} {listed}")
    assert (question, found.texts) == (WHICH, tuple(options))
