"""The shipped lexicon, recipes and demo annotations."""
