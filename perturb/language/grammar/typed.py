"""Questions and answers as people type them, reworded as plain ones. Only words that add nothing go."""

import re

_SUBJECT = r"(?:it|he|she|they|there|i|that|this)"
_AUXILIARY = r"(?:is|are|does|do|has|have|can)"
_YES = re.compile(rf"(?:yes|yeah|yea|yep|yup)(?: {_SUBJECT} {_AUXILIARY})?|{_SUBJECT} {_AUXILIARY}")
_NO = re.compile(
    rf"(?:no|nope|nah)(?: {_SUBJECT} {_AUXILIARY} not)?|{_SUBJECT} {_AUXILIARY} not"
    r"|(?:no )?(?:not that (?:i|you)(?: can)? see|i do not see any|none visible|there are none)"
)
_ASKS_EXISTENCE = re.compile(r"(?:is|are) there (?:a |an |any )?(.+)")
_IN_VIEW = r"(?: (?:that )?(?:i|you)(?: can)? see| (?:are |is )?(?:visible|seen|in view|around)| at all)?"
_IN_THE_PICTURE = r"(?: in (?:the|this) (?:photo|picture|image|scene))?"
# VisDial spells "none" and "one" in digits.
_NONE = re.compile(
    r"(?:no |nope )?(?:(?:there (?:is|are) |i see )?(?:none|0|no (?P<none>.+?))"
    r"|(?:(?:i )?(?:can|do) not see|there (?:is|are) not) (?:any|one|1|(?:a |an |any )?(?P<any>.+?)))"
    + _IN_VIEW
    + _IN_THE_PICTURE
)
_ECHO = {"there", "is", "are", "i", "can", "do", "see", "a", "an", "the", "some", "visible", "it", "they"}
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
    if _YES.fullmatch(answer) or _echoes(answer, question):
        return "yes"
    if _NO.fullmatch(answer) or _denies(answer, question):
        return "no"
    if answer == "none" and question.startswith(("how many ", "is there ", "are there ")):
        return "0" if question.startswith("how many ") else "no"
    restated = re.fullmatch(r"(.+?) (?:is|are) (.+)", answer)
    if restated and restated[1] != "there" and question.endswith(f" {restated[1]}"):
        return restated[2]
    answer = _LEAD_IN.sub("", answer)
    counted = re.fullmatch(r"(\w+) (.+)", answer)
    if not counted:
        return answer
    repeated = "" if counted[2] == "of them" else rf"{re.escape(counted[2])}s?\b"
    return counted[1] if re.match(f"how many {repeated}", question) else answer


def _echoes(answer: str, question: str) -> bool:
    """A yes, and then nothing that the question did not say. With options, the echo would be a choice."""
    first, *rest = answer.split() or [""]
    asked = set(question.split())
    return bool(_YES.fullmatch(first)) and asked.isdisjoint(["or", "not"]) and set(rest) <= asked | _ECHO


def _denies(answer: str, question: str) -> bool:
    """ "No boats" answers "Are there boats on the lake?" with a no, and "no lake" does not."""
    if not (denied := _NONE.fullmatch(answer)):
        return False
    if denied["none"] and re.search(rf"(?<!\bthe) {re.escape(denied['none'])}$", question):
        return True  # Does he wear a hat? No hat.
    asked, thing = _ASKS_EXISTENCE.fullmatch(question), denied["none"] or denied["any"]
    if not (asked and thing):
        return bool(asked)
    return "or" not in question.split() and f"{asked[1]} ".startswith(f"{thing} ")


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
