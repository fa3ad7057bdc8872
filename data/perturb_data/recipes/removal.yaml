# Take away the objects that a question does, or does not, depend on.
name: removal
planner: claims
splits: [background_removal, foreground_removal]
