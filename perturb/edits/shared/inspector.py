"""The checks that edits share: that a hole is well filled, and that an object is still recognised."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from perturb.banks.vetting import on_grey
from perturb.core.records import Box, Instance, Objects
from perturb.core.rejects import Reason
from perturb.edits.shared.canvas import Canvas, Picture, PlainFill
from perturb.edits.shared.sites import DECOY, Site
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.boxes import intersection, iou, share_inside
from perturb.imaging.measures import edge_contrast, is_blank, outline_kept, share_unchanged
from perturb.imaging.shapes import share_covered, union
from perturb.vision.detection import Detection, Detector, close_up, scores_at

MIN_CONTRAST = 0.45
_MIN_INTACT = 0.85
_MIN_PASTED_AREA = 0.006
_SMALL_AREA = 0.02
_IN_THE_FILL = 0.4
_MAX_OUTLINE = 0.55
_SPECK = 0.003  # A detector sees cups and phones in any clutter of this size.


@dataclass(frozen=True, slots=True)
class Check:
    """One measure of a picture. A row stores its value, or becomes a reject with `reason` if it failed."""

    name: str
    value: float
    passed: bool
    reason: Reason


class Inspector:
    """Measures one photo's pictures. With `plain_fill`, the inpainter itself paints flat colour."""

    def __init__(self, canvas: Canvas, detector: Detector, *, plain_fill: bool = False) -> None:
        self.canvas, self.thresholds = canvas, detector.thresholds
        self._layout, self._detector, self._plain_fill = canvas.layout, detector, plain_fill
        self._seen = cache(self._look_around)
        self.score_out_of_context = cache(self._score_out_of_context)

    def intact(self, kept: Objects, picture: Picture, removed: Objects = ()) -> Iterator[Check]:
        """The kept objects are hardly touched, but for where the `removed` ones lay over them."""
        if kept:
            gone = self.canvas.union(removed)
            intact = min(1 - share_covered(self.canvas.mask(one) & ~gone, picture.mask) for one in kept)
            yield Check("kept_intact", intact, intact >= _MIN_INTACT, Reason.KEPT_DAMAGED)

    def hole(
        self,
        site: Site,
        plain: PlainFill | None = None,
        *,
        decoy: bool = False,
        class_stays: bool = False,
        covered: Picture | None = None,
        traces: Objects = (),
        attempt: int = 0,
    ) -> Iterator[Check]:
        """The fill is not blank, holds no new object, and has neither a part nor the shape of the targets.

        If their class is put back, no label says that it is gone, so one seen apart from them does no harm.
        `covered` is the picture in which something is pasted over the fill.
        """
        emptied = self.canvas.emptied((*site.removed, *traces), plain, attempt)
        plainly = plain or self._plain_fill
        blank = not plainly and is_blank(emptied.image, emptied.hole)
        yield Check("fill_blank", float(blank), not blank, Reason.BAD_FILL)
        if not decoy:
            same = max(
                share_unchanged(self.canvas.photo, emptied.image, self.canvas.mask(t)) for t in site.targets
            )
            yield Check("fill_unchanged", same, same < 0.6, Reason.BAD_FILL)
        if not (plainly or covered):
            outline = max(
                outline_kept(emptied.image, self.canvas.mask(t), emptied.hole) for t in site.targets
            )
            yield Check("fill_outline", outline, outline <= _MAX_OUTLINE, Reason.BAD_FILL)
        around = self._seen(site, traces, plain, attempt)
        if not decoy:
            seen = [one for one in around if self._is_leftover(one, site)]
            if class_stays:
                seen = [
                    one for one in seen if any(intersection(one.box_xyxy, t.box_xyxy) for t in site.targets)
                ]
            score = max((one.score for one in seen), default=0.0)
            yield Check("leftover_score", score, score <= self.thresholds.visible, Reason.STILL_DETECTED)
        bare = emptied.hole & ~union(
            (one.shown for one in (covered.pasted if covered else ())), emptied.hole.shape
        )
        score = max((one.score for one in around if self._is_new(one, bare, site)), default=0.0)
        yield Check("new_object_score", score, score < self.thresholds.likely, Reason.BAD_FILL)

    def pasted(self, picture: Picture) -> Iterator[Check]:
        """What was pasted is large enough, stands out, and is recognised where it is."""
        largest = max(picture.pasted, key=lambda pasted: pasted.area)
        area = float(largest.shown.mean())
        yield Check("pasted_area", area, area >= _MIN_PASTED_AREA, Reason.NOT_VISIBLE)
        contrast = min(edge_contrast(picture.image, pasted.shown) for pasted in picture.pasted)
        yield Check("edge_contrast", contrast, contrast >= MIN_CONTRAST, Reason.NOT_VISIBLE)
        score = self.recognition(picture.image, largest.name, largest.box_xyxy, ())
        # The detector looks from close by, but a viewer must notice a small thing in the whole photo.
        needed = self.thresholds.pasted if area >= _SMALL_AREA else self.thresholds.donor
        yield Check("pasted_score", score, score >= needed, Reason.NOT_VISIBLE)

    def _look_around(
        self, site: Site, traces: Objects, plain: PlainFill | None, attempt: int
    ) -> list[Detection]:
        image = self.canvas.emptied((*site.removed, *traces), plain, attempt).image
        lexicon = self._layout.lexicon
        names = sorted({*lexicon.detected, *(one.name for one in site.targets)} - {DECOY})
        return [
            found for one in site.targets for found in close_up(self._detector, image, one.box_xyxy, names)
        ]

    def _is_leftover(self, found: Detection, site: Site) -> bool:
        """The removed class, and not explained by one that was meant to stay."""
        staying = [i for i in self._layout.instances if i not in site.removed]
        return (
            any(found.name == target.name for target in site.targets)
            and not any(
                share_inside(found.box_xyxy, i.box_xyxy) > 0.6 for i in staying if i.name == found.name
            )
            and not any(iou(found.box_xyxy, i.box_xyxy) > 0.6 for i in staying)
        )

    def _is_new(self, found: Detection, fill: Mask, site: Site) -> bool:
        """It lies in the fill, and is no table or other object that the fill only completes."""
        box = self.canvas.mask(Instance("", found.name, found.box_xyxy))
        return (
            share_covered(box, fill) >= _IN_THE_FILL
            and (found.score > self.thresholds.likely or box.mean() >= _SPECK)
            and not self._layout.lexicon.is_support(found.name)
            and not any(
                iou(found.box_xyxy, i.box_xyxy) > 0.5 for i in self._layout.instances if i not in site.removed
            )
            and not self._was_there(found, site)
        )

    def _was_there(self, found: Detection, site: Site) -> bool:
        """The detector saw the same thing in the same place before the edit, and it is no removed one."""
        return all(iou(found.box_xyxy, one.box_xyxy) < 0.5 for one in site.removed) and any(
            one.name == found.name and iou(one.box_xyxy, found.box_xyxy) > 0.5
            for one in self._layout.all_unmasked
        )

    def _score_out_of_context(self, keep: Objects, instance: Instance) -> float:
        alone = on_grey(self.canvas.photo, self.canvas.union(keep))
        return self.recognition(alone, instance.name, instance.box_xyxy, keep)

    def recognition(self, image: Rgb, name: str, box: Box, company: Objects) -> float:
        """The class's score for the object in `box`, or 0 when another class fits it better."""
        lexicon = self._layout.lexicon
        scores = scores_at(close_up(self._detector, image, box, sorted({*lexicon.detected, name})), box)
        # A rider shares a box with the mount, and a dish with its food.
        neighbours = {i.name for i in company if iou(i.box_xyxy, box) > 0.3}
        rivals = [
            s for other, s in scores.items() if not lexicon.may_be(other, name) and other not in neighbours
        ]
        score = scores.get(name, 0.0)
        return score if score >= max(rivals, default=0.0) else 0.0
