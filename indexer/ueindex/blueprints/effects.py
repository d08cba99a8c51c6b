"""The table of known effects: the one that we ship, and what the config adds."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.blueprints.settings import Effects, Functions
from ueindex.classes.names import short_name
from ueindex.errors import Place
from ueindex.project import Config, Project
from ueindex.references.source import source_code

LATENT: Final = "latent"
LOOP: Final = "loop"
UNKNOWN: Final = "unknown"
IGNORE: Final = "ignore"
RELIABLE_RPC: Final = "reliable_rpc"
_CLASS_OR_RPC: Final = re.compile(
    r"""\bclass \s+ (?:\w+_API\s+)? [AUI](?P<owner>\w+) \s* (?:final\s*)? [:{]
      | \bUFUNCTION \s* \( [^;{}]{0,500}? \b(?i:reliable)\b [^;{}]{0,500}?
        \bvoid \s+ (?P<function>\w+) \s* \(""",
    re.VERBOSE,
)


class Known(NamedTuple):
    effect: str
    owner: re.Pattern[str] | None
    function: str
    """A regular expression for its name in lower case, which Python and DuckDB read alike."""
    written: str
    place: Place | None
    """Where the config has it."""


class EffectTable:
    def __init__(self, project: Project | None) -> None:
        shipped = Path(__file__).with_name("known_effects.toml").read_text(encoding="utf-8")
        self.entries = [
            _known(effect, name, None)
            for effect, names in tomllib.loads(shipped).items()
            for name in names
        ]
        if project:
            self.entries += [*_configured(project.config), *_native_rpcs(project)]
        self._named: defaultdict[str, list[Known]] = defaultdict(list)
        for known in self.entries:
            self._named[known.function].append(known)
        self._patterns = [re.compile(function) for function in self._named]
        self._found: dict[str, list[Known]] = {}

    @property
    def any_function(self) -> str:
        return "|".join(self._named)

    def named(self, function: str) -> list[Known]:
        """Return the entries for a function of this name, of whichever class."""
        if function not in self._found:
            name = function.lower()
            matching = (each.pattern for each in self._patterns if each.fullmatch(name))
            self._found[function] = [known for each in matching for known in self._named[each]]
        return self._found[function]


def class_key(name: str) -> str:
    return short_name(name).lower().removesuffix("_c")


def _native_rpcs(project: Project) -> Iterator[Known]:
    for _, code in source_code(project, ("Reliable", "reliable"), (".h",)):
        owner = ""
        for found in _CLASS_OR_RPC.finditer(re.sub(r'"[^"\n]*"', "", code)):
            owner = found["owner"] or owner
            if found["function"]:
                yield _known(RELIABLE_RPC, f"{owner}.{found['function']}", None)


def _configured(config: Config) -> Iterator[Known]:
    settings = config.section("effects", Effects, Effects())
    fields = [name for name in Effects.__struct_fields__ if name != "custom"]
    lists: dict[tuple[str, ...], Functions] = {(name,): getattr(settings, name) for name in fields}
    for name, functions in settings.custom.items():
        if name.lower() in (LOOP, UNKNOWN, IGNORE):
            problem = f"The effect name '{name}' is taken. Choose another."
            raise config.error(("effects", "custom", name), problem)
        lists["custom", name] = functions
    for keys, functions in lists.items():
        for name in (functions,) if isinstance(functions, str) else functions:
            known = _known(keys[-1].lower(), name, ("effects", *keys))
            if not known.function:
                problem = f"'{name}' names no function. Write Class.Function or Function."
                raise config.error(("effects", *keys), problem)
            yield known


def _known(effect: str, written: str, place: Place | None) -> Known:
    owner, _, function = re.sub(":+", ".", written.replace("\\", "/")).rpartition(".")
    owner_pattern = re.compile(_regex(class_key(owner.strip()))) if owner.strip() else None
    return Known(effect, owner_pattern, _regex(function.strip().lower()), written, place)


def _regex(pattern: str) -> str:
    return ".*".join(map(re.escape, re.split(r"\*+", pattern)))
