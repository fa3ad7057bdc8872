"""A question without what a harness wraps it in. An evaluation adds its own instruction."""

import re

_FIRST_TOKEN, _LAST_TOKEN = re.compile(r"\A<image(?: ?1)?>"), re.compile(r"\s*<image(?: ?1)?>$")
_LONGEST_INSTRUCTION = 300  # Characters.
# Only words about the form of the reply. "Answer for the left cat" says what is asked.
_FORM_WORDS = (
    "a an the this that your question questions with using in by only just directly briefly one single word "
    "words or and short phrase number digit integer yes no option options option's letter choice choices "
    "correct right best given from following above below nothing else answer final at end provide requiring "
    "e.g. b c d please of to either"
).replace(".", r"\.")
_INSTRUCTION = (
    r"(?:please )?(?:answer|reply|respond|select|choose)"
    rf"(?:[ ,/'\"]+(?:{'|'.join(_FORM_WORDS.split())})(?![\w'])){{1,40}}[ '\".]*"
)
_AT_THE_END = re.compile(rf"(?:(?<=[?.])[ \t]+|\n[ \t]*){_INSTRUCTION}\s*$", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?<=\?)\s*\(?(?:yes ?(?:/|or) ?no|y/n)\)?[.?]?$", re.IGNORECASE)


def bare_question(text: str) -> str:
    """Without an `<image>` token, or a last sentence such as "Please answer yes or no"."""
    start, end = text[:-_LONGEST_INSTRUCTION], text[-_LONGEST_INSTRUCTION:]
    end = _YES_OR_NO.sub("", _AT_THE_END.sub("", _LAST_TOKEN.sub("", end)))
    bare = _FIRST_TOKEN.sub("", start + end).strip()
    return bare or text


def is_instruction(text: str) -> bool:
    return bool(re.fullmatch(rf"(?:hint: *)?{_INSTRUCTION}", text, re.IGNORECASE))
