"""A user's text, written so that a spreadsheet or a Markdown page shows it as text."""

import re

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
_MARKDOWN = str.maketrans({c: f"\\{c}" for c in "\\`*_[]|~$"} | {"<": "&lt;", ">": "&gt;", "&": "&amp;"})


def for_spreadsheet(text: str) -> str:
    """What would run as a formula gets an apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def for_markdown(text: str) -> str:
    return one_line(text).translate(_MARKDOWN)


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
