"""Which class derives from which: true, false, or None where a link in the chain is unknown."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, Final, NamedTuple

from ueindex.classes import engine
from ueindex.classes.declarations import Declarations
from ueindex.errors import QueryError, suggestion
from ueindex.sql.quoting import literal

ROOT: Final = "Object"
IS_COMPANION: Final = """(NOT is_main AND ends_with(name, '_C')
    AND (ends_with(class, 'GeneratedClass') OR class = 'ObjectRedirector'))"""
"""True of the record that a Blueprint's class has beside the Blueprint's own."""
CLASS_KEY: Final = "coalesce(class_path, class)"
TAG: Final = "tag_values[list_position(tag_keys, {})]"
"""A tag of a row of `asset_rows`, given its key exactly as stored."""

_PATH: Final = re.compile(r"""^[^']*'"?(.*?)"?'$""")
_DEEPEST: Final = 256
_BLUEPRINT_KINDS: Final = {"Blueprint": "Blueprint", "BlueprintGeneratedClass": "GeneratedClass"}
"""With how the name of a subclass ends, which decides where nothing tells its ancestry."""


class Lineage(NamedTuple):
    """A class and its ancestors, nearest first."""

    blueprints: tuple[str, ...]
    """The Blueprint classes, as paths."""
    natives: tuple[str, ...]
    """The C++ classes above them, as short names."""
    lacks_blueprint: bool = False
    """The last of `blueprints` could not be read, so there may be more."""
    gap_below: str | None = None
    """Unknown C++ classes may lie between this one of `natives` and the one before it."""
    is_engines: bool = False
    """All of `natives` are the engine's, so none of the project's C++ can change a default."""

    @property
    def names(self) -> list[str]:
        return [*map(short_name, self.blueprints), *self.natives]

    @property
    def is_resolved(self) -> bool:
        return not self.lacks_blueprint and self.gap_below is None


class Blueprint(NamedTuple):
    path: str
    """Of its class: `/Game/BP_Door.BP_Door_C`."""
    parent: str | None
    native_parent: str | None


def bare_path(reference: str) -> str:
    """`/Game/A.A` of `Texture2D'/Game/A.A'`."""
    return _PATH.sub(r"\1", reference)


@lru_cache(maxsize=4096)
def short_name(reference: str) -> str:
    return bare_path(reference).rpartition(".")[2].rpartition("/")[2]


def package_of(path: str) -> str:
    return path.partition(".")[0]


def _is_generated(path: str) -> bool:
    """Whether a class is made by a Blueprint, and not in C++."""
    return path.startswith("/") and not path.lower().startswith("/script/")


class Ancestry:
    """Classes are given as paths or short names, in any letter case."""

    def __init__(self, rows: Callable[[str], list[Any]], declarations: Declarations) -> None:
        self._rows, self._declarations = rows, declarations
        self._parents: dict[str, tuple[str, str]] = {}
        """Of the project's own classes: each one's name and its parent's, by lower-case name."""
        self._learn(declarations.parents)
        self._has_headers = False
        self._verdicts: dict[str, dict[str, bool | None]] = {}
        self._lineages: dict[str, Lineage] = {}

    def _learn(self, parents: Mapping[str, str]) -> None:
        for child, parent in parents.items():
            name = short_name(child)
            self._parents.setdefault(name.lower(), (name, short_name(parent)))

    def _link(self, path: str) -> tuple[str, str] | None:
        """A C++ class's name as it is spelt, and its parent's."""
        known = _engine_class(path)
        return self._parents.get(short_name(path).lower()) or (known and known[:2])

    def read_headers(self) -> bool:
        """True the first time, when answers may change."""
        if self._has_headers:
            return False
        self._has_headers = True
        self._learn(self._declarations.header_parents())
        self._lineages.clear()
        return True

    @cached_property
    def asset_classes(self) -> list[str]:
        """The value of `CLASS_KEY` for each class that an asset has."""
        query = f"SELECT DISTINCT {CLASS_KEY} FROM asset_rows ORDER BY 1"
        return [key for (key,) in self._rows(query)]

    def is_blueprint(self, class_key: str) -> bool:
        """Whether an asset of this class is a Blueprint, or the class that one generates."""
        if _is_generated(class_key):
            return False
        lineage = self._partial(class_key)
        if not _BLUEPRINT_KINDS.keys().isdisjoint(lineage.natives):
            return True
        return any(
            lineage.natives[0].endswith(suffix) and self.is_a(class_key, kind) is not False
            for kind, suffix in _BLUEPRINT_KINDS.items()
        )

    @cached_property
    def is_blueprint_sql(self) -> str:
        """The same, as a condition on rows with a `class` column."""
        names = sorted({short_name(key) for key in self.asset_classes if self.is_blueprint(key)})
        return f"class IN ({', '.join(map(literal, names))})" if names else "false"

    @cached_property
    def blueprints(self) -> dict[str, Blueprint]:
        """By lower-case package. A redirector has its destination as its parent."""
        rows = self._rows(
            f"""SELECT any_value(package), arg_min(name, NOT is_main),
                       arg_min(parent, record), arg_min(native, record)
                FROM (SELECT *, {_tag("NativeParentClass")} AS native,
                             coalesce({_tag("ParentClass")}, {_tag("DestinationObject")}) AS parent
                      FROM asset_rows
                      WHERE {self.is_blueprint_sql} OR class = 'ObjectRedirector'
                            AND ends_with(name, '_C') AND NOT starts_with(name, 'Default__'))
                JOIN package_rows USING (package_id)
                GROUP BY package_id ORDER BY 1, any_value(file)"""
        )
        return {
            package.lower(): Blueprint(
                f"{package}.{name.removesuffix('_C')}_C", _stated(parent), _stated(native)
            )
            for package, name, parent, native in rows
        }

    @cached_property
    def _evidence(self) -> dict[str, tuple[str | None, str]]:
        """From an instance's own tags: its class's nearest C++ class, and a class above that."""
        unknown = [key for key in self.asset_classes if not self._link(key)]
        if not unknown:
            return {}
        rows = self._rows(
            f"""SELECT {CLASS_KEY}, min({_tag("ActorMetaDataClass")}), min({_tag("NativeClass")}),
                       bool_or(list_has_all(tag_keys, ['GeneratedClass', 'ParentClass']))
                FROM asset_rows
                WHERE class IN ({", ".join(literal(short_name(key)) for key in unknown)})
                GROUP BY 1 ORDER BY 1"""
        )
        found: dict[str, tuple[str | None, str]] = {}
        for path, of_actor, of_data, generates_class in rows:
            if generates_class and not _is_generated(path):
                found[short_name(path).lower()] = None, "Blueprint"
            elif native := of_actor or of_data:
                above = "Actor" if of_actor else "DataAsset"
                found[path.lower()] = _stated(native), above
                found[short_name(native).lower()] = None, above
        return found

    def preload(self) -> None:
        """Read all that is needed now, since a running query cannot start another."""
        _ = self.blueprints, self._evidence, self.read_headers()

    def lineage(self, path: str) -> Lineage:
        """As far as anything tells it."""
        if self._partial(path).gap_below:
            self.read_headers()
        return self._partial(path)

    def engine_base(self, path: str) -> str | None:
        """The engine class that this is or, through Blueprints that we can read, derives from."""
        lineage = self._partial(path)
        return lineage.natives[0] if lineage.is_engines and lineage.is_resolved else None

    def _partial(self, path: str) -> Lineage:
        if path.lower() not in self._lineages:
            self._lineages[path.lower()] = self._trace(path)
        return self._lineages[path.lower()]

    def _trace(self, path: str) -> Lineage:
        chain: dict[str, str] = {}
        link: str | None = path
        native = None
        while link and _is_generated(link) and link.lower() not in chain and len(chain) < _DEEPEST:
            known = self.blueprints.get(package_of(link).lower())
            chain[link.lower()] = known.path if known else link
            link, native = (
                (known.parent, known.native_parent or native) if known else (None, native)
            )
        broken = link is None or _is_generated(link)
        if broken:
            link = native or self._evidence.get(path.lower(), (None, ROOT))[0]
        natives, gap = self._natives(link) if link else ((ROOT,), ROOT)
        return Lineage(tuple(chain.values()), natives, broken, gap, bool(_engine_class(link or "")))

    def _natives(self, path: str) -> tuple[tuple[str, ...], str | None]:
        names: dict[str, str] = {}
        while (name := short_name(path)).lower() != ROOT.lower():
            if name.lower() in names:
                return (*names.values(), ROOT), ROOT
            if not (link := self._link(path)):
                names[name.lower()] = name
                hints = (self._evidence[key][1] for key in names if key in self._evidence)
                above = next(hints, ROOT)
                rest = (ROOT,) if above.lower() in names else self._natives(above)[0]
                return (*names.values(), *rest), rest[0]
            names[name.lower()], path = link
        return (*names.values(), ROOT), None

    def is_a(self, path: str, ancestor: str) -> bool | None:
        """Whether a class is `ancestor` or derives from it. `ancestor` comes from `spelling`."""
        if ancestor == ROOT:
            return True
        if _is_generated(path) and not ancestor.endswith("_C"):
            # Instances name their C++ class, which saves reading every Blueprint's parent.
            path = self._evidence.get(path.lower(), (None, ROOT))[0] or path
        verdict = self._judge(self._partial(path), ancestor)
        if verdict is None and self.read_headers():
            return self._judge(self._partial(path), ancestor)
        return verdict

    def _judge(self, lineage: Lineage, ancestor: str) -> bool | None:
        if ancestor.lower() in map(str.lower, lineage.names):
            return True
        if ancestor.endswith("_C"):
            return None if lineage.lacks_blueprint else False
        if lineage.gap_below is None:
            return False
        above, gap = self._natives(ancestor)
        return None if lineage.gap_below in above or (gap and gap in lineage.natives) else False

    def classes_within(self, ancestor: str) -> tuple[list[str], list[str]]:
        """Of `asset_classes`: those that are `ancestor` or below it, and those that may be."""
        if ancestor not in self._verdicts:
            self._verdicts[ancestor] = {key: self.is_a(key, ancestor) for key in self.asset_classes}
        verdicts = self._verdicts[ancestor]
        certain = [key for key, verdict in verdicts.items() if verdict]
        return certain, [key for key, verdict in verdicts.items() if verdict is None]

    def is_child_of(self, package: str, ancestor: str) -> bool | None:
        """The same question about the class that a Blueprint defines. False of other packages."""
        blueprint = self.blueprints.get(package.lower())
        return self.is_a(blueprint.path, ancestor) if blueprint else False

    def names(self) -> Iterator[str]:
        """Every class name that means something here, those quickest to find first."""
        yield from self._attested()
        yield from (*self._declarations.tag_types, *self._declarations.defaults)

    def likely_typo(self, name: str) -> str:
        """A suggestion, if only the config knows this class and another is spelt much like it."""
        if any(name.lower() in (k.lower(), k.lower().removesuffix("_c")) for k in self._attested()):
            return ""
        return suggestion(name, self._attested(), cutoff=0.85)

    def _attested(self) -> Iterator[str]:
        yield ROOT
        yield from [name for pair in self._parents.values() for name in pair]
        yield from map(short_name, self.asset_classes)
        yield from engine.class_names()
        for blueprint in self.blueprints.values():
            yield from (short_name(path) for path in blueprint if path)
        self.read_headers()
        yield from [name for pair in self._parents.values() for name in pair]

    def spelling(self, name: str) -> str | None:
        """A class's name as the engine spells it. A Blueprint's may lack its `_C`."""
        wanted = short_name(name).lower()
        if link := self._link(wanted):
            return link[0]
        for target in (wanted, f"{wanted}_c"):
            if found := next((known for known in self.names() if known.lower() == target), None):
                return found
        return None

    def require(self, name: str) -> str:
        if found := self.spelling(name):
            return found
        hint = suggestion(name, self.names()) or " Declare it under [classes] in ueindex.toml."
        raise QueryError(f"There is no class named {name}.{hint}")


def _engine_class(path: str) -> engine.EngineClass | None:
    """A project may give a class of its own the name of one in a plugin that it does not use."""
    module = package_of(path).rpartition("/")[2] if "/" in path else None
    return engine.find_class(short_name(path)) if not module or engine.has_module(module) else None


def _tag(key: str) -> str:
    return TAG.format(literal(key))


def _stated(reference: str | None) -> str | None:
    return None if reference in (None, "", "None") else bare_path(reference or "")
