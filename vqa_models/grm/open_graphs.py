"""Scene graphs without training: names and attributes from an open-vocabulary detector, colours from that
and the pixels, and relations from geometry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torchvision.ops import box_iou, nms

from perturb.imaging.arrays import Rgb
from perturb.imaging.boxes import iou
from perturb.language.lexicon_files import load_lexicon
from perturb.language.programs.vocabulary import Fit, Vocabulary
from perturb.sources.programs import RELATIONAL, SCENE, Op, Program, name_at
from perturb.vision.detection import Detection, Detector
from vqa_models.grm.colours import colours_in
from vqa_models.grm.common_sense import common_sense
from vqa_models.grm.geometry import relation_scores
from vqa_models.grm.graphs import Graphs
from vqa_models.grm.looks import Describer
from vqa_models.grm.terms import Terms

_LONG_SIDE = 640
_MOST_OBJECTS = 64
_SAME_OBJECT_IOU = 0.6
# A closed-set score of 1 is this many times even odds. Its scores crowd toward 1, so the rest fall steeply.
_CERTAIN, _STEEPNESS = 4.0, 4
_VAGUE = 0.9
_UNSEEN_COLOUR = 0.02  # The share that a colour is granted where no pixel has it.
_TELLS_OF_PLACE = 0.5
_SHARPER = 2  # Phrases that differ by a word get much the same odds.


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

    def __init__(self, detector: Describer, lexicon: Vocabulary, closed: Detector | None = None) -> None:
        self._detector, self._closed, self._sense = detector, closed, common_sense()
        self._lexicon = self._sense.added_to(lexicon)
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
        guessed = self._guessed(image, seen.graphs.boxes[0], program)
        guessed = {value: scores for value, scores in guessed.items() if value not in seen.attributes}
        attributes = torch.cat([seen.graphs.attributes[0], *(one[:, None] for one in guessed.values())], 1)
        graphs = replace(seen.graphs, attributes=attributes[None], relations=edges[None])
        return graphs, Terms(seen.names, [*seen.attributes, *guessed], relations, self._lexicon)

    def _guessed(self, image: Rgb, boxes: Tensor, program: Program) -> dict[str, Tensor]:
        """Each node's score for the attributes that the program asks about, other than colours and places."""
        guessed: dict[str, Tensor] = {}
        for step in program:
            if step.op in (Op.FILTER, Op.VERIFY, Op.CHOOSE, Op.QUERY):
                types = {step.type} if step.type else set().union(*map(self._lexicon.types_of, step.values))
                if type_ := next((one for one in self._sense.attributes if one in types), None):
                    values = list(dict.fromkeys([*step.values, *self._sense.attributes[type_]]))
                    name = name_at(step, program)
                    name = "sky" if type_ == "weather" else "thing" if name in (SCENE, "_") else name
                    odds = self._fits(image, boxes, [f"{value} {name}" for value in values])
                    guessed |= zip(values, _beside_best(_SHARPER * odds).T, strict=True)
        return guessed

    def _fits(self, image: Rgb, boxes: Tensor, phrases: Sequence[str]) -> Tensor:
        return self._detector.fits(image, boxes * torch.tensor(image.shape[1::-1] * 2), phrases, _LONG_SIDE)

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
        names = sorted({*(one.name for one in found), *self._sense.people})
        column = torch.tensor([names.index(one.name) for one in found], dtype=torch.long)
        shown = scores * (box_iou(nodes, boxes) > _SAME_OBJECT_IOU)
        raw = torch.zeros(len(nodes), len(names)).scatter_reduce(1, column.expand_as(shown), shown, "amax")
        # A name that is far behind the box's best is a rival reading of it, however high its own score.
        lead = raw / raw.amax(1, keepdim=True).clamp(min=1e-9)
        named = raw**2 / (raw**2 + self._detector.thresholds.even**2) * lead.sqrt()

        nodes = torch.cat([torch.tensor([[0.0, 0, 1, 1]]), nodes])
        named = torch.cat([torch.zeros(1, len(names)), named])
        people = [names.index(one) for one in self._sense.people]
        is_person = named[:, [self._lexicon.is_a(name, "person") for name in names]].amax(1, keepdim=True)
        named[:, people] = is_person * _beside_best(_SHARPER * self._fits(image, nodes, self._sense.people))

        shares = [colours_in(image, box) for box in (nodes * size).tolist()]
        pixels = torch.tensor([list(one.values()) for one in shares]) + _UNSEEN_COLOUR
        colours = _beside_best(pixels.log() + self._fits(image, nodes, [f"{one} thing" for one in shares[0]]))
        places = self._likely_places(dict(zip(names, named.amax(0).tolist(), strict=True)))
        setting = torch.zeros(len(nodes), len(places))
        setting[0] = torch.tensor(list(places.values()))
        present, attributes = (
            torch.ones(1, len(nodes), dtype=torch.bool),
            torch.cat([colours**0.5, setting], 1),
        )
        graphs = Graphs(nodes[None], present, named[None], attributes[None], torch.empty(0))
        return _Seen(names, [*shares[0], *places], graphs)

    def _likely_places(self, seen: dict[str, float]) -> dict[str, float]:
        places = {name: score for name, score in seen.items() if name in self._places}
        for place, things in self._sense.places.items():
            told = sum(
                max((seen[one] for one in seen if self._lexicon.is_a(one, thing)), default=0)
                for thing in things
            )
            places[place] = places.get(place, 0) + _TELLS_OF_PLACE * told
        most = max(1, *places.values())
        return {place: score / most for place, score in places.items()}


def _beside_best(log_odds: Tensor) -> Tensor:
    """Each row's odds as a share of its highest."""
    return (log_odds - log_odds.amax(1, keepdim=True)).exp()
