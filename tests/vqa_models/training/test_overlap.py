import numpy as np
import pytest
from PIL import Image

from perturb.core.errors import InputError
from perturb.core.records import ImageRef, Photo
from vqa_models.training.overlap import check_unseen


@pytest.fixture
def photo(tmp_path):
    def make(name, seed, size=(640, 480), photo_id=None):
        coarse = np.random.default_rng(seed).integers(0, 255, (12, 16, 3), np.uint8)
        Image.fromarray(coarse).resize((640, 480)).resize(size).save(tmp_path / name, quality=70)
        return Photo(photo_id or name, ImageRef(str(tmp_path / name)))

    return make


def test_a_shrunk_copy_under_another_name_is_the_same_photo(photo):
    lessons = [photo("a.jpg", 1), photo("small.jpg", 2, (299, 224))]
    with pytest.raises(InputError, match=r"test\.csv has 1 photo .* such as b\.png, there called small\.jpg"):
        check_unseen(lessons, [photo("c.jpg", 3), photo("b.png", 2)], "test.csv", by_id=False)


def test_ids_decide_only_where_there_are_no_photos(photo):
    lessons = [photo("a.jpg", 1, photo_id="1"), Photo("lost", ImageRef("absent.jpg"))]
    tests = [photo("b.jpg", 2, photo_id="1")]
    for learned, tested in ((lessons, tests), ([], tests), (lessons, [])):
        check_unseen(learned, tested, "test.csv", by_id=False)
    with pytest.raises(InputError, match=r"such as 1\. A score"):
        check_unseen(lessons, tests, "test.csv", by_id=True)
