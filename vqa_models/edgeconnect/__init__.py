"""Training the EdgeConnect inpainter."""
