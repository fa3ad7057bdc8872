"""Questions and answers as people type them, reworded as plain ones. Only words that add nothing go."""

import re

_SUBJECT = r"(?:it|he|she|they|there|i|that|this)"
_AUXILIARY = r"(?:is|are|does|do|has|have|can)"
_YES = re.compile(rf"(?:yes|yeah|yea|yep|yup)(?: {_SUBJECT} {_AUXILIARY})?|{_SUBJECT} {_AUXILIARY}")
_NO = re.compile(
    rf"(?:no|nope|nah)(?: {_SUBJECT} {_AUXILIARY} not)?|{_SUBJECT} {_AUXILIARY} not"
    r"|(?:no )?(?:not that i(?: can)? see|i do not see any|none visible|there are none)"
)
_HEDGE = re.compile(
    r"\b(?:not (?:\w+ )?(?:tell|know|sure|see|say|visible|shown|clear)|no idea|unsure|unclear|unknown|idk"
    r"|hard to|too (?:far|dark|small|blurry)|maybe|perhaps|possibly|probably|might|could|may|i think|think so"
    r"|guess|believe|seems?|appears?|looks?|kind of|kinda|sort of|somewhat|not really|about|at least|or so)\b"
)
_LEAD_IN = re.compile(r"^(?:(?:it|he|she|they|there) (?:is|are)|i(?: can)? see|just|only) ")
_PICTURE = r"(?:an? )?(?:close ?up(?: \w+)?|photo|photograph|picture|image|view|shot) of "

_SPELLINGS = [
    ("\u2019", "'"),
    (r"\bcan'?t\b|\bcannot\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"\b(is|are|was|were|do|does|did|has|have|could|would|should)n'?t\b", r"\1 not"),
    (r"\b(it|he|she|here|there|that|what|who|where|how)'s\b", r"\1 is"),
    (r"\b(that|what|where|there)s\b", r"\1 is"),
    (r"'re\b", " are"),
    (r"'d\b", " would"),
    (r"'ll\b", " will"),
    (r"'ve\b", " have"),
    (r"\bpersons\b", "people"),
    (r"\bi'?m\b", "i am"),
    (r"\bu\b", "you"),
    (r"\bppl\b", "people"),
    (r"(?<=\w)s'(?!\w)", "s 's"),  # The girls' hats.
    (r"&", " and "),
    (r"\bb and w\b|\bb/w\b", "black and white"),
]
_OPENINGS = [
    (r"^(?:(?:please|ok|okay|so|and|also|now) )+", ""),
    (r"^(?:(?:can|could) you (?:tell|see|say)|tell)(?: me)? (?=what|which|who|where|how)", ""),
    (r"^(?:(?:can|could) you )?(?:tell me|name|identify|describe|give me|read) (?=the|this)", "what is "),
    (r"^count (?:the |how many )?(?:number of )?", "how many "),
    (r"^what is the (?:total )?number of (?=.*s\b)(?!the\b|this\b|that\b)", "how many "),
    (r"^(?:about|approximately) (?=how many)", ""),
    (r"^(?:(?:can|do) (?:you|we) see |you see |see (?=any )|(?=any |anyone |anybody ))", "is there "),
    (r"^there (?=an? |any )", "is there "),
    (r"^(?=colou?rs? of )", "what "),
    (rf"^is (this|that|it) {_PICTURE}", r"is \1 "),
]


def plain_question(text: str) -> str:
    text = plain(text)
    for opening, meaning in _OPENINGS:
        text = re.sub(opening, meaning, text)
    return text


def plain_answer(answer: str, question: str) -> str:
    """`question` is plain. "No trees" and "the couch is tan" repeat its words."""
    answer = plain(answer)
    if _YES.fullmatch(answer):
        return "yes"
    denial = re.fullmatch(r"(?:no )?(?:there (?:is|are) )?no (.+)", answer)
    if _NO.fullmatch(answer) or (denial and question.endswith(f" {denial[1]}")):
        return "no"
    if answer == "none" and question.startswith(("how many ", "is there ", "are there ")):
        return "0" if question.startswith("how many ") else "no"
    restated = re.fullmatch(r"(.+?) (?:is|are) (.+)", answer)
    if restated and question.endswith(f" {restated[1]}"):
        return restated[2]
    answer = _LEAD_IN.sub("", answer)
    counted = re.fullmatch(r"(\w+) (.+)", answer)
    return counted[1] if counted and re.match(rf"how many {re.escape(counted[2])}s?\b", question) else answer


def hedge_in(answer: str) -> str | None:
    """Words by which whoever answered says that they are not sure."""
    found = _HEDGE.search(plain(answer))
    return found[0] if found else None


def plain(text: str) -> str:
    """In lower case, without contractions or punctuation. A possessive's 's is a word of its own."""
    text = text.lower()
    for spelling, meaning in _SPELLINGS:
        text = re.sub(spelling, meaning, text)
    return " ".join(re.findall(r"'s\b|[^\W_]+", text))
