"""The objects of an editor package, and the properties that it stores for them."""

from ueparse.properties.columns import Contents, read_objects
from ueparse.properties.objects import StoredObject
from ueparse.properties.output import object_trees, property_trees

__all__ = [
    "Contents",
    "StoredObject",
    "object_trees",
    "property_trees",
    "read_objects",
]
