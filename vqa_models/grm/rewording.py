"""Roundabout ways to ask, turned into the plain ones that a program is read from."""

import re
from dataclasses import replace

from perturb.language.grammar.sentence import Sentence
from perturb.language.grammar.tokens import Role, Token

_REWORDINGS = (
    (r"\b(items?|pieces?|articles?) of |(?<=clothing) items?\b", ""),
    (r"^how\b(?=.* called$)", "what"),
    (r"\bmade (of|from) (?!what|which)(?=\w)", ""),
    (r"\bin front or\b", "in front of or"),
    (r"\bin (which|what) part\b", "on which side"),
)


def reworded(text: str) -> str:
    for wording, plainer in _REWORDINGS:
        text = re.sub(wording, plainer, text)
    return text


def in_plain_order(sentence: Sentence) -> Sentence:
    """ "On what does he sit?" as "What does he sit on?", and "What covers the bed?" with a verb."""
    parts, roles = list(sentence.parts), sentence.roles
    if roles[:2] == [Role.RELATION, Role.WHAT] and Role.ATTRIBUTE_TYPE not in roles:
        parts.append(parts.pop(0))
    elif roles == [Role.WHAT, Role.THING, Role.THING]:
        parts[1] = Token(sentence.tokens[1].text, Role.VERB, sentence.tokens[1].lemma)
    return replace(sentence, parts=tuple(parts))
