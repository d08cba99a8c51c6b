"""The project's Blueprints as classes: who defines a function, and who overrides it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final

from ueindex.classes.names import package_of
from ueindex.query.session import Session

Block = int
"""A package's id in the upper 32 bits, and the block's number within that package."""

IN_ORDER: Final = "JOIN package_rows USING (package_id) ORDER BY package, file"
"""Ids depend on the index's history. Results must not, so everything is read in this order."""

_WITHOUT_FUNCTIONS: Final = """class NOT ILIKE '%AnimBlueprint'
    AND (type IN ('FunctionLibrary', 'Interface')
         OR (type <> 'MacroLibrary' AND lower(parent) = '/script/coreuobject.object'))"""
"""The Blueprints whose C++ ancestors have nothing to call. Animation layers are called by name
too, though they are no functions here."""


def block_sql(column: str) -> str:
    return f"(package_id::BIGINT << 32) + {column}"


@dataclass(eq=False, slots=True)
class Class:
    id: int
    package: str
    problem: str | None = None
    """Why a function that is not found in it may yet be there."""
    parent: "Class | None" = None
    children: list["Class"] = field(default_factory=list)
    functions: dict[str, Block] = field(default_factory=dict)
    macros: dict[tuple[str, str], Block] = field(default_factory=dict)
    """Macros are keyed by name and input. Keys are in lower case throughout."""
    reliable_rpcs: set[str] = field(default_factory=set)
    unreadable: dict[str, str] = field(default_factory=dict)
    """The problem of each graph that has one."""
    has_bare_base: bool = False
    """If its parent is of C++, that has no functions."""

    @property
    def name(self) -> str:
        return self.package.rpartition("/")[2]

    def lineage(self) -> Iterator["Class"]:
        each: Class | None = self
        while each:
            yield each
            each = each.parent

    def definer(self, function: str) -> "Class | None":
        """Return the nearest class that has the function, or that cannot be ruled out."""
        for each in self.lineage():
            if function in each.functions or function in each.unreadable or each.problem:
                return each
        return None

    def is_reliable_rpc(self, function: str) -> bool:
        """An override is sent as the event that it overrides."""
        return any(function in each.reliable_rpcs for each in self.lineage())

    def may_inherit_from_code(self) -> bool:
        *_, base = self.lineage()
        return not base.has_bare_base

    def descendants(self) -> list["Class"]:
        found = list(self.children)
        for each in found:
            found += each.children
        return found


class Classes:
    def __init__(self, session: Session) -> None:
        self.by_id: dict[int, Class] = {}
        self.implementers: defaultdict[str, list[Class]] = defaultdict(list)
        self._by_package: dict[str, Class] = {}
        self._by_path: dict[str, Class | None] = {}
        self._redirects = session.redirects
        project = session.project
        self._mounts = tuple(f"{m.name.lower()}/" for m in (project.mounts if project else ()))
        self._read_classes(session)
        self._read_problems(session)

    def _read_classes(self, session: Session) -> None:
        rows = session.rows(
            f"""SELECT package_id, package, parent, interfaces, b.problem, {_WITHOUT_FUNCTIONS}
                FROM blueprint_rows b {IN_ORDER}, name"""
        )
        for number, package, _, _, problem, has_bare_base in rows:
            found = self.by_id.setdefault(number, Class(number, package))
            found.problem = found.problem or problem
            found.has_bare_base = has_bare_base
            self._by_package.setdefault(package.lower(), found)
        self._statuses = dict(
            session.rows("SELECT lower(package), status FROM package_rows WHERE status <> 'ok'")
        )
        for number, package, stated, interfaces, *_ in rows:
            above = session.ancestry.parent_blueprint(package, stated)
            child, parent = self.by_id[number], self._in_package(above) if above else None
            is_circular = parent is child or (
                parent and child.children and child in parent.lineage()
            )
            if parent and not child.parent and not is_circular:
                child.parent = parent
                parent.children.append(child)
            for interface in interfaces:
                self.implementers[self.interface_key(interface)].append(child)

    def _read_problems(self, session: Session) -> None:
        for number, graph, kind, problem in session.rows(
            f"""SELECT package_id, graph, kind, why FROM
                (SELECT package_id, graph, kind, problem AS why FROM blueprint_graph_rows
                 WHERE problem IS NOT NULL) {IN_ORDER}, graph"""
        ):
            owner = self.by_id[number]
            owner.unreadable[graph.lower()] = f"its graph {graph}: {problem}"
            if kind in ("event", "collapsed"):
                owner.problem = owner.problem or owner.unreadable[graph.lower()]

    def interface_key(self, path: str) -> str:
        found = self.find(path)
        return (found.package if found else path).lower()

    def find(self, path: str) -> Class | None:
        """Return None outside the project. A missing or unreadable class has a `problem`."""
        if path not in self._by_path:
            current = self._redirects.past_redirectors(self._redirects.reference(path))
            self._by_path[path] = self._in_package(package_of(current))
        return self._by_path[path]

    def _in_package(self, package: str) -> Class | None:
        key = package.lower()
        if key in self._by_package or not key.startswith(self._mounts):
            return self._by_package.get(key)
        problem = (
            f"its status is {self._statuses[key]}" if key in self._statuses else "it is missing"
        )
        return self._by_package.setdefault(key, Class(-1, package, problem))
