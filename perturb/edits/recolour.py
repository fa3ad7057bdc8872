"""The recolouring of what a question asks the colour of, or of an object whose colour does not matter."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from perturb.core.records import Instance, Objects, Question
from perturb.core.rejects import Reason, Refusal
from perturb.core.splits import SplitInfo
from perturb.edits.shared.canvas import Canvas, Picture
from perturb.edits.shared.coloured import Coloured, asked_about, coloured_things, is_worn
from perturb.edits.shared.edit import Edit, Effect, Label, Perturbation, PhotoContext, Probe, Variant
from perturb.edits.shared.grounding import confirm_in_part, involved
from perturb.edits.shared.inspector import Check, Inspector
from perturb.edits.shared.patched import by_its_colour
from perturb.imaging import colours
from perturb.imaging.boxes import intersection
from perturb.imaging.colours import basic_colour
from perturb.imaging.measures import around
from perturb.imaging.repaint import paintable, repainted
from perturb.imaging.shapes import grown
from perturb.language import probe_wording
from perturb.language.claims import Ask, Claims, ColourAsk, Mention
from perturb.vision.layout import Layout

# Each is drawn with this handicap, since few real things are purple.
_NEW_COLOURS = {"red": 0.0, "blue": 0.0, "green": 0.1, "yellow": 0.2, "orange": 0.3, "purple": 0.45}
_CONFUSED = [
    {"red", "orange", "pink", "brown"},
    {"orange", "yellow", "brown"},
    {"purple", "pink"},
    {"purple", "blue"},
    {"gray", "white"},
    {"gray", "black"},
]
_LIGHT = ("yellow", "orange", "white")  # On a dark thing these need so much gain that its noise shows.
_MAX_OLD_LEFT = 0.12
_PROBES = 2
_MOST_OTHERS = 7


class Recolour(Perturbation):
    """The control repaints the same pixels in the colour that they had."""

    info = SplitInfo("Changing an object's colour", "the colours of things", "control_repaint")
    in_dialogs, changes_answers, segments, probe_priority = True, True, True, 1

    def plan(self, claims: Claims, photo: PhotoContext) -> Sequence[Variant] | Refusal:
        return self._plan(claims, photo, ())

    def plan_words(
        self, question: Question, claims: Claims | None, photo: PhotoContext
    ) -> Sequence[Variant] | Refusal | None:
        options = [option.strip().lower() for option in question.options]
        return self._plan(claims, photo, options) if claims else None

    def _plan(self, claims: Claims, photo: PhotoContext, options: Collection[str]) -> list[Variant] | Refusal:
        if photo.picker.greyscale or claims.colour_words is None:
            return Refusal(
                Reason.NO_PLAIN_COLOUR, "the photo has no colours" if photo.picker.greyscale else ""
            )
        ask, changing = claims.colour_ask, None
        if ask and not ask.second:
            thing = asked_about(claims, ask.stated, photo)
            changing = thing if isinstance(thing, Refusal) else _changing(thing, claims, ask, photo, options)
        keeping = _keeping(claims, photo)
        variants = [one for planned in (changing, keeping) if isinstance(planned, list) for one in planned]
        return variants or changing or keeping

    def spares(self, claims: Claims, photo: PhotoContext) -> Iterator[Variant]:
        """The patches of the stated colour, in a thing that has other colours too, or has no outline."""
        if not (ask := claims.colour_ask) or photo.picker.greyscale:
            return
        for stated, other in ((ask.stated, ask.second), (ask.second, ask.stated)):
            if stated and isinstance(thing := by_its_colour(claims, stated, other, photo), Coloured):
                variants = _changing(thing, claims, replace(ask, stated=stated, second=other), photo, ())
                yield from () if isinstance(variants, Refusal) else variants

    def own_probes(self, photo: PhotoContext) -> Iterator[Probe]:
        """What colour a thing is, where that is plain, or else whether there is one in some new colour."""
        named = set(map(photo.layout.lexicon.class_of, photo.recipe.classes))
        things = (thing for thing in coloured_things(photo) if thing.name in named or not named)
        probes = (_what_colour(one, photo) or _any_in_colour(one, photo) for one in things)
        keys = set()
        for probe in filter(None, probes):
            if probe.key not in keys:
                keys.add(probe.key)
                yield probe
            if len(keys) == _PROBES:
                return


@dataclass(frozen=True)
class Repaint(Edit):
    """The objects' main colour, `old`, becomes `new`. Where the two are the same it is the control."""

    objects: Objects
    old: str
    new: str
    against_nature: bool = False

    @property
    def kind(self) -> str:
        return "repaint" if self.new == self.old else "recolour"

    @property
    def effect(self) -> Effect:
        same = self.new == self.old
        new = None if same else self.new
        return Effect(self.objects, may_add=frozenset(), keeps_setting=True, keeps_looks=same, new_colour=new)

    def columns(self) -> Mapping[str, Any]:
        return {"old_colour": self.old, "new_colour": self.new, "against_nature": self.against_nature}

    def variant(self, label: Label | None, kept: Objects) -> Variant:
        return Variant(self, label, kept, Repaint(self.objects, self.old, self.old))

    def paint(self, canvas: Canvas) -> Picture:
        image, layout = canvas.photo.copy(), canvas.layout
        sighted = [Instance("", "person", one.box_xyxy) for one in layout.unmasked("person", 0.0)]
        people = grown(canvas.union((*layout.matching("person"), *sighted)), 3)
        for mask in map(canvas.mask, self.objects):
            window = around(mask, 6 * colours.edge_reach(mask))
            before, old = np.ascontiguousarray(canvas.photo[window]), colours.colouring(canvas.photo, mask)
            skin = (colours.skin_around(before, mask[window]) & people[window]).astype(np.float32)
            weight = paintable(before, mask[window], old) * (1 - np.maximum(skin, cv2.blur(skin, (3, 3))))
            painted = (weight > 0.01)[..., None]
            image[window] = np.where(
                painted,
                repainted(before, weight, old, None if self.new == self.old else self.new),
                image[window],
            )
        return Picture(image, (image != canvas.photo).any(axis=2))

    def checks(self, picture: Picture, inspector: Inspector) -> Iterator[Check]:
        """Each object had the stated colour, has the new one as plainly, and is still what it was."""
        photo, changed = inspector.canvas.photo, self.new != self.old
        masks = list(map(inspector.canvas.mask, self.objects))
        before, after = (
            [colours.colouring(image, mask) for mask in masks] for image in (photo, picture.image)
        )
        had = min(one.share * one.could_be(self.old) for one in before)
        yield Check("old_colour_share", had, had > 0, Reason.BAD_COLOUR)
        has = min(one.share * (one.name == self.new if changed else one.could_be(self.old)) for one in after)
        yield Check("new_colour_share", has, has >= 0.8 * had, Reason.BAD_COLOUR)
        if changed:
            left = max(
                colours.share_in_colour(picture.image, mask, old) / max(old.share, 0.01)
                for mask, old in zip(masks, before, strict=True)
            )
            yield Check("old_colour_left", left, left <= _MAX_OLD_LEFT, Reason.BAD_COLOUR)
        largest = max(self.objects, key=inspector.canvas.layout.share)
        lexicon = inspector.canvas.layout.lexicon
        if changed and lexicon.natural_colours(largest.name) and not lexicon.is_scenery(largest.name):
            score = inspector.recognition(picture.image, largest.name, largest.box_xyxy, ())
            yield Check("kept_score", score, score >= inspector.thresholds.visible, Reason.NOT_VISIBLE)

    def kept_checks(self, picture: Picture, inspector: Inspector, kept: Objects) -> Iterator[Check]:
        """What is repainted, and whoever wears it, is meant to change."""
        apart = (
            one for one in kept if not any(intersection(one.box_xyxy, own.box_xyxy) for own in self.objects)
        )
        return inspector.intact(tuple(apart), picture)

    def objection(self, claims: Claims, in_context: Claims, photo: PhotoContext) -> Refusal | None:
        if self.new == self.old or _is_idle(self, claims, photo.layout):
            return None
        return Refusal(Reason.NEEDS_OLD_LOOKS)


