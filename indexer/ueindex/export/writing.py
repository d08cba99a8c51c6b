"""Writes the tables and class views of a session as Parquet files."""

import json
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Final, NamedTuple
from urllib.parse import quote

import duckdb

from ueindex.classes.names import ROOT, short_name
from ueindex.errors import StoreError
from ueindex.export import staging, tables
from ueindex.export.class_contents import class_views
from ueindex.export.masking import masked
from ueindex.git import GitError, Repository
from ueindex.project import Project
from ueindex.project.game_settings import GameSettings
from ueindex.query.session import Session
from ueindex.references.mounts import MountTable
from ueindex.session.sources import export_folder as contents
from ueindex.sql.errors import is_corrupt
from ueindex.sql.quoting import literal
from ueindex.user_names import Mask
from ueindex.values.class_defaults import known_defaults
from ueindex.values.keys import Key
from ueindex.version import __version__

_CLASSES_OF_OBJECTS: Final = "SELECT DISTINCT class_path FROM object_rows WHERE class_path NOTNULL"
_SLOW_TO_PLAN: Final = (
    "common_subexpressions,compressed_materialization,statistics_propagation,expression_rewriter"
)
"""With many classes or columns, planning with these takes longer than writing the files."""


class Options(NamedTuple):
    properties: bool
    history: bool
    keep_user_names: bool
    revision: str | None


def check_folder(project: Project, target: Path) -> None:
    real, content = target.resolve(), [project.root / mount.prefix for mount in project.mounts]
    if real == project.root or any(map(real.is_relative_to, content)):
        raise StoreError(f"{target}: This is the project itself. Export to a folder of its own.")


def write_export(session: Session, target: Path, options: Options) -> Path:
    now, origin = _time(session.project), _origin(session)
    project, mounts = session.project, origin["mounts"]
    metadata = {
        "format": contents.FORMAT,
        "version": __version__,
        "project": project.name if project else session.recorded["project"],
        "time": now.isoformat(timespec="seconds"),
        "revision": options.revision or _git_commit(session),
        "user_names_masked": not options.keep_user_names,
    }
    pairs = (f"{literal(staging.KEY_PREFIX + k)}: {literal(str(v))}" for k, v in metadata.items())
    settings = (
        f"FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, KV_METADATA {{{', '.join(pairs)}}}"
    )
    if options.history:
        target = _snapshot(target, now, str(metadata["revision"]))
    try:
        with staging.staged(target) as folder:
            (folder / contents.CLASS_FOLDER).mkdir()
            session.ancestry.preload()
            deep = tables.make_deep_tables(session) if options.properties else {}
            files = _write_files(session, options, folder, settings, mounts, deep)
            declared = session.declarations
            inner = session.rows(_CLASSES_OF_OBJECTS) if "objects" in deep else ()
            ini = known_defaults(session).recorded_ini(path for (path,) in inner)
            code = {"cpp": declared.code().as_record(), "ini": ini}
            described = {
                **metadata,
                "files": files,
                "tables": deep,
                "tags": declared.tag_types,
                "classes": declared.parents,
                **(code if options.keep_user_names else Mask(mounts).value(code)),
                "modules": declared.modules,
                "evidence": list(session.ancestry.evidence.values()),
                "defaults": _defaults(session, options, mounts),
                **origin,
                "lacking": sorted(session.lacking),
            }
            (folder / contents.CONTENTS).write_text(json.dumps(described, indent=1), "utf-8")
    except (OSError, duckdb.IOException) as error:
        if is_corrupt(error):
            raise
        cause = getattr(error, "strerror", None) or error
        raise StoreError(
            f"{target}: Cannot write the export ({cause}). Check the disk space and the "
            "permissions, and close any program that has its files open."
        ) from None
    return target


def _time(project: Project | None) -> datetime:
    """Return the present time, or that of the commit which is asked about."""
    if not (project and project.commit):
        return datetime.now(UTC)
    said = Repository.of(project).git.text("rev-list", "-1", "--timestamp", project.commit, "--")
    return datetime.fromtimestamp(int(said.split()[0]), UTC)


def _snapshot(history: Path, time: datetime, revision: str) -> Path:
    """Commits may share a second. Only an export of the same one is replaced."""
    while True:
        folder = history / f"{contents.SNAPSHOT}{time:%Y-%m-%dT%H%M%S.%f}Z"
        if not contents.is_export(folder) or contents.read_contents(folder)["revision"] == revision:
            return folder
        time += timedelta(microseconds=1)


