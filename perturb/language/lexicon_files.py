"""Reading the shipped lexicon, and adding to it from a user's files and from GQA's training questions."""

from functools import cache, partial
from importlib.resources import files
from itertools import filterfalse
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from perturb.core.errors import InputError, first_problem
from perturb.core.records import ImageRef
from perturb.core.yaml_files import ALL_TEXT, load_yaml
from perturb.language.lexicon import Entries, Lexicon
from perturb.language.programs.learning import learn_entries
from perturb.language.programs.vocabulary import GqaEntries, Vocabulary
from perturb.language.sections import merge
from perturb.sources.files import reading
from perturb.sources.formats import Format, recognise
from perturb.sources.json_files import JsonFile

_SHIPPED = Path(str(files("perturb_data"))) / "lexicon"


@cache
def load_lexicon(paths: tuple[str, ...] = (), classes: tuple[str, ...] = ()) -> Lexicon:
    """The shipped lexicon with the files at `paths` added. The detector also looks for `classes`."""
    merged: dict[str, Any] = {}
    for path in (*map(str, sorted(_SHIPPED.glob("*.yaml"))), *filterfalse(_holds_gqa_questions, paths)):
        merge(merged, _parse(path, gqa=False))
    lexicon = Lexicon(Entries(**merged), partial(load_vocabulary, paths))
    if not classes:
        return lexicon
    names = [lexicon.class_of(name) for name in classes]
    new = [name for name in names if lexicon.noun(name) is None]
    merge(merged, {"detected": names, "kinds": {"object": new}, "painted": new, "swaps": [names]})
    return Lexicon(Entries(**merged), partial(load_vocabulary, paths))


@cache
def load_vocabulary(paths: tuple[str, ...] = ()) -> Vocabulary:
    """The lexicon's `gqa` section. A path may also be a GQA question file, to learn from."""
    merged: dict[str, Any] = {}
    for path in (*map(str, sorted(_SHIPPED.glob("gqa/*.yaml"))), *paths):
        if _holds_gqa_questions(path):
            records = (one for _, one in JsonFile(ImageRef(path)).members() if isinstance(one, dict))
            merge(merged, learn_entries(records, Vocabulary(GqaEntries(**merged))).model_dump())
        else:
            merge(merged, _parse(path, gqa=True))
    return Vocabulary(GqaEntries(**merged))


def added_synonyms(paths: tuple[str, ...]) -> dict[str, list[str]]:
    """Every name of each class that these files give other names, or another plural."""
    if not paths:
        return {}
    shipped, lexicon = load_lexicon(), load_lexicon(paths)
    names = sorted({noun.name for noun in lexicon.nouns.values()})
    return {
        name: list(lexicon.accepted(name))
        for name in names
        if lexicon.accepted(name) != shipped.accepted(name)
    }


def _holds_gqa_questions(path: str) -> bool:
    if not Path(path).is_file():
        raise InputError(f"{path}: cannot read this lexicon (no such file). Check --lexicon.")
    return recognise(ImageRef(path)) is Format.GQA_QUESTIONS


def _parse(path: str, *, gqa: bool) -> dict[str, Any]:
    """One file's `gqa` section, or all its others."""
    try:
        with reading(path):
            sections = load_yaml(Path(path).read_bytes(), path, ALL_TEXT) or {}
        own = sections.pop("gqa", None) if isinstance(sections, dict) else None
        entries = GqaEntries.model_validate(own or {}) if gqa else Entries.model_validate(sections)
        return entries.model_dump(exclude_unset=True)
    except ValidationError as error:
        problem, page = (first_problem(error, "gqa"), "gqa") if gqa else (first_problem(error), "lexicon")
        raise InputError(f"{path}: {problem}. docs/{page}.md lists the sections.") from None
