"""What a question asks, where its form is known. Only such a reading lets an edit change the answer."""

from dataclasses import replace
from functools import partial

from perturb.language.claims import ANYTHING, Ask, Claims, ColourAsk, Mention
from perturb.language.grammar import forms
from perturb.language.grammar.forms import Form, first_match
from perturb.language.grammar.needs import Needs
from perturb.language.grammar.opinions import opinion
from perturb.language.grammar.sentence import INDEFINITE, Sentence
from perturb.language.grammar.tokens import Role, Token
from perturb.language.lexicon import Lexicon

_ORDINALS = {"first", "second", "third", "fourth", "last", "middle"}
_TALLIES = {"only", "all", "both", "each", "most"}
_LOOKS = (Role.ATTRIBUTE, Role.COMPARISON, Role.ATTRIBUTE_TYPE, Role.HAVE, Role.OF)
_PLACING = (Role.RELATION, Role.POSITION, Role.WHEREABOUTS)
_THIS_PLACE = ("room", "area", "place")
# A form needs neither until `_with_context` has seen the rest of the sentence.
_claims = partial(Claims, needs_looks=False, needs_surroundings=False)


def whole_reading(needs: Needs, reply: str) -> Claims | None:
    question, answer, lexicon = needs.question, needs.answer, needs.lexicon
    if answer.tokens:
        claims = _open_question(question, answer, lexicon)
    else:
        claims = _yes_or_no(question, reply == "no")
    if claims is None or _may_be_a_likeness(claims.target, lexicon):
        return None
    if any("linking" in verb.groups for verb in question.having(Role.VERB)) and opinion(needs):
        return None  # "How many people own the dog?" is not settled by who is in the photo.
    places = (one.lemma for one in question.having(Role.SETTING))
    in_view = all(place in _THIS_PLACE or place in lexicon.entries.scenes for place in places)
    if claims.ask in (Ask.COUNT, Ask.EXISTENCE) and not in_view:
        return None  # There may be children in a household though none is in the photo.
    claims = _with_comparisons(_with_context(claims, needs), question)
    return replace(claims, colour_ask=_colour_ask(claims, question, answer))


def _target(table: tuple[Form, ...], sentence: Sentence) -> Mention | None:
    match = first_match(table, sentence)
    return match.target if match else None


def _yes_or_no(sentence: Sentence, denied: bool) -> Claims | None:
    # "Is anyone riding the horse?" asks whether there is such a person.
    of_any = any(one.text in INDEFINITE for one in sentence.tokens[1:2])
    if of_any and Role.OR in sentence.roles:
        return None
    shown = _target((*forms.PRESENCE, *forms.STATE, *forms.LINK) if of_any else forms.PRESENCE, sentence)
    if target := _target(forms.EXISTENCE, sentence) or (shown if shown and not shown.definite else None):
        return _claims(ask=Ask.EXISTENCE, target=target, denied=denied)
    if (target := _target(forms.POINTING, sentence)) and not denied:
        return _claims(ask=Ask.EXISTENCE, target=target, points_at_target=True)
    if (target := _target(forms.STATE, sentence)) and Role.OR not in sentence.roles:
        return _claims(ask=Ask.ATTRIBUTE, target=target, denied=denied)
    if target := _target(forms.LINK, sentence):
        # After "no", the thing that is not worn, held or near need not be in the photo.
        linked = sentence.mentions[1]
        maybe = frozenset([linked.name] if denied and not linked.definite else [])
        return _claims(ask=Ask.RELATION, target=target, maybe=maybe, denied=denied)
    return None


def _open_question(sentence: Sentence, answer: Sentence, lexicon: Lexicon) -> Claims | None:
    if target := _target(forms.COUNT, sentence):
        if [token.role for token in answer.tokens] != [Role.NUMBER]:
            return None
        return _claims(ask=Ask.COUNT, target=target, count=answer.tokens[0].number)
    describes = all(one.role is Role.AND or Role.ATTRIBUTE in one.roles for one in answer.tokens)
    if target := _target(forms.ATTRIBUTE, sentence):
        return _claims(ask=Ask.ATTRIBUTE, target=target) if describes else None
    if answer.roles == [Role.THING] and (claims := _naming(sentence, answer.mentions[0], lexicon)):
        return claims
    if describes and (target := _target(forms.SORT, sentence) or _target(forms.STATE, sentence)):
        return _claims(ask=Ask.ATTRIBUTE, target=target)
    asks_activity = sentence.roles[:1] == [Role.WHERE] or any(one.text == "doing" for one in sentence.tokens)
    if (
        asks_activity
        and first_match(forms.ACTIVITY_ANSWER, answer)
        and (target := _target(forms.ACTIVITY, sentence))
    ):
        return _claims(
            ask=Ask.RELATION, target=target, others=tuple(answer.mentions), needs_surroundings=True
        )
    return None


def _naming(sentence: Sentence, answer: Mention, lexicon: Lexicon) -> Claims | None:
    """Questions that are answered with the name of a thing."""
    if first_match(forms.OPTIONS, sentence):
        options = frozenset(mention.name for mention in sentence.mentions[-2:])
        if answer.name not in options:
            return None
        return _claims(ask=Ask.IDENTITY, target=answer, options=options, plural=answer.plural)
    subject, object_ = first_match(forms.IDENTITY, sentence), first_match(forms.OBJECT_OF, sentence)
    fitting = (m for m in (subject, object_) if m and (not m.kind or lexicon.is_a(answer.name, m.kind.name)))
    if not (match := next(fitting, None)):
        return None
    if not (kind := match.kind):
        who = "person" if lexicon.is_a(answer.name, "person") else "animal"
        name = who if sentence.roles[0] is Role.WHO else None
        return _claims(ask=Ask.IDENTITY, target=answer, kind=name, plural=answer.plural)
    if kind.name == answer.name:
        return None
    target = replace(answer, qualifiers=(*kind.qualifiers, *answer.qualifiers))
    return _claims(ask=Ask.IDENTITY, target=target, kind=kind.name, plural=answer.plural or kind.plural)


