"""Shards, the manifest and the dataset card."""
