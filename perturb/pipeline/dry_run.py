"""`perturb build --dry-run`: what a build would make. It asks no model and writes nothing."""

from collections.abc import Sequence
from dataclasses import replace

from perturb.core.errors import BadPhotoError
from perturb.core.meter import meter, size_text
from perturb.core.on_disk import DiskList
from perturb.core.phrases import counted
from perturb.core.records import Photo
from perturb.core.registry import INPAINTERS
from perturb.core.rejects import Reason
from perturb.core.settings import Recipe
from perturb.core.splits import in_split_order
from perturb.pipeline.forecast import Forecast, forecast
from perturb.pipeline.preflight import check_recipe, read_inputs
from perturb.pipeline.readings import with_readings
from perturb.pipeline.summary import rejects_table, text_table
from perturb.sources.images import check_header, load_photo

WORDS_SHOWN = 15
PROBLEMS_SHOWN = 5
PHOTOS_DECODED = 100

# Rough costs on one CPU core, for photos of about 640x480.
SECONDS_A_PICTURE = 0.05
SECONDS_A_MODEL_PASS = {"detector": 1.8, "segmenter": 4.0}
BYTES_A_PIXEL = {"jpeg": 0.5, "png": 1.7}


def dry_run_text(recipe: Recipe) -> str:
    source = read_inputs(recipe)
    check_recipe(recipe, source.photos)
    photos, notices = with_readings(recipe, source.photos, ask=False)
    source = replace(source, photos=photos, notices=(*source.notices, *notices))
    pixels, problems = _look_at(source.photos, recipe.limits.max_pixels)
    expected = forecast(recipe, DiskList(_as_if_parted(one) for one in source.photos if one.id in pixels))
    rejects = expected.rejects.copy()
    rejects.update(reject.reason for reject in source.rejects)
    lost = [photo for photo in source.photos if photo.id in problems]
    rejects.update(Reason.BAD_PHOTO for photo in lost for _ in range(len(photo.questions) or 1))
    questions = expected.questions + len({reject.source_id for reject in source.rejects})
    questions += sum(len(photo.questions) for photo in lost)
    sections = [
        f"Dry run of {recipe.name}: {questions:,} questions on {len(source.photos):,} photos.",
        text_table(
            ["split", "planned rows"], ([s, expected.rows[s]] for s in in_split_order(+expected.rows))
        ),
        rejects_table(rejects),
        text_table(["unknown word", "count"], expected.unknown_words.most_common(WORDS_SHOWN)),
        _problems_text(list(problems.values()), len(source.photos), recipe.limits.failure_budget),
        "\n".join(f"Note: {notice}" for notice in source.notices),
        "\n".join(_notes(recipe, source.photos, expected, sum(pixels.values()) / max(1, len(pixels)))),
    ]
    return "\n\n".join(filter(None, sections))


def _notes(recipe: Recipe, photos: Sequence[Photo], expected: Forecast, mean_pixels: float) -> list[str]:
    size = expected.rows.total() * mean_pixels * BYTES_A_PIXEL[recipe.image_format]
    seconds = (
        expected.pictures * SECONDS_A_PICTURE
        + expected.holes * INPAINTERS[recipe.inpainter.backend].seconds_a_hole
        + expected.photos_needing_detector * sum(SECONDS_A_MODEL_PASS.values())
    )
    duration = f"{seconds / 3600:,.1f} hours" if seconds > 5400 else f"{max(1, seconds / 60):.0f} min"
    notes = [
        f"Planned: {expected.pictures:,} pictures and {expected.holes:,} holes to fill. "
        "The banks and the checks can still refuse some.",
        f"Estimated disk use: {size_text(size)}.",
        f"Estimated time on one CPU core: {duration}, before downloads, the banks and the checks.",
    ]
    if expected.photos_needing_detector:
        notes = notes if expected.pictures else notes[-1:]  # Zeros would read as a forecast.
        notes.append(
            f"{expected.photos_needing_detector:,} photos have no annotations: their rows are not known "
            "until the detector has run."
        )
    if any(instance.merged for photo in photos for instance in photo.instances or ()):
        notes.append("Each class in a class mask is counted as one object here. The build will check that.")
    return notes


def _look_at(photos: Sequence[Photo], max_pixels: int) -> tuple[dict[str, int], dict[str, str]]:
    """By id, the pixels of each good photo and the problem of each bad one. Only a sample is decoded."""
    pixels, problems = {}, {}
    step = -(-len(photos) // PHOTOS_DECODED)
    with meter("Reading", len(photos), "photos", quiet=True) as advance:
        for index, photo in enumerate(photos):
            try:
                width, height = check_header(photo, max_pixels).size_wh
                if index % step == 0:
                    load_photo(photo, max_pixels)
                pixels[photo.id] = width * height
            except BadPhotoError as error:
                problems[photo.id] = str(error)
            advance(1)
    return pixels, problems


def _problems_text(problems: list[str], total: int, budget: float) -> str:
    if not problems:
        return ""
    lines = [f"{len(problems):,} of {counted(total, 'photo')} cannot be used:"]
    lines += (f"  {problem}" for problem in problems[:PROBLEMS_SHOWN])
    if len(problems) > PROBLEMS_SHOWN:
        lines.append(f"  ({len(problems) - PROBLEMS_SHOWN:,} more)")
    if len(problems) > max(1, budget * total):
        lines.append(f"That is over limits.failure_budget ({budget * 100:g}%), so the build would stop.")
    return "\n".join(lines)


def _as_if_parted(photo: Photo) -> Photo:
    instances = photo.instances and tuple(replace(i, crowd=False) if i.merged else i for i in photo.instances)
    return replace(photo, instances=instances)
