"""Brings the index up to date: list the folders, read what changed, store the rows."""
