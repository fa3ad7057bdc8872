# `gre` for a GPU: SAM at its native size, and a diffusion model to fill the holes.
extends: gre
name: gre-diffusion
segmenter:
  size: 1024
inpainter:
  backend: diffusers
  model: stable-diffusion-v1-5/stable-diffusion-inpainting
  max_side: 512
