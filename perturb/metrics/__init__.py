"""Plain functions over tables."""
