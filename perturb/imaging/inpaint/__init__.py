"""Removing objects: one wrapper, `remove`, over interchangeable back ends."""

from perturb.imaging.inpaint.backends import check_inpainter, load_inpainter
from perturb.imaging.inpaint.remove import Filled, Inpainter, remove
from perturb.imaging.inpaint.surroundings import rests_on

__all__ = ["Filled", "Inpainter", "check_inpainter", "load_inpainter", "remove", "rests_on"]
