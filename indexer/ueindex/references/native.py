"""The users of a C++ class, struct or enum. The index knows only who uses its module."""

import re
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from ueindex.classes import engine
from ueindex.errors import QueryError, suggestion
from ueindex.project.redirects import Name, Redirect
from ueindex.references.contents import read_contents
from ueindex.references.graph import HARD, SOFT, Graph
from ueindex.sql.quoting import literal

if TYPE_CHECKING:
    from ueparse import Package


def add_class(graph: Graph, path: str, jobs: int | None) -> tuple[str, int]:
    """Add a node that the users of a type refer to, under its current name or a former one."""
    session, project = graph.session, graph.session.project
    if project is None:
        module = Name.of(path).package
        raise QueryError(
            f"An export or a registry knows who uses {module}, but not which of its classes. "
            "Use the project."
        )
    redirects = list(filter(_renames_a_type, session.redirects.declared))
    current = cache(session.redirects.reference)
    wanted = current(path)
    spellings = [Name.of(text.lower()) for text in (wanted, *(r.old for r in redirects))]
    modules = {name.package for name in spellings}
    is_candidate = f"lower(target) IN ({', '.join(map(literal, modules))})"
    if any(not re.fullmatch(r"/script/\w+", module) for module in modules):
        is_candidate = "starts_with(target, '/Script/')"

    users = f"dependency_rows WHERE {is_candidate}"
    read_one = partial(_types_named, frozenset(name.object for name in spellings))
    found = {
        n: types
        for n, _, types in read_contents(session, f"SELECT package_id FROM {users}", read_one, jobs)
    }
    uses, seen = [], set[str]()
    for user, module, hard, in_game in session.rows(
        f"SELECT package_id, target, hard, in_game FROM {users} ORDER BY ALL"
    ):
        imported, named = found[user]
        for name in imported.get(module.lower(), ()) if hard else named:
            seen.add(stored := f"{module}.{name}")
            if current(stored).lower() == wanted.lower():
                uses.append((user, stored, HARD if hard else SOFT, in_game))

    if not uses:
        _require_known(graph, wanted, seen)
    title = current(uses[0][1]) if uses else wanted
    kinds, in_game = (np.array([use[n] for use in uses], t) for n, t in ((2, int), (3, bool)))
    return title, graph.add_name(title, [use[:2] for use in uses], kinds, in_game)


def _renames_a_type(redirect: Redirect) -> bool:
    if "/" in redirect.old:
        return redirect.kind != "property" and "/script/" in redirect.old.lower()
    return redirect.kind in ("class", "struct", "enum")


def _types_named(
    wanted: frozenset[str], package: "Package", _: str
) -> tuple[dict[str, list[str]], list[str]]:
    """Return its imports by lower-case module, and the `wanted` names that a soft path may have."""
    imported: dict[str, list[str]] = {}
    outers = package.column("import", "outer")
    for number, outer in enumerate(outers, 1):
        if -len(outers) <= outer < 0 and not outers[-outer - 1]:
            module, name = package.outer_and_name(outer)[1], package.outer_and_name(-number)[1]
            imported.setdefault(module.lower(), []).append(name)
    last_parts = (name.rpartition(".")[2] for name in package.names)
    return imported, [name for name in last_parts if name.lower() in wanted]


def _require_known(graph: Graph, path: str, seen: set[str]) -> None:
    name = Name.of(path)
    is_engines = engine.has_module(name.package.rpartition("/")[2])
    if not graph.session.ancestry.spelling(name.object):
        hint = suggestion(name.object, (Name.of(each).object for each in seen))
    elif is_engines == bool(engine.find_class(name.object)):
        return
    else:
        hint = f" {name.object} is in another module."
    raise QueryError(
        f"No package uses {path}, and no such class is known."
        + (hint or " Check its spelling, and leave out the U or A.")
    )
