"""What a project says about its own classes, in its config and its C++ headers."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, Final, NamedTuple

from ueindex.classes.known import TypeName
from ueindex.errors import ConfigError
from ueindex.project import Config, Project

TagTypes = dict[str, dict[str, TypeName]]
Parents = dict[str, str]
Defaults = dict[str, dict[str, Any]]

_COMMENT: Final = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_CLASS: Final = re.compile(
    r"\bU(?:CLASS|INTERFACE)\b[^{};]{0,4000}?\bclass\b[^{};:]{0,400}?"
    r"\b[UA](?:DEPRECATED_)?(\w+)\s*(?:final\s*)?:\s*public\s+[UA](?:DEPRECATED_)?(\w+)"
)


class Declarations(NamedTuple):
    tag_types: TagTypes
    """By class, then by tag."""
    parents: Parents
    defaults: dict[str, dict[str, str]]
    """By class, then by property path; spelt as the engine would store them."""
    header_parents: Callable[[], Parents]
    """Reads the headers, so it is called only when nothing else knows a class."""

    @classmethod
    def of(cls, project: Project) -> "Declarations":
        config = project.config
        defaults = config.section("defaults", Defaults, {})
        return cls(
            config.section("tags", TagTypes, {}),
            config.section("classes", Parents, {}),
            {name: dict(_leaves(config, (name,), values)) for name, values in defaults.items()},
            cache(lambda: parents_in_headers(project)),
        )


def _leaves(
    config: Config, place: tuple[str, ...], values: Mapping[str, Any]
) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _leaves(config, (*place, key), value)
        elif isinstance(value, str | int | float):
            yield ".".join((*place[1:], key)), str(value)
        else:
            problem = f"The default of '{key}' must be a number, a boolean or a string."
            raise config.error(("defaults", *place, key), problem)


def parents_in_headers(project: Project) -> Parents:
    """Each UCLASS and its base, without their `U` or `A`."""
    parents: Parents = {}
    for header in project.files_under("Source", (".h",), strict=False):
        try:
            text = project.files.read_text(header, errors="replace")  # comments have any code page
        except ConfigError:
            continue  # its classes stay unknown, and are reported as such
        if "UCLASS" in text or "UINTERFACE" in text:
            parents.update(_CLASS.findall(_COMMENT.sub(" ", text)))
    return parents
