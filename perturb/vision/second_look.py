"""A close look at what the whole-photo pass found doubtful. Most faint detections are not what they seem."""

from collections.abc import Iterable

from perturb.imaging.arrays import Rgb
from perturb.language.lexicon import Lexicon
from perturb.vision.detection import Detection, Detector, close_up, scores_at
from perturb.vision.layout import Layout

_MAX_LOOKS = 8
_NEAR_THE_BEST = 0.7
_AGREED = 1.2
_EDITABLE_AREA = 0.003


def confirmed(
    found: Iterable[Detection], image: Rgb, detector: Detector, lexicon: Lexicon, *, paired: bool = False
) -> list[Detection]:
    """The detections that are sure enough to edit. What a pair of detectors agree on needs no second look."""
    levels = detector.thresholds
    return [
        one
        for one in found
        if (paired and one.score >= _AGREED * levels.donor)
        or holds(one, image, detector, lexicon, levels.likely, 1.0)
    ]


def without_false_alarms(layout: Layout, image: Rgb) -> Layout:
    """Drop the detections that would block an edit and do not bear a second look. The rest stay."""
    if (detector := layout.detector) is None:
        return layout
    lexicon, likely = layout.lexicon, detector.thresholds.likely
    editable = {i.name for i in layout.instances if layout.share(i) >= _EDITABLE_AREA}
    kinds = [kind for kind in lexicon.entries.probed if any(lexicon.is_a(name, kind) for name in editable)]
    blocking = [
        detection
        for detection in layout.all_unmasked
        if detection.name in editable or (detection.score >= likely and lexicon.is_a(detection.name, *kinds))
        if detection.score
        < detector.thresholds.donor  # Close by, a cut-off car is less plain than in the street.
    ]
    # The classes with the largest objects come first: theirs are the edits most worth saving.
    blocking.sort(key=lambda detection: -layout.share_of(layout.matching(detection.name)))
    false = {
        detection
        for detection in blocking[:_MAX_LOOKS]
        if not holds(detection, image, detector, lexicon, detector.thresholds.close_up, _NEAR_THE_BEST)
    }
    detections = [detection for detection in layout.detections if detection not in false]
    return Layout(layout.size_wh, layout.instances, lexicon, detector, detections, false) if false else layout


def holds(
    found: Detection, image: Rgb, detector: Detector, lexicon: Lexicon, min_score: float, lead: float
) -> bool:
    """Whether, from close by, its class has `min_score` and `lead` times the best class's score."""
    names = sorted({*lexicon.detected, found.name})
    scores = scores_at(close_up(detector, image, found.box_xyxy, names), found.box_xyxy)
    return scores.get(found.name, 0.0) >= max(min_score, lead * max(scores.values(), default=0.0))
