"""Tags whose values are left out. This loads no library, so anything may import it."""

from typing import Final

OPAQUE_TAGS: Final = ("FiBData", "FiB", "ActorMetaData")
"""These are editor caches, which take up most of the bytes of all tags."""
