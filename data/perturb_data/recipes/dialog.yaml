# Edit a dialog's photo so that the caption, the earlier rounds and the answer all stay true.
name: dialog
planner: dialog
splits: [generalizability, robustness, background_removal]
probes: false
