"""Scene graphs without training: names from an open-vocabulary detector, colours from pixels, and relations
from geometry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torchvision.ops import box_iou, nms

from perturb.imaging.arrays import Rgb
from perturb.imaging.boxes import iou
from perturb.language.lexicon_files import load_lexicon
from perturb.language.programs.vocabulary import Fit, Vocabulary
from perturb.sources.programs import RELATIONAL, SCENE, Op, Program
from perturb.vision.detection import Detection, Detector
from vqa_models.grm.colours import colours_in
from vqa_models.grm.geometry import relation_scores
from vqa_models.grm.graphs import Graphs
from vqa_models.grm.terms import Terms

_LONG_SIDE = 640
_MOST_OBJECTS = 64
_SAME_OBJECT_IOU = 0.6
# A closed-set score of 1 is this many times even odds. Its scores crowd toward 1, so the rest fall steeply.
_CERTAIN, _STEEPNESS = 4.0, 4
_VAGUE = 0.9


@dataclass(frozen=True, slots=True)
class _Seen:
    """A picture's graph without relations, and its columns."""

    names: Sequence[str]
    attributes: Sequence[str]
    graphs: Graphs


class OpenGraphs:
    """Every picture is searched for the lexicon's nouns, and again for any other name that a program has.

    A `closed` detector is surer of its few classes, and the open one tells their kinds apart.
    """

    def __init__(self, detector: Detector, lexicon: Vocabulary, closed: Detector | None = None) -> None:
        self._detector, self._lexicon, self._closed = detector, lexicon, closed
        self._classes = {name: lexicon.singular(name) for name in load_lexicon().detected}
        entries = lexicon.entries
        self._places = sorted({*entries.attribute_types["place"], *entries.attribute_types["room"]})
        self._names = sorted({*lexicon.nouns, *self._places} - {*entries.broad, *entries.anything})
        self._picture: Rgb | None = None
        self._found: list[Detection] = []
        self._seen: dict[tuple[str, ...], _Seen] = {}

    def of(self, image: Rgb, program: Program) -> tuple[Graphs, Terms]:
        """Questions about one picture should come together, with the same array."""
        if image is not self._picture:
            self._found, self._seen = self._detector.detect(image, self._names, _LONG_SIDE), {}
            self._found, self._picture = self._with_closed_set(image, self._found), image
        if (others := self._unknown_names(program)) not in self._seen:
            more = self._detector.detect(image, others, _LONG_SIDE) if others else []
            self._seen[others] = self._see(image, [*self._found, *more])
        seen = self._seen[others]
        relations = sorted({value for step in program if step.op in RELATIONAL for value in step.values})
        edges = torch.stack([relation_scores(one, seen.graphs.boxes[0]) for one in relations or [""]], 2)
        return replace(seen.graphs, relations=edges[None]), Terms(
            seen.names, seen.attributes, relations, self._lexicon
        )

    def _with_closed_set(self, image: Rgb, found: list[Detection]) -> list[Detection]:
        """Where it sees a person, the open detector's "man" and "boy" there rise, and keep their order."""
        if self._closed is None:
            return found
        found, levels = list(found), self._detector.thresholds
        for sure in self._closed.detect(image, list(self._classes), _LONG_SIDE):
            name, score = self._classes[sure.name], _CERTAIN * levels.even * sure.score**_STEEPNESS
            if score < levels.in_scene:
                continue
            kinds = [
                one
                for one in found
                if iou(one.box_xyxy, sure.box_xyxy) > _SAME_OBJECT_IOU and self._lexicon.is_a(one.name, name)
            ]
            narrower = [one for one in kinds if not self._lexicon.is_a(name, one.name)]
            best = max((one.score for one in (narrower if name == "person" else kinds)), default=0.0)
            found += (
                Detection(one.name, sure.box_xyxy, score * one.score / best) for one in narrower if best
            )
            found.append(Detection(name, sure.box_xyxy, score * (_VAGUE if best and narrower else 1)))
        return found

    def _unknown_names(self, program: Program) -> tuple[str, ...]:
        wanted = {step.name for step in program} - {"", SCENE}
        wanted |= {
            value for step in program if step.op is Op.CHOOSE and step.type == "name" for value in step.values
        }
        fit = self._lexicon.fit
        known = {
            name for name in wanted if any(fit(own, name) in (Fit.EXACT, Fit.CLOSE) for own in self._names)
        }
        return tuple(sorted(wanted - known))

    def _see(self, image: Rgb, found: Sequence[Detection]) -> _Seen:
        size = torch.tensor(image.shape[1::-1] * 2)
        boxes = torch.tensor([one.box_xyxy for one in found], dtype=torch.float32).reshape(-1, 4) / size
        scores = torch.tensor([one.score for one in found], dtype=torch.float32)
        nodes = boxes[nms(boxes, scores, _SAME_OBJECT_IOU)[:_MOST_OBJECTS]]
        names = sorted({one.name for one in found}) or [""]
        column = torch.tensor([names.index(one.name) for one in found], dtype=torch.long)
        shown = scores * (box_iou(nodes, boxes) > _SAME_OBJECT_IOU)
        raw = torch.zeros(len(nodes), len(names)).scatter_reduce(1, column.expand_as(shown), shown, "amax")
        # A name that is far behind the box's best is a rival reading of it, however high its own score.
        lead = raw / raw.amax(1, keepdim=True).clamp(min=1e-9)
        named = raw**2 / (raw**2 + self._detector.thresholds.even**2) * lead.sqrt()

        nodes = torch.cat([torch.tensor([[0.0, 0, 1, 1]]), nodes])
        named = torch.cat([torch.zeros(1, len(names)), named])
        shares = [colours_in(image, box) for box in (nodes * size).tolist()]
        colours = torch.tensor([list(one.values()) for one in shares]) ** 0.5
        places = [name for name in names if name in self._places]
        setting = torch.zeros(len(nodes), len(places))
        setting[0] = named.amax(0)[[names.index(place) for place in places]]
        present, attributes = torch.ones(1, len(nodes), dtype=torch.bool), torch.cat([colours, setting], 1)
        graphs = Graphs(nodes[None], present, named[None], attributes[None], torch.empty(0))
        return _Seen(names, [*shares[0], *places], graphs)
