"""Who changed what, for the rules that restrict who may change a folder."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Final

from ueindex.changes.change import Change
from ueindex.project import Project
from ueindex.query.session import Session
from ueindex.rules.config.loading import LoadedRule
from ueindex.rules.config.settings import Rule, as_tuple
from ueindex.rules.engine.scope import map_by_name
from ueindex.sql.quoting import literal
from ueindex.values.unknown import Unknown, number_of

if TYPE_CHECKING:
    import pyarrow as pa

_COLUMNS: Final = {"package": "VARCHAR", "file": "VARCHAR", "author": "VARCHAR"}


def as_query(session: Session, rule: Rule, table: str | None) -> str:
    """Write the rule as a query over the table of `authorship`."""
    names = as_tuple(rule.committers)
    only = literal(f"only {', '.join(names)} may" if names else "nobody may")
    return f"""
        SELECT package, file, author, author AS key, parse_filename(package) AS name,
               if(author IS NULL, 'unknown', 'failed') AS outcome,
               if(author IS NULL, [{number_of(session, Unknown("author"))}], NULL) AS _unknowns,
               concat(author, ' changed ', name, ', and ', {only}) AS message
        FROM {table} WHERE author IS NULL OR NOT {_is_allowed(rule)}"""


def all_allowed(rule: Rule, table: str | None, path: str) -> str:
    """Return SQL that is true if only those allowed changed the package `path`."""
    others = f"FROM {table} t WHERE lower(t.package) = {path} AND"
    return f"""CASE WHEN EXISTS ({others} NOT {_is_allowed(rule)}) THEN false
                    WHEN NOT EXISTS ({others} author IS NULL) THEN true END"""


def _is_allowed(rule: Rule) -> str:
    names = (f"lower({literal(name.strip())})" for name in ["", *as_tuple(rule.committers)])
    return f"lower(author) IN ({', '.join(names)})"


def authorship(
    session: Session, rules: Sequence[LoadedRule], change: Change | None, author: str | None
) -> str | None:
    """Return a table of who changed each package, if a rule asks. That is mostly the committer."""
    rules = [rule for rule in rules if rule.spec.committers is not None]
    project, author = session.project, (author or "").strip()
    if not rules or not project:
        return None
    changed = list(change.files) if change else []
    # A deleted package may have taken its mount along.
    names = ((f, project.package_of(f) or (change and change.former_name(f))) for f in changed)
    listed = session.load({"file": "VARCHAR", "package": "VARCHAR"}, names)
    covered = " OR ".join(rule.covers("lower(package)", "home") for rule in rules)
    source = f"""SELECT file, package, lower(coalesce(map, package)) AS home FROM package_rows
                 UNION SELECT *, {map_by_name("lower(package)")} FROM {listed}"""
    query = f"SELECT file, package FROM ({source}) WHERE package IS NOT NULL AND ({covered})"
    packages = dict(session.rows(query))
    found: list[tuple[str, str | None]]
    if author:
        found = [(file, author) for file in (changed if change else packages)]
    else:
        found = change.authors() if change else []
    named = {file for file, _ in found}
    found += _last_authors(project, [file for file in packages if file not in named], change)
    rows = ((packages[f], f, name) for f, name in dict.fromkeys(found) if f in packages)
    return session.load(_COLUMNS, rows)


def _last_authors(
    project: Project, files: Collection[str], change: Change | None
) -> list[tuple[str, str | None]]:
    """An edit that is not committed is the user's, unless git tells the change itself."""
    from ueindex.changes.commits import uncommitted_authors
    from ueindex.git import Repository, last_committers

    if not (repository := (change and change.repository) or Repository.find(project)):
        return [(file, None) for file in files]
    is_told = project.commit or (change and change.is_exact)
    edits = [] if is_told else uncommitted_authors(project, repository)
    edited = dict(reversed(edits))
    others = [file for file in files if file not in edited]
    last = last_committers(repository, others, project.commit or "HEAD")
    return [(file, edited.get(file, last.get(file))) for file in files]


def named_in(findings: "pa.Table", project: Project) -> "pa.Table":
    """Fill in each finding's `committer`."""
    import pyarrow as pa

    from ueindex.git import Repository, last_committers

    files = findings["file"].chunk(0)
    distinct = files.dictionary.to_pylist()
    names = last_committers(Repository.of(project), distinct, project.commit or "HEAD")
    column = pa.array(map(names.get, distinct), pa.string()).dictionary_encode().take(files.indices)
    return findings.set_column(findings.column_names.index("committer"), "committer", column)
