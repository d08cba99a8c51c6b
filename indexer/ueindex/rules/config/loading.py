"""Gathers the rules: those built in, those of the config, and those of the files it includes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePath
from typing import Any, Final, NamedTuple

from ueindex.blueprints.settings import Effects
from ueindex.classes.declarations import Declarations
from ueindex.errors import ConfigError, Place, QueryError, suggestion
from ueindex.project import Config, FileTree, Project
from ueindex.project.config import SECTIONS
from ueindex.project.pointers import read_fetched
from ueindex.project.reference_settings import settings_of
from ueindex.rules.config import paths
from ueindex.rules.config.settings import Names, Rule, RuleException, Settings, as_tuple
from ueindex.rules.findings import UNREADABLE, Severity

BUILT_IN: Final = Path(__file__).with_name("builtin")
_ID: Final = re.compile(r"\w[\w.\-]*")
_KINDS: Final = ("require", "query", "committers")
_OF_CONDITIONS: Final = {"class": "class_name", "ancestor": "ancestor", "when": "when"}


class Exemption(NamedTuple):
    """An exception, with its patterns normalised."""

    paths: list[str]
    targets: list[str]
    reason: str


@dataclass(eq=False)
class LoadedRule:
    """A rule, where it was written, and what the rest of the config makes of it."""

    spec: Rule
    config: Config
    position: int
    is_built_in: bool
    group: str | None
    is_on: bool
    severity: Severity
    paths: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    exemptions: list[Exemption] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.spec.id

    def is_named(self, name: str) -> bool:
        """Tell whether a name is the rule's id or its group."""
        return name.strip().lower() in (self.id.lower(), (self.group or self.id).lower())

    def error(self, option: str, problem: str) -> ConfigError:
        place = ("rule", self.position, option)
        return self.config.error(place, f"In '{option}' of the rule {self.id}: {problem}")

    @contextmanager
    def blamed(self, option: str) -> Iterator[None]:
        """Give a fault in SQL the place where that SQL was written."""
        import duckdb

        from ueindex.sql.errors import explanation, is_corrupt, is_interrupt

        try:
            yield
        except QueryError as error:
            raise self.error(option, str(error)) from None
        except duckdb.Error as error:
            if is_corrupt(error) or is_interrupt(error):
                raise
            raise self.error(option, explanation(error)) from None

    def covers(self, *path: str) -> str:
        """Return a condition that a package, in lower case and in any spelling, is in scope."""
        inside = _any_matches(path, self.paths) if self.paths else "true"
        return f"({inside} AND NOT {_any_matches(path, self.exclude)})"

    def exempts(self, *path: str, related: str | None = None) -> str:
        """Return a condition that an exception applies. `related` lists other packages."""
        tests = []
        for exemption in self.exemptions:
            test = _any_matches(path, exemption.paths) if exemption.paths else "true"
            if not exemption.targets:
                tests.append(test)
            elif related:
                each = f"[{paths.matches('target', exemption.targets)} FOR target IN {related}]"
                tests.append(f"({test} AND list_bool_and({each}))")
        return f"coalesce({' OR '.join(tests) or 'false'}, false)"


