# The GRE paper's recipe, kept as a baseline: many of its labels are false.
name: gre-paper
planner: paper
splits: [generalizability, robustness, extensibility]
controls: false
probes: false