def colour_label(colour: str, second: str | None = None) -> Label:
    if second:
        return Label.changed(f"{colour} and {second}", f"{second} and {colour}")
    shades = [
        f"{shade} {colour}" for shade in ("light", "dark", "bright") if colour not in ("black", "white")
    ]
    return Label.changed(colour, *shades)


def repaints(thing: Coloured, photo: PhotoContext, among: Collection[str] = ()) -> list[Repaint]:
    """In colours that nobody would take for the old one. One that nature does not give comes second."""
    lexicon = photo.layout.lexicon
    natural = lexicon.natural_colours(thing.name)
    alive = lexicon.is_a(thing.name, "animal") and bool(natural)
    candidates = [
        new
        for new in sorted(
            {*natural, *(() if alive else _NEW_COLOURS)},
            key=lambda new: photo.picker.draw(thing.name + new) + _NEW_COLOURS.get(new, 0),
        )
        if new not in thing.names
        and (new in among or not among)
        and not any({new, old} <= group for group in _CONFUSED for old in thing.names)
        and not (new in _LIGHT and thing.dark)
        and new != "black"  # It would lose the shading, and make every light patch a second colour.
        and not (new == "orange" and natural)  # An orange apple is an orange.
    ]
    usual = [Repaint(thing.objects, thing.colour, new) for new in candidates if new in natural or not natural]
    # Only a thing that had its usual colour can tempt a model to give that.
    odd = [
        Repaint(thing.objects, thing.colour, new, True)
        for new in candidates
        if natural and new not in natural
    ]
    return [*usual[:1], *(odd[:1] if thing.colour in natural else ()), *usual[1:]]


def _what_colour(thing: Coloured, photo: PhotoContext) -> Probe | None:
    if not (thing.plain and thing.phrase and (edits := repaints(thing, photo))):
        return None
    plural = len(thing.objects) > 1 or thing.name in ("pants", "shorts")
    return Probe(
        f"color-{thing.name}",
        probe_wording.what_colour(thing.phrase, plural=plural),
        colour_label(thing.colour).answers,
        Claims(ask=Ask.ATTRIBUTE, target=Mention(thing.name)),
        [edit.variant(colour_label(edit.new), ()) for edit in edits[: photo.recipe.variants.colours]],
    )


