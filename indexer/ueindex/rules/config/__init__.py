"""The rules as users write them, and those built in."""
