"""`perturb reproduce`: each paper from its data to its tables."""
