"""Files in and out: the official datasets, and built ones to and from other places."""
