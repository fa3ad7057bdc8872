"""Filling the bank: choosing candidates, and storing those that are whole. They are vetted later."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from perturb.banks import vetting
from perturb.banks.backgrounds import background
from perturb.banks.bank import Bank, BankItem, Cutout, Scene
from perturb.core.errors import BadPhotoError, InputError
from perturb.core.hashing import draw, sha256
from perturb.core.records import DonorObject, DonorPhoto, Instance, Photo, ScenePhoto
from perturb.core.settings import Recipe
from perturb.imaging import looks
from perturb.imaging.arrays import Mask, Rgb, Rgba
from perturb.imaging.encode import encode_image
from perturb.imaging.light import light_of
from perturb.imaging.measures import around
from perturb.imaging.outlines import mask_box, resize_mask, to_rle
from perturb.imaging.overlay import cut_out, shrunk_to
from perturb.imaging.shapes import instance_mask
from perturb.pipeline.components import Components
from perturb.pipeline.perceive import perceive
from perturb.planning.rows import planned_splits
from perturb.sources.images import decode_rgb, load_photo, read_bytes
from perturb.sources.licenses import licensed
from perturb.sources.objects import donor_mask, read_donor_photos
from perturb.sources.scenes import read_scene_photos
from perturb.store.folder import Folder
from perturb.vision.detection import distinct_objects
from perturb.vision.inpainters.remove import load_inpainter, remove
from perturb.vision.layout import Layout
from perturb.vision.outlining import outlined

_CANDIDATES_PER_PLACE = 3  # Most are not whole.
_OWN_DONOR_PHOTOS = 500
_OWN_SCENE_PHOTOS = 100
_CUTOUT_SIDE = 640
_SCENE_SIDE = 1024
_SMALL_COPY_SIDE = 420  # As large as the scenery model looks.
_MARGIN = 0.22  # Of an object's long side: all that a close look or a refined outline takes in.
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class DonorJob:
    photo: DonorPhoto
    chosen: frozenset[str]


@dataclass(frozen=True, slots=True)
class OwnJob:
    """One of the build's own photos lends the others its objects, its background, or both."""

    photo: Photo
    objects: bool
    background: bool


BankJob = DonorJob | ScenePhoto | OwnJob


def needs_from_bank(recipe: Recipe, what: str) -> bool:
    return any(one.needs == what for one in planned_splits(recipe).values())


def bank_jobs(recipe: Recipe, photos: Sequence[Photo]) -> list[BankJob]:
    jobs: list[BankJob] = [*_own_jobs(recipe, photos)]
    if needs_from_bank(recipe, "donors") and recipe.inputs.objects:
        jobs += _donor_jobs(recipe)
    if needs_from_bank(recipe, "scenes"):
        by_category: dict[str | None, list[ScenePhoto]] = defaultdict(list)
        read_scenes = licensed(read_scene_photos, recipe.licenses)
        for scene in _read_all(recipe.inputs.scenes, read_scenes, "--scenes"):
            by_category[scene.category].append(scene)
        for category, scenes in by_category.items():
            count = recipe.bank.per_scene_class if category else recipe.bank.uncategorised_scenes
            jobs += heapq.nsmallest(count, scenes, key=lambda scene: draw(scene.id))
    return jobs


def bank_job_name(job: BankJob) -> str:
    """It stays the same when the job's folder is moved."""
    if isinstance(job, ScenePhoto):
        return f"scene {job.id}"
    return f"objects {sorted(job.chosen)}" if isinstance(job, DonorJob) else f"own {job.photo.id}"


def run_bank_job(job: BankJob, recipe: Recipe) -> list[BankItem]:
    """A photo that cannot be read stocks nothing."""
    parts = Components(recipe)
    try:
        if isinstance(job, ScenePhoto):
            return [_stock_scene(job, parts)]
        return _stock_donors(job, parts) if isinstance(job, DonorJob) else _stock_own(job, parts)
    except BadPhotoError:
        return []


def freeze_bank(items: Iterable[BankItem], folder: Folder, recipe: Recipe) -> str:
    """Returns the bank's digest."""
    return Bank.freeze(items, folder, recipe.bank).digest


