"""Locate, segment, inpaint and overlay: arrays in, arrays out."""
