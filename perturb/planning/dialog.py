"""The planner for dialogs: a round gets an edit only if all that was said up to its answer stays true."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from perturb.core.errors import InputError
from perturb.core.records import Expect, Photo, Question, Turn
from perturb.core.registry import EDITS
from perturb.core.rejects import Reason, Refusal, Reject
from perturb.core.settings import Recipe
from perturb.edits.shared.edit import Edit, PhotoContext
from perturb.edits.shared.grounding import contradiction
from perturb.language.claims import SCENE, Ask, Claims, Mention
from perturb.language.dialog_claims import Statement, read_caption, read_round
from perturb.language.lexicon import Lexicon
from perturb.language.reading import PhotoReader
from perturb.planning.disputes import refused_word
from perturb.planning.hurried import contradicted
from perturb.planning.resolving import resolved
from perturb.planning.rows import (
    PlannedRow,
    Planner,
    from_words,
    perturbation,
    plan_split,
    plan_unread,
    spare_rows,
    target_class,
    with_new_label,
)
from perturb.sources.visdial import FOLLOW_UP


def has_dialog(photo: Photo) -> bool:
    return any(question.caption is not None for question in photo.questions)


def check_dialog_recipe(recipe: Recipe, photos: Sequence[Photo]) -> None:
    """Another planner would keep a round's answer true, and not what was said before it."""
    has_dialogs = any(map(has_dialog, photos))
    if has_dialogs and recipe.planner not in ("dialog", "auto"):
        raise InputError(f"{recipe.inputs.questions} holds dialogs. Build them with the `dialog` recipe.")
    follow_ups = any(one.structural_type == FOLLOW_UP for photo in photos for one in photo.questions)
    if (follow_ups and recipe.planner == "auto") or (
        recipe.planner == "dialog" and (follow_ups or not has_dialogs)
    ):
        raise InputError(
            f"Recipe {recipe.name} needs dialogs with answers to rank. Give --questions a VisDial file."
        )
    if recipe.planner == "dialog" and not all(perturbation(split).in_dialogs for split in recipe.splits):
        raise InputError(
            f"Recipe {recipe.name}: a dialog must stay true, so set `splits` to some of "
            f"{', '.join(split for split in EDITS if perturbation(split).in_dialogs)}."
        )


class DialogPlanner(Planner):
    def __init__(self, recipe: Recipe, lexicon: Lexicon) -> None:
        super().__init__(recipe, lexicon)
        self._reader = PhotoReader(recipe.reader, lexicon)

    def wanted(self, photo: Photo) -> frozenset[str]:
        dialogs = (self.statements(question, photo) for question in photo.questions)
        claims = [one for said in dialogs if not isinstance(said, Refusal) for one in _claims(said)]
        return self._searched_for(claims) if claims or self._asks_for_sides(photo) else frozenset()

    def plan(self, photo: Photo, context: PhotoContext) -> Iterator[PlannedRow | Reject]:
        for question in photo.questions:
            said = _resolved(self.statements(question, photo), context)
            if isinstance(said, Refusal):
                earlier = _resolved(self._earlier(question, photo), context)
                change = partial(_change_unread, question, earlier, context)
                yield from plan_unread(question, said, photo.id, self.recipe.splits, change)
                continue
            for split in self.recipe.splits:
                rows = _plan_round(question, said, split, context)
                if isinstance(rows, Refusal):
                    yield Reject(question.id, photo.id, split, rows.reason, rows.detail)
                else:
                    yield from rows

    def second_tries(
        self, question: Question, photo: Photo, context: PhotoContext
    ) -> Iterator[list[PlannedRow]]:
        said = _resolved(self.statements(question, photo), context)
        if isinstance(said, Refusal):
            return
        *earlier, last = said
        if not (last.vague or contradiction(last.claims[0], context.layout)):
            splits = [split for split in self.recipe.splits if perturbation(split).changes_answers]
            tries = takewhile(with_new_label, spare_rows(question, last.claims[0], splits, context))
            allowed_now = (_changed_only_now(rows, earlier, _present(said), context) for rows in tries)
            yield from (_described(rows, said, context) for rows in allowed_now if rows)
        if _disputed(question, said, context):
            return
        for rows in spare_rows(question, _as_one(said), self.recipe.splits, context):
            if not isinstance(allowed := _unopposed(rows, said, rows[0].split, context), Refusal):
                yield _described(allowed, said, context)

    def statements(self, question: Question, photo: Photo) -> list[Statement] | Refusal:
        """The caption, the earlier rounds and this one."""
        if isinstance(earlier := self._earlier(question, photo), Refusal):
            return earlier
        last = self._round(Turn(question.text, question.answer), earlier, photo)
        return last if isinstance(last, Refusal) else [*earlier, last]

    def _earlier(self, question: Question, photo: Photo) -> list[Statement] | Refusal:
        said: list[Statement] = []
        read = read_caption(question.caption or "", self._reader.of(photo))
        for turn in question.history:
            if isinstance(read, Refusal):
                break
            said.append(read)
            read = self._round(turn, said, photo)
        return _in_context(read, len(said)) if isinstance(read, Refusal) else [*said, read]

    def _round(self, turn: Turn, earlier: list[Statement], photo: Photo) -> Statement | Refusal:
        has_subject = any(not self.lexicon.is_scenery(one.name) for one in _present(earlier))
        return read_round(turn, self._reader.of(photo), has_subject=has_subject)


def _resolved(said: list[Statement] | Refusal, photo: PhotoContext) -> list[Statement] | Refusal:
    if isinstance(said, Refusal):
        return said
    return [replace(one, claims=tuple(resolved(claims, photo) for claims in one.claims)) for one in said]


