"""What a project says about its own classes, in its config, its C++ and its .ini files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ueindex.classes.evidence import Evidence
from ueindex.classes.ini_defaults import Sections
from ueindex.classes.known import TypeName
from ueindex.project import Config, Project
from ueindex.project.ini import Setting, class_settings

if TYPE_CHECKING:
    from ueindex.classes.cpp.model import Code

TagTypes = dict[str, dict[str, TypeName]]
Parents = dict[str, str]
Defaults = dict[str, dict[str, Any]]


class Declarations(NamedTuple):
    tag_types: TagTypes
    """The keys are classes, then tags."""
    parents: Parents
    defaults: dict[str, dict[str, str]]
    """The keys are classes, then property paths. Values are as the engine stores them."""
    code: Callable[[], "Code"]
    """This reads the C++, so it is called only when nothing else knows a class."""
    modules: Sequence[str] = ()
    """These are the modules of the project and its plugins, in lower case."""
    evidence: Sequence[Evidence] | None = None
    """It is given only where the packages that it came from are not at hand."""
    sections: Callable[[], Sections | None] = lambda: None
    """This reads the .ini files. It gives None where they are not at hand."""

    @classmethod
    def of(cls, project: Project, code_cache: Path | None = None) -> "Declarations":
        config = project.config
        defaults = config.section("defaults", Defaults, {})
        return cls(
            config.section("tags", TagTypes, {}),
            config.section("classes", Parents, {}),
            {name: dict(_leaves(config, (name,), values)) for name, values in defaults.items()},
            cache(lambda: _code_of(project, code_cache)),
            sorted({name.lower() for name in _modules(project)}),
            sections=cache(lambda: Sections(class_settings(project))),
        )

    @classmethod
    def recorded(cls, record: Mapping[str, Any]) -> "Declarations":
        """Read them from an export. An older one has no C++, evidence or .ini lines."""
        evidence, lines = record.get("evidence"), record.get("ini")
        return cls(
            record.get("tags", {}),
            record.get("classes", {}),
            record.get("defaults", {}),
            cache(lambda: _recorded_code(record.get("cpp", {}))),
            record.get("modules", ()),
            evidence and [Evidence(*each) for each in evidence],
            cache(lambda: None if lines is None else Sections(Setting(*each) for each in lines)),
        )


def _code_of(project: Project, cache_file: Path | None) -> "Code":
    from ueindex.classes.cpp.cache import read_code

    return read_code(project, cache_file)


def _recorded_code(record: Mapping[str, Any]) -> "Code":
    from ueindex.classes.cpp.model import Code

    return Code.from_record(record)


def _modules(project: Project) -> Iterator[str]:
    for descriptor in (project.descriptor, *(plugin.descriptor for plugin in project.plugins)):
        modules = descriptor.get("Modules")
        for module in modules if isinstance(modules, list) else ():
            if isinstance(module, dict):
                yield str(module.get("Name", ""))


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
