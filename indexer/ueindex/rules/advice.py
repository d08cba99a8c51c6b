"""What an unknown outcome lacks, and how to supply it."""

from typing import Final

from ueindex.classes.known import known_tags

ANCESTRY: Final = "the ancestry of "
AUTHOR: Final = "its author"
UNREAD: Final = "a readable "
NO_VALUE: Final = "a value for the condition"
"""What a finding's `missing` starts with, or is, when it names no tag or property."""


def remedy(missing: str, class_name: str | None) -> str:
    """Empty for a whole-query rule, which has no class, unless a value is unread."""
    if missing == AUTHOR:
        return "Name the author with --author, or fetch the whole history."
    if UNREAD in missing:
        name = missing.partition(UNREAD)[2].split(", ")[0]
        return (
            f"{name} is stored but unread: it could not be decoded. "
            f"`ueindex find --sources --columns {name}` says why."
        )
    if class_name is None:
        return ""
    if missing.startswith(ANCESTRY):
        name = missing.removeprefix(ANCESTRY).split(", ")[0]
        if name.startswith("/"):
            return f"Restore {name}, which is missing or cannot be read."
        name = name if name.isidentifier() else "MyClass"
        return f'Declare its parent in ueindex.toml, as {name} = "..." under [classes].'
    if missing == NO_VALUE:
        return "Say what NULL means there, with coalesce or IS NULL."
    name = missing.split(", ")[0]
    in_rule = f"write coalesce({name}, ...) in the rule"
    if any(tag.is_computed and tag.name == name.partition(".")[0] for tag in known_tags()):
        return f"The engine works it out as it saves, so save the asset again, or {in_rule}."
    return (
        "The engine does not save a value that equals its default. Declare that in ueindex.toml, "
        f"as {name} = ... under [defaults.{class_name}], or {in_rule}."
    )
