# For a folder with no questions. Without --objects the photos lend each other their objects,
# and without --scenes there is no robustness split.
name: photos
planner: claims
splits: [generalizability, robustness, extensibility, background_removal, foreground_removal]