def _any_in_colour(thing: Coloured, photo: PhotoContext) -> Probe | None:
    """It needs no sure name for the old colour, nor for a garment, and other instances do no harm."""
    layout, worn = photo.layout, is_worn(thing.name, photo)
    if not (worn or photo.details.is_recognised(thing.objects[0], layout)):
        return None
    related = layout.lexicon.related("person" if worn else thing.name)
    others = tuple(one for one in layout.instances if one.name in related)
    if len(others) > _MOST_OTHERS or any(one.crowd for one in others):
        return None  # Somebody in a crowd wears every colour.
    others += tuple(
        Instance("", one.name, one.box_xyxy) for one in layout.all_unmasked if one.name in related
    )
    fresh = (
        edit
        for edit in repaints(thing, photo)
        # Denim and navy are called blue where the pixels are grey, and orange cloth is taken for skin.
        if not (worn and edit.new in ("blue", "orange")) and not photo.details.shows_colour(others, edit.new)
    )
    if not (edit := next(fresh, None)):
        return None
    return Probe(
        f"any-{edit.new}-{'clothes' if worn else thing.name}",
        probe_wording.anybody_in(edit.new)
        if worn
        else probe_wording.is_there(thing.name, layout.lexicon, edit.new),
        ("no",),
        Claims(ask=Ask.EXISTENCE, target=Mention(thing.name), denied=True),
        [edit.variant(Label.changed("yes"), ())],
    )


def _changing(
    thing: Coloured, claims: Claims, ask: ColourAsk, photo: PhotoContext, options: Collection[str]
) -> list[Variant] | Refusal:
    offered = [basic_colour(word) for word in ask.offered]
    taken = set(map(basic_colour, claims.colour_words or ()))
    answer: str | None
    if claims.yes_or_no and not claims.denied:
        edits, answer = [edit for edit in repaints(thing, photo) if edit.new not in taken], "no"
    elif offered:
        edits, answer = repaints(thing, photo, offered), "yes" if claims.yes_or_no else None
        edits = [edit for edit in edits if edit.new in ask.offered]  # Blue need not be navy.
    else:
        # A colour that is among the options leaves them as they are.
        edits = (options and repaints(thing, photo, options)) or repaints(thing, photo)
        edits, answer = [edit for edit in edits if edit.new not in taken], None
    variants = [
        edit.variant(Label.changed(answer) if answer else colour_label(edit.new, ask.second), ())
        for edit in edits
    ]
    return variants[: photo.recipe.variants.colours] or Refusal(
        Reason.NO_PLAIN_COLOUR, "no new colour would suit"
    )


def _keeping(claims: Claims, photo: PhotoContext) -> list[Variant] | Refusal:
    if claims.rests_on_unnamed:
        return Refusal(Reason.ASKS_ABOUT_SETTING, "any object could be the evidence")
    if isinstance(found := photo.plan(confirm_in_part, claims), Refusal):
        return found
    # What the question is about must stay easy to know, and a blue toilet could pass for a bucket.
    needed = involved(claims, photo.layout.lexicon)
    for thing in coloured_things(photo):
        # A tint looks less real, and is worth that only where it changes an answer.
        if thing.name in needed or thing.colour in ("white", "gray"):
            continue
        for edit in repaints(thing, photo):
            if not edit.against_nature and _is_idle(edit, claims, photo.layout):
                return [edit.variant(None, found.objects)]
    return Refusal(Reason.NO_PLAIN_COLOUR)


def _is_idle(edit: Repaint, claims: Claims, layout: Layout) -> bool:
    """Whether the answer is free of this colour, as "Is there a bus?" is and "Is it a taxi?" is not."""
    lexicon, name = layout.lexicon, edit.objects[0].name
    if claims.colour_words is None or {edit.old, edit.new} & set(map(basic_colour, claims.colour_words)):
        return False
    if claims.rests_on_unnamed or "object" in claims.names:
        return False
    if claims.ask is Ask.IDENTITY and claims.kind in (None, "object") and claims.colour_words:
        return False
    worn = "person" in lexicon.hosts_of(name)
    if name not in involved(claims, lexicon):
        # A referee or a bride is told by clothes, and so is whatever a question says of somebody's looks.
        roles = {one for one in claims.names if lexicon.is_a(one, "person")} - {
            "person",
            "man",
            "woman",
            "child",
            "boy",
            "girl",
        }
        clothed = any(lexicon.is_a(one, "clothing") for one in claims.names)
        subjects = claims.names if claims.ask is Ask.OTHER else [claims.target.name]
        described = claims.needs_looks and any(lexicon.may_be(one, "person") for one in subjects)
        return not (worn and (roles or clothed or described))
    narrower = any(
        one != name and one in lexicon.related(name) - lexicon.kinds_of(name) for one in claims.names
    )
    return not (claims.needs_looks or claims.colour_words or narrower or lexicon.natural_colours(name))
