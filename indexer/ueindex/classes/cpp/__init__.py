"""What the project's own C++ plainly says of its classes, structs and enums."""

from typing import Final

INITIALISING: Final = ("PostInitProperties", "PostCDOContruct")  # so the engine spells it
"""The engine calls these once the constructors have run and the config is read."""
LOADING: Final = ("Serialize", "PostSerialize", "PostLoadSubobjects", "PostLoad")
"""The engine calls these as it loads an object, so they can change a stored value too."""
