import pytest

from perturb.language.lexicon_files import load_vocabulary
from perturb.language.programs.templates import program_for
from perturb.sources.programs import parse_program
from tests.graphs import program


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is there a hot dog in this picture?", "select: hot dog > exist: ?"),
        ("Do you see any red cars?", "select: cars > filter color: red > exist: ?"),
        ("Are there forks on the plate?", "select: plate > relate: forks,on,s > exist: ?"),
        ("Are there both cups and plates?", "select: cups > exist > select: plates > exist > and @1,3"),
        ("Is there either a cup or a plate?", "select: cup > exist > select: plate > exist > or @1,3"),
        ("Is the man holding a bat?", "select: man > verify rel: bat,holding,o"),
        ("Is the dog on the left side of the photo?", "select: dog > verify hposition: left"),
        ("Is the dog on the right or on the left?", "select: dog > choose hposition: left|right"),
        ("Which side of the image is the van on?", "select: van > query: hposition"),
        ("What color is the bag the man is holding?", "select: man > relate: bag,holding,o > query: color"),
        (
            "Is the dog to the right or to the left of the car?",
            "select: car > choose rel: dog,to the left of|to the right of,s",
        ),
    ],
)
def test_a_regular_wording_gets_its_program(question, expected):
    assert program_for(question, load_vocabulary()) == parse_program(program(expected))


@pytest.mark.parametrize(
    "question",
    [
        "Are there any red cups or plates?",
        "Is the woman to the left of the man on the left?",
        "Is the cup in the picture?",
        "Is there a cup that is not red?",
        "Is there a gizmo?",
        "",
    ],
)
def test_two_readings_or_an_unknown_word_give_none(question):
    assert program_for(question, load_vocabulary()) is None
