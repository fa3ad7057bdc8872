"""Cut-outs and scenes, vetted once and frozen for a dataset."""
