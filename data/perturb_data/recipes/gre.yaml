# Question-aware object and scene swaps, checked, with controls and probes.
name: gre
planner: claims
splits: [generalizability, robustness, extensibility]