def _may_be_a_likeness(target: Mention, lexicon: Lexicon) -> bool:
    """A cat bed is not what annotators call a bed, and a toy car is not their car."""
    nouns = filter(None, map(lexicon.noun, target.qualifiers))
    return any(lexicon.is_a(noun.name, "person", "animal", "toy", "decoration") for noun in nouns)


def _with_context(claims: Claims, needs: Needs) -> Claims:
    """Add what the rest of the sentence mentions and constrains."""
    sentence, lexicon = needs.question, needs.lexicon
    not_others = {claims.kind, *claims.options, *claims.maybe}
    named = [*sentence.mentions, *sentence.owners, *needs.answer.owners]
    others = [one for one in named if one is not claims.target and one.name not in not_others]
    colours = {word for word in claims.target.qualifiers if word in lexicon.entries.attributes["color"]}
    return replace(
        claims,
        others=(*claims.others, *others),
        bound=needs.bound,
        yes_or_no=not needs.answer.tokens,
        colours=frozenset(colours),
        places=frozenset(_places(sentence)),
        located=_is_located(sentence),
        needs_looks=bool(set(claims.target.qualifiers) - colours) or _needs_looks(claims, sentence, lexicon),
        needs_surroundings=claims.needs_surroundings or needs.surroundings,
    )


def _is_located(sentence: Sentence) -> bool:
    """ "In the room" and "in this kitchen" are the whole photo."""
    words = " ".join(one.text if isinstance(one, Token) else "" for one in sentence.parts)
    whole = sum(f"in {one.text}" in words for one in sentence.having(Role.SETTING) if one.text in _THIS_PLACE)
    whole += sum(f"in this {one.text}" in words for one in sentence.having(Role.SETTING))
    return len(sentence.having(*_PLACING)) > whole


def _needs_looks(claims: Claims, sentence: Sentence, lexicon: Lexicon) -> bool:
    """Whether another object in the target's place could fail the description."""
    if claims.ask in (Ask.ATTRIBUTE, Ask.RELATION) or sentence.having(*_LOOKS) or sentence.owners:
        return True
    relations = sentence.having(Role.RELATION)
    if any(not relation.groups & {"beside", "upon"} for relation in relations):
        return True
    stranded = sentence.roles[-1] is Role.RELATION
    if stranded and "upon" in relations[-1].groups:
        return True  # Something rests on the target, and was shaped by it.
    alive = lexicon.is_a(claims.target.name, "animal", "person")
    describes_other = stranded and sentence.roles[-4:-1] == [Role.BE, Role.THING, Role.VERB]
    return any(
        not (("resting" in verb.groups and not alive) or (describes_other and "pose" in verb.groups))
        for verb in sentence.having(Role.VERB)
    )


def _colour_ask(claims: Claims, sentence: Sentence, answer: Sentence) -> ColourAsk | None:
    """ "What color is the bus?", "Is the bus red?" or "Is the bus red or blue?", and no more."""
    described, asked = sentence.having(Role.ATTRIBUTE), sentence.having(Role.ATTRIBUTE_TYPE)
    said = [one.text for one in answer.tokens if one.text not in ("light", "dark", "bright")]
    two = len(said) == 3 and said[1] == "and" and bool(asked)
    if claims.ask is not Ask.ATTRIBUTE or not (two or len(said) == bool(answer.tokens)) or claims.colours:
        return None
    if any("color" not in token.groups for token in (*described, *asked)):
        return None
    if sentence.roles[-2:] == [Role.THING, Role.VERB] and sentence.parts[-2] is claims.target:
        return None  # "What color is the dog wearing?" is about something else.
    offered = tuple(token.text for token in described)
    if said:
        fits = len(offered) == (0 if asked else 2)
        return ColourAsk(said[0], offered, said[2] if two else None) if fits else None
    if first_match(forms.IS_COLOURED, sentence):
        return ColourAsk(None if claims.denied else offered[0], offered)
    return None


def _with_comparisons(claims: Claims, sentence: Sentence) -> Claims:
    """Ordinals and tallies count things that nobody named, and that may have no mask."""
    compared = {token.text for token in sentence.tokens if token.role is Role.COMPARISON}
    named = {claims.kind, claims.target.name, *(mention.name for mention in claims.others)}
    if compared and ("object" in named or (claims.is_open and claims.kind is None)):
        # "The second object" is another one once any thing is gone.
        return replace(claims, maybe=claims.maybe | ANYTHING, needs_surroundings=True)
    # After "no" to "Are there three dogs?", there may be more of them as well as fewer.
    numbered = any(token.role is Role.NUMBER for token in sentence.tokens)
    tallied = claims.denied and (compared & _TALLIES or numbered)
    return replace(claims, needs_surroundings=True) if tallied or compared & _ORDINALS else claims


def _places(sentence: Sentence) -> list[str]:
    """The things that the target is said to be in or on."""
    return [
        place.name
        for index, part in enumerate(sentence.parts)
        if isinstance(part, Token) and "upon" in part.groups and (place := sentence.mention_at(index + 1))
    ]
