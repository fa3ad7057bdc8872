import numpy as np
from PIL import Image

import perturb
from perturb.core.recipes import load_recipe
from perturb.pipeline.dry_run import dry_run_text
from perturb.pipeline.forecast import forecast
from perturb.sources.photos import read_photos
from tests.drawn_photos import write_drawn_inputs


def test_a_dry_run_finds_the_photos_that_a_build_could_not_use(tmp_path):
    recipe = perturb.load_recipe(write_drawn_inputs(tmp_path, 5, questions=2))
    assert "cannot be used" not in dry_run_text(recipe)
    photos = tmp_path / "photos"
    (photos / "p0.jpg").unlink()
    (photos / "p1.jpg").write_text("<html>")
    (photos / "p2.jpg").write_bytes((photos / "p2.jpg").read_bytes()[:-200])
    Image.fromarray(np.zeros((90, 20, 3), np.uint8)).save(photos / "p3.jpg")
    (photos / "clip.mov").write_bytes(b"\1")
    text = dry_run_text(recipe)
    assert "10 questions on 5 photos" in text and "4 of 5 photos cannot be used" in text
    for words in (
        "p0.jpg is missing",
        "p1.jpg is not an image",
        "p2.jpg is truncated",
        "p3.jpg does not fit",
    ):
        assert words in text
    assert "the build would stop" in text and "1 video, namely clip.mov" in text
    assert [line.split()[1] for line in text.splitlines() if line.startswith("bad_photo")] == ["8"]


def test_a_build_prints_its_notices(tmp_path, capsys):
    recipe = write_drawn_inputs(tmp_path, 2)
    (tmp_path / "photos/scan.pdf").write_bytes(b"%PDF")
    perturb.build(recipe, tmp_path / "out")
    assert "passed over 1 document, namely scan.pdf" in capsys.readouterr().err


def test_a_forecast_that_workers_share_is_the_same(tmp_path, monkeypatch):
    recipe = load_recipe(write_drawn_inputs(tmp_path, 5), {"workers": 2})
    photos = read_photos(recipe.inputs, None).photos
    alone = forecast(recipe, photos)
    monkeypatch.setattr("perturb.pipeline.forecast._PHOTOS_A_CALL", 2)
    assert forecast(recipe, photos) == alone and alone.questions == 5 and alone.rows["robustness"] == 5
