"""Cut-outs and scenes, frozen for a dataset and vetted as they are wanted."""
