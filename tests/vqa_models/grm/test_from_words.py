import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from perturb.evaluation.protocol import Request
from perturb.evaluation.specs import load_model
from perturb.language.lexicon_files import load_lexicon, load_vocabulary
from perturb.sources.programs import parse_program, to_semantic
from perturb.vision.detection import Detection
from tests.graphs import program
from tests.vqa_models.grm.test_open_graphs import FOUND, IMAGE, Listed
from vqa_models.grm.colours import colours_in
from vqa_models.grm.common_sense import common_sense
from vqa_models.grm.from_words import ProgramsFromWords

MORE = [Detection("cup", (165, 85, 195, 115), 0.25), Detection("cup", (135, 90, 145, 100), 0.2)]


@pytest.fixture
def ask(monkeypatch):
    def answer(question, found=FOUND, closed=(), **fields):
        monkeypatch.setattr("vqa_models.grm.variants.OwlLooks", lambda *_: Listed(found))
        monkeypatch.setattr("vqa_models.grm.variants.load_detector", lambda *_: Listed(closed))
        monkeypatch.setattr("vqa_models.grm.variants.model_revision", str)
        request = Request(id="1", question=question, prompt="", image=Image.fromarray(IMAGE), **fields)
        return load_model("grm:open").answer([request])[0]

    return answer


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("What colour is the cup?", "red"),
        ("is the cup red", "yes"),
        ("Is the cup blue or red?", "red"),
        ("Do you see a green cup?", "no"),
        ("Is there a dog or a hat?", "yes"),
        ("Are there both a dog and a hat?", "no"),
        ("Is the man wearing a hat?", "yes"),
        ("Is the cup to the left of the man?", "no"),
        ("Is the cup left or right of the man?", "right"),
        ("Compared with the cup, is the man more to the left or to the right?", "left"),
        ("Which side of the photo is the hat on?", "left"),
        ("Is the table at the top or the bottom?", "bottom"),
        ("Is the man in the right half of the image?", "no"),
        ("What is on the table?", "cup"),
        ("What is the man wearing?", "hat"),
        ("Who is wearing the hat?", "man"),
        ("Is this a man or a dog?", "man"),
        ("What room is this?", "kitchen"),
        ("Which item of clothing is the man wearing?", "hat"),
        ("What is on the table made of wood?", "cup"),
        ("What is the table made of?", "wood"),
        ("Is the table metallic or wooden?", "wooden"),
        ("On what does the cup stand?", "table"),
        ("What is the furniture that the cup is on?", "table"),
        ("Is the cup on the table blue?", "no"),
        ("How big is the cup?", "small"),
        ("What is the man doing?", "sitting"),
        ("Is it cloudy?", "yes"),
        ("What colour is the cup by the giraffe?", "red"),
        ("What colour is the giraffe by the cup?", "unanswerable"),
        ("What race is the man?", "unanswerable"),
        ("How many dogs are there?", "0"),
        ("Why is he sad?", "unanswerable"),
        ("", "unanswerable"),
    ],
)
def test_it_answers_plain_words_with_no_program_and_no_training(ask, question, wanted):
    assert ask(question).text == wanted


def test_a_count_leaves_out_a_box_within_another(ask):
    reply = ask("How many cups are on the table?", [*FOUND, *MORE])
    assert (reply.text, reply.trace["steps"][-1]["operation"]) == ("2", "count")


@pytest.mark.parametrize(
    ("question", "seen", "wanted"),
    [
        ("What animal is this?", {"kitten": 0.3}, "cat"),
        ("What animal is this?", {"crab": 0.3}, "crab"),
        ("What animal is this?", {"antelope": 0.3, "horse": 0.2}, "horse"),
        ("What kind of cat is this?", {"cat": 0.3, "kitten": 0.2}, "kitten"),
        ("What is the man holding?", {"jeans": 0.3, "bottle": 0.2}, "bottle"),
        ("Where is this?", {"toilet": 0.3}, "bathroom"),
    ],
)
def test_it_gives_the_name_that_a_person_would(ask, question, seen, wanted):
    found = [FOUND[0], *(Detection(name, (20, 100, 60, 150), score) for name, score in seen.items())]
    assert ask(question, found).text == wanted


def test_common_sense_has_only_words_that_programs_know():
    sense, lexicon = common_sense(), load_vocabulary()
    lists = [sense.everyday, sense.people, *sense.never_the_object.values(), *sense.places.values()]
    assert {name for names in lists for name in names} - lexicon.nouns == set()
    assert sense.attributes.keys() <= lexicon.entries.attribute_types.keys()
    assert [one for one in sense.places if "place" not in sense.added_to(lexicon).types_of(one)] == []


def test_a_rows_own_program_comes_before_its_words(ask):
    assert ask("What colour is the cup?", program=program("select: hat > exist: ?")).text == "yes"


def test_the_closed_set_detector_finds_what_the_open_one_barely_sees(ask):
    faint = [Detection("woman", (10, 10, 70, 190), 0.04), Detection("man", (10, 10, 70, 190), 0.02)]
    sure = [Detection("person", (12, 10, 70, 188), 0.99)]
    assert ask("Is there a woman?", faint).text == "no"
    assert [ask(text, faint, sure).text for text in ("Is there a woman?", "Who is this?")] == ["yes", "woman"]


def test_a_colour_that_is_also_round_the_box_counts_for_less():
    image = IMAGE.copy()
    image[:] = (0, 160, 0)
    image[90:110, 90:110] = (0, 0, 220)
    shares = colours_in(image, (70, 70, 130, 130))
    assert max(shares, key=shares.get) == "blue"


WORDS = "what who where how many is there the a red left right or and of not cup man on color side 's this"
WORDS += " wooden large younger behind cloudy made that wears"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12))
def test_any_words_give_a_well_formed_program_or_none(words):
    asked = ProgramsFromWords(load_lexicon(), load_vocabulary())(" ".join(words))
    for steps in asked.loosened() if asked else ():
        assert len(parse_program(to_semantic(steps))) == len(steps)
