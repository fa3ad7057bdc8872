"""Edits in, pictures out."""