def _origin(session: Session) -> dict[str, Any]:
    """Return what questions need to know of the project, or of the registry that stands for it."""
    if project := session.project:
        return {
            "mounts": [mount.name for mount in project.mounts],
            "mount_table": MountTable.of(project)._asdict(),
            "redirects": [[each.old, each.new] for each in session.redirects.packages.redirects],
            "textures": session.texture_settings._replace(
                profile=session.options.profile
            )._asdict(),
            "game_settings": GameSettings.of(project)._asdict(),
        }
    query = "SELECT DISTINCT '/' || split_part(package, '/', 2) FROM package_rows ORDER BY 1"
    mounts = [mount for (mount,) in session.rows(query)]
    return {"mounts": mounts, "mount_table": session.recorded["mount_table"], "redirects": []}


def _defaults(session: Session, options: Options, mounts: list[str]) -> dict[str, dict[str, str]]:
    shown = "text" if options.keep_user_names else masked("text", mounts)
    return {
        owner: dict(
            session.rows(
                f"SELECT key, {shown} FROM (SELECT unnest(?) AS key, unnest(?) AS text)",
                [list(values), list(values.values())],
            )
        )
        for owner, values in session.declarations.defaults.items()
        if values
    }


def _write_files(
    session: Session,
    options: Options,
    folder: Path,
    settings: str,
    mounts: list[str],
    deep: Collection[str],
) -> list[str]:
    risky = [] if options.keep_user_names else tables.tags_with_user_names(session)
    spared = None if options.keep_user_names else mounts
    headers = tables.header_queries(session, options.properties, risky, spared)
    queries = {f"{name}.parquet": query for name, query in headers}
    deep_queries = {f"{name}.parquet": tables.deep_query(session, name, spared) for name in deep}
    classes = {
        f"{contents.CLASS_FOLDER}/{quote(each.name, '')}.parquet": each
        for each in class_views(session, _classes(session))
    }
    pending = deque([*queries, *classes])
    files = [*deep_queries, *pending]

    def copy(own: Session, query: str, file: str) -> None:
        own.execute(f"COPY ({query}) TO {literal(str(folder / file))} ({settings})")

    def mask(key: Key, text: str) -> str:
        is_risky = options.properties or any(name.lower() in risky for name in key.spellings)
        return masked(text, mounts) if is_risky and not options.keep_user_names else text

    def write(own: Session, take: Callable[[], str]) -> None:
        try:
            while file := _next(take):
                if counted := classes.get(file):
                    copy(own, counted.view(own).query(mask), file)
                else:
                    copy(own, queries[file], file)
        finally:
            pending.clear()

    session.limit_memory()
    for file, query in deep_queries.items():
        copy(session, query, file)
    session.execute(f"SET disabled_optimizers = '{_SLOW_TO_PLAN}'")
    if options.properties:  # a class view may then fill a detail, which needs the index to itself
        write(session, pending.popleft)
        return files
    # An ordered write keeps little more than one core busy, so two run side by side. They start
    # at opposite ends, since two of the large tables at once would double the memory.
    with closing(session.sibling()) as sibling, ThreadPoolExecutor(1) as thread:
        other = thread.submit(write, sibling, pending.pop)
        write(session, pending.popleft)
        other.result()
    return files


def _next(take: Callable[[], str]) -> str | None:
    try:
        return take()
    except IndexError:
        return None


def _classes(session: Session) -> list[str]:
    """List the C++ classes in use, the commonest others, and those with declared tags."""
    ancestry = session.ancestry
    names = [*contents.CLASSES, *map(ancestry.require, session.declarations.tag_types)]
    names += [ancestry.lineage(path).natives[0] for path in ancestry.asset_classes]
    distinct = {name.lower(): name for name in map(short_name, names) if name and name != ROOT}
    return sorted(name for name in distinct.values() if not name.endswith("GeneratedClass"))


def _git_commit(session: Session) -> str:
    if session.project and session.project.commit:
        return session.project.commit
    try:
        repository = session.project and Repository.find(session.project)
    except GitError as error:
        session.notice(f"The export names no revision; give one with --revision. {error}")
        return ""
    return (repository and repository.git.answer("rev-parse", "--verify", "-q", "HEAD")) or ""
