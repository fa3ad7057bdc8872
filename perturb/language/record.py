"""The record in which a language model says what a question claims. docs/readers.md explains each field.

A field that is left out has the value that licenses no edit.
"""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from perturb.core.errors import first_problem
from perturb.core.records import Reading
from perturb.language.validation import LONGEST_NAME, MOST_MENTIONS
from perturb.sources.json_files import as_text

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
_Texts = Annotated[tuple[_Text, ...], Field(max_length=MOST_MENTIONS)]
_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL)
_OPENING = re.compile(r'\{\s*"')
_MOST_OPENINGS = 200


class _Lenient(BaseModel, frozen=True):
    @model_validator(mode="before")
    @classmethod
    def _tidied(cls, values: Any) -> Any:
        """Models write null or "" for a field that they have nothing to say about, and "Color" for colour."""
        if not isinstance(values, dict):
            return values
        tidy = {key: as_text(one, key) if isinstance(one, str) else one for key, one in values.items()}
        for key in ("ask", "presence"):
            if isinstance(choice := tidy.get(key), str):
                tidy[key] = choice.lower().replace("color", "colour")
        return {key: value for key, value in tidy.items() if value not in (None, "")}


class Thing(_Lenient, frozen=True):
    words: _Text = Field(description="The noun or pronoun as typed, or the word that implies the thing.")
    name: _Text = Field(description="Its English name: a singular noun without adjectives.")
    presence: Literal["present", "absent", "unsure"] = Field(
        "unsure", description="present: the photo must show one. absent: it shows none at all."
    )
    at_least: int = Field(1, ge=0, le=10_000, description="How many of it the photo must show.")
    plural: bool = False


class Record(_Lenient, frozen=True):
    ask: Literal["existence", "count", "colour", "attribute", "identity", "relation", "other"] = Field(
        "other",
        description="existence: is there one? count: how many? colour, attribute: what is the target like? "
        "identity: the answer names the target. relation: what does the target do or have, or where is it?",
    )
    target: _Text | None = Field(None, description="The name of the thing that is asked about.")
    things: tuple[Thing, ...] = Field(
        (),
        max_length=MOST_MENTIONS,
        description="Every object, animal, person, part or surface that is named or implied.",
    )
    plain: bool = Field(
        False, description="Existence, count or colour is asked with no condition: no place, state or look."
    )
    kind: _Text | None = Field(None, description='For identity, what the answer must be: "animal".')
    options: _Texts = Field((), description="The names of things that the question offers as answers.")
    colour_words: _Texts | None = Field(None, description="Every colour that is named, in English, or [].")
    any_thing_matters: bool = Field(
        True, description='Adding a thing that is not listed could change the answer: "Is the table empty?"'
    )
    needs_others: bool = Field(
        True, description='A thing that is not listed could be the evidence: "What room is this?"'
    )
    needs_surroundings: bool = Field(
        True, description="The answer could change if the listed things were cut out and put elsewhere."
    )
    needs_looks: bool = Field(
        True, description="The answer could change if another object of its class took the target's place."
    )
    bound: bool = Field(False, description="The answer is held, worn or ridden by a listed thing.")
    handed: bool = Field(
        True, description="A mirror could change or hide the answer: sides, writing, clocks, traffic."
    )
    disputed: bool = Field(True, description="The answer is an opinion, a guess or one of several.")


def as_reading(question: str, answer: str, record: Record) -> Reading:
    return Reading(question, answer, record.model_dump_json(exclude_defaults=True))


def read_reply(question: str, answer: str, reply: str) -> Reading:
    """The last record in a reply, which may have thinking, prose or code fences round it."""
    if (found := _last_record(_THINKING.sub("", reply))) is None:
        return Reading(question, answer, problem="the reply holds no record")
    try:
        return as_reading(question, answer, Record.model_validate(found))
    except ValidationError as error:
        return Reading(question, answer, problem=first_problem(error)[:200])


def _last_record(text: str) -> dict[str, Any] | None:
    found, end = None, 0
    for _ in range(_MOST_OPENINGS):
        if not (opening := _OPENING.search(text, end)):
            break
        end = opening.end()
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder().raw_decode(text, opening.start())
            found = value if value.keys() & Record.model_fields.keys() else found
    return found
