"""`perturb fetch`: one module for each official dataset, over a shared session."""
