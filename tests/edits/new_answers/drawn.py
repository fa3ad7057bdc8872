"""The drawn photo's things, and ways to read the rows built from it."""

from collections import Counter

from perturb.imaging.colours import colouring
from tests import toys

RED, GREEN, BLUE, YELLOW = (200, 0, 0), (0, 200, 0), (0, 0, 200), (200, 200, 0)
BUS, DOG = ("bus", (10, 100, 120, 170)), ("dog", (230, 120, 290, 170))


def edited(result, split):
    return [row for row in result.rows if row.split == split]


def changed(result, split):
    return [row for row in edited(result, split) if row.expect == "changed"]


def counted(row):
    return Counter(one.name for one in toys.ColourDetector().detect(toys.pixels(row.image), toys.COLOURS, 0))


def colour_in(row, box):
    return colouring(toys.pixels(row.image), toys.figure(box)).name
