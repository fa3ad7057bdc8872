"""Loading the detector and the segmenter, behind a cache of their results on disk."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Any

from perturb.core.hashing import digest, sha256
from perturb.core.records import Box, Rle
from perturb.core.registry import DETECTORS, SEGMENTERS
from perturb.core.settings import Compute, DetectorSettings, Section, SegmenterSettings
from perturb.imaging.arrays import Mask, Rgb
from perturb.imaging.outlines import to_mask, to_rle
from perturb.store.folder import Folder
from perturb.vision.arithmetic import arithmetic
from perturb.vision.detection import Detection, Detector, Segmenter
from perturb.vision.scenery import Scenery, layer_digest
from perturb.vision.weights import made_once, model_revision


def cache_folder(compute: Compute) -> str:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return compute.cache or os.environ.get("PERTURB_CACHE") or str(home / "vqa-perturb")


def load_detector(settings: DetectorSettings, compute: Compute) -> Detector:
    """The detector that `settings.model` names. The results of one that has weights are kept on disk."""
    name, weights = DETECTORS.choose(settings.model)
    own = DetectorSettings(model=weights)
    detector: Detector = made_once(DETECTORS[name], own, compute)
    return (
        CachedDetector(detector, _Cache(DetectorSettings(model=settings.model), weights, compute))
        if weights
        else detector
    )


def load_segmenter(settings: SegmenterSettings, compute: Compute) -> Segmenter:
    name, weights = SEGMENTERS.choose(settings.model)
    segmenter: Segmenter = made_once(
        SEGMENTERS[name], settings.model_copy(update={"model": weights}), compute
    )
    return CachedSegmenter(segmenter, _Cache(settings, weights, compute)) if weights else segmenter


def load_scenery(model: str, compute: Compute) -> Callable[[Rgb], Scenery]:
    """A picture's scenery is rounded as the cache holds it, whether or not it comes from there."""
    results = _Cache(DetectorSettings(model=model), model, compute)

    def run(image: Rgb) -> list[Any]:
        from perturb.vision.patch_features import PatchFeatures

        features = made_once(PatchFeatures, DetectorSettings(model=model), compute)
        return [Scenery.of(features(image)).packed()]

    return lambda image: Scenery.unpacked(results.recall(image, layer_digest(), lambda: run(image))[0])


class _Cache:
    def __init__(self, settings: Section, weights: str, compute: Compute) -> None:
        self._settings, self._weights, self._compute = settings, weights, compute
        self._folder = Folder(cache_folder(compute)) / "perception"

    @cached_property
    def _identity(self) -> str:
        compute = arithmetic(self._compute), self._compute.threads
        return digest(model_revision(self._weights), self._settings.model_dump(), compute)

    def recall(self, image: Rgb, request: object, compute: Callable[[], list[Any]]) -> list[Any]:
        key = digest(self._identity, sha256(image.tobytes()), image.shape, request)
        name = f"{key[:2]}/{key}.json"
        with suppress(OSError, ValueError):
            return list(json.loads(self._folder.read(name)))
        result = compute()
        with suppress(OSError):  # A cache that cannot be written only costs time.
            self._folder.write(name, json.dumps(result).encode())
        return result


class CachedDetector:
    def __init__(self, detector: Detector, results: _Cache) -> None:
        self._detector, self._results = detector, results
        self.thresholds, self.knows = detector.thresholds, detector.knows

    def detect(self, image: Rgb, names: Sequence[str], long_side: int) -> list[Detection]:
        def run() -> list[Any]:
            return [astuple(found) for found in self._detector.detect(image, names, long_side)]

        recalled = self._results.recall(image, (list(names), long_side), run)
        return [Detection(name, tuple(box), score) for name, box, score in recalled]


class CachedSegmenter:
    def __init__(self, segmenter: Segmenter, results: _Cache) -> None:
        self._segmenter, self._results = segmenter, results

    def segment(self, image: Rgb, boxes_xyxy: Sequence[Box], *, whole: bool = False) -> list[Mask]:
        def run() -> list[Any]:
            return [to_rle(mask).counts for mask in self._segmenter.segment(image, boxes_xyxy, whole=whole)]

        size_wh = (image.shape[1], image.shape[0])
        recalled = self._results.recall(image, (list(boxes_xyxy), whole), run) if boxes_xyxy else []
        return [to_mask(Rle(size_wh, counts), size_wh) for counts in recalled]
