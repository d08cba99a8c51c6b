"""Writes the tables and class views of a session as Parquet files."""

import json
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import duckdb

from ueindex import __version__
from ueindex.classes.ancestry import ROOT, short_name
from ueindex.classes.known import known_tags
from ueindex.errors import StoreError
from ueindex.export import contents, placing
from ueindex.export.masking import masked
from ueindex.project import Project
from ueindex.query import properties
from ueindex.query.class_views import ClassView
from ueindex.query.session import Session
from ueindex.references.redirects import declared_redirects
from ueindex.store import schema
from ueindex.store.database import INDEX, identifier, is_corrupt, literal


class Options(NamedTuple):
    properties: bool
    history: bool
    keep_user_names: bool
    revision: str | None


def write_export(session: Session, project: Project, target: Path, options: Options) -> Path:
    now = datetime.now(UTC)
    metadata = {
        "format": contents.FORMAT,
        "version": __version__,
        "project": project.name,
        "time": now.isoformat(timespec="seconds"),
        "revision": options.revision or _git_commit(project.root),
        "user_names_masked": not options.keep_user_names,
    }
    pairs = (f"{literal(placing.KEY_PREFIX + k)}: {literal(str(v))}" for k, v in metadata.items())
    settings = f"FORMAT parquet, COMPRESSION zstd, KV_METADATA {{{', '.join(pairs)}}}"
    if options.history:
        target /= f"snapshot={now:%Y-%m-%dT%H%M%S.%f}Z"
    try:
        with placing.staged(target) as folder:
            (folder / contents.CLASS_FOLDER).mkdir()
            files = []
            for file, query in _queries(session, options):
                path = literal(str(folder / file))
                session.connection.execute(f"COPY ({query}) TO {path} ({settings})")
                files.append(file)
            declared = session.declarations
            described = {
                **metadata,
                "files": files,
                "tags": declared.tag_types,
                "classes": declared.header_parents() | declared.parents,
                "defaults": declared.defaults,
                "mounts": [mount.name for mount in project.mounts],
                "redirects": [list(redirect) for redirect in declared_redirects(project)],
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


def _queries(session: Session, options: Options) -> Iterator[tuple[str, str]]:
    views = {name: schema.VIEWS[name] for name in contents.TABLES}
    session.uses_properties = options.properties
    if options.properties:
        session.require("properties")
        views["properties"] = properties.VIEW
    if not options.keep_user_names:
        _mask(session)
    for name, view in views.items():
        yield f"{name}.parquet", _in_order(session, view)
    for class_name in _classes(session):
        view_of_class = ClassView(session, "exported", class_name)
        view_of_class.add_every_key()
        view_of_class.build()
        yield f"{contents.CLASS_FOLDER}/{quote(class_name, '')}.parquet", "FROM exported"


def _mask(session: Session) -> None:
    """Shadow the index's tables, so that everything made from them is masked too."""
    for table, columns in {
        "tag_rows": ("value",),
        "property_rows": ("value", "path"),
        "package_rows": ("file", "problem"),
    }.items():
        replaced = ", ".join(f"{masked(column)} AS {column}" for column in columns)
        kind = "VIEW" if table == "property_rows" else "TABLE"
        session.connection.execute(
            f"CREATE TEMP {kind} {table} AS SELECT * REPLACE ({replaced}) FROM {INDEX}.{table}"
        )


def _in_order(session: Session, view: str) -> str:
    """Sorted by every column, byte by byte."""
    plain = view.replace(" COLLATE NOCASE", "")
    columns = session.connection.sql(plain).columns
    return f"FROM ({plain}) ORDER BY {', '.join(map(identifier, columns))}"


def _classes(session: Session) -> list[str]:
    """The C++ classes in use, and those with tags that we ship or the config declares."""
    ancestry = session.ancestry
    names = [owner for tag in known_tags() for owner in tag.classes]
    names += [ancestry.require(owner) for owner in session.declarations.tag_types]
    names += [ancestry.lineage(path).natives[0] for path in ancestry.asset_classes]
    distinct = {name.lower(): name for name in map(short_name, names) if name and name != ROOT}
    return sorted(name for name in distinct.values() if not name.endswith("GeneratedClass"))


def _git_commit(root: Path) -> str:
    try:
        git = subprocess.run(
            ["git", "rev-parse", "--verify", "-q", "HEAD"], cwd=root, capture_output=True, text=True
        )
    except OSError:
        return ""
    return git.stdout.strip()
