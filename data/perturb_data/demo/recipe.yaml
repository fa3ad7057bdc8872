# `gre` at a size for two cores. The photos lend each other their objects.
extends: gre
name: demo
classes: [rocket, tripod, saucer]
variants: {donors: 1, donor_classes: 1, scenes: 1, scene_classes: 1}
