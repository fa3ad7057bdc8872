"""Planners: records in, planned rows and rejects out. They touch no pixels."""
