"""Models under test, behind one protocol."""
