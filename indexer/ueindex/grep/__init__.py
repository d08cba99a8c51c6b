"""Finds text anywhere in the content, and decodes only what can hold it."""
