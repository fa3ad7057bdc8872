import pytest
from hypothesis import given
from hypothesis import strategies as st

from perturb.core.rejects import Refusal
from perturb.language.claims import Ask, Claims
from perturb.language.grammar import forms
from perturb.language.grammar.sentence import read_sentence
from perturb.language.grammar.tokens import Tokenizer
from perturb.language.grammar.typed import plain_question
from perturb.language.lexicon_files import load_lexicon
from perturb.language.readers.rules import RuleReader

LEXICON = load_lexicon()
TOKENIZER, read = Tokenizer(LEXICON), RuleReader(LEXICON).read


@pytest.mark.parametrize(
    ("text", "answer", "ask", "target", "others"),
    [
        ("What kind of animals are these?", "Zebras", "identity", "zebra", []),
        ("What's next to the sofa?", "a cat", "identity", "cat", ["couch"]),
        ("What color is his shirt?", "orange", "attribute", "shirt", ["person"]),
        ("What color are the girls' hats?", "red and white", "attribute", "hat", ["girl"]),
        ("What color is the orange?", "orange", "attribute", "orange", []),
        ("Are the truck headlights on?", "no", "attribute", "headlight", ["truck"]),
        ("How many knives are on the plate?", "two", "count", "knife", ["plate"]),
        ("Do you see a plane in this photo?", "no", "existence", "airplane", []),
        ("Is the woman holding the umbrella?", "no", "relation", "woman", ["umbrella"]),
        ("Where is the cat?", "on bed", "relation", "cat", ["bed"]),
        ("Is the coffee cup full?", "no", "attribute", "cup", []),
        ("How many pictures are on the wall?", "3", "count", "picture", ["wall"]),
        ("Is this a boat?", "yes", "existence", "boat", []),
        ("Is anyone riding the horse?", "no", "existence", "person", ["horse"]),
        ("Are the man's dogs asleep?", "yes", "attribute", "dog", ["man"]),
        ("Are the train doors open?", "no", "attribute", "door", ["train"]),
        ("Are these zebras?", "yes", "existence", "zebra", []),
        ("Does this cat have stripes?", "yes", "relation", "cat", ["stripe"]),
        ("What type of sandwich is this?", "grilled", "attribute", "sandwich", []),
        ("Is there a dog in the room?", "no", "existence", "dog", []),
        ("How many quokkas are there?", "2", "count", "quokka", []),
    ],
)
def test_what_is_asked_and_mentioned(text, answer, ask, target, others):
    claims = read(text, answer)
    assert (claims.ask, claims.target.name, [m.name for m in claims.others]) == (ask, target, others)


@pytest.mark.parametrize(
    ("typed", "said", "text", "answer"),
    [
        ("Whats next to the sofa", "It's a cat.", "What is next to the sofa?", "a cat"),
        ("HOW MANY DOGS", "There are 2 dogs", "How many dogs?", "2"),
        ("Count the dogs.", "two", "How many dogs?", "two"),
        ("any dogs?", "No, there aren\u2019t.", "Is there any dogs?", "no"),
        ("Tell me the color of the bus.", "Red", "What is the color of the bus?", "red"),
        ("Is this a picture of a cat", "Yep", "Is this a cat?", "yes"),
    ],
)
def test_typing_as_it_comes(typed, said, text, answer):
    assert read(typed, said) == read(text, answer)
    assert read(text, answer).ask is not Ask.OTHER


@pytest.mark.parametrize(
    ("text", "answer", "reason"),
    [
        ("Is the dog moulting?", "yes", "unknown_word"),
        ("\u00bfCu\u00e1ntos perros hay en la foto?", "dos", "unknown_word"),
        ("Wie viele Hunde", "2", "unknown_word"),
        ("Is there a dog?", "?", "unknown_form"),
        ("Is the dog " + "sitting " * 100, "yes", "unknown_form"),
        ("", "", "unknown_form"),
    ],
)
def test_refusals(text, answer, reason):
    assert read(text, answer).reason == reason


@pytest.mark.parametrize(
    ("text", "answer", "present", "maybe"),
    [
        ("Which animal is not a dog?", "cat", {"animal", "cat"}, {"dog"}),
        ("Isn't there a dog?", "yes", {"scene"}, {"dog"}),
        ("Is that a dog?", "no", {"scene"}, {"dog"}),
        ("What color is the cat bed?", "red", {"cat bed"}, set()),
        ("What color is the horse trailer?", "red", {"trailer"}, {"horse"}),
        ("How many slices of pizza are there?", "3", {"pizza"}, set()),
        ("How many dogs are there?", "red", {"dog"}, set()),
        ("What brand is the phone?", "apple", {"phone"}, {"apple"}),
        ("What sport is this?", "tennis", {"scene"}, {"tennis racket", "person"}),
        ("Is the dog alone?", "yes", {"dog"}, {"person", "animal"}),
        ("Is the table empty?", "no", {"dining table"}, {"object", "person", "animal"}),
        ("What animal is this?", "quokka", {"animal", "quokka"}, set()),
        ("", "a man rides a horse past two cows", {"man", "horse", "cow"}, set()),
    ],
)
def test_what_is_there_and_what_else_matters(text, answer, present, maybe):
    claims = read(text, answer)
    assert {one.name for one in claims.present} == present
    assert maybe <= claims.maybe


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Isn't there a dog?", "no"),
        ("Is there no dog?", "yes"),
        ("How many dogs are not asleep?", "2"),
        ("How many dogs could sit on the couch?", "2"),
        ("How many people own a dog?", "1"),
        ("Are there children in this household?", "no"),
        ("How many slices of pizza are there?", "1"),
        ("How many toy elephants are there?", "1"),
        ("What color is the top of the bus?", "red"),
        ("Is there a dog or a cat?", "yes"),
        ("What is the dog wearing on the bed?", "red"),
    ],
)
def test_a_sentence_that_only_looks_like_a_known_form_changes_no_answer(text, answer):
    assert read(text, answer).ask is Ask.OTHER


