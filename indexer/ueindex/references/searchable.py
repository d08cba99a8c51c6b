"""The users of a gameplay tag or a DataTable row, from the searchable names of packages."""

from collections.abc import Iterator
from typing import Final

from ueindex.errors import QueryError, suggestion
from ueindex.project import Project
from ueindex.project.ini import Setting, effective_settings
from ueindex.references.graph import Graph
from ueindex.references.naming import resolve_asset

TAGS: Final = "owner_package = '/Script/GameplayTags' AND owner = 'GameplayTag'"


def tag_settings(project: Project) -> Iterator[Setting]:
    """Yield the settings of gameplay tags, with the older forms that the engine still reads."""
    sections = ("/script/gameplaytags.gameplaytagssettings", "gameplaytags")
    yield from effective_settings(project, sections, "gameplaytags")
    for setting in effective_settings(project, ("/script/engine.engine", "gameplaytags"), "engine"):
        if setting.section == "gameplaytags" or setting.key == "gameplaytagredirects":
            yield setting


def add_tag(graph: Graph, tag: str) -> tuple[str, int]:
    """Add a node that the users of a tag, of the tags below it, and of their old names refer to."""
    session, project = graph.session, graph.session.project
    renamed = {
        setting.member("OldTagName").lower(): setting.member("NewTagName")
        for setting in (tag_settings(project) if project else ())
        if setting.key == "gameplaytagredirects"
    }
    query = f"SELECT package_id, name FROM searchable_name_rows WHERE {TAGS}"
    if session.can_give("gameplay_tag_uses"):  # a header may not list the tags on pins
        session.require("gameplay_tag_uses")
        query = """SELECT package_id, tag FROM gameplay_tag_uses JOIN package_rows USING (package)
                   WHERE tag IS NOT NULL"""
    rows = session.rows(query)
    wanted = f"{tag.lower()}."
    uses = [
        (user, name)
        for user, name in rows
        if any(f"{n.lower()}.".startswith(wanted) for n in (name, renamed.get(name.lower(), "")))
    ]
    title = _spelling(graph, f"the tag {tag}", tag, uses, {name for _, name in rows})
    return title, graph.add_name(title, uses)


def add_row(graph: Graph, table: str, row: str) -> tuple[str, int]:
    """Add a node that the holders of a handle to this row refer to."""
    package = resolve_asset(graph.session, table, absent=True)
    rows = graph.session.rows(
        f"""SELECT package_id, node, name FROM searchable_name_rows
            JOIN (SELECT package_id, package AS own FROM package_rows) USING (package_id)
            JOIN {graph.names} ON lower(package) = lower(coalesce(owner_package, own))"""
    )
    final = graph.final_nodes()
    tables = {final.get(node, node) for node in graph.nodes_named(package)}
    rows = [(user, name) for user, node, name in rows if final.get(node, node) in tables]
    uses = [(user, name) for user, name in rows if name.lower() == row.lower()]
    name = _spelling(graph, f"the row {row} of {package}", row, uses, {name for _, name in rows})
    title = f"{package}: {name}"
    return title, graph.add_name(title, [(user, title) for user, _ in uses])


def _spelling(
    graph: Graph, subject: str, name: str, uses: list[tuple[int, str]], known: set[str]
) -> str:
    """Return the name as it is stored, and say what may be missing from the answer."""
    from ueparse.versions import UE4

    session = graph.session
    if not name:
        raise QueryError("The name of the tag or row is empty. Give one such as Ability.Jump.")
    if not uses:
        session.notice(f"No package refers to {subject}.{suggestion(name, known)}")
    query = f"SELECT count(*) FROM package_rows WHERE ue4_version < {UE4.ADDED_SEARCHABLE_NAMES}"
    if old := session.rows(query)[0][0]:
        session.notice(f"Packages saved by engines too old to list tags and rows: {old:,}.")
    return min((each for each in known if each.lower() == name.lower()), default=name)
