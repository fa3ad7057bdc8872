# Background and foreground removal on GQA, with each label derived from the question's program.
name: gqa
planner: programs
splits: [background_removal, foreground_removal]
probes: false
variants: {removals: 3}
gqa: {background: both, large_holes: grey}
limits: {disputed_answers: refuse}
