"""Tags whose values are left out. This loads no library, so anything may import it."""

from typing import Final

OPAQUE_TAGS: Final = ("FiBData", "FiB", "ActorMetaData")
"""Editor caches, and most of all tag bytes."""
