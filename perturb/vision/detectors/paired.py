"""A closed-set detector and an open-vocabulary one, heard as one."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from perturb.imaging.arrays import Rgb
from perturb.imaging.boxes import iou
from perturb.vision.detection import Detection, Detector, scores_at

_CLOSED_WEIGHT = 0.6
_CERTAIN = 1.8  # What a closed-set score of 1 is worth, in the open detector's highest thresholds.


class Paired:
    """Either can put a thing's absence in doubt. To be beyond doubt that it is there, both must see it.

    Scores are on the open detector's scale, and it alone speaks for the names that the other does not know.
    """

    def __init__(self, closed: Detector, open_: Detector) -> None:
        self._closed, self._open = closed, open_
        self.thresholds = open_.thresholds

    def knows(self, name: str) -> bool:
        return self._open.knows(name) or self._closed.knows(name)

    def detect(self, image: Rgb, names: Sequence[str], long_side: int) -> list[Detection]:
        shared, opens = list(filter(self._closed.knows, names)), self._open.detect(image, names, long_side)
        closeds = self._closed.detect(image, shared, long_side) if shared else []
        found = [
            self._joint(one, self._converted(one.score), scores_at(opens, one.box_xyxy).get(one.name, 0.0))
            for one in closeds
        ]
        for one in opens:
            if one.name not in shared:
                found.append(one)
            elif not any(c.name == one.name and iou(c.box_xyxy, one.box_xyxy) >= 0.5 for c in closeds):
                found.append(self._joint(one, 0.0, one.score))
        return sorted(found, key=lambda one: -one.score)

    def _converted(self, score: float) -> float:
        """A closed-set score on the open scale: each threshold stays the threshold that it was."""
        own, common = astuple(self._closed.thresholds), astuple(self.thresholds)
        return float(np.interp(score, (0, *own, 1), (0, *common, _CERTAIN * common[-1])))

    def _joint(self, found: Detection, closed: float, open_: float) -> Detection:
        levels = self.thresholds
        if not self._open.knows(found.name):
            return replace(found, score=round(closed, 4))
        belief = _CLOSED_WEIGHT * closed + (1 - _CLOSED_WEIGHT) * open_
        if min(closed, open_) < levels.close_up:
            belief = min(belief, levels.sure)
        doubt = min(max(closed, open_), levels.likely)
        return replace(found, score=round(max(belief, doubt), 4))
