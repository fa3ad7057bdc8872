"""Files that say which objects a photo holds: one module a format."""
