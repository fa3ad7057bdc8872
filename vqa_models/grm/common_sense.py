"""What the untrained machine takes for granted, and the name that it then gives a thing."""

from collections import defaultdict
from functools import cache
from importlib.resources import files

import torch
import yaml
from pydantic import BaseModel

from perturb.language.programs.vocabulary import Fit, Vocabulary
from perturb.language.sections import Groups
from perturb.sources.programs import Op, Program, name_at
from vqa_models.grm.executor import Result

# What a name's score is multiplied by.
_RARE, _SAYS_NOTHING, _ABSURD = 0.35, 0.05, 0.1


class CommonSense(BaseModel, frozen=True, extra="forbid"):
    """The sections of common_sense.yaml."""

    everyday: list[str]
    people: list[str]
    never_the_object: Groups
    attributes: Groups
    places: Groups

    def added_to(self, lexicon: Vocabulary) -> Vocabulary:
        """So that sitting is an activity as well as a pose."""
        known = lexicon.entries.attribute_types
        types = {type_: [*values, *self.attributes.get(type_, ())] for type_, values in known.items()}
        types["place"] += types["room"]
        return Vocabulary(lexicon.entries.model_copy(update={"attribute_types": types}))


@cache
def common_sense() -> CommonSense:
    return CommonSense(**yaml.safe_load(files("perturb_data").joinpath("common_sense.yaml").read_bytes()))


def plainly_named(result: Result, program: Program, lexicon: Vocabulary) -> Result:
    """The last result of a program that asks for a name, with the names that a person would give."""
    assert result.scores is not None
    sense, asked = common_sense(), name_at(program[-1], program)
    said = [step.name for step in program if step.name and step.name not in lexicon.entries.anything]
    relations = [step for step in program if step.op is Op.RELATE]
    absurd: list[str] = []
    if relations and not relations[-1].named_is_subject and asked in lexicon.entries.anything:
        absurd = sense.never_the_object.get(relations[-1].values[0].rpartition(" ")[2], [])
    kinds = [
        one
        for one in sense.everyday
        if lexicon.fit(one, asked) in (Fit.EXACT, Fit.CLOSE) and not lexicon.is_a(asked, one)
    ]
    scores: dict[str, float] = defaultdict(float)
    for name, score in zip(result.options, result.scores.tolist(), strict=True):
        if not score:
            continue
        covering = [one for one in kinds if lexicon.is_a(name, one)]
        plain = max(covering, key=lambda one: len(lexicon.categories_of(one)), default=name)
        score *= 1 if covering else _RARE
        score *= _SAYS_NOTHING if any(lexicon.is_a(one, plain) for one in said) else 1
        score *= _ABSURD if any(lexicon.is_a(name, one) for one in absurd) else 1
        scores[plain] = max(scores[plain], score)
    if not scores:
        return result
    # These weights choose among names. Whether anything was seen at all is not theirs to change.
    weighed = torch.tensor(list(scores.values()))
    return Result(result.attention, None, weighed / weighed.max() * result.scores.max(), list(scores))
