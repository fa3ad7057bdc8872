"""The Graph Reasoning Machine: a scene graph generator, a program generator and a neural executor."""
