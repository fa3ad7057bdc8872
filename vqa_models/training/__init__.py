"""One training loop, feature cache and task protocol for every trainable model."""