def _plan_round(
    question: Question, said: list[Statement], split: str, photo: PhotoContext
) -> list[PlannedRow] | Refusal:
    changing = _changing(question, said, split, photo) if perturbation(split).changes_answers else []
    keeping = [] if changing else _keeping(question, said, split, photo)
    return keeping if isinstance(keeping, Refusal) else _described([*changing, *keeping], said, photo)


def _described(rows: list[PlannedRow], said: list[Statement], photo: PhotoContext) -> list[PlannedRow]:
    """By what this round asks, and not by the whole dialog."""
    own = said[-1].claims[0]
    return [
        replace(row, target_class=target_class(own, photo.layout), question_type=own.ask.value)
        for row in rows
    ]


def _changing(question: Question, said: list[Statement], split: str, photo: PhotoContext) -> list[PlannedRow]:
    """The rows in which this round has another answer, while all that was said before it stays true."""
    *earlier, last = said
    if last.vague or contradiction(last.claims[0], photo.layout):
        return []  # A pronoun's subject is only a guess.
    rows = plan_split(split, question, last.claims[0], photo)
    return [] if isinstance(rows, Refusal) else _changed_only_now(rows, earlier, _present(said), photo)


def _change_unread(
    question: Question, earlier: list[Statement] | Refusal, photo: PhotoContext, split: str
) -> list[PlannedRow]:
    if isinstance(earlier, Refusal):
        return []
    return _changed_only_now(from_words(question, photo, split), earlier, _present(earlier), photo)


def _changed_only_now(
    rows: list[PlannedRow], earlier: list[Statement], named: tuple[Mention, ...], photo: PhotoContext
) -> list[PlannedRow]:
    return with_new_label(
        [
            row
            for row in rows
            if not any(_objection(one.as_history(), named, row.edit, photo) for one in earlier)
        ]
    )


def _keeping(
    question: Question, said: list[Statement], split: str, photo: PhotoContext
) -> list[PlannedRow] | Refusal:
    """Edits are proposed for the dialog as a whole, and then each statement may strike them out."""
    if disputed := _disputed(question, said, photo):
        return Refusal(Reason.DISPUTED_ANSWER, disputed)
    proposal = _about_target(said) if perturbation(split).edits_target else _as_one(said)
    rows = plan_split(split, question, proposal, photo)
    return rows if isinstance(rows, Refusal) else _unopposed(rows, said, split, photo)


def _disputed(question: Question, said: list[Statement], photo: PhotoContext) -> str | None:
    """This round's answer, or an earlier one that the photo speaks against."""
    refuses = photo.recipe.limits.disputed_answers == "refuse"
    earlier = (contradicted(claims, photo.layout) for claims in _claims(said[:-1]) if refuses)
    return refused_word(question, said[-1].claims[0], photo) or next(filter(None, earlier), None)


def _unopposed(
    rows: list[PlannedRow], said: list[Statement], split: str, photo: PhotoContext
) -> list[PlannedRow] | Refusal:
    rows = [row for row in rows if row.label.expect is Expect.SAME and not row.reworded]
    if not any(row.split == split for row in rows):
        return Refusal(Reason.CONTEXT_IN_DOUBT)
    for index, statement in enumerate(said):
        named = _present(said[: index + 1])
        statement = statement if index == len(said) - 1 else statement.as_history()
        objections = [_objection(statement, named, row.edit, photo) for row in rows]
        rows = [row for row, objection in zip(rows, objections, strict=True) if objection is None]
        if not any(row.split == split for row in rows):
            objection = next(filter(None, objections))
            return objection if index == len(said) - 1 else _in_context(objection, index)
    return rows


def _objection(
    statement: Statement, named: tuple[Mention, ...], edit: Edit, photo: PhotoContext
) -> Refusal | None:
    """`named` are the things said so far to be there: "the shirt" is that of the caption's man."""
    if statement.vague and not edit.effect.keeps_looks:
        return Refusal(Reason.NEEDS_OLD_LOOKS)
    for claims in statement.claims:
        in_context = replace(claims, others=tuple(dict.fromkeys([*claims.others, *named])))
        if found := edit.objection(claims, in_context, photo) or contradiction(in_context, photo.layout):
            return found
    return None


def _as_one(said: list[Statement]) -> Claims:
    """One claim that depends on every thing that the dialog does."""
    present = _present(said) or (Mention(SCENE),)
    names = frozenset(name for claims in _claims(said) for name in claims.names)
    return Claims(
        ask=Ask.OTHER,
        target=present[0],
        others=present[1:],
        maybe=names,
        needs_surroundings=False,
        needs_others=False,
        colour_words=frozenset(word for claims in _claims(said) for word in claims.colour_words or ()),
        handed=False,
    )


def _about_target(said: list[Statement]) -> Claims:
    """This round's claim, with the colours that the dialog gives its target and the things around it."""
    own = said[-1].claims[0]
    name = own.target.name
    colours = frozenset(c for claims in _claims(said) if claims.target.name == name for c in claims.colours)
    return replace(own, colours=colours, others=tuple(m for m in _present(said) if m.name != name))


def _claims(said: list[Statement]) -> list[Claims]:
    return [claims for statement in said for claims in statement.claims]


def _present(said: list[Statement]) -> tuple[Mention, ...]:
    mentions = (mention for claims in _claims(said) for mention in claims.present)
    return tuple(dict.fromkeys(mention for mention in mentions if mention.name != SCENE))


def _in_context(refusal: Refusal, index: int) -> Refusal:
    where = f"round {index}" if index else "caption"
    return Refusal(Reason.CONTEXT_IN_DOUBT, f"{where}: {refusal.reason} {refusal.detail}".strip())
