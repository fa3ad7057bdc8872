"""The similarity-scoring and fusion network of visual dialog, for answers and for follow-up questions."""
