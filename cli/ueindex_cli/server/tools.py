"""The tools. A client sees each one's docstring, and its arguments after the first."""

import io
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Final

from ueindex.reporter import count_of
from ueindex_cli.grepping import without_empty_columns
from ueindex_cli.options import listed
from ueindex_cli.querying import by_map_and_label
from ueindex_cli.refs_tree import tree_lines
from ueindex_cli.server.answers import Answer

if TYPE_CHECKING:
    from ueindex import Index

Names = tuple[str, ...]

PATHS: Final = ("asset", "files", "paths")
REVISIONS: Final = ("old", "new", "since", "revisions", "at")
"""The arguments of any tool that are checked as such before it runs."""


def find(
    index: "Index",
    query: str = "",
    columns: Names = (),
    sort: Names = (),
    count_by: Names = (),
    sources: bool = False,
    limit: int | None = None,
) -> Answer:
    """Search assets, actors or components, as in "Type=StaticMesh Triangles>5000 LODs<2".

    columns shows more values, as they apply after inheritance and defaults, and sources where each
    came from. A sort key with a leading minus sorts downwards. count_by counts by group.
    """
    keys, order, groups = (listed(list(names)) for names in (columns, sort, count_by))
    found = index.find(query, columns=keys, sort=order, count_by=groups, sources=sources)
    shown = found if groups else by_map_and_label(found, keys)
    return Answer(shown, "Or narrow the query, or use count_by.", limit=limit)


def sql(index: "Index", query: str) -> Answer:
    """Run one SELECT over the project, to join, group or add up."""
    return Answer(index.sql(query), "Pages fit together only under an ORDER BY.")


def tags(index: "Index", class_name: str = "Object", properties: bool = False) -> Answer:
    """List what find and sql can ask of a class: each key, its type and its usual values.

    properties adds the stored properties to the tags.
    """
    return Answer(index.tags(class_name, properties=properties), "Or name a narrower class.")


def show(index: "Index", asset: str, graph: str | None = None, all: bool = False) -> Answer:
    """Read one asset: a Blueprint as pseudocode, a material as expressions, a map as its actors.

    It has what that file stores; for inherited values, use find. graph limits it to one graph or
    function. all adds the minor values.
    """
    advice = "" if graph else "Or name a Blueprint's graph, or ask sql for a map's actors."
    return Answer(index.show(asset, graph, all=all), advice)


def grep(
    index: "Index",
    text: str,
    regex: bool = False,
    case_sensitive: bool = False,
    limit: int | None = None,
) -> Answer:
    """Find a text in names, tags, property values, Blueprint nodes, comments and pins."""
    found = index.grep(text, regex=regex, case_sensitive=case_sensitive)
    return Answer(without_empty_columns(found), "Or search for a longer text.", limit=limit)


def refs(
    index: "Index",
    asset: str | None = None,
    reverse: bool = False,
    depth: int = 1,
    hard: bool = False,
    in_game: bool = False,
    class_name: str | None = None,
    tag: str | None = None,
    row: str | None = None,
) -> Answer:
    """Show as a tree what an asset refers to or, with reverse, what uses it.

    depth 0 follows every level. hard leaves out soft references, and in_game the editor's own.
    class_name keeps the ways to assets of that class. In place of asset, tag finds the users of a
    gameplay tag, and /Script/Engine.Actor those of a C++ class. row is one of the DataTable asset.
    """
    subject, rows = index.refs(
        asset,
        reverse=reverse,
        depth=depth or None,
        soft=not hard,
        in_game=in_game,
        tag=tag,
        row=row,
        repeats=True,
        class_name=class_name,
    )
    lines = tree_lines(subject, rows, reverse=reverse or tag is not None or row is not None)
    verdict = "" if rows else "No references."
    return Answer("\n".join(lines), "Or lower depth, or give class_name.", verdict)


def diff(
    index: "Index",
    old: str = "HEAD",
    new: str | None = None,
    staged: bool = False,
    paths: Names = (),
    summary: bool = False,
) -> Answer:
    """Show what changed inside assets from one git revision to another, or to the working tree.

    old may be A...B for a branch. paths are files, folders or packages. summary is a line a file.
    """
    changes = index.diff(old, new, staged=staged, paths=paths)
    index.write_changes(index.summarise(changes) if summary else changes, text := io.StringIO())
    return Answer(text.getvalue(), "Or give summary or paths.", index.verdict(changes).summary)


def log(
    index: "Index",
    asset: str,
    key: str | None = None,
    revisions: str | None = None,
    limit: int = 20,
) -> Answer:
    """List the git commits that changed an asset, the latest first: who, when and what.

    key limits it to one value, graph, row, component or actor. revisions is a revision or A..B.
    limit counts commits.
    """
    commits = list(islice(index.log_commits(asset, key, revisions=revisions), limit + 1))
    index.write_log(commits[:limit], text := io.StringIO())
    verdict = f"{count_of(len(commits[:limit]), 'commit')}."
    if len(commits) > limit:
        verdict += " There are earlier ones: raise limit."
    if any(row["aspect"] == "status" for rows in commits[:limit] for row in rows):
        verdict += " The log has a gap, where this clone lacks a version."
    return Answer(text.getvalue(), "Or give a key.", verdict)


def check(
    index: "Index",
    files: Names = (),
    staged: bool = False,
    since: str | None = None,
    select: Names = (),
    all: bool = False,
) -> Answer:
    """Run the project's rules: on everything, on some files, or on a change in git.

    select names rules or groups, on or off, such as textures, references or blueprints.
    all lists every finding.
    """
    result = index.check(files or None, staged=staged, since=since, select=listed(list(select)))
    index.write_findings(result, text := io.StringIO(), whole=all)
    verdict = "Passed." if result.passed else "Failed."
    if result.passed and len(result.findings):
        verdict = "Passed, since no finding is severe enough to fail it."
    if result.unreadable:
        verdict = f"Incomplete, and so no pass: {count_of(result.unreadable, 'package')} unread."
    return Answer(text.getvalue(), "Or give select or files.", f"{verdict} {index.summary(result)}")


TOOLS: Final[dict[str, Callable[..., Answer]]] = {
    tool.__name__: tool for tool in (find, sql, tags, show, grep, refs, diff, log, check)
}
AT_A_COMMIT: Final = (find, sql, tags, show, grep, refs, check)
"""These also take `at`, and are then given the index of that revision."""