@pytest.mark.parametrize(
    ("text", "answer", "rests_on_unnamed", "is_open", "disputed"),
    [
        ("Is the coffee cup full?", "yes", False, False, None),
        ("What color is the kitchen table?", "white", False, False, None),
        ("What color is the little girl's hat?", "white", False, False, None),
        ("What is the boy holding?", "kite", False, False, None),
        ("What is near the boy?", "kite", False, True, None),
        ("What hangs from the cow's neck?", "bell", False, False, None),
        ("What hangs from the ceiling?", "lamp", False, True, None),
        ("What room is this?", "kitchen", True, False, None),
        ("Is it ripe?", "yes", True, False, None),
        ("Is the street crowded?", "yes", True, False, "crowded"),
        ("Why is the dog wet?", "rain", True, False, "why"),
        ("Is this a big dog?", "yes", False, False, "big"),
        ("Is the cat waiting?", "yes", True, False, None),
        ("Is the cat wet?", "I can't tell", False, False, "not tell"),
        ("How many birds?", "14", False, False, "many"),
    ],
)
def test_what_an_answer_rests_on(text, answer, rests_on_unnamed, is_open, disputed):
    claims = read(text, answer)
    assert (claims.rests_on_unnamed, claims.is_open, claims.disputed) == (rests_on_unnamed, is_open, disputed)
    assert "object" not in claims.names


TABLES = [table for table in vars(forms).values() if isinstance(table, tuple)]


@pytest.mark.parametrize(
    ("form", "example"), [(form, example) for table in TABLES for form in table for example in form.examples]
)
def test_each_form_reads_its_own_examples(form, example):
    assert form.match(read_sentence(TOKENIZER.tokens(plain_question(example)), LEXICON))


@pytest.mark.parametrize(
    ("text", "answer", "needs_looks"),
    [
        ("What vehicle is parked near the tree?", "bus", False),
        ("What is the dog standing next to?", "bicycle", False),
        ("What is the red thing?", "apple", False),
        ("What animal is sleeping?", "cat", True),
        ("What is the big animal?", "cow", True),
        ("Which animal is closest?", "cow", True),
        ("What is the cat on?", "chair", True),
        ("What is the boy holding?", "kite", True),
        ("Is there a wooden chair?", "yes", True),
    ],
)
def test_whether_the_answer_hangs_on_the_objects_looks(text, answer, needs_looks):
    assert read(text, answer).needs_looks is needs_looks


def test_constraints_on_a_new_answer():
    claims = read("What is the red and gray device on the table?", "mouse")
    assert (claims.kind, claims.colours, claims.places) == ("device", {"red", "gray"}, {"dining table"})
    assert read("Is this a cat or a dog?", "dog").options == {"cat", "dog"}


WORDS = (
    "what who where is are there the a his 's of or and on dog men hat orange color how many 2 holding shown"
    " not this it empty kitchen top quokka could only say"
)


@given(*[st.lists(st.sampled_from(WORDS.split()), max_size=n).map(" ".join) | st.text() for n in (7, 2)])
def test_any_text_gives_claims_or_a_refusal(text, answer):
    assert isinstance(read(text, answer), Claims | Refusal)
    assert isinstance(read(text, "yes"), Claims | Refusal)


@pytest.mark.parametrize(
    ("text", "answer", "implied"),
    [
        ("What are they carrying?", "box", True),
        ("What are they eating?", "donuts", True),
        ("Are they near a bus?", "yes", True),
        ("What are they?", "bananas", False),
        ("Do the bananas have stickers on them?", "no", False),
    ],
)
def test_they_are_people_or_animals_unless_the_words_say_who(text, answer, implied):
    assert ("person" in read(text, answer).names) == implied


@pytest.mark.parametrize(
    ("text", "answer", "needed"),
    [
        ("Is the person upside-down?", "yes", True),
        ("Is the bottle upright?", "no", True),
        ("Is the vase tilted?", "yes", True),
        ("Is the man leaning?", "yes", True),
        ("Is the knife horizontal or vertical?", "vertical", True),
        ("Is the boat upside down?", "no", False),
        ("Is the dog wet?", "yes", False),
    ],
)
def test_which_way_up_a_thing_is_needs_its_own_scene(text, answer, needed):
    assert read(text, answer).needs_surroundings is needed
