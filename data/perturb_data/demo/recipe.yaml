# `gre` at a size for two cores. The photos lend each other their objects.
extends: gre
name: demo
classes: [motorcycle, cup, rocket, tripod]
variants: {donors: 2, donor_classes: 2, scenes: 1, scene_classes: 1}
