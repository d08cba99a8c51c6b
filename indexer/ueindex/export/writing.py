"""Writes the tables and class views of a session as Parquet files."""

import json
import subprocess
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import quote

import duckdb

from ueindex.classes.ancestry import ROOT, short_name
from ueindex.errors import StoreError
from ueindex.export import placing
from ueindex.export.masking import masked, masked_if_outside, may_name_user
from ueindex.project import Project
from ueindex.query import properties
from ueindex.query.class_views import ClassView
from ueindex.query.keys import Key, is_one_of
from ueindex.query.session import Session
from ueindex.query.sources import export_folder as contents
from ueindex.references.mounts import MountTable
from ueindex.references.redirects import declared_redirects
from ueindex.scan.details import CHECKSUMS
from ueindex.sql.errors import is_corrupt
from ueindex.sql.quoting import identifier, literal
from ueindex.store import schema
from ueindex.version import __version__

# Sorting the assets alone is far cheaper than sorting their tags.
_TAGS: Final = """
    SELECT package, name AS asset, unnest(tag_keys) AS key, unnest(tag_values) AS value
    FROM (SELECT package, name, tag_keys, tag_values
          FROM asset_rows JOIN package_rows USING (package_id) ORDER BY package, file, record)"""
_CHECKSUMS: Final = """
    SELECT package, file, checksum FROM checksum_rows JOIN package_rows USING (package_id)"""


class Options(NamedTuple):
    properties: bool
    history: bool
    keep_user_names: bool
    revision: str | None


def write_export(session: Session, project: Project, target: Path, options: Options) -> Path:
    now, mounts = datetime.now(UTC), [mount.name for mount in project.mounts]
    metadata = {
        "format": contents.FORMAT,
        "version": __version__,
        "project": project.name,
        "time": now.isoformat(timespec="seconds"),
        "revision": options.revision or _git_commit(project.root),
        "user_names_masked": not options.keep_user_names,
    }
    pairs = (f"{literal(placing.KEY_PREFIX + k)}: {literal(str(v))}" for k, v in metadata.items())
    settings = (
        f"FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, KV_METADATA {{{', '.join(pairs)}}}"
    )
    if options.history:
        target /= f"{contents.SNAPSHOT}{now:%Y-%m-%dT%H%M%S.%f}Z"
    try:
        with placing.staged(target) as folder:
            (folder / contents.CLASS_FOLDER).mkdir()
            files = _write_files(session, options, folder, settings, mounts)
            declared = session.declarations
            described = {
                **metadata,
                "files": files,
                "tags": declared.tag_types,
                "classes": declared.header_parents() | declared.parents,
                "defaults": _defaults(session, options, mounts),
                "mounts": mounts,
                "mount_table": MountTable.of(project)._asdict(),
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
    session: Session, options: Options, folder: Path, settings: str, mounts: list[str]
) -> list[str]:
    session.uses_properties = options.properties
    if options.properties:
        session.fill(CHECKSUMS, "SELECT package_id FROM package_rows")
        session.require("properties")  # fills them all, so nothing below reopens the index
    risky = [] if options.keep_user_names else _keys_with_home_folders(session)
    tables = {f"{name}.parquet": query for name, query in _tables(session, options, risky, mounts)}
    classes = {
        f"{contents.CLASS_FOLDER}/{quote(name, '')}.parquet": name for name in _classes(session)
    }
    files = [*tables, *classes]
    pending = deque(files)

    def mask(key: Key, text: str) -> str:
        is_risky = options.properties or any(name.lower() in risky for name in key.spellings)
        return masked(text, mounts) if is_risky and not options.keep_user_names else text

    def write(own: Session) -> None:
        try:
            while file := _take(pending):
                if file in classes:
                    view = ClassView(own, "exported", classes[file])
                    view.add_every_key()
                    view.build(mask)
                query, path = tables.get(file, "FROM exported"), literal(str(folder / file))
                own.execute(f"COPY ({query}) TO {path} ({settings})")
        finally:
            pending.clear()

    # An ordered write keeps little more than one core busy, so two run side by side.
    session.limit_memory()
    with closing(session.sibling()) as sibling, ThreadPoolExecutor(1) as thread:
        other = thread.submit(write, sibling)
        write(session)
        other.result()
    return files


def _take(pending: deque[str]) -> str | None:
    try:
        return pending.popleft()
    except IndexError:
        return None


def _keys_with_home_folders(session: Session) -> list[str]:
    query = f"SELECT DISTINCT lower(key) FROM tag_rows WHERE {may_name_user('value')}"
    return [key for (key,) in session.rows(query)]


def _tables(
    session: Session, options: Options, risky: list[str], mounts: list[str]
) -> Iterator[tuple[str, str]]:
    views = {name: schema.VIEWS[name] for name in contents.TABLES}
    views |= {"properties": properties.VIEW, "checksums": _CHECKSUMS} if options.properties else {}
    edits = {
        "tags": f"if({is_one_of('lower(key)', risky)}, {masked('value', mounts)}, value) AS value",
        "assets": f"{masked('label', mounts)} AS label",
        "packages": ", ".join(f"{masked_if_outside(n)} AS {n}" for n in ("file", "problem")),
        "checksums": f"{masked_if_outside('file')} AS file",
        "properties": ", ".join(
            f"{masked(n, mounts)} AS {n}" for n in ("path", "value", "problem")
        ),
    }
    for name, view in views.items():
        query = _TAGS if name == "tags" else _in_order(session, view)
        if name in edits and not options.keep_user_names:
            query = f"SELECT * REPLACE ({edits[name]}) FROM ({query})"
        yield name, query


def _in_order(session: Session, view: str) -> str:
    """Sorted by every column, byte by byte."""
    plain = view.replace(" COLLATE NOCASE", "")
    columns = session.relation(plain).columns
    return f"FROM ({plain}) ORDER BY {', '.join(map(identifier, columns))}"


def _classes(session: Session) -> list[str]:
    """The C++ classes in use, the commonest others, and those that the config declares tags of."""
    ancestry = session.ancestry
    names = [*contents.CLASSES, *map(ancestry.require, session.declarations.tag_types)]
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
