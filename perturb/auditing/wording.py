"""What a judge is asked, and how its verdict is read."""

import re
from dataclasses import replace

from perturb.evaluation.prompts import PROMPTS, render_prompt
from perturb.evaluation.protocol import Request
from perturb.replies.options import OPTION_LETTERS
from perturb.replies.question import Wanted, read_question
from perturb.replies.reading import read_answer
from perturb.replies.words import ABSTAINED, normalise
from perturb.replies.wrappers import final_text

# Every row may be called unanswerable, or the offer would give that label away.
FIRST = PROMPTS["abstain"]
_SECOND = """\
Check a proposed answer to this question about the image.
{question}
Your own answer was: {own}
Proposed answer: {label}
It is correct if a careful person would accept it, and would not just as well give another answer. \
If in doubt, it is incorrect.
Is the proposed answer correct? Reply with one word: "correct" or "incorrect"."""
BOTH = f"{FIRST}\n\n{_SECOND}"

_CANNOT_TELL = f"{ABSTAINED} (the image does not show the answer)"
_LONGEST_ANSWER = 300
_CLAUSE_END = re.compile(r"[.,;:!\n()\u2013\u2014]| - |\b(?:because|since|as)\b")
# A whole clause, since "the correct answer is cat" and "I cannot tell if it is correct" are no verdicts.
_VERDICT = re.compile(
    r"(?:(?:i think )?(?:it|that|this|(?:the |this )?(?:proposed answer|answer|label))(?: is|'s) )?"
    r"(?P<denied>not )?(?:(?P<holds>correct|valid)|incorrect|invalid|wrong)"
)


def second_request(first: Request, own: str, label: str) -> Request:
    """One turn that holds all of it, so that a model without conversations can judge too."""
    # A dialog's hundred candidates include rewordings of its answer, which are no rivals.
    listed = first.options if len(first.options) <= len(OPTION_LETTERS) else ()
    chosen = read_answer(own, first.question, first.options) if first.options else None
    parts = {
        "question": render_prompt("{question}", first.question, listed, first.caption, first.history),
        "own": chosen or " ".join(final_text(own).split())[:_LONGEST_ANSWER],
        "label": _CANNOT_TELL if label == ABSTAINED else label,
    }
    prompt = _SECOND.format(**parts)
    # A function that takes only `question` must see the whole prompt too.
    return replace(
        first, question=prompt, prompt=prompt, open_prompt=prompt, options=(), caption=None, history=()
    )


def read_verdict(reply: str, question: str, label: str) -> bool | None:
    """Whether the judge says that the label holds. None where it says neither, or both."""
    text = re.sub(r"[*_`\"#]|(?<!\w)'|'(?!\w)", "", final_text(reply).casefold())
    clauses = [" ".join(words) for clause in _CLAUSE_END.split(text) if (words := clause.split())]
    found = filter(None, map(_VERDICT.fullmatch, clauses))
    said = {bool(one["holds"]) != bool(one["denied"]) for one in found}
    if clauses[:1] in (["yes"], ["no"]) and not _may_answer_again(question, label):
        said.add(clauses[0] == "yes")
    return said.pop() if len(said) == 1 else None


def _may_answer_again(question: str, label: str) -> bool:
    """To "Is there a dog?" with the label "no", the reply "no" may agree with the label or deny it."""
    opening = normalise(label).partition(" ")[0]
    return opening == "no" or (opening != "yes" and read_question(question).wanted is Wanted.YES_OR_NO)
