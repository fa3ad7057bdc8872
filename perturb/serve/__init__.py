"""The web server for one dataset: its files, and the review page."""
