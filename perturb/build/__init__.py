"""The stages that turn one photo into rows."""