def _read_all(paths: Iterable[str], read: Callable[[str], Iterator[T]], flag: str) -> Iterator[T]:
    for path in paths:
        records = read(path)
        if (first := next(records, None)) is None:
            raise InputError(f"{path}: no usable photo is there. Point {flag} at the folder that has them.")
        yield first
        yield from records


def _own_jobs(recipe: Recipe, photos: Sequence[Photo]) -> list[OwnJob]:
    objects = needs_from_bank(recipe, "donors") and not recipe.inputs.objects
    scenes = needs_from_bank(recipe, "scenes") and not recipe.inputs.scenes and len(photos) > 1
    count = _OWN_DONOR_PHOTOS if objects else _OWN_SCENE_PHOTOS if scenes else 0
    return [
        OwnJob(replace(photo, questions=()), objects, scenes and place < _OWN_SCENE_PHOTOS)
        for place, photo in enumerate(heapq.nsmallest(count, photos, key=lambda photo: draw(photo.id)))
    ]


def _donor_jobs(recipe: Recipe) -> list[DonorJob]:
    parts = Components(recipe)
    count = recipe.bank.per_class * (_CANDIDATES_PER_PLACE if parts.planner.checked else 1)

    def drawn(candidates: list[tuple[DonorObject, DonorPhoto]]) -> list[tuple[DonorObject, DonorPhoto]]:
        return heapq.nsmallest(count, candidates, key=lambda pair: draw(pair[0].id))

    by_class: dict[str, list[tuple[DonorObject, DonorPhoto]]] = defaultdict(list)
    for photo in _read_all(recipe.inputs.objects, licensed(read_donor_photos, recipe.licenses), "--objects"):
        for obj in photo.objects:
            name = parts.lexicon.class_of(obj.name)
            if _could_be_donor(name, parts) and (not parts.planner.checked or _is_promising(obj, photo)):
                by_class[name].append((obj, photo))
                if len(by_class[name]) > 2 * count:
                    by_class[name] = drawn(by_class[name])
    jobs: dict[str, DonorJob] = {}
    for _, candidates in sorted(by_class.items()):
        for obj, photo in drawn(candidates):
            earlier = jobs[photo.id].chosen if photo.id in jobs else frozenset()
            jobs[photo.id] = DonorJob(photo, earlier | {obj.id})
    return list(jobs.values())


def _could_be_donor(name: str, parts: Components) -> bool:
    lexicon = parts.lexicon
    unsuited = parts.planner.checked and (name == "person" or lexicon.is_support(name))
    return lexicon.noun(name) is not None and lexicon.stands_alone(name) and not unsuited


def _is_promising(obj: DonorObject, photo: DonorPhoto) -> bool:
    x0, y0, x1, y1 = obj.box_fractions or (0, 0, 1, 1)
    width, height = photo.size_wh or (1024, 768)
    return not obj.flawed and max((x1 - x0) * width, (y1 - y0) * height) >= vetting.MIN_LONG_SIDE


def _stock_scene(source: ScenePhoto, parts: Components) -> BankItem:
    content = read_bytes(source.image)
    image = decode_rgb(content, source.image, parts.recipe.limits.max_pixels)
    template = Scene(source.id, (0, 0), "", sha256(content), source.category, license=source.license)
    return _as_scene(image, template)


def _as_scene(image: Rgb, template: Scene) -> BankItem:
    image = shrunk_to(image, _SCENE_SIDE)
    file, stored = _encoded(image, "jpeg")
    size_wh = image.shape[1], image.shape[0]
    return BankItem(replace(template, size_wh=size_wh, file=file, light=light_of(image)), {file: stored})


def _stock_donors(job: DonorJob, parts: Components) -> list[BankItem]:
    content = read_bytes(job.photo.image)
    image = decode_rgb(content, job.photo.image, parts.recipe.limits.max_pixels)
    found = [i for obj in job.photo.objects if (i := _as_instance(obj, job, image, parts))]
    chosen = outlined(image, [i for i in found if i.id in job.chosen], lambda: parts.segmenter, parts.lexicon)
    neighbours = [i for i in found if i.id not in job.chosen and i.outline]
    layout = Layout((image.shape[1], image.shape[0]), chosen + neighbours, parts.lexicon)
    template = Cutout(
        "", "", (0, 0), photo_id=job.photo.id, photo_sha256=sha256(content), license=job.photo.license
    )
    return list(_cut_out(chosen, image, layout, template, parts))


