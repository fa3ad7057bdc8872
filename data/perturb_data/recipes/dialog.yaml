# Edit a dialog's photo so that the caption and the earlier rounds stay true, and the answer is known.
name: dialog
planner: dialog
splits: [generalizability, robustness, background_removal, mirror, recolour, insertion]
probes: false
limits: {disputed_answers: refuse}
