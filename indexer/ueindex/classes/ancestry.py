"""Which class derives from which: true, false, or None where a link in the chain is unknown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Final, NamedTuple

from ueindex.classes import engine, evidence
from ueindex.classes.declarations import Declarations
from ueindex.classes.engine import old_names
from ueindex.classes.evidence import Evidence, Packages
from ueindex.classes.lineage import Lineage, Lineages, Link, Nearest
from ueindex.classes.names import (
    ACTOR,
    ASSET_CLASSES,
    ROOT,
    is_generated,
    package_of,
    short_name,
    stated,
    tag,
)
from ueindex.classes.redirects import Redirects
from ueindex.errors import QueryError, suggestion
from ueindex.sql.quoting import is_one_of

_BLUEPRINT_KINDS: Final = {"Blueprint": "Blueprint", "BlueprintGeneratedClass": "GeneratedClass"}
"""Where nothing tells a subclass's ancestry, the end of its name decides."""
_IN_ENGINE: Final = "/Script/Engine."
IN_PROJECT: Final = "/Script/."
"""Before a parent's name, these say whose class is meant where both have one of that name."""


class Blueprint(NamedTuple):
    path: str
    """This is the path of its class, such as `/Game/BP_Door.BP_Door_C`."""
    parent: str | None
    native_parent: str | None


