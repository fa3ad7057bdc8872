"""How a data set on the Hugging Face Hub is named: `hf://datasets/OWNER/NAME[@REVISION][:CONFIG][:SPLIT]`.

A bare `OWNER/NAME` is never one. It looks like a mistyped path, and a path's words must not go to the Hub.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

_REPO = r"(?!datasets/)([\w.-]+/[\w.-]+)"
_ADDRESS = re.compile(rf"hf:(?://)?(?:datasets/)?{_REPO}(?:@([\w.%-]+|refs/\w+/\w+))?((?::[^:/]+){{0,2}})/?")
_PAGE = re.compile(
    rf"https://(?:huggingface|hf)\.co/datasets/{_REPO}()(?:/viewer((?:/[^/?]+){{0,2}}))?/?(?:\?.*)?"
)


class HubAddress(NamedTuple):
    """`names` are a config and a split, or either one alone."""

    repo: str
    revision: str | None
    names: tuple[str, ...]

    def __str__(self) -> str:
        revision = f"@{self.revision}" if self.revision else ""
        return ":".join([f"hf://datasets/{self.repo}{revision}", *self.names])


def hub_address(text: str) -> HubAddress | None:
    """The address of the data set's page is one too. That of a file in it is an ordinary URL."""
    if not (found := _ADDRESS.fullmatch(text) or _PAGE.fullmatch(text)):
        return None
    names = filter(None, re.split("[:/]", found[3] or ""))
    return HubAddress(found[1], unquote(found[2] or "") or None, tuple(map(unquote, names)))