class RuleBook:
    """Making one checks every section of the config, so that no typo goes unnoticed."""

    def __init__(self, project: Project) -> None:
        self.project, config = project, project.config
        _check_other_sections(project)
        self.settings = settings = config.section("check", Settings, Settings())
        self.exclude = self._patterns(config, ("check", "exclude"), settings.exclude)
        self.files = [config, *self._included()]
        self._rules: dict[str, LoadedRule] = {}
        for each, specs in _built_in():
            self._add_rules(each, specs, is_built_in=True)
        for each in self.files:
            self._add_rules(each, each.section("rule", list[Rule], []), is_built_in=False)
        self._apply_settings()
        for each in self.files:
            self._read_exceptions(each)

    @property
    def rules(self) -> list[LoadedRule]:
        return list(self._rules.values())

    def named(self, name: str) -> list[LoadedRule]:
        """Return the rule of this id, and the rules of this group."""
        found = [rule for rule in self.rules if rule.is_named(name)]
        if not found:
            known = [word for rule in self.rules for word in (rule.id, rule.group) if word]
            groups = ", ".join(sorted({rule.group for rule in self.rules if rule.group}))
            listing = f" The groups are {groups}. `ueindex rules` lists the rules."
            hint = suggestion(name, known) or listing
            raise ConfigError(f"There is no rule or group named '{name}'.{hint}")
        return found

    def chosen(self, select: Sequence[str]) -> list[LoadedRule]:
        """Return the selected rules, on or off. With no selection, return those that are on."""
        picked = {rule for name in select for rule in self.named(name)}
        return [rule for rule in self.rules if (rule in picked if select else rule.is_on)]

    def _included(self) -> Iterator[Config]:
        config, files = self.project.config, self.project.files
        seen = {files.real_path(config.file)}
        for pattern in as_tuple(self.settings.include):
            path = PurePath(pattern.strip().replace("\\", "/"))
            start, parts = self.project.root / path.anchor, path.parts[bool(path.anchor) :]
            if not (found := sorted(_matching(files, start, parts))):
                problem = f"No file matches '{pattern}'. Paths start at {self.project.root}."
                raise config.error(("check", "include"), problem)
            for file in found:
                if files.real_path(file) not in seen:
                    seen.add(files.real_path(file))
                    yield _only_rules(Config(file, read_fetched(files, file)))

    def _add_rules(self, config: Config, specs: list[Rule], *, is_built_in: bool) -> None:
        for position, spec in enumerate(specs):
            group = spec.group or (config.file.stem if is_built_in else None)
            is_on = not is_built_in if spec.enabled is None else spec.enabled
            rule = LoadedRule(spec, config, position, is_built_in, group, is_on, spec.severity)
            _check_shape(rule)
            earlier = self._rules.get(spec.id.lower())
            if earlier and earlier.is_built_in == is_built_in:
                line = earlier.config.line_of(("rule", earlier.position))
                raise rule.error("id", f"{earlier.config.file}:{line} has it too. Rename one.")
            if earlier and not group:
                rule.group = earlier.group
            rule.paths = self._patterns(config, ("rule", position, "paths"), spec.paths)
            rule.exclude = self._patterns(config, ("rule", position, "exclude"), spec.exclude)
            self._rules[spec.id.lower()] = rule

    def _apply_settings(self) -> None:
        """What is said of one rule outweighs what is said of its group."""
        config, settings = self.project.config, self.settings
        switches = [(name, "enable") for name in as_tuple(settings.enable)]
        switches += [(name, "disable") for name in as_tuple(settings.disable)]
        for name, option in sorted(switches, key=lambda pair: pair[0].lower() in self._rules):
            for rule in self._named_at(config, ("check", option), name):
                rule.is_on = option == "enable"
        for name in sorted(settings.severity, key=lambda name: name.lower() in self._rules):
            for rule in self._named_at(config, ("check", "severity", name), name):
                rule.severity = settings.severity[name]

    def _read_exceptions(self, config: Config) -> None:
        for position, spec in enumerate(config.section("exception", list[RuleException], [])):
            place = ("exception", position)
            if not (spec.reason.strip() and spec.rules and (spec.paths or spec.targets)):
                raise config.error(place, "An exception needs rules, paths and a reason.")
            exemption = Exemption(
                self._patterns(config, (*place, "paths"), spec.paths),
                self._patterns(config, (*place, "targets"), spec.targets),
                spec.reason,
            )
            for name in as_tuple(spec.rules):
                for rule in self._named_at(config, (*place, "rules"), name):
                    rule.exemptions.append(exemption)

    def _named_at(self, config: Config, place: Place, name: str) -> list[LoadedRule]:
        try:
            return self.named(name)
        except ConfigError as error:
            raise config.error(place, str(error)) from None

    def _patterns(self, config: Config, place: Place, patterns: Names | None) -> list[str]:
        try:
            return [paths.normalised(pattern, self.project) for pattern in as_tuple(patterns)]
        except ConfigError as error:
            raise config.error(place, str(error)) from None


@cache
def _built_in() -> list[tuple[Config, list[Rule]]]:
    configs = map(Config.load, sorted(BUILT_IN.glob("*.toml")))
    return [(config, config.section("rule", list[Rule], [])) for config in configs]


def _matching(files: FileTree, place: Path, parts: Sequence[str]) -> Iterator[Path]:
    """Return the files below `place` that a pattern with *, ? and ** names, in any letter case."""
    if not parts:
        yield from () if files.is_folder(place) else [place]
        return
    first, rest = parts[0].lower(), parts[1:]
    if first == "**":
        yield from _matching(files, place, rest or ["*"])
    if first == ".." or not re.search(r"[*?]", first):
        is_spelt_right = first == ".." or (rest and files.is_folder(place / parts[0]))
        child = place / parts[0] if is_spelt_right else files.entries(place).get(first)
        yield from _matching(files, Path(os.path.normpath(child)), rest) if child else ()
        return
    for name, child in files.entries(place).items():
        if name[0] != "." and fnmatchcase(name, first.replace("[", "[[]")):
            if first != "**":
                yield from _matching(files, child, rest)
            elif files.is_folder(child):
                yield from _matching(files, child, parts)


def _any_matches(spellings: Sequence[str], patterns: list[str]) -> str:
    return f"({' OR '.join(paths.matches(path, patterns) for path in spellings)})"


def _check_shape(rule: LoadedRule) -> None:
    spec = rule.spec
    if not _ID.fullmatch(spec.id) or spec.id.lower() == UNREADABLE:
        raise rule.error("id", f"Use letters, digits, - and _, and another name than {UNREADABLE}.")
    kinds = [kind for kind in _KINDS if getattr(spec, kind) is not None]
    if not kinds or ("query" in kinds and len(kinds) > 1):
        problem = f"The rule {spec.id} needs require or committers, or else a query alone."
        raise rule.config.error(("rule", rule.position), problem)
    for option, attribute in _OF_CONDITIONS.items():
        if getattr(spec, attribute) is not None and spec.require is None:
            raise rule.error(option, f"It goes with require, not with {kinds[0]}. Remove it.")
    if spec.paths is not None and not as_tuple(spec.paths):
        raise rule.error("paths", "It is empty. Name a path, or remove it to check everything.")
    if not spec.subclasses and not spec.class_name:
        raise rule.error("subclasses", "It needs a class. Name one, or remove it.")


def _only_rules(config: Config) -> Config:
    for name in SECTIONS:
        if name not in ("rule", "exception") and config.section(name, Any, None) is not None:
            problem = f"An included file holds rules and exceptions. Move [{name}] to ueindex.toml."
            raise config.error((name,), problem)
    return config


def _check_other_sections(project: Project) -> None:
    Declarations.of(project)
    settings_of(project.config)
    project.config.section("effects", Effects, Effects())