class Ancestry:
    """Classes are given as paths or short names, in any letter case.

    Blueprints, the config, the engine and the project's C++ state parents. Where they leave off,
    the packages may still prove something.
    """

    def __init__(
        self, packages: Packages, declarations: Declarations, redirects: Redirects
    ) -> None:
        self._redirects = redirects
        self._packages, self._rows, self._declarations = packages, packages.rows, declarations
        self._declared = {
            short_name(child).lower(): (short_name(child), short_name(parent))
            for child, parent in declarations.parents.items()
        }
        self._stated, self._proved = Lineages(self._stated_link), Lineages(self._proved_link)
        self._inner_names: list[str] = []
        self._verdicts: dict[tuple[str, str], bool | None] = {}
        self._searches: dict[str, Nearest[bool]] = {}

    def _engine_class(self, path: str) -> engine.EngineClass | None:
        """A project's class may have the name of the engine's, or be in its copy of a plugin."""
        module = package_of(path).rpartition("/")[2] if "/" in path else None
        if module is not None and not engine.has_module(module):
            return None
        is_copied = module and module.lower() in self._declarations.modules
        if is_copied and short_name(path).lower() in self._declarations.code().parents:
            return None
        return engine.find_class(short_name(path))

    def _stated_link(self, path: str) -> Link:
        if is_generated(path):
            known = self.blueprints.get(package_of(path).lower())
            if not known and (moved := self._redirects.past_redirectors(path)) != path:
                return Link(path, "blueprint", moved)  # so that the old name still finds it
            if known and known.parent:
                return Link(known.path, "blueprint", known.parent)
            native = known and known.native_parent
            return Link(
                known.path if known else path, "blueprint", native or ROOT, False, not native
            )
        name, shipped = short_name(path), self._engine_class(path)
        if declared := self._declared.get(name.lower()):
            return Link(declared[0], "engine" if shipped else "project", declared[1])
        if new := self._engine_successor(path):
            return Link(name, "engine", _IN_ENGINE + new)  # so that both names find its objects
        if shipped:
            return Link(shipped.name, "engine", _IN_ENGINE + shipped.parent)
        if written := self._declarations.code().parents.get(name.lower()):
            return Link(written[0], "project", self.named(written[1]))
        return Link(name, "project", ROOT, False, True)

    def _engine_successor(self, path: str) -> str | None:
        """Return the name that the engine has given one of its classes since."""
        name = short_name(path)
        if (new := old_names.current("class", name)) == name or name in engine.lineage(new):
            return None
        is_engines = self._is_engines(path) or not (
            "/" in path or name.lower() in self._declarations.code().parents
        )
        return new if is_engines and engine.find_class(new) else None

    def named(self, name: str) -> str:
        """Return the class that the project's C++ means by a name."""
        return IN_PROJECT + name if name.lower() in self._declarations.code().parents else name

    def _proved_link(self, path: str) -> Link:
        link = self._stated_link(path)
        if not (proof := self.evidence.get(link.path.lower())):
            return link
        if proof.native:
            return link._replace(above=proof.native, is_direct=False, skips_natives=False)
        if proof.ancestor and (link.skips_natives or link.is_direct):
            return Link(link.path, link.origin, _IN_ENGINE + proof.ancestor, False, True)
        return link

    @cached_property
    def _of_instances(self) -> dict[str, Evidence]:
        classes = (key for key in self.asset_classes if not self._engine_class(key))
        found = evidence.from_instances(self._packages, classes)
        return {proof.class_path.lower(): proof for proof in found}

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        """Map each class at which a lineage breaks off, in lower case, to what is proved of it."""
        if (recorded := self._declarations.evidence) is not None:
            return {proof.class_path.lower(): proof for proof in recorded}
        found: dict[str, Evidence] = {}
        self._weigh(self._of_instances.values(), found)
        self._weigh(evidence.from_blueprints(self._packages, self._is_in_doubt), found)
        return found

    def _is_in_doubt(self, path: str) -> bool:
        lineage = self._stated.of(path)
        is_read = lineage.link.origin == "blueprint" and lineage.link.is_direct
        return bool(lineage.gap_below) and not is_read

    def _weigh(self, proofs: Iterable[Evidence], found: dict[str, Evidence]) -> None:
        """What holds of a class also holds of the last of its ancestors that we know."""
        for proof in proofs:
            lineage = self._stated.of(proof.class_path)
            if lineage.lacks_blueprint and lineage.last_known and proof.native:
                missing = lineage.last_known.path
                found[missing.lower()] = Evidence(missing, native=proof.native)
                lineage = self._stated.of(proof.native)
            last = lineage.last_known
            if not last and proof.ancestor == ACTOR and not self._derives(lineage, ACTOR):
                # The source contradicts the files, which only the config may.
                own = lineage.native.link
                last = own if own.origin == "project" and not self._is_declared(lineage) else None
            if last and (last.skips_natives or last.is_direct):
                old = found.get(last.path.lower(), Evidence(last.path))
                is_closer = proof.ancestor and old.ancestor in (
                    None,
                    *engine.lineage(proof.ancestor),
                )
                found[last.path.lower()] = old._replace(
                    ancestor=proof.ancestor if is_closer else old.ancestor,
                    excluded=sorted({*old.excluded, *proof.excluded}),
                )

    def _is_declared(self, lineage: Lineage) -> bool:
        return any(name.lower() in self._declared for name in lineage.natives)

    @cached_property
    def asset_classes(self) -> list[str]:
        """Return the value of `CLASS_KEY` for each class that an asset has."""
        return [key for (key,) in self._rows(ASSET_CLASSES)]

    def has_assets(self, class_name: str) -> bool:
        """Tell whether any asset has exactly this class, given its short name."""
        return class_name in self._asset_class_names

    @cached_property
    def _asset_class_names(self) -> set[str]:
        return set(map(short_name, self.asset_classes))

    def is_blueprint(self, class_key: str) -> bool:
        """Tell whether an asset of this class is a Blueprint, or the class that one generates."""
        if is_generated(class_key):
            return False
        proof = None if self._engine_class(class_key) else self._of_instances.get(class_key.lower())
        if proof and proof.ancestor:
            return proof.ancestor == "Blueprint"
        lineage = self._stated.of(class_key)
        return any(
            self._derives(lineage, kind) or (lineage.name.endswith(suffix) and lineage.gap_below)
            for kind, suffix in _BLUEPRINT_KINDS.items()
        )

    @cached_property
    def is_blueprint_sql(self) -> str:
        """Return `is_blueprint` as a condition on rows with a `class` column."""
        names = sorted({short_name(key) for key in self.asset_classes if self.is_blueprint(key)})
        return is_one_of("class", names)

    @cached_property
    def blueprints(self) -> dict[str, Blueprint]:
        """Return every Blueprint by its lower-case package."""
        rows = self._rows(
            f"""SELECT package, name, parent, native FROM (
                    SELECT package_id, arg_min(name, NOT is_main) AS name,
                           arg_min({tag("ParentClass")}, record) AS parent,
                           arg_min({tag("NativeParentClass")}, record) AS native
                    FROM asset_rows WHERE {self.is_blueprint_sql} GROUP BY package_id)
                JOIN package_rows USING (package_id) ORDER BY package, file"""
        )
        return {
            package.lower(): Blueprint(
                f"{package}.{name.removesuffix('_C')}_C", stated(parent), stated(native)
            )
            for package, name, parent, native in rows
        }

    @cached_property
    def namesakes(self) -> dict[str, list[Blueprint]]:
        """Return the Blueprints by the lower-case name of their class, and by former names."""
        found = defaultdict(list)
        for blueprint in self.blueprints.values():
            found[blueprint.path.rpartition(".")[2].lower()].append(blueprint)
        for _, package, _ in self._redirects.redirectors.values():
            path = f"{package}.{short_name(package)}_C"
            if (
                package_of(moved := self._redirects.past_redirectors(path)).lower()
                in self.blueprints
            ):
                found[short_name(path).lower()].append(Blueprint(path, moved, None))
        return dict(found)

    def preload(self) -> None:
        """Read all that is needed now, since a running query cannot start another."""
        _ = self.blueprints, self._of_instances, self.evidence, self._redirects.redirectors

    def lineage(self, path: str) -> Lineage:
        """Return a class's lineage, as far as anything tells it."""
        lineage = self._stated.of(path)
        is_sure = lineage.native.link.origin == "engine" or self._derives(lineage, ACTOR)
        return lineage if is_sure and not lineage.gap_below else self._proved.of(path)

    def is_a(self, path: str, ancestor: str) -> bool | None:
        """Tell whether a class is `ancestor`, as `spelling` gives it, or derives from it."""
        if (path, ancestor) not in self._verdicts:
            self._verdicts[path, ancestor] = ancestor == ROOT or self._judge(path, ancestor)
        return self._verdicts[path, ancestor]

    def settle(self, ancestor: str, verdicts: Mapping[str, bool]) -> None:
        """Have `is_a` give what the places of these classes' objects prove."""
        self._verdicts |= {(path, ancestor): verdict for path, verdict in verdicts.items()}

    def _judge(self, path: str, ancestor: str) -> bool | None:
        if not self._engine_class(path) and (verdict := self._by_tags(path, ancestor)) is not None:
            return verdict
        lineage = self.lineage(path)
        if self._derives(lineage, ancestor):
            return True
        if ancestor.endswith("_C"):
            return None if lineage.lacks_blueprint else False
        if lineage.gap_below is None:
            return False
        other = self.lineage(ancestor)
        if self._is_engines(path) and ancestor.lower() in self._declarations.code().parents:
            return False
        if self._excludes(lineage, other):
            return False
        may_lie_in_gap = self._derives(other, lineage.gap_below) or (
            other.gap_below and self._derives(lineage, other.gap_below)
        )
        return None if may_lie_in_gap else False

    def _is_engines(self, path: str) -> bool:
        """Tell whether it is in one of the engine's modules, of which the project has no copy."""
        module = package_of(path).rpartition("/")[2].lower() if path.startswith("/Script/") else ""
        return engine.has_module(module) and module not in self._declarations.modules

    def is_a_by_place(self, path: str, ancestor: str, *, is_actor: bool) -> bool | None:
        """Answer `is_a`, knowing from where an instance lies whether it is an actor."""
        if (verdict := self.is_a(path, ancestor)) is not None or ancestor == ACTOR:
            return is_actor if verdict is None else verdict
        return False if self.is_a(ancestor, ACTOR) is (not is_actor) else None

    def _by_tags(self, path: str, ancestor: str) -> bool | None:
        """Instances may settle it, which saves reading the C++ and every Blueprint's parent."""
        proof = self._of_instances.get(path.lower())
        if not proof or not proof.ancestor or self._declared or not engine.find_class(ancestor):
            return None
        if ancestor in engine.lineage(proof.ancestor):
            return True
        return None if proof.ancestor in engine.lineage(ancestor) else False

    def _excludes(self, lineage: Lineage, other: Lineage) -> bool:
        gaps = (lineage.last_known, lineage.native.last_known)
        proofs = filter(None, (gap and self.evidence.get(gap.path.lower()) for gap in gaps))
        return any(self._derives(other, name) for proof in proofs for name in proof.excluded)

    def _derives(self, lineage: Lineage, ancestor: str) -> bool:
        if (wanted := ancestor.lower()) not in self._searches:
            self._searches[wanted] = Nearest(lambda each: each.name.lower() == wanted or None)
        return bool(self._searches[wanted](lineage))

    def classes_within(self, ancestor: str) -> tuple[list[str], list[str]]:
        """Return the `asset_classes` that are within `ancestor`, and those that may be."""
        verdicts = {key: self.is_a(key, ancestor) for key in self.asset_classes}
        certain = [key for key, verdict in verdicts.items() if verdict]
        return certain, [key for key, verdict in verdicts.items() if verdict is None]

    def native_names(self, path: str) -> set[str]:
        """Return at least every C++ class of which `is_a` is true."""
        proof = self._of_instances.get(path.lower())
        proved = engine.lineage(proof.ancestor) if proof and proof.ancestor else ()
        return {*self.lineage(path).natives, *proved}

    def parent_blueprint(self, package: str, stated: str | None) -> str | None:
        """Return the package of a Blueprint's parent, if that is no C++ class.

        `stated` is the parent that its file names, which counts for a level script.
        """
        known = self.blueprints.get(package.lower())
        parent = (known and known.parent) or self._redirects.reference(stated or "")
        parent = self._redirects.past_redirectors(parent)
        return package_of(parent) if is_generated(parent) else None

    def owners(self, path: str, *, is_struct: bool = False) -> tuple[list[str], bool]:
        """Return a class or a struct and its ancestors, and whether those are all."""
        if not path:
            return [], False
        is_own = not (is_generated(path) or self._is_engines(path))
        owners, code = [path], self._declarations.code
        struct = code().find_class(f"F{short_name(path)}") if is_own else None
        if not (struct or is_struct):
            lineage = self.lineage(path)
            return [path, *[*lineage.blueprints, *lineage.natives][1:]], lineage.is_resolved
        is_known = bool(struct) or not (is_own and path.startswith("/"))
        while struct and struct.parent and struct.parent[1:] not in owners:
            owners.append(struct.parent[1:])
            struct = code().find_class(struct.parent)
        return owners, is_known

    def is_child_of(self, package: str, ancestor: str) -> bool | None:
        """Answer `is_a` for the class that a Blueprint defines. Other packages give False."""
        blueprint = self.blueprints.get(package.lower())
        return self.is_a(blueprint.path, ancestor) if blueprint else False

    def names(self) -> Iterator[str]:
        """Return every class name that means something here, those quickest to find first."""
        yield from self._attested()
        yield from self._inner_names
        yield from (*self._declarations.tag_types, *self._declarations.defaults)

    def likely_typo(self, name: str) -> str:
        """Suggest a class that is spelt much like one which only the config knows."""
        if any(name.lower() in (k.lower(), k.lower().removesuffix("_c")) for k in self._attested()):
            return ""
        return suggestion(name, self._attested(), cutoff=0.85)

    def _attested(self) -> Iterator[str]:
        yield ROOT
        yield from [name for pair in self._declared.values() for name in pair]
        yield from map(short_name, self.asset_classes)
        yield from engine.class_names()
        for blueprint in self.blueprints.values():
            yield from (short_name(path) for path in blueprint if path)
        yield from [name for pair in self._declarations.code().parents.values() for name in pair]

    def spelling(self, name: str) -> str | None:
        """Return a class's name as the engine spells it. A Blueprint's may lack its `_C`."""
        wanted = short_name(name).lower()
        if known := self._declared.get(wanted) or engine.find_class(wanted):
            return known[0]
        if new := self._engine_successor(wanted):
            return new
        for target in (wanted, f"{wanted}_c"):
            if found := next((known for known in self.names() if known.lower() == target), None):
                return found
        return None

    def look_inside(self) -> bool:
        """Learn the names of classes that only objects inside packages have. True if any is new."""
        known, self._inner_names = self._inner_names, self._packages.object_classes()
        return known != self._inner_names

    def require(self, name: str, *, may_read: bool = True) -> str:
        if found := self.spelling(name) or (
            may_read and self.look_inside() and self.spelling(name)
        ):
            return found
        hint = suggestion(name, self.names()) or " Declare it under [classes] in ueindex.toml."
        raise QueryError(f"There is no class named {name}.{hint}")
