"""A check's result for people and for build systems."""
