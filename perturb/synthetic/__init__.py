"""A small rendered world whose every answer is known, written in the official formats."""