def _stock_own(job: OwnJob, parts: Components) -> list[BankItem]:
    photo, recipe = job.photo, parts.recipe
    loaded = load_photo(photo, recipe.limits.max_pixels)
    layout = perceive(
        loaded.rgb, replace(photo, instances=loaded.instances), frozenset(parts.lexicon.detected), parts
    )
    chosen = [i for i in layout.instances if job.objects and _could_be_donor(i.name, parts) and not i.crowd]
    template = Cutout(f"{photo.id}/", "", (0, 0), "", f"own:{photo.id}", loaded.sha256, license=photo.license)
    items = list(_cut_out(chosen, loaded.rgb, layout, template, parts))

    def fill(image: Rgb, hole: Mask) -> Rgb:
        return remove(image, hole, load_inpainter(recipe.inpainter, recipe.compute), recipe.inpainter).image

    if job.background and (emptied := background(loaded.rgb, layout, fill)) is not None:
        # A trace of any of its objects may be left, whatever the detector makes of it.
        had = tuple({one.name for one in layout.instances})
        scene = Scene(f"own:{photo.id}", (0, 0), "", loaded.sha256, shows=had, license=photo.license)
        items.append(_as_scene(emptied, scene))
    return items


def _as_instance(obj: DonorObject, job: DonorJob, image: Rgb, parts: Components) -> Instance | None:
    height, width = image.shape[:2]
    name = parts.lexicon.class_of(obj.name)
    if (mask := donor_mask(obj, job.photo, (width, height))) is not None:
        return Instance(obj.id, name, mask_box(mask), to_rle(mask)) if mask.any() else None
    if obj.box_fractions:
        x0, y0, x1, y1 = obj.box_fractions
        return Instance(obj.id, name, (x0 * width, y0 * height, x1 * width, y1 * height))
    best = distinct_objects(parts.detector.detect(image, [name], 512), parts.detector.thresholds.close_up)
    return Instance(obj.id, name, best[0].box_xyxy) if best else None


def _cut_out(
    chosen: list[Instance], image: Rgb, layout: Layout, template: Cutout, parts: Components
) -> Iterator[BankItem]:
    checked = parts.planner.checked
    masks = ((one, instance_mask(one, layout.size_wh)) for one in chosen)
    if not (whole := [pair for pair in masks if not checked or vetting.is_whole(*pair, layout)]):
        return
    template = replace(
        template,
        greyscale=looks.is_greyscale(image),
        brightness=round(looks.brightness(image), 1),
        light=light_of(image),
    )
    small = shrunk_to(image, _SMALL_COPY_SIDE)
    copy = dict([_encoded(small, "jpeg")] if checked else [])
    for instance, mask in whole:
        x0, y0, x1, y1 = mask_box(mask)
        side = max(x1 - x0, y1 - y0)
        scale = min(1.0, _CUTOUT_SIDE / side)
        if checked:
            picture = _window(image, mask, round(_MARGIN * side) + 4, scale)
            size_wh = max(1, round(scale * (x1 - x0))), max(1, round(scale * (y1 - y0)))
        else:
            picture = shrunk_to(cut_out(image, mask), _CUTOUT_SIDE)
            size_wh = picture.shape[1], picture.shape[0]
        file, stored = _encoded(picture, "png")
        cutout = replace(
            template,
            id=template.id + instance.id,
            name=instance.name,
            size_wh=size_wh,
            file=file,
            colours=looks.clear_colours(image, mask),
            photo_side=round(scale * max(image.shape), 1),
            photo_file=next(iter(copy), ""),
            outline=to_rle(resize_mask(mask, (small.shape[1], small.shape[0]))) if checked else None,
        )
        yield BankItem(cutout, {file: stored, **copy})


def _window(image: Rgb, mask: Mask, margin: int, scale: float) -> Rgba:
    window = around(mask, margin)
    pixels = shrunk_to(image[window], round(scale * max(mask[window].shape)))
    return np.dstack([pixels, np.uint8(255) * resize_mask(mask[window], (pixels.shape[1], pixels.shape[0]))])


def _encoded(picture: Rgb | Rgba, kind: Literal["jpeg", "png"]) -> tuple[str, bytes]:
    content = encode_image(picture, kind)
    return f"{sha256(content)[:24]}.{kind}", content
