"""Edit VQA photos so that the right answer is still known."""
