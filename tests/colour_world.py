"""A tiny dataset whose pictures can be read exactly, and models whose scores can be foretold.

The left half of a picture is the animal and the right half its scene, each a flat colour.
"""

import io

from PIL import Image

from tests.datasets import make_row

ANIMALS = {"dog": (200, 0, 0), "cat": (0, 200, 0)}
HOME = {"dog": (0, 0, 200), "cat": (200, 200, 0)}


def picture(animal, scene_of, tint=0):
    image = Image.new("RGB", (8, 4), HOME[scene_of])
    image.paste(ANIMALS[animal], (0, 0, 4, 4))
    image.putpixel((3, 3), (tint, tint, tint))
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return stream.getvalue()


def world_rows(photos=8):
    """Three photos in four show a dog."""
    rows = []
    for number in range(photos):
        animal, other = ("cat", "dog") if number % 4 == 0 else ("dog", "cat")
        shown = {
            "original": (animal, animal),
            "generalizability": (animal, animal),
            "robustness": (animal, other),
            "extensibility": (other, animal),
            "control_repaste": (animal, animal),
            "control_scene": (animal, animal),
        }
        for index, (split, (label, scene_of)) in enumerate(shown.items()):
            rows.append(
                make_row(
                    id=f"{split}-{number}",
                    split=split,
                    image_id=f"photo-{number}",
                    source_id=str(number),
                    image=picture(label, scene_of, tint=6 * number + index),
                    answer=label,
                    source_answer=animal,
                    expect="same" if label == animal else "changed",
                )
            )
    return rows


def oracle(image, question):
    if image is None:
        return "dog"
    return next(f"A {name}." for name, colour in ANIMALS.items() if image.getpixel((0, 0)) == colour)


def guesser(image, question):
    return "dog"


def background_reader(image, question):
    return next(name for name, colour in HOME.items() if image.getpixel((7, 0)) == colour)
