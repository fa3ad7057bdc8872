# For a folder with no questions. Without --objects the photos lend each other their objects,
# and without --scenes their backgrounds.
name: photos
planner: claims
splits: [generalizability, robustness, extensibility, background_removal, foreground_removal]
