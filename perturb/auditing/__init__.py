"""`perturb audit`: a model judges whether the labels hold."""
