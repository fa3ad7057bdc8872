"""What an object leaves on the surface under it: its shadow, and on water or a floor its reflection."""

from perturb.core.records import Instance
from perturb.imaging.arrays import Rgb
from perturb.imaging.outlines import mask_box, resize_mask, to_rle
from perturb.imaging.overlay import shrunk_to
from perturb.imaging.shadows import reflection_of, shadow_of
from perturb.imaging.shapes import grown, instance_mask
from perturb.vision.layout import Layout
from perturb.vision.scenery import LEVEL, SURFACES, Scenery

_SIDE = 480


def trace_of(instance: Instance, image: Rgb, layout: Layout, scenery: Scenery | None) -> Instance | None:
    """Without `scenery`, a shadow cannot be told from a dark thing, so none is found."""
    if scenery is None or (under := int(scenery.support(layout.mask(instance)).argmax())) not in LEVEL:
        return None
    small = shrunk_to(image, _SIDE)
    size_wh = small.shape[1], small.shape[0]
    mask = resize_mask(instance_mask(instance, layout.size_wh), size_wh)
    if not mask.any():
        return None
    others = layout.union(
        i for i in layout.instances if i != instance and not layout.lexicon.is_support(i.name)
    )
    # The scenery is coarse, and gives the strip beside an object to the object.
    level = scenery.mask(size_wh, *(SURFACES[at] for at in LEVEL)) | grown(mask, _SIDE // 25)
    surface = level & ~resize_mask(grown(others, 1), size_wh)
    trace = shadow_of(small, mask, surface)
    if SURFACES[under] in ("water", "floor"):
        trace |= reflection_of(small, mask, surface)
    if not trace.any():
        return None
    return Instance(
        f"trace of {instance.id}", "trace", mask_box(resize_mask(trace, layout.size_wh)), to_rle(trace)
    )
