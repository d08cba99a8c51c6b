"""Patterns of package paths, such as `/Game/Props/**`, as SQL."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from ueindex.errors import ConfigError, suggestion
from ueindex.project import Project
from ueindex.project.patterns import as_regex
from ueindex.sql.quoting import literal


def normalised(pattern: str, project: Project) -> str:
    """Return a pattern as a package path in lower case, however it was typed."""
    text = re.sub(r"[\\/]+", "/", normalize("NFC", pattern.strip())).removeprefix("./")
    if not text or re.search(r"[{}\[\]]|^!", text):
        raise ConfigError(
            f"The path '{pattern}' is not a pattern that we know. Use *, ** and ?, list each "
            "alternative by itself, and put what to leave out under exclude."
        )
    if re.search(r"[*?][^/]*\.(?!uasset$|\*$)[^/]*$", text, re.IGNORECASE):
        raise ConfigError(
            f"The path '{pattern}' would match packages of every kind, since their names have no "
            "suffix. Name a folder, or give the rule a class, such as World for maps."
        )
    folded = re.sub(r"\.[^/]*$", "", text.lower())  # a file's suffix, or an object's name
    if folded.endswith("/"):
        folded += "**"
    for mount in sorted(project.mounts, key=lambda mount: -len(mount.prefix)):
        if mount.prefix and f"{folded.lstrip('/')}/".startswith(mount.prefix.lower()):
            inner = folded.lstrip("/")[len(mount.prefix) - 1 :]
            return mount.name.lower() + inner
    if folded.startswith("/"):
        return folded
    names = [mount.name for mount in project.mounts]
    first = f"/{folded.partition('/')[0]}"
    if folded.startswith("**") or first in map(str.lower, names):
        return f"/{folded}"
    hint = suggestion(first, names) or f" Did you mean /Game/{text} or **/{text}?"
    raise ConfigError(f"The path '{pattern}' does not start at a mount, such as /Game.{hint}")


def is_unmounted(pattern: str, project: Project) -> bool:
    """Tell whether a normalised pattern starts with a plain name that no mount does."""
    first = pattern.split("/")[1]
    roots = {mount.name.lower().split("/")[1] for mount in project.mounts}
    return first not in roots and not re.search(r"[*?]", first)


def matches(path: str, patterns: Iterable[str]) -> str:
    """Return a condition on `path`, which is SQL for a package in lower case."""
    return f"({' OR '.join(_matches(path, pattern) for pattern in patterns) or 'false'})"


def _matches(path: str, pattern: str) -> str:
    folder = pattern.removesuffix("/**")
    if not re.search(r"[*?]", folder):
        inside = f"starts_with({path}, {literal(folder + '/')})"
        return inside if folder != pattern else f"{inside} OR {path} = {literal(folder)}"
    return f"regexp_full_match({path}, {literal(as_regex(pattern))})"
