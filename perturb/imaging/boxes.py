"""Geometry of `(x0, y0, x1, y1)` boxes."""

from perturb.core.records import Box


def viewing_scale(size_wh: tuple[int, int]) -> float:
    """Viewers see a large photo scaled down, so blur is judged as at 640 px."""
    return min(1.0, 640 / max(size_wh))


def box_area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def intersection(a: Box, b: Box) -> float:
    return box_area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def iou(a: Box, b: Box) -> float:
    shared = intersection(a, b)
    return shared / (box_area(a) + box_area(b) - shared) if shared else 0.0


def share_inside(inner: Box, outer: Box) -> float:
    shared = intersection(inner, outer)
    return shared / box_area(inner) if shared else 0.0


def flipped_box(box: Box, width: float) -> Box:
    return (width - box[2], box[1], width - box[0], box[3])


def padded(box: Box, margin: float, size_wh: tuple[int, int]) -> tuple[int, int, int, int]:
    """Grown by `margin` pixels on every side, and cut to whole pixels of the frame."""
    return (
        max(0, int(box[0] - margin)),
        max(0, int(box[1] - margin)),
        min(size_wh[0], int(box[2] + margin) + 1),
        min(size_wh[1], int(box[3] + margin) + 1),
    )


def stand_in(place: Box, object_wh: tuple[int, int], size_wh: tuple[int, int], *, slack: float = 1.15) -> Box:
    """Where an object goes to stand in `place`: on its base line, unstretched, inside the frame.

    It may overhang the place by `slack` on one axis, but never has a larger box.
    """
    width, height = object_wh
    scale = min(
        min(slack * (place[2] - place[0]), size_wh[0]) / width,
        min(slack * (place[3] - place[1]), size_wh[1]) / height,
        (box_area(place) / (width * height)) ** 0.5,
    )
    new_width, new_height = max(1, round(width * scale)), max(1, round(height * scale))
    left = min(max(0, round((place[0] + place[2] - new_width) / 2)), size_wh[0] - new_width)
    top = min(max(0, round(place[3] - new_height)), size_wh[1] - new_height)
    return (left, top, left + new_width, top + new_height)
