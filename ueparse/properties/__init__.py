"""The tagged properties that an editor package stores for its objects."""

from ueparse.properties.output import property_trees, stored_values

__all__ = ["property_trees", "stored_values"]
