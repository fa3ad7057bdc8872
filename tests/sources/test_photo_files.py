"""Which files of a folder are photos, and what is said of the others."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from perturb.core.errors import BadPhotoError, InputError
from perturb.sources.images import load_photo, read_frame
from tests.sources.annotated import block, exif, export, read, yolo


@pytest.mark.parametrize(("orientation", "quarter_turns"), [(1, 0), (6, -1), (3, 2)])
def test_a_heic_photo_is_turned_upright_once(put, tmp_path, orientation, quarter_turns):
    mark = block((0, 0, 16, 16), (64, 32))
    put("photos/IMG_1.HEIC", Image.fromarray(mark).convert("RGB"), exif=exif(orientation).tobytes())
    (photo,) = read(tmp_path).photos
    upright = np.rot90(mark, quarter_turns)
    assert np.array_equal(load_photo(photo, 10**6).rgb[..., 0] > 127, upright)
    assert read_frame(photo.image).size_wh == upright.shape[::-1]


def test_a_heic_photo_that_is_cut_short(put, tmp_path):
    with Path(put("photos/a.heic")).open("r+b") as stream:
        stream.truncate(stream.seek(0, 2) - 30)
    with pytest.raises(BadPhotoError, match=r"a\.heic"):
        load_photo(read(tmp_path).photos[0], 10**6)


def test_each_kind_of_skipped_file_gets_a_notice(put, tmp_path):
    for name in ("b.CR2", "c.mov", "d.pdf", "e", "Thumbs.db", ".DS_Store"):
        put(f"photos/{name}", b"\1")
    with pytest.raises(InputError, match=r"(?s)holds no photos.*1 RAW photo, namely b\.CR2\. Export as JPEG"):
        read(tmp_path)
    put("photos/a.jpg")
    export(put, yolo([("cat", 1, 1, 9, 9)]), "photos")
    notices = read(tmp_path, instances="photos").notices
    assert [notice.split("passed over ")[1].split(". ")[0] for notice in notices] == [
        "1 RAW photo, namely b.CR2",
        "1 video, namely c.mov",
        "1 document, namely d.pdf",
        "1 other file, namely e",
    ]


def test_a_raw_file_in_a_table_is_not_read_as_its_thumbnail(put, tmp_path):
    put("photos/a.dng", format="TIFF"), put("photos/b.jpg")
    put("q.csv", "image,question,answer\na.dng,Is there a cat?,yes")
    source = read(tmp_path, questions="q.csv")
    assert source.notices == (f"{tmp_path}/photos: no question is about 1 photo, namely b.jpg.",)
    with pytest.raises(BadPhotoError, match="RAW file"):
        load_photo(source.photos[0], 10**6)
