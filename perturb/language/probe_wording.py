"""The ways to put each probe. A recipe's `variants.wordings` says how many are used, from the first."""

from perturb.language.lexicon import Lexicon


def is_there(name: str, lexicon: Lexicon, colour: str = "") -> list[str]:
    thing = _with_article(name, lexicon, colour)
    verb = "Are" if thing.startswith("any ") and thing.endswith("s") else "Is"
    return [
        f"{verb} there {thing} in the picture?",
        f"Can you see {thing} in this photo?",
        f"Does the image show {thing}?",
        f"{verb} {thing} visible here?",
    ]


def anybody_in(colour: str) -> list[str]:
    return [
        f"Is anyone in the picture wearing {colour}?",
        f"Can you see a person in {colour} clothing?",
        f"Does somebody in this photo wear something {colour}?",
        f"Is there a person with {colour} clothes here?",
    ]


def which_kind(kind: str) -> list[str]:
    return [
        f"What kind of {kind} is in the picture?",
        f"Which {kind} can you see in this photo?",
        f"What {kind} does the image show?",
        f"What type of {kind} is shown here?",
    ]


def how_many(name: str, lexicon: Lexicon) -> list[str]:
    things = lexicon.asked(name, plural=True)
    return [
        f"How many {things} are in the picture?",
        f"How many {things} can you see in this photo?",
        f"How many {things} does the image show?",
        f"How many {things} are there?",
    ]


def what_colour(thing: str, *, plural: bool) -> list[str]:
    """`thing` has its article: "the bus", "the person's shirt"."""
    verb = "are" if plural else "is"
    return [
        f"What color {verb} {thing}?",
        f"What is the color of {thing}?",
        f"Which color {verb} {thing} in this photo?",
        f"What is the main color of {thing}?",
    ]


def which_side(thing: str, other: str | None, first: str, second: str) -> list[str]:
    """Sides are the viewer's, and are offered in this order."""
    if other:
        return [
            f"Is the {thing} to the {first} or to the {second} of the {other} in the picture?",
            f"In this photo, is the {thing} {first} or {second} of the {other}?",
            f"As you look at the image, on which side of the {other} is the {thing}, {first} or {second}?",
        ]
    return [
        f"Is the {thing} on the {first} or the {second} side of the picture?",
        f"Which side of the photo is the {thing} on, {first} or {second}?",
        f"Is the {thing} in the {first} or {second} half of the image?",
    ]


def is_on_side(thing: str, other: str | None, side: str) -> list[str]:
    if other:
        return [
            f"Is the {thing} to the {side} of the {other} in the picture?",
            f"In this photo, is the {thing} {side} of the {other}?",
        ]
    return [
        f"Is the {thing} on the {side} side of the picture?",
        f"Is the {thing} in the {side} half of the image?",
    ]


def side_with(name: str, lexicon: Lexicon, first: str, second: str) -> list[str]:
    """For a class of which there may be several."""
    thing = _with_article(name, lexicon)
    return [
        f"On which side of the picture is there {thing}, {first} or {second}?",
        f"Which half of the photo shows {thing}, the {first} or the {second}?",
    ]


def further_to(thing: str, other: str, first: str, second: str) -> list[str]:
    return [
        f"Is the {thing} further {first} or further {second} in the picture than the {other}?",
        f"Compared with the {other}, is the {thing} more to the {first} or to the {second} in this photo?",
    ]


def side_with_most(thing: str, first: str, second: str) -> list[str]:
    return [
        f"Is most of the {thing} in the {first} or the {second} half of the picture?",
        f"Which half of the photo holds most of the {thing}, the {first} or the {second}?",
    ]


def _with_article(name: str, lexicon: Lexicon, colour: str = "") -> str:
    thing = f"{colour} {lexicon.asked(name)}".strip()
    article = "any" if name in lexicon.entries.uncountable else "an" if thing[0] in "aeiou" else "a"
    return f"{article} {thing}"
