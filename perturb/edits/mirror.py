"""The mirror: the photo is flipped, so left and right change places and nothing else does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from perturb.core.records import Objects, Question
from perturb.core.rejects import Reason, Refusal
from perturb.core.splits import SplitInfo
from perturb.edits.shared.canvas import Canvas, Picture
from perturb.edits.shared.edit import Edit, Effect, Label, Perturbation, PhotoContext, Probe, Variant
from perturb.edits.shared.grounding import confirm_in_part, ground
from perturb.edits.shared.inspector import Check, Inspector
from perturb.edits.shared.placed import Placed, placed_things, plain_side
from perturb.language import sides
from perturb.language.claims import Ask, Claims, Mention
from perturb.vision.layout import Layout

_SHIFT = 0.01  # Of the width.
_MIN_DIFFERENCE = 0.01
_OTHER_ANSWER = {"yes": "no", "no": "yes", "left": "right", "right": "left"}


class Mirror(Perturbation):
    """The control shifts the photo a little: every pixel moves, and no side changes."""

    info = SplitInfo("Mirroring the photo", "which way round the photo is", "control_shift")
    in_dialogs, changes_answers = True, True

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        if claims.handed:
            return Refusal(Reason.MIRROR_MISLEADS)
        found = photo.plan(confirm_in_part, claims)
        return found if isinstance(found, Refusal) else [flipped()]

    def plan_words(
        self, question: Question, claims: Claims | None, photo: PhotoContext
    ) -> Sequence[Variant] | Refusal | None:
        """A side in the answer changes it. A side that only picks the subject is reworded."""
        if word := sides.misleading_word(question.text, question.answer, photo.layout.lexicon):
            return Refusal(Reason.MIRROR_MISLEADS, word)
        if label := _new_label(question, photo.layout):
            return [flipped(label, reworded(question))]
        if claims is None:
            return None
        named = sides.sides_in(question.text)
        if named is None or sides.has_side(question.answer):
            return Refusal(Reason.MIRROR_MISLEADS, '"left" or "right" may not be a side')
        # A reader may know of handedness that the words do not show.
        planned = self.plan(replace(claims, handed=claims.handed and not named), photo)
        new = reworded(question, sides.mirrored(question.text, named))
        return planned if isinstance(planned, Refusal) else [flipped(None, new)]

    def own_probes(self, photo: PhotoContext) -> Iterator[Probe]:
        return (_probe(placed, photo) for placed in placed_things(photo))


@dataclass(frozen=True)
class Flip(Edit):
    """With `shift` it is the control, which moves the photo sideways instead."""

    shift: bool = False

    @property
    def kind(self) -> str:
        return "shift" if self.shift else "mirror"

    @property
    def effect(self) -> Effect:
        return Effect(may_add=frozenset(), keeps_setting=True, keeps_looks=True, mirrors=not self.shift)

    def paint(self, canvas: Canvas) -> Picture:
        width = canvas.photo.shape[1]
        if self.shift:
            image = np.pad(canvas.photo, ((0, 0), (max(1, round(_SHIFT * width)), 0), (0, 0)), "symmetric")[
                :, :width
            ]
        else:
            image = canvas.photo[:, ::-1]
        return Picture(np.ascontiguousarray(image), np.ones(image.shape[:2], np.bool_))

    def checks(self, picture: Picture, inspector: Inspector) -> Iterator[Check]:
        if not self.shift:  # A photo that is its own mirror image cannot have two answers.
            differs = (
                np.abs(picture.image[::4].astype(np.int16) - inspector.canvas.photo[::4]).max(axis=2) > 32
            )
            share = float(differs.mean())
            yield Check("mirror_differs", share, share >= _MIN_DIFFERENCE, Reason.NOT_VISIBLE)

    def kept_checks(self, picture: Picture, inspector: Inspector, kept: Objects) -> Sequence[Check]:
        return ()

    def objection(self, claims: Claims, in_context: Claims, photo: PhotoContext) -> Refusal | None:
        return Refusal(Reason.MIRROR_MISLEADS) if claims.handed and not self.shift else None


def flipped(label: Label | None = None, question: Question | None = None) -> Variant:
    return Variant(Flip(), label, control=Flip(shift=True), reworded=question)


def reworded(question: Question, text: str | None = None) -> Question:
    """A wrong option stays wrong when its side is exchanged, or when its opposite is wrong too."""
    listed = {option.lower() for option in question.options}
    options = tuple(
        option
        if option == question.answer or sides.mirrored(option).lower() in listed
        else sides.mirrored(option)
        for option in question.options
    )
    return replace(question, text=text or question.text, options=options)


def _new_label(question: Question, layout: Layout) -> Label | None:
    answer = question.answer.strip().lower().rstrip(".")
    if sides.asks_for_a_side(question.text, answer):
        agreeing = [one for one in question.answers if sides.asks_for_a_side(question.text, one)]
        same_side = [one for one in agreeing if ("left" in one.lower()) == ("left" in answer)]
        return Label.changed(*dict.fromkeys(map(sides.mirrored, (question.answer, *same_side))))
    if answer not in ("yes", "no") or not sides.sides_in(question.text):
        return None
    placed, denied = sides.placement(question.text), answer == "no"
    turns = sides.turns_over(question.text, denied=denied) or (
        placed and _is_borne_out(placed, denied, layout)
    )
    return Label.changed(_OTHER_ANSWER[answer]) if turns else None


def _is_borne_out(placed: sides.Placement, denied: bool, layout: Layout) -> bool:
    """Each thing is there once, on the side that the answer says. "Not on the left" may be in the middle."""
    boxes = []
    for phrase in filter(None, (placed.subject, placed.other)):
        if not (noun := layout.lexicon.noun(phrase)):
            return False
        mention = Mention(noun.name)
        found = ground([mention], Claims(ask=Ask.RELATION, target=mention), layout).objects
        if len(found) != 1 or (
            layout.matching(noun.name) and layout.unmasked(noun.name, layout.thresholds.likely)
        ):
            return False
        boxes.append(found[0].box_xyxy)
    side = plain_side(boxes[0], boxes[1] if placed.other else None, layout.size_wh[0])
    return side == (_OTHER_ANSWER[placed.side] if denied else placed.side)


def _probe(placed: Placed, photo: PhotoContext) -> Probe:
    """Which side is named first, or is asked about, is drawn apart from the truth."""
    named = "left" if photo.picker.draw(f"{placed.key} named") < 0.5 else "right"
    if (
        placed.checks
        and photo.recipe.variants.wordings > 1
        and photo.picker.draw(f"{placed.key} form") < 0.35
    ):
        wordings, answer = placed.checks(named), "yes" if named == placed.side else "no"
    else:
        wordings, answer = placed.choices(named, _OTHER_ANSWER[named]), placed.side
    variant = replace(flipped(Label.changed(_OTHER_ANSWER[answer])), kept=placed.objects)
    claims = Claims(ask=Ask.RELATION, target=Mention(placed.objects[0].name))
    return Probe(placed.key, wordings, (answer,), claims, [variant])
