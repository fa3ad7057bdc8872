"""Finding a photo's objects: from its annotations where it has them, and otherwise with the models."""

from collections.abc import Iterable
from dataclasses import replace

from perturb.core.errors import BadPhotoError
from perturb.core.records import Instance, Photo
from perturb.imaging.arrays import Rgb
from perturb.imaging.boxes import iou, padded, share_inside
from perturb.imaging.outlines import mask_box, to_rle
from perturb.imaging.shapes import instance_mask, union
from perturb.language.lexicon import Lexicon
from perturb.pipeline.class_regions import parted
from perturb.pipeline.components import Components
from perturb.planning.gqa.planner import ProgramPlanner
from perturb.planning.gqa.things import Things
from perturb.vision.detection import Detection, distinct_objects
from perturb.vision.layout import Layout
from perturb.vision.outlining import outlined, without_repeats
from perturb.vision.second_look import confirmed, without_false_alarms

_PHOTO_SIDE = 768
_MAX_OBJECTS = 24
_MIN_IN_FRAME = 0.8


def renamed(instances: Iterable[Instance], lexicon: Lexicon) -> list[Instance]:
    return [replace(instance, name=lexicon.class_of(instance.name)) for instance in instances]


def classes_to_mask(photo: Photo, wanted: frozenset[str], parts: Components) -> frozenset[str]:
    """Beside annotations, the detector supplies only the classes that the user named."""
    lexicon = parts.lexicon
    if photo.instances is None:
        return frozenset(filter(lexicon.stands_alone, wanted))
    marked = {*photo.annotated_classes, *(instance.name for instance in photo.instances)}
    return wanted & set(map(lexicon.class_of, parts.recipe.classes)) - set(map(lexicon.class_of, marked))


def perceive(image: Rgb, photo: Photo, wanted: frozenset[str], parts: Components) -> Layout:
    """`photo.instances` must be in the frame of `image`."""
    size_wh, checked = (image.shape[1], image.shape[0]), parts.planner.checked
    if isinstance(parts.planner, ProgramPlanner) and photo.instances is not None:
        return _perceive_graph(image, parts.planner.things(photo, size_wh), wanted, parts)
    instances = renamed(photo.instances or (), parts.lexicon)
    if not wanted:
        return Layout(size_wh, instances, parts.lexicon)
    given = _given(photo, size_wh, parts.lexicon)
    instances += [one for one in given if not any(_is_same(one, other) for other in instances)]
    to_mask = classes_to_mask(photo, wanted, parts)
    detector, detections = None, []
    if to_mask or checked:
        detector, detections = parts.detector, _detect(image, wanted | {one.name for one in given}, parts)
        instances = parted(instances, detections, detector.thresholds, size_wh)
        # Rival names take part, so that a cat is not masked as the dog that was asked for.
        candidates = (d for d in detections if d.name in to_mask or d.name in parts.lexicon.detected)
        fresh = [
            found
            for found in distinct_objects(candidates, detector.thresholds.sure, nested=True)[:_MAX_OBJECTS]
            if found.name in to_mask and not any(_is_same(found, one) for one in instances)
        ]
        if checked:
            fresh = confirmed(
                fresh, image, parts.detector, parts.lexicon, paired=parts.recipe.detector.paired
            )
        instances += [
            Instance(f"detected {n}", d.name, d.box_xyxy, score=d.score) for n, d in enumerate(fresh)
        ]
    drawn = {one.id: one for one in outlined(image, instances, lambda: parts.segmenter, parts.lexicon)}
    instances = [
        drawn.get(one.id) or replace(one, rough=True) for one in instances if checked or one.id in drawn
    ]
    layout = Layout(size_wh, without_repeats(instances, size_wh), parts.lexicon, detector, detections)
    return without_false_alarms(layout, image) if checked else layout


def known_layout(photo: Photo, size_wh: tuple[int, int], parts: Components) -> Layout:
    """The layout that annotations alone give, with no model run."""
    if isinstance(parts.planner, ProgramPlanner):
        wholes = [thing.whole for thing in parts.planner.things(photo, size_wh).maskable]
        return Layout(size_wh, wholes, parts.lexicon)
    return Layout(size_wh, renamed(photo.instances or (), parts.lexicon), parts.lexicon)


def _perceive_graph(image: Rgb, things: Things, wanted: frozenset[str], parts: Components) -> Layout:
    """Each thing's outline takes in those of its parts. One that the segmenter misses is left out."""
    size_wh = things.graph.size_wh
    if not wanted:
        return Layout(size_wh, (), parts.lexicon)
    members = [member for thing in things.maskable for member in thing.members]
    drawn = outlined(image, members, lambda: parts.segmenter, parts.lexicon, whole=False)
    masks = {one.id: instance_mask(one, size_wh) for one in drawn}
    instances = [
        replace(thing.whole, outline=to_rle(mask), box_xyxy=mask_box(mask))
        for thing in things.maskable
        if thing.whole.id in masks
        for mask in [union((masks[id_] for id_ in thing.ids if id_ in masks), image.shape)]
    ]
    return Layout(size_wh, instances, parts.lexicon, parts.detector, _detect(image, wanted, parts))


def _detect(image: Rgb, wanted: frozenset[str], parts: Components) -> list[Detection]:
    return parts.detector.detect(image, sorted({*wanted, *parts.lexicon.detected}), _PHOTO_SIDE)


def _given(photo: Photo, size_wh: tuple[int, int], lexicon: Lexicon) -> list[Instance]:
    """The boxes of the user's table, in pixels."""
    width, height = size_wh
    instances = []
    for index, given in enumerate(photo.given_boxes):
        x0, y0, x1, y1 = given.box_xyxy
        box = (x0 * width, y0 * height, x1 * width, y1 * height) if given.fractions else given.box_xyxy
        if share_inside(box, (0, 0, width, height)) < _MIN_IN_FRAME:
            raise BadPhotoError(
                f"The box of the {given.name}, {x0:g} {y0:g} {x1:g} {y1:g}, leaves the photo, "
                f"which is {width}x{height}. Correct it in the table."
            )
        instances.append(Instance(f"given {index}", lexicon.class_of(given.name), padded(box, 0, size_wh)))
    return instances


def _is_same(found: Detection | Instance, known: Instance) -> bool:
    """A box that a person typed is loose, so less overlap will do where the class agrees."""
    return iou(found.box_xyxy, known.box_xyxy) > (0.4 if found.name == known.name else 0.6)
