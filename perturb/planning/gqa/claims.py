"""A program, restated as the claims from which object and scene swaps are planned."""

from perturb.core.rejects import Reason, Refusal
from perturb.language.claims import Ask, Claims, Mention
from perturb.language.programs.facts import LEFT_OF, POSITIONS, RIGHT_OF
from perturb.planning.gqa.evidence import Evidence
from perturb.sources.programs import RELATIONAL, Op, Program
from perturb.vision.layout import Layout


def ask_of(program: Program) -> Ask:
    last = program[-1]
    if any(step.op is Op.EXIST for step in program):
        return Ask.EXISTENCE
    if last.op in RELATIONAL or last.type in POSITIONS:
        return Ask.RELATION
    return Ask.IDENTITY if last.type == "name" else Ask.ATTRIBUTE


def claims_of(evidence: Evidence, layout: Layout) -> Claims | Refusal:
    """Every object referred to must have an outline, its own or its wearer's."""
    things, program, lexicon = evidence.things, evidence.program, layout.lexicon
    ask, last = ask_of(program), program[-1]
    referred = things.holding(evidence.referred)
    classes = {thing.whole.name for thing in referred}
    outlined = {instance.id for instance in layout.instances}
    if lost := [t.name for t in things.all if t.whole.name in classes and t.whole.id not in outlined]:
        return Refusal(Reason.MENTION_NOT_FOUND, lost[0])
    # No scene is searched for what neither lexicon knows, and nothing says what could pass for it.
    if unknown := sorted(t.name for t in referred if t.stranger and lexicon.noun(t.whole.name) is None):
        return Refusal(Reason.UNKNOWN_WORD, " ".join(unknown))
    grounded = things.holding(evidence.trace.grounded)
    if not grounded or (ask is Ask.EXISTENCE and evidence.trace.answer != "yes"):
        return Refusal(Reason.MENTION_NOT_FOUND, "the answer is that something is absent")
    target = grounded[0]
    named = [
        step.name for step in program if step.name and step.name not in things.vocabulary.entries.anything
    ]
    kind = next((things.class_of(step.name) for step in reversed(program) if step.name), None)
    itself = set(evidence.trace.grounded) <= {
        one.id for one in target.members if not things.is_part(one.name)
    }
    # Another object in the target's place keeps only its class and its side.
    survives_swap = (
        itself
        and lexicon.noun(target.whole.name) is not None
        and last.op in (Op.QUERY, Op.CHOOSE, Op.EXIST, Op.CHOOSE_REL, Op.VERIFY_REL)
        and ask is not Ask.ATTRIBUTE
        and lexicon.class_of(target.name) == target.whole.name
        and all(step.type in POSITIONS for step in program if step.op is Op.FILTER)
        and all(
            value in (LEFT_OF, RIGHT_OF) for step in program if step.op in RELATIONAL for value in step.values
        )
    )
    words = [evidence.question.answer, *(value for step in program for value in step.values)]
    return Claims(
        ask=ask,
        target=Mention(target.whole.name),
        others=tuple(Mention(name) for name in sorted(classes - {target.whole.name})),
        maybe=frozenset(map(things.class_of, named)),
        kind=kind if ask is Ask.IDENTITY and kind and lexicon.noun(kind) else None,
        options=frozenset(map(things.class_of, last.values)) if ask is Ask.IDENTITY else frozenset(),
        points_at_target=len(program) > 2,
        needs_looks=not survives_swap or len(referred) > len(classes),
        needs_surroundings=False,
        needs_others=False,
        colour_words=frozenset(things.vocabulary.values_of(words, "color")),
    )
