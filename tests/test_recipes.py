from pathlib import Path

import pytest

from perturb.core.errors import InputError
from perturb.core.recipes import load_recipe, parse_setting, shipped_recipes
from perturb.core.splits import Split


def recipe_file(folder, text, name="mine.yaml"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize("name", shipped_recipes())
def test_every_shipped_recipe_loads_under_its_name(name):
    assert load_recipe(name).name == name


def test_a_file_extends_another_key_by_key_and_paths_follow_the_file_that_states_them(tmp_path):
    base = "extends: gre-paper\ninputs: {images: photos, objects: bank}\ninpainter: {dilation: 3, context: 2}"
    recipe_file(tmp_path / "a", base, "base.yaml")
    text = "extends: ../a/base.yaml\ninputs: {questions: q.csv, scenes: [s3://b/s]}\ninpainter: {dilation: 9}"
    recipe = load_recipe(recipe_file(tmp_path / "b", text))
    assert (recipe.name, recipe.planner) == ("mine", "paper")
    assert (recipe.inpainter.dilation, recipe.inpainter.context) == (9, 2)
    assert recipe.inputs.images == str(tmp_path / "a" / "photos")
    assert recipe.inputs.objects == (str(tmp_path / "a" / "bank"),)
    assert recipe.inputs.questions == str(tmp_path / "b" / "q.csv")
    assert recipe.inputs.scenes == ("s3://b/s",)


def test_overrides_win_and_their_paths_follow_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = recipe_file(tmp_path / "r", "seed: 1\nlimit: 5\ninputs: {images: here}")
    recipe = load_recipe(path, {"seed": 0, "images": Path("there"), "workers": 2, "limit": None})
    assert (recipe.seed, recipe.limit, recipe.compute.workers) == (0, None, 2)
    assert recipe.inputs.images == str(tmp_path / "there")
    assert load_recipe(recipe) == recipe
    assert load_recipe(recipe, {"inpainter": {"backend": "telea"}}).inputs == recipe.inputs


def test_a_model_is_a_path_only_where_it_exists(tmp_path):
    (tmp_path / "sam.pth").touch()
    recipe = load_recipe(recipe_file(tmp_path, "segmenter: {model: sam.pth}\ndetector: {model: some/owl}"))
    assert (recipe.segmenter.model, recipe.detector.model) == (str(tmp_path / "sam.pth"), "some/owl")


def test_settings_typed_on_a_command_line_get_their_key_s_type():
    typed = ["splits=robustness", "classes=[dog, hot dog]", "probes=no", "name=007", "limits.min_area=1e-3"]
    recipe = load_recipe("gre", dict(map(parse_setting, [*typed, "limit=null", "inpainter.dilation=0"])))
    assert (recipe.splits, recipe.classes) == ((Split.ROBUSTNESS,), ("dog", "hot dog"))
    assert (recipe.probes, recipe.name, recipe.limit) == (False, "007", None)
    assert (recipe.limits.min_area, recipe.inpainter.dilation) == (0.001, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "r.yaml").write_bytes("seed: 4\r\nclasses: [café]\r\n".encode(encoding))
    recipe = load_recipe(tmp_path / "r.yaml")
    assert (recipe.seed, recipe.classes) == (4, ("café",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead: 1", "mine.yaml sets the unknown key sead. Did you mean seed?"),
        ("backend: telea", "Did you mean masker.backend or inpainter.backend?"),
        ("inpainter: telea", "one value for the section inpainter"),
        ("inpainter: {backend: gimp}", "mine.yaml sets inpainter.backend to 'gimp'.*telea"),
        ("splits: [robust]", "sets splits to 'robust'"),
        ("seed: [1", "mine.yaml is not valid YAML.*line 1"),
        ("- a", "is not a recipe"),
        ("", "is not a recipe"),
        ("extends: mine.yaml", "extends itself"),
        ("extends: nothing", "no recipe .*nothing.*gre-paper"),
    ],
)
def test_a_bad_recipe_names_the_file_the_key_and_the_remedy(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_recipe(recipe_file(tmp_path, text))


def test_a_bad_override_is_not_blamed_on_the_file():
    with pytest.raises(InputError, match=r"An override sets compute\.workers to 0"):
        load_recipe("gre", {"workers": 0})
    with pytest.raises(InputError, match="not KEY=VALUE"):
        parse_setting("seed")


def test_names_between_commas_are_a_list_and_a_path_is_not(tmp_path):
    text = "classes: forklift, pallet jack\nsplits: mirror,recolour\ninputs: {objects: 'cats, dogs'}"
    recipe = load_recipe(recipe_file(tmp_path, text))
    assert (recipe.classes, recipe.splits) == (("forklift", "pallet jack"), ("mirror", "recolour"))
    assert recipe.inputs.objects == (str(tmp_path / "cats, dogs"),)


_LAUGHS = "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 10 if n else 1}]\n" for n in range(10))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed: 1\nlimit: 2\nseed: 3", "'seed' twice, on lines 1 and 3"),
        ("inputs: {images: a}\ninputs: {scenes: b}", "'inputs' twice, on lines 1 and 2"),
        ("inpainter:\n  dilation: 1\n  dilation: 2", "'dilation' twice, on lines 2 and 3"),
        ("inpainter.dilation: 1\ninpainter: {dilation: 2}", "inpainter.dilation twice"),
        (f"classes: {'[' * 30_000}", "over 100 deep"),
        (_LAUGHS, "over 1,000,000 values"),
        ("classes: &a [*a]", "over 1,000,000 values"),
    ],
    ids=range(7),
)
def test_a_recipe_that_would_lose_a_line_or_fill_the_memory_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"mine.yaml .*{cause}"):
        load_recipe(recipe_file(tmp_path, text))


def test_a_line_that_is_said_twice_is_harmless(tmp_path):
    assert load_recipe(recipe_file(tmp_path, "seed: 3\nseed: 3")).seed == 3
