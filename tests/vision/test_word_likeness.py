import pytest

from perturb.core.errors import InputError
from perturb.core.settings import Recipe
from perturb.language.lexicon_files import load_lexicon
from perturb.vision.word_likeness import WordLikeness

CLASSES = load_lexicon().detected


@pytest.mark.integration
@pytest.mark.parametrize(
    ("noun", "like", "unlike"),
    [("hound", "dog", "toaster"), ("motorcoach", "car", "zebra")],
)
def test_a_rare_noun_is_like_its_class(noun, like, unlike):
    alike = WordLikeness(Recipe().word_model).alike(noun, CLASSES)
    assert like in alike and unlike not in alike and len(alike) < 20


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match=tmp_path.name):
        WordLikeness(str(tmp_path)).alike("hound", CLASSES)
