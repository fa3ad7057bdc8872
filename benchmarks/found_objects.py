"""The objects that a build finds in bare photos, against Pascal VOC's class masks.

python benchmarks/found_objects.py PHOTOS CLASS_MASKS [--set KEY=VALUE]...
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import Image

from perturb.core.recipes import load_recipe, parse_setting
from perturb.imaging.shapes import grown, instance_mask, share_covered, union
from perturb.pipeline.components import Components
from perturb.pipeline.perceive import perceive
from perturb.pipeline.preflight import read_inputs
from perturb.sources.images import load_photo

VOC = (
    *("airplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow", "dining table"),
    *("dog", "horse", "motorcycle", "person", "potted plant", "sheep", "couch", "train", "tv"),
)
_VOID = 255
_LARGE = 0.01
_MARGIN = 5  # A removal's hole is this much wider than its mask, in a photo of 500 px.


def main(
    photos: Path, class_masks: Path, settings: Annotated[list[str] | None, typer.Option("--set")] = None
) -> None:
    """VOC marks classes, not objects, so a class's outlines in a photo are compared together."""
    recipe = load_recipe("all", {"images": str(photos)} | dict(map(parse_setting, settings or ())))
    parts = Components(recipe)
    found, large, unmarked, ious, covered, rough, objects = [], [], 0, [], [], 0, 0
    for photo in read_inputs(recipe).photos:
        image = load_photo(photo, recipe.limits.max_pixels).rgb
        layout = perceive(image, photo, parts.planner.wanted(photo), parts)
        truth = np.asarray(Image.open(class_masks / Path(photo.id).with_suffix(".png")))
        rough, objects = rough + sum(one.rough for one in layout.instances), objects + len(layout.instances)
        for index, name in enumerate(VOC, 1):
            theirs, own = truth == index, layout.matching(name)
            if not theirs.any():
                unmarked += bool(own)
                continue
            found.append(bool(own))
            large += [bool(own)] * bool(theirs.mean() >= _LARGE)
            if own and not any(one.rough for one in own):
                ours = union((instance_mask(one, layout.size_wh) for one in own), truth.shape)
                ious.append((ours & theirs).sum() / ((ours | theirs) & (truth != _VOID)).sum())
                covered.append(share_covered(theirs, grown(ours, _MARGIN)))
    print(f"classes found: {sum(found)} of {len(found)}")
    print(f"of those that cover {_LARGE:.0%} of the photo: {sum(large)} of {len(large)}")
    print(f"classes found that VOC does not mark: {unmarked}")
    print(f"objects without an outline: {rough} of {objects}")
    print(f"mask IoU of {len(ious)} classes: mean {np.mean(ious):.3f}, median {np.median(ious):.3f}")
    print(f"VOC's mask is at least 95% covered: {sum(one >= 0.95 for one in covered)} of {len(covered)}")


if __name__ == "__main__":
    typer.run(main)
