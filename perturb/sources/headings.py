"""What each column of a question table is for, by its heading."""

import re
import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

_TRUTHS = (
    *("correct_answer", "right_answer", "true_answer", "ground_truth", "ground_truth_answer", "gt_answer"),
    *("gold_answer", "expected_answer", "reference_answer", "answer_key", "correct_option", "correct_choice"),
)
# The headings that each role goes by, best first.
HEADINGS = {
    "image": (
        *("image", "image_path", "image_file", "image_name", "file_name", "filename", "photo", "path"),
        *(
            f"{picture} {name}"
            for picture in ("image", "img", "photo", "picture", "pic")
            for name in ("", "file name", "file path", "file", "path", "name")
        ),
        *("file", "file_path", "images", "image_base64", "image_url"),
    ),
    "question": ("question", "query", "question_text", "questions", "prompt", "text"),
    "answer": (
        *("answer", "multiple_choice_answer", *_TRUTHS, "label", "answer_text", "gt", "gold", "gold_label"),
        *("truth", "expected", "correct", "solution", "target", "answer_letter", "answer_label"),
        *("answer_index", "answer_idx", "correct_index", "correct_choice_idx", "correct_answer_index"),
    ),
    "answers": ("answers",),
    "id": ("question_id", "id", "qid"),
    "options": (
        *("options", "choices", "multiple_choices"),
        *("answer_options", "answer_choices", "possible_answers"),
    ),
    "image_id": ("image_id",),
}
_SEVERAL_ANSWERS = ("correct_answers", "accepted_answers", "ground_truth_answers", "gt_answers", "votes")
_IN_BRACKETS = re.compile(r"\s[(\[][^()\[\]]*[)\]]\W*$")
_OPTION = re.compile(r"(?:option|opt|choice|alternative|answeroption|answerchoice)([a-z]|\d\d?)")
_ANSWER = re.compile(r"answer([a-h]|\d\d?)")


@dataclass(frozen=True)
class Columns:
    """`roles` has the best heading for each role, and `candidates` all of them.

    `options` has the column of each option, by its letter or number. `votes` hold one person's answer each.
    `index` is the column that marks VLMEvalKit's layout, and `hint` is found only beside it.
    """

    roles: Mapping[str, str]
    candidates: Mapping[str, tuple[str, ...]]
    options: Mapping[str, str]
    votes: tuple[str, ...]
    index: str | None
    hint: str | None

    @property
    def answered(self) -> bool:
        return bool({"answer", "answers"} & self.roles.keys() or self.votes)


@lru_cache(maxsize=1024)
def heading_key(heading: str) -> str:
    """Its letters and digits, in lower case. "Question #" is another column than "Question"."""
    return re.sub(r"[^\w#]|_", "", heading.casefold().lstrip("# "))


def columns_by_role(headings: Iterable[str]) -> dict[str, str]:
    return dict(columns_of(tuple(headings)).roles)


@lru_cache(maxsize=256)
def columns_of(headings: tuple[str, ...]) -> Columns:
    candidates = {role: _named(headings, names) for role, names in HEADINGS.items()}
    if candidates["answers"]:  # Beside them, a "target" or a "solution" is something else.
        candidates["answer"] = _named(headings, ("answer", "multiple_choice_answer", "label"))
    elif not candidates["answer"]:
        candidates["answers"] = _named(headings, _SEVERAL_ANSWERS)
    roles = {role: found[0] for role, found in candidates.items() if found}
    if "image" not in roles and "image_id" in roles:
        roles["image"] = roles["image_id"]
    numbered_answers = _labelled(headings, _ANSWER)
    options = _labelled(headings, _OPTION) or _labelled(headings, re.compile("([a-z])"))
    votes: tuple[str, ...] = ()
    # Beside "Correct answer" they are what one picks from. Alone, they are what several people said.
    if heading_key(roles.get("answer", "")).startswith(("correct", "right")) or "A" in numbered_answers:
        options = options or numbered_answers
    elif not {"answer", "answers"} & roles.keys():
        votes = tuple(numbered_answers.values())
    index, hint = (next(iter(_named(headings, (name,))), None) for name in ("index", "hint"))
    return Columns(roles, candidates, {} if "options" in roles else options, votes, index, index and hint)


def is_rival_answer(heading: str) -> bool:
    """True of "Ground truth" and "Answer (Ann)". A `label` beside an answer is usually something else."""
    return heading_key(heading) in map(heading_key, _TRUTHS) or bool(_IN_BRACKETS.search(heading))


def _named(headings: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    """A heading with a remark, such as "Answer (yes/no)", comes after every plain one."""
    plain = [(heading_key(heading), heading) for heading in headings]
    remarked = [(heading_key(_IN_BRACKETS.sub("", heading)), heading) for heading in headings]
    wanted = list(map(heading_key, names))
    found = (heading for keys in (plain, remarked) for name in wanted for key, heading in keys if key == name)
    return tuple(dict.fromkeys(found))


def _labelled(headings: tuple[str, ...], pattern: re.Pattern[str]) -> dict[str, str]:
    """The run of two or more columns that counts from A, 0 or 1."""
    matches = ((pattern.fullmatch(heading_key(heading)), heading) for heading in headings)
    found = {match[1].upper(): heading for match, heading in matches if match}
    for labels in (string.ascii_uppercase, map(str, range(100)), map(str, range(1, 100))):
        run = {}
        for label in labels:
            if label not in found:
                break
            run[label] = found[label]
        if len(run) > 1:
            return run
    return {}
