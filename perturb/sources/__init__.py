"""Readers: one file a format, each ending in the shared records."""
